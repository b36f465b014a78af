# SPDX-License-Identifier: GPL-2.0
"""PEBS, as perf records it from rig_walk."""

import unittest
from typing import NamedTuple

import guest
from guest import cpu, event, run

STEPS = 262_144
LINE, SMALL_LINES = 64, 64  # each step moves on by a cache line
# Hardware arms on the overflow and records the next event. 1009 is prime, so that the samples
# fall on every access of the loop.
PERIOD, EVENTS_PER_RECORD = 1008, 1009
L1_LATENCY, RAM_LATENCY = 5, 200
AUXILIARY_EVENT = 0x8203
INSTRUCTIONS_EVENT = {1: 0x00C0, 4: 0x0100, 5: 0x00C0}.get(cpu.pebs, 0x01C0)
# Format 1 holds only the next instruction's address.
PRECISE = "up" if cpu.pebs == 1 else "upp"


class Sample(NamedTuple):
    address: int
    latency: int
    ip: int
    switches: int  # how often the workload left the CPU since the sample before


def record(events):
    """Returns the samples, and how often the workload left the CPU after the last."""
    guest.perf_record("rig_walk", "-d", "-W", "--switch-events", "-c", str(PERIOD), "-e", events)
    samples, switches = [], 0
    for row in guest.perf_script("addr,weight,ip", "--show-switch-events"):
        if "PERF_RECORD_SWITCH" in row:
            switches += "OUT" in row
        else:
            samples.append(Sample(int(row[0], 16), int(row[1]), int(row[2], 16), switches))
            switches = 0
    return samples, switches


@unittest.skipUnless(cpu.pebs, "this CPU has no PEBS")
class Pebs(unittest.TestCase):
    core_type = 0

    @classmethod
    def setUpClass(cls):
        cls.at = guest.symbols("rig_walk")
        cls.load_event, cls.store_event = cpu.latency_events[cls.core_type]
        guest.pin(cls.core_type)
        cls.addClassCleanup(guest.pin, 0)

    def record_loads(self, threshold):
        loads = event(self.load_event, f",ldlat={threshold}", PRECISE)
        return record(f"{{{event(AUXILIARY_EVENT)},{loads}}}" if cpu.pebs == 4 else loads)

    def assert_a_record_each_period(self, recording, events, cycle, number_of):
        """number_of(sample) tells which of the workload's events it is, modulo the cycle.

        Linux writes the counter anew when the workload returns to the CPU. If the counter was
        armed, that loses its record, and one event before that, it delays the record by one. So a
        record may be out of step only after a context switch, and be missing only there.
        """
        samples, last_switches = recording
        due, may_be_lost = EVENTS_PER_RECORD - 1, last_switches
        for sample in samples:
            if (number_of(sample) - due) % cycle:
                self.assertTrue(sample.switches, f"{sample} is out of step")
                may_be_lost += sample.switches
            due = number_of(sample) + EVENTS_PER_RECORD
        self.assertIn(events // EVENTS_PER_RECORD - len(samples), range(may_be_lost + 1))

    def step_of(self, sample):
        """Modulo SMALL_LINES."""
        return (sample.address - self.at["small"]) // LINE

    def ip_of(self, instruction, following):
        return self.at[following if cpu.pebs == 1 else instruction]

    def test_loads_carry_their_address_latency_source_and_instruction(self):
        loads, _ = recording = self.record_loads(3)
        self.assert_a_record_each_period(
            recording, 2 * STEPS, 2 * SMALL_LINES,
            lambda load: 2 * self.step_of(load) + (load.address >= self.at["large"]))
        small = {load[1:3] for load in loads if self.at["small"] <= load[0] < self.at["large"]}
        large = {load[1:3] for load in loads if self.at["large"] <= load[0] < self.at["large_end"]}
        self.assertEqual({ip for _, ip in small}, {self.ip_of("load_small", "load_large")})
        self.assertEqual(large, {(RAM_LATENCY, self.ip_of("load_large", "store_small"))})

        # On a busy host, a load of the small array now and then finds its line in L2.
        hits = [load for load in loads if load[0] < self.at["large"] and load[1] == L1_LATENCY]
        self.assertGreater(len(hits), 0.45 * len(loads))
        sources = guest.sources_by_array(self.at)
        self.assertIn("L1", sources["small"])
        self.assertEqual(sources["large"].keys(), {"RAM"})
        if cpu.pebs > 1:
            # Only the first of the 64 loads from a page misses the TLB.
            self.assertEqual(sources["small"]["L1"], {"hit"})
            self.assertEqual(sources["large"]["RAM"], {"hit", "miss"})

    def test_a_threshold_removes_the_faster_loads(self):
        loads, _ = self.record_loads(L1_LATENCY)
        self.assertAlmostEqual(len(loads), STEPS // EVENTS_PER_RECORD, delta=1)
        self.assertGreater(min(load.latency for load in loads), L1_LATENCY)

    @unittest.skipIf(cpu.pebs == 1, "format 1 has no store addresses")
    def test_stores_carry_their_address_and_instruction(self):
        recording = record(event(self.store_event, modifiers=PRECISE))
        self.assert_a_record_each_period(recording, STEPS, SMALL_LINES, self.step_of)
        for store in recording[0]:
            self.assertIn(store.address, range(self.at["small"], self.at["large"]))
            self.assertEqual(store.ip, self.at["store_small"])

    def test_precise_instructions_fall_evenly_on_the_loop(self):
        recording = record(event(INSTRUCTIONS_EVENT, modifiers=PRECISE))
        loop = sorted({sample.ip for sample in recording[0]})
        self.assertEqual(len(loop), 10)
        # One instruction comes before the loop, and format 1 gives the next instruction.
        first = 0 if cpu.pebs == 1 else 1
        self.assert_a_record_each_period(recording, 10 * STEPS, 10,
                                         lambda sample: first + loop.index(sample.ip))

    def test_perf_mem_reports_hits_and_misses(self):
        guest.perf_record("rig_walk", "-c", str(PERIOD),
                          command=("mem", "-t", "load", "record", "--ldlat", "3", "--all-user"))
        report = run("perf", "mem", "-i", "perf.data", "report", "--stdio", "--sort", "mem")
        self.assertRegex(report, r"L1.* hit")
        self.assertRegex(report, r"RAM.* hit")


@unittest.skipUnless(len(cpu.latency_events) > 1, "this CPU has PEBS on one core type at most")
class PebsOnEfficientCores(Pebs):
    core_type = 1
