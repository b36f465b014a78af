# SPDX-License-Identifier: GPL-2.0
"""The Pentium 4: what the kernel's driver counts, and the registers through the msr driver."""

import unittest
from pathlib import Path

import guest
from alone import HARDWARE, RAW, loop_on, perf_counts
from guest import BRANCHES, INSTRUCTIONS, LOADS, STORES, cpu, rdmsr, wrmsr
from msrs import MsrTest, present

SIBLINGS = Path("/sys/devices/system/cpu/cpu0/topology/thread_siblings_list").read_text() != "0\n"

# Linux's numbers for the events.
FRONT_END_EVENT, EXECUTION_EVENT, REPLAY_EVENT, INSTR_RETIRED = 35, 36, 37, 38
X87_FP_UOP, UOP_TYPE, BRANCH_RETIRED = 22, 40, 41

COUNTER, CCCR, CRU_ESCR0, CRU_ESCR1 = 0x300, 0x360, 0x3B8, 0x3B9
RETIRED = 2 << 25 | 3 << 9
USER = (1 << 2, 1 << 0)  # by thread
FROM_CRU_0 = 4 << 13 | 3 << 16 | 1 << 12
INTERRUPT, OVERFLOW = 1 << 26, 1 << 31
FAST = 1 << 24 | 15 << 20 | 1 << 18


def raw(event: int, mask: int, tag: int = 0, cccr: int = 0) -> tuple[int, int]:
    return RAW, (event << 25 | mask << 9 | tag << 5 | bool(tag) << 4) << 32 | cccr


class Perf(unittest.TestCase):
    def tearDown(self) -> None:
        guest.pin(0)

    def test_the_watchdog_is_on_at_boot(self) -> None:
        self.assertTrue(guest.watchdog_at_boot)

    def test_cycles_instructions_and_branches_are_exact_on_each_cpu(self) -> None:
        events = [(HARDWARE, 0), (HARDWARE, 1), (HARDWARE, 4), raw(BRANCH_RETIRED, 0xF)]
        for number in 0, 1:
            self.assertEqual(perf_counts(number, events),
                             [INSTRUCTIONS, INSTRUCTIONS, BRANCHES, BRANCHES])

    def test_loads_and_stores_are_exact_once_they_are_tagged(self) -> None:
        for mask, expected in (2, LOADS), (4, STORES), (6, LOADS + STORES), (0, 0):
            counts = perf_counts(1, [raw(UOP_TYPE, mask), raw(FRONT_END_EVENT, 1)])
            self.assertEqual(counts, [0, expected])

    @unittest.skipIf(SIBLINGS, "with siblings, Linux refuses the events that tag")
    def test_executed_uops_count_under_their_own_tag_alone(self) -> None:
        self.addCleanup(perf_counts, 1, [raw(X87_FP_UOP, 0)])
        counts = [perf_counts(1, [raw(X87_FP_UOP, 0x8000, tag), raw(EXECUTION_EVENT, 1)])[1]
                  for tag in (1, 2)]
        self.assertEqual((counts[0] > 0, counts[0] % INSTRUCTIONS, counts[1]), (True, 0, 0))

    def test_replays_tick_by_their_second_msrs(self) -> None:
        counts = [perf_counts(1, [raw(REPLAY_EVENT, 1, cccr=metric)])[0] for metric in (1, 2)]
        self.assertEqual([count % INSTRUCTIONS for count in counts], [0, 0])
        self.assertEqual(len({0, INSTRUCTIONS, *counts}), 4)

    def test_the_fast_event_is_exact(self) -> None:
        self.assertEqual(perf_counts(1, [raw(INSTR_RETIRED, 3, cccr=FAST)]), [INSTRUCTIONS << 14])

    def test_a_period_interrupts_the_cpu_that_counts(self) -> None:
        before = guest.nmis(0), guest.nmis(1)
        perf_counts(1, [(HARDWARE, 1)], period=100_000)
        self.assertEqual(guest.nmis(0), before[0])
        self.assertIn(guest.nmis(1) - before[1], (69, 70))


class Registers(MsrTest):
    def moves(self, index: int, escr: int, modes: int = USER[0]) -> bool:
        self.write(CRU_ESCR0, 0)
        self.write(CRU_ESCR1, 0)
        self.write(escr, RETIRED | modes)
        self.write(CCCR + index, FROM_CRU_0)
        return rdmsr(COUNTER + index) != rdmsr(COUNTER + index)

    def test_the_models_registers_exist(self) -> None:
        self.assertEqual(present(range(COUNTER, COUNTER + 18)), 0x3FFFF)
        self.assertEqual(present(range(CCCR, CCCR + 18)), 0x3FFFF)
        self.assertEqual(present(range(0x3A0, 0x3E2)).bit_count(), 45 if cpu.version < 3 else 43)
        self.assertEqual(present([0x11, 0xC1, 0x186, 0x345, 0x38F, 0x600, 0xC0010000]), 0)

    def test_reserved_bits_fault_and_change_nothing(self) -> None:
        self.assert_reserved([(COUNTER, 40), (CCCR, 0), (CRU_ESCR0, 31), (0x3F1, 25), (0x3F2, 8)])
        self.assertFalse(wrmsr(CCCR, 1 << 28))

    def test_an_escr_feeds_only_its_own_counters(self) -> None:
        for escr, counters in (CRU_ESCR0, [12, 13, 16]), (CRU_ESCR1, [14, 15, 17]):
            self.assertEqual([index for index in range(18) if self.moves(index, escr)], counters)

    def test_only_siblings_share_their_registers(self) -> None:
        self.write(CRU_ESCR0, RETIRED)
        self.write(COUNTER + 12, 12345)
        self.assertEqual((rdmsr(CRU_ESCR0, 1) == RETIRED, rdmsr(COUNTER + 12, 1) == 12345),
                         (SIBLINGS, SIBLINGS))

    def test_a_counter_counts_the_thread_that_its_escr_names(self) -> None:
        with loop_on(1):
            self.moves(12, CRU_ESCR0, USER[1])
            before = rdmsr(COUNTER + 12)
        self.assertEqual(rdmsr(COUNTER + 12) - before, INSTRUCTIONS if SIBLINGS else 0)

    def test_an_enabled_counter_must_be_written_twice(self) -> None:
        self.write(COUNTER, 0)
        self.write(CCCR, FROM_CRU_0 & ~(7 << 13) | 5 << 13)
        values = [wrmsr(COUNTER, 5) and rdmsr(COUNTER) for _ in range(2)]
        self.assertEqual(values, [1 << 32 | 5, 5])

    def test_the_interrupt_comes_at_the_event_after_the_overflow_and_masks_the_next(self) -> None:
        perf_counts(1, [(HARDWARE, 1)])  # writes LVTPC
        for distance, interrupts in (INSTRUCTIONS, 0), (INSTRUCTIONS - 1, 1), (1000, 0):
            with guest.unclaimed_nmis():
                before = guest.nmis(1)
                with loop_on(1):
                    wrmsr(COUNTER + 12, (1 << 40) - distance, 1)
                    wrmsr(CRU_ESCR0, RETIRED | USER[SIBLINGS], 1)
                    wrmsr(CCCR + 12, FROM_CRU_0 | INTERRUPT << SIBLINGS, 1)
                overflow = rdmsr(CCCR + 12, 1) & OVERFLOW
                wrmsr(CCCR + 12, 0, 1)
                self.assertEqual((overflow, guest.nmis(1) - before), (OVERFLOW, interrupts))
