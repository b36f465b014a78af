# SPDX-License-Identifier: GPL-2.0
"""What the tests of registers have in common."""

import unittest
from collections.abc import Iterable

import guest
from guest import rdmsr, wrmsr


def present(msrs: Iterable[int]) -> int:
    """A mask of the MSRs that can be read."""
    return sum(1 << bit for bit, msr in enumerate(msrs) if rdmsr(msr) is not None)


class MsrTest(unittest.TestCase):
    def setUp(self) -> None:
        self.addCleanup(guest.pin, 0)

    def write(self, msr: int, value: int) -> None:
        """A write that must work, and that is undone after the test."""
        self.addCleanup(wrmsr, msr, rdmsr(msr))
        self.assertTrue(wrmsr(msr, value), hex(msr))

    def assert_reserved(self, bits: Iterable[tuple[int, int]]) -> None:
        """Each is an MSR and the number of a bit."""
        for msr, bit in bits:
            before = rdmsr(msr)
            self.assertFalse(wrmsr(msr, 1 << bit | 1), f"{msr:#x} bit {bit}")
            self.assertEqual(rdmsr(msr), before)
