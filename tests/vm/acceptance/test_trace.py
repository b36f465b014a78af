# SPDX-License-Identifier: GPL-2.0
"""Intel PT, which perf can open and be interrupted by, though nothing is traced."""

import subprocess
import unittest
from pathlib import Path

import guest
from guest import cpu, rdmsr, wrmsr

RTIT_CTL, RTIT_CR3_MATCH, GLOBAL_STATUS = 0x570, 0x572, 0x38E
TRACE_ON, TRACE_STATUS = 1, 1 << 55
INTERRUPT_SUBLEAF = 0x200


def interrupt() -> bool:
    return bool(guest.cpuid(guest.TRUTH_LEAF, INTERRUPT_SUBLEAF)[0])


@unittest.skipIf(cpu.trace, "this CPU has PT")
class NoTrace(unittest.TestCase):
    def test_perf_has_no_pmu_and_the_registers_fault(self) -> None:
        self.assertFalse(Path("/sys/devices/intel_pt").exists())
        self.assertEqual((rdmsr(RTIT_CTL), interrupt()), (None, False))


@unittest.skipUnless(cpu.trace, "this CPU has no PT")
class Trace(unittest.TestCase):
    def test_perf_turns_the_trace_on_and_handles_its_interrupt(self) -> None:
        command = ["perf", "record", "-q", "-o", "/tmp/perf.data", "-B", "-N", "--no-bpf-event",
                   "-C", "0", "-e", "intel_pt//", "sh", "-c", "echo; cat"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as perf:
            perf.stdout.readline()
            before = guest.nmis()
            self.assertTrue(interrupt() and interrupt())
            self.assertEqual(guest.nmis() - before, 2)
            self.assertEqual(rdmsr(GLOBAL_STATUS) & TRACE_STATUS, 0)
            self.assertEqual(rdmsr(RTIT_CTL) & TRACE_ON, TRACE_ON)
        self.assertEqual((perf.returncode, rdmsr(RTIT_CTL) & TRACE_ON), (0, 0))

    def test_features_that_cpuid_does_not_offer_fault(self) -> None:
        self.assertEqual((wrmsr(RTIT_CTL, 1 << 1), rdmsr(RTIT_CR3_MATCH)), (False, None))
