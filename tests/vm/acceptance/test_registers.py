# SPDX-License-Identifier: GPL-2.0
"""The model's strictness, through the msr driver. Linux keeps to the rules, so can't show them."""

import os
import signal
import unittest
from pathlib import Path

import guest
import kvm
from guest import cpu, rdmsr, wrmsr
from msrs import MsrTest, present

INTEL = cpu.family == "intel"
COUNT_ALL_RINGS, INTERRUPT = 0x430000, 0x100000
PEBS_ENABLE = 0x3F1
MERGE = 0xF_0040_00FF
GLOBAL_STATUS, GLOBAL_CTRL, STATUS_CLEAR = (
    (0x38E, 0x38F, 0x390) if INTEL else (0xC0000300, 0xC0000301, 0xC0000302))
HAS_GLOBALS = cpu.version >= 2


def select(index):
    return 0x186 + index if INTEL else 0xC0010200 + 2 * index if cpu.version else 0xC0010000 + index


def counter(index):
    return 0xC1 + index if INTEL else 0xC0010201 + 2 * index if cpu.version else 0xC0010004 + index


class Truth(unittest.TestCase):
    def test_instructions_grow_by_what_runs(self):
        before = guest.truth(0)
        guest.run(guest.WORKLOADS / guest.LOOP)
        self.assertGreater(guest.truth(0) - before, 7_000_009)

    def test_msr_totals_count_only_the_pmus_registers(self):
        before = guest.truth(1), guest.truth(2)
        for _ in range(3):
            wrmsr(select(0), 0)
        for msr in select(0), counter(0), 0x10:
            rdmsr(msr)
        self.assertEqual((guest.truth(1) - before[0], guest.truth(2) - before[1]),
                         (3, 2) if cpu.general else (0, 0))


@unittest.skipIf(cpu.general, "this CPU has counters")
class NoRegisters(unittest.TestCase):
    def test_every_register_faults_whatever_cpuid_offers(self):
        self.assertEqual(guest.cpuid(0xA)[0] & 0xFF, cpu.version)
        for msr in 0xC1, 0x186, 0x309, 0x345, 0x38D, 0x38F, 0x4C1, 0xC0010000:
            self.assertEqual((rdmsr(msr), wrmsr(msr, 0)), (None, False), hex(msr))


@unittest.skipUnless(cpu.general, "this CPU has no counters")
class Registers(MsrTest):
    def scrub(self):
        self.write(GLOBAL_CTRL, 0)
        for index, encoding in enumerate((0xB5, 0xD2, 0xB1, 0xB1)):
            self.write(select(index), COUNT_ALL_RINGS | encoding)
        wrmsr(GLOBAL_CTRL, 0xF)
        wrmsr(GLOBAL_CTRL, 0)
        for index in range(4):
            wrmsr(select(index), 0)

    def start(self, index, encoding, value=0, scrub=True):
        if cpu.needs_scrub and scrub:
            self.scrub()
        self.write(select(index), 0)
        self.write(counter(index), value)
        if HAS_GLOBALS:
            self.write(GLOBAL_CTRL, 1 << index)
        self.write(select(index), COUNT_ALL_RINGS | encoding)

    def moves(self, index, encoding):
        self.start(index, encoding)
        return rdmsr(counter(index)) > 0

    def overflow(self, index, encoding=0xC0):
        """Leaves the counter stopped, with its interrupt enabled."""
        self.start(index, INTERRUPT | encoding, (1 << cpu.width) - 200)
        self.addCleanup(wrmsr, STATUS_CLEAR, 1 << index)
        wrmsr(select(index), INTERRUPT)

    @staticmethod
    def unmask():
        """perf writes LVTPC when it starts an event. On Intel this one takes a fixed counter."""
        guest.perf_stat([guest.event(0xC0)])

    def test_only_the_models_counters_exist(self):
        for number, (general, fixed) in enumerate(zip(cpu.general, cpu.fixed)):
            guest.pin(number)
            indices = range(10 if INTEL else 8 if cpu.version else 4)
            self.assertEqual(present(map(select, indices)), general)
            self.assertEqual(present(map(counter, indices)), general)
            self.assertEqual(present(range(0x309, 0x310)), fixed)
            self.assertEqual(present(range(0x4C1, 0x4CB)),
                             general if INTEL and cpu.full_width_writes else 0)
            v6 = general | fixed << 32 if INTEL and cpu.version >= 6 else 0
            self.assertEqual(present(range(0x1900, 0x19A0, 4)), v6)
            if cpu.extended_leaf:
                self.assertEqual(guest.cpuid(0x23, 1)[:2], (general, fixed))

    def test_registers_of_other_models_fault(self):
        self.assertEqual(present([0x186, 0xC0010000, 0xC0010200, 0xC0000301]),
                         1 if INTEL else (0b0010, 0b0110, 0b1110)[cpu.version])
        self.assertEqual(present([0x3F1, 0x600, 0x3F2]),
                         0b111 if cpu.pebs >= 4 else 0b011 if cpu.pebs else 0)

    def test_reserved_bits_fault_and_change_nothing(self):
        reserved = [(select(0), 63), (select(0), 50)]
        if HAS_GLOBALS:
            reserved += [(GLOBAL_CTRL, 12), (GLOBAL_CTRL, 40)]
        if INTEL:
            reserved += [(0x309, cpu.width), (0x38D, 28), (STATUS_CLEAR, 12)]
        if not INTEL or cpu.full_width_writes:
            reserved += [(0x4C1 if INTEL else counter(0), cpu.width)]
        if not INTEL or cpu.version not in (3, 4):
            reserved += [(select(0), 21)]
        if cpu.offcore:
            reserved += [(0x1A6, 62), (0x3F6, 16)]
        if cpu.pebs:
            reserved += [(0x3F1, 12), (0x600, 60)]
        self.assert_reserved(reserved)

    @unittest.skipUnless(HAS_GLOBALS, "this CPU has no global registers")
    def test_read_only_registers_refuse_their_own_value(self):
        for msr in [GLOBAL_STATUS] + [0x345] * INTEL:
            self.assertFalse(wrmsr(msr, rdmsr(msr)), hex(msr))

    @unittest.skipUnless(INTEL, "AMD's writes have the full width")
    def test_a_legacy_write_sign_extends_32_bits(self):
        self.write(counter(0), 0x12_8000_0000)
        self.assertEqual(rdmsr(counter(0)), (1 << cpu.width) - 0x8000_0000)

    def test_an_enabled_counter_moves_unless_the_pmu_is_dead(self):
        self.assertEqual(self.moves(0, 0xC0), cpu.counts)

    @unittest.skipUnless(HAS_GLOBALS and cpu.counts, "no global control of live counters")
    def test_the_global_control_stops_a_counter_and_the_status_holds_its_overflow(self):
        self.start(0, 0xC0, (1 << cpu.width) - 100)
        self.write(GLOBAL_CTRL, 0)
        self.assertEqual(rdmsr(counter(0)), rdmsr(counter(0)))
        self.assertEqual(rdmsr(GLOBAL_STATUS) & 1, 1)
        self.assertTrue(wrmsr(STATUS_CLEAR, 1))
        self.assertEqual(rdmsr(GLOBAL_STATUS) & 1, 0)

    @unittest.skipUnless(cpu.constrained, "this CPU has no constraints")
    def test_an_event_on_the_wrong_counter_stays_at_zero(self):
        encoding, right, wrong = cpu.constrained
        self.assertEqual((self.moves(right, encoding), self.moves(wrong, encoding)), (True, False))

    @unittest.skipUnless(not INTEL and cpu.version, "only Zen pairs counters")
    def test_a_paired_event_needs_the_merge_event_beside_it(self):
        self.assertFalse(self.moves(0, 0xFF03))
        self.write(select(1), MERGE)
        self.assertTrue(self.moves(0, 0xFF03))

    @unittest.skipUnless(not INTEL and cpu.version, "only Zen pairs counters")
    def test_a_pair_interrupts_only_when_all_its_64_bits_overflow(self):
        for high, interrupts in (0, 0), (0xFFFF, 1):
            self.unmask()
            self.write(select(1), MERGE)
            self.write(counter(1), high)
            with guest.unclaimed_nmis():
                before = guest.nmis()
                self.overflow(0, 0xFF03)
                self.assertEqual(guest.nmis() - before, interrupts)
            self.assertEqual(rdmsr(counter(1)), (high + 1) & 0xFFFF)
            wrmsr(select(1), 0)

    @unittest.skipUnless(cpu.counts, "this CPU counts nothing")
    def test_an_interrupt_masks_the_next_until_lvtpc_is_written(self):
        for _ in range(2):
            self.unmask()
            with guest.unclaimed_nmis():
                before = guest.nmis()
                for _ in range(3):
                    self.overflow(1)
                self.assertEqual(guest.nmis() - before, 1 if cpu.masks_lvt else 3)
            wrmsr(STATUS_CLEAR, 2)

    @unittest.skipUnless(INTEL and cpu.counts, "needs Intel's global status")
    def test_unmasking_before_the_acknowledgement_interrupts_again_on_haswell_alone(self):
        self.unmask()
        with guest.unclaimed_nmis():
            self.overflow(1)
        before = guest.nmis()
        self.unmask()
        self.assertEqual(guest.nmis() > before, cpu.level_interrupt)

    @unittest.skipUnless(cpu.pebs, "this CPU has no PEBS")
    def test_a_counter_that_runs_with_pebs_takes_no_write(self):
        self.start(0, 0xC4)
        self.write(PEBS_ENABLE, 1)
        self.assertEqual((wrmsr(select(0), 0), wrmsr(counter(0), 0)), (False, False))
        self.write(GLOBAL_CTRL, 0)
        self.assertEqual((wrmsr(select(0), 0), wrmsr(counter(0), 0)), (True, True))

    @unittest.skipUnless(cpu.least_distance, "this CPU takes any period")
    def test_an_enabled_counter_takes_no_value_too_near_its_overflow(self):
        self.start(0, 0xC4)
        self.write(GLOBAL_CTRL, 0)
        least = (1 << cpu.width) - cpu.least_distance
        self.assertEqual((wrmsr(counter(0), least), wrmsr(counter(0), least + 1)), (True, False))

    @unittest.skipUnless(cpu.needs_scrub, "only Nehalem has erratum AAK100")
    def test_a_counter_takes_another_event_only_after_a_scrub(self):
        self.assertTrue(self.moves(0, 0xC0))
        self.start(0, 0xC4, scrub=False)
        self.assertEqual(rdmsr(counter(0)), 0)
        self.assertTrue(self.moves(0, 0xC4))

    @unittest.skipUnless(cpu.offcore, "this CPU has no offcore MSR")
    def test_only_nehalems_siblings_share_the_offcore_msr(self):
        siblings = Path("/sys/devices/system/cpu/cpu0/topology/thread_siblings_list").read_text()
        shared = cpu.shared_offcore and siblings.strip() != "0"
        self.write(0x1A6, 0x0F0F)
        guest.pin(1)
        seen = rdmsr(0x1A6)
        guest.pin(0)
        self.assertEqual(seen == 0x0F0F, shared)

    @unittest.skipUnless(cpu.ignores_second_msrs, "this CPU ignores no write")
    def test_the_offcore_and_front_end_msrs_take_a_write_and_stay_at_zero(self):
        for msr in 0x1A6, 0x1A7, 0x3F7:
            self.assertEqual((wrmsr(msr, 0x11), rdmsr(msr)), (True, 0), hex(msr))

    @unittest.skipUnless(guest.can_suspend, "needs --suspend")
    def test_suspend_clears_the_registers(self):
        self.write(select(1), 0xC0)
        self.write(counter(1), 12345)
        guest.run("rtcwake", "-m", "mem", "-s", "60")
        self.assertEqual((rdmsr(select(1)), rdmsr(counter(1))), (0, 0))

    @unittest.skipUnless(not INTEL and cpu.version, "only Zen has SVM")
    def test_the_guest_only_bit_counts_exactly_what_a_kvm_guest_runs(self):
        with kvm.machine() as run_guest:
            self.start(0, 0xC0 | 1 << 40)
            run_guest()
            self.assertEqual(rdmsr(counter(0)), kvm.INSTRUCTIONS)

    def test_rdpmc_reads_a_counter_and_faults_on_an_absent_one(self):
        allowed = Path("/sys/devices", guest.perf_pmu(), "rdpmc")
        self.addCleanup(allowed.write_text, allowed.read_text())
        allowed.write_text("2")
        self.write(counter(1), 12345)
        before = guest.truth(3)
        self.assertEqual((guest.rdpmc(1), guest.truth(3) - before), (12345, 1))
        child = os.fork()
        if not child:
            guest.rdpmc(cpu.general[0].bit_length())
            os._exit(0)
        self.assertEqual(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), -signal.SIGSEGV)
