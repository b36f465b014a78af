/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_SAMPLE_H
#define PERFCTR_SAMPLE_H

#include "unit.h"

u64 sample_first_period(const struct set *set, unsigned int event);
unsigned int sample_plain_size(const struct set *set, unsigned int event);

/* Takes a sample if one is due at `total`. */
void sample_software(struct local_cpu *cpu, struct unit *unit, unsigned int event, u64 total,
		     struct pt_regs *regs, unsigned long address);

/* Counts a halted unit's periods that ended with no sample as throttled. */
void sample_write_off(struct unit *unit);

#endif
