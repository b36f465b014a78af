# SPDX-License-Identifier: GPL-2.0
"""The kernel's own driver, as the witness that the model counts and interrupts."""

import unittest

import guest
from guest import AROUND, BRANCHES, INSTRUCTIONS, LAP, LOADS, STORES, cpu, event, perf_stat

CYCLES_EVENT, BRANCHES_EVENT, ACCESSES_EVENT = {
    "intel": (0x3C, 0xC4, None), "amd": (0x76, 0xC2, 0x40), "p6": (0x79, 0xC4, 0x43)}[cpu.family]
needs_apic = unittest.skipUnless(cpu.apic, "this CPU has no APIC")


@unittest.skipUnless(cpu.counts, "this CPU counts nothing")
class Counting(unittest.TestCase):
    def tearDown(self):
        guest.pin(0)

    @needs_apic
    def test_the_watchdog_is_on_at_boot(self):
        self.assertTrue(guest.watchdog_at_boot)

    def test_instructions_cycles_and_branches_are_exact_on_each_core_type(self):
        for number in range(len(cpu.general)):
            guest.pin(number)
            events = [event(0xC0), event(CYCLES_EVENT), event(BRANCHES_EVENT)]
            # A P6 has only two counters.
            runs = (events[:2], events[2:]) if cpu.family == "p6" else (events,)
            counts = [count for run in runs for count in perf_stat(run)]
            self.assertEqual(counts, [INSTRUCTIONS, INSTRUCTIONS, BRANCHES])

    def test_loads_and_stores_are_exact_on_each_core_type(self):
        expected = ({cpu.loads: LOADS, cpu.stores: STORES} if cpu.loads else
                    {ACCESSES_EVENT: LOADS + STORES})
        for number in range(len(cpu.general)):
            guest.pin(number)
            self.assertEqual(perf_stat(list(map(event, expected))), list(expected.values()))

    @needs_apic
    def test_the_fast_event_stays_exact_over_three_wraps(self):
        laps = 30
        expected = (laps * LAP + AROUND) << (cpu.width - 26)
        self.assertGreater(expected, 3 << cpu.width)
        self.assertEqual(perf_stat([event(0xFFBF)], laps), [expected])

    def assert_different_multiples_of_instructions(self, events):
        first, second = perf_stat(events)
        self.assertEqual((first % INSTRUCTIONS, second % INSTRUCTIONS), (0, 0))
        self.assertEqual(len({0, INSTRUCTIONS, first, second}), 4)

    def test_other_events_tick_by_their_encoding(self):
        self.assert_different_multiples_of_instructions([event(0x412E), event(0x4F2E)])

    @unittest.skipUnless(cpu.offcore and not cpu.shared_offcore, "no two offcore MSRs for perf")
    def test_offcore_events_tick_by_their_second_msr(self):
        self.assert_different_multiples_of_instructions(
            [event(cpu.offcore, f",config1={value}") for value in (0x10001, 0x10002)])

    @needs_apic
    def test_a_period_gives_a_sample_each_time_in_the_loop(self):
        guest.perf_record(guest.LOOP, "-c", "100000", "-e", event(0xC0))
        symbols = [symbol for _, symbol in guest.perf_script("ip,sym")]
        # The last period ends with the program, so its interrupt may come too late.
        self.assertIn(len(symbols), (69, 70))
        self.assertLessEqual(set(symbols[:69]), {"_start", "leaf"})


@unittest.skipIf(cpu.counts, "this CPU counts")
class NotCounting(unittest.TestCase):
    def test_perf_gets_no_count(self):
        self.assertEqual(perf_stat(["instructions:u"]), [0 if cpu.general else "<not supported>"])
