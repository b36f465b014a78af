# SPDX-License-Identifier: GPL-2.0
"""The registers of the Pentium Pro, III and M, through the msr driver."""

import guest
from guest import cpu, rdmsr, wrmsr
from msrs import MsrTest, present

SELECT, COUNTER = 0x186, 0xC1
ALL_RINGS, INTERRUPT, ENABLE = 0x30000, 0x100000, 0x400000


class Registers(MsrTest):
    def moves(self, index: int, encoding: int, enable: int = ENABLE) -> bool:
        self.write(SELECT + 1, ALL_RINGS | encoding if index else 0)
        self.write(SELECT, enable | (0 if index else ALL_RINGS | encoding))
        return rdmsr(COUNTER + index) != rdmsr(COUNTER + index)

    def test_two_counters_exist_and_nothing_architectural(self) -> None:
        self.assertEqual((present(range(SELECT, SELECT + 4)), present(range(COUNTER, COUNTER + 4))),
                         (0x3, 0x3))
        self.assertEqual(present([0x11, 0x300, 0x309, 0x345, 0x38F, 0x4C1, 0xC0010000]), 0)

    def test_reserved_bits_fault_and_change_nothing(self) -> None:
        self.assert_reserved([(SELECT, 21), (SELECT, 32), (SELECT + 1, 21), (SELECT + 1, 22)])

    def test_the_first_select_enables_both_counters(self) -> None:
        for index in 0, 1:
            self.assertEqual((self.moves(index, 0xC0), self.moves(index, 0xC0, 0)), (True, False))

    def test_a_write_sign_extends_32_bits(self) -> None:
        self.write(COUNTER, 0x12_8000_0000)
        self.assertEqual(rdmsr(COUNTER), 0xFF_8000_0000)

    def test_an_event_on_the_wrong_counter_stays_at_zero(self) -> None:
        self.assertEqual([self.moves(index, code) for code in (0xC1, 0x12) for index in (0, 1)],
                         [True, False, False, True])

    def test_overflows_interrupt_through_an_apic_whose_entry_only_the_pentium_m_masks(self) -> None:
        guest.perf_stat([guest.event(0xC0)])  # writes LVTPC
        with guest.unclaimed_nmis():
            before = guest.nmis()
            for _ in range(3):
                self.write(COUNTER, 0xFFFF_FF00)
                self.moves(0, INTERRUPT | 0xC0)
                wrmsr(SELECT, 0)
            self.assertEqual(guest.nmis() - before, (1 if cpu.masks_lvt else 3) * cpu.apic)
