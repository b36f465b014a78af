# SPDX-License-Identifier: GPL-2.0
"""AMD's IBS, as perf records it from rig_walk."""

import unittest
from pathlib import Path

import guest
from guest import cpu, rdmsr, wrmsr

WALK_INSTRUCTIONS, PERIOD = 2_621_440, 4096
RAM_LATENCY = 200
KERNEL = 1 << 63
FETCH_CTL, OP_CTL, IBS_CTL = 0xC0011030, 0xC0011033, 0xC001103A


def record(event: str, *options: str) -> None:
    """Of the whole CPU, since Linux 6.1 has no IBS for one task."""
    guest.perf_record("rig_walk", "-C", "0", "-c", str(PERIOD), "-e", event, *options)


def walk_samples(fields: str) -> list[list[str]]:
    return guest.perf_script(fields, "--comms", "rig_walk")


@unittest.skipIf(cpu.ibs, "this CPU has IBS")
class NoIbs(unittest.TestCase):
    def test_perf_has_no_pmu_and_the_registers_fault(self) -> None:
        self.assertFalse(Path("/sys/devices/ibs_op").exists())
        self.assertEqual({rdmsr(msr) for msr in range(FETCH_CTL, IBS_CTL + 1)}, {None})


@unittest.skipUnless(cpu.ibs, "this CPU has no IBS")
class Ibs(unittest.TestCase):
    def setUp(self) -> None:
        self.at = guest.symbols("rig_walk")

    def assert_a_sample_each_period(self) -> list[int]:
        """Returns those in user mode. The walk's page faults take their share of the periods."""
        ips = [int(ip, 16) for (ip,) in walk_samples("ip")]
        user = [ip for ip in ips if self.at["_start"] <= ip < self.at["small"]]
        self.assertAlmostEqual(len(user) * PERIOD / WALK_INSTRUCTIONS, 1, delta=0.3)
        self.assertTrue(any(ip & KERNEL for ip in ips))
        return user

    def test_ops_of_both_modes_are_tagged_and_none_of_the_loop_is_left_out(self) -> None:
        for event in "ibs_op//", "ibs_op/cnt_ctl=1/", "cycles:pp":
            record(event)
            self.assertGreaterEqual(len(set(self.assert_a_sample_each_period())), 10, event)

    def test_fetches_are_sampled(self) -> None:
        record("ibs_fetch//")
        self.assert_a_sample_each_period()

    def test_an_access_carries_its_instruction_address_latency_and_source(self) -> None:
        record("ibs_op//", "-d", "-W")
        small = range(self.at["small"], self.at["large"])
        large = range(self.at["large"], self.at["large_end"])
        seen = {name: set() for name in ("load_small", "load_large", "store_small", "next_step")}
        names = {self.at[name]: name for name in seen}
        for address, weight, ip in walk_samples("addr,weight,ip"):
            if name := names.get(int(ip, 16)):
                array = next((area for area in (small, large) if int(address, 16) in area), None)
                seen[name].add((array, int(weight)))
        self.assertEqual(seen["load_large"], {(large, RAM_LATENCY)})
        self.assertEqual({array for array, _ in seen["load_small"] | seen["store_small"]}, {small})
        self.assertEqual({array for array, _ in seen["next_step"]}, {None})
        sources = guest.sources_by_array(self.at)
        self.assertIn("L1", sources["small"])
        self.assertEqual(sources["large"].keys(), {"RAM"})

    def test_reserved_bits_and_absent_registers_fault(self) -> None:
        for msr, bit in (OP_CTL, 27), (OP_CTL, 59), (FETCH_CTL, 62), (IBS_CTL, 8):
            self.assertFalse(wrmsr(msr, 1 << bit), f"{msr:#x} bit {bit}")
        self.assertEqual((rdmsr(IBS_CTL), rdmsr(IBS_CTL + 3)), (0x100, None))
