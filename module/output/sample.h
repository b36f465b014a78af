/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_OUTPUT_SAMPLE_H
#define PERFCTR_OUTPUT_SAMPLE_H

#include "core/unit.h"

/* Whether every bit of a sample type is a field. */
bool sample_type_is_known(u64 type);

/* The size of an event's samples if they can be built in the ring, else 0. */
unsigned int sample_plain_size(const struct set *set, unsigned int event);

u64 sample_first_period(const struct set *set, unsigned int event);

/* With interrupts off: takes a sample of a clock or a fault if one is due at `total`. */
void sample_software(struct local_cpu *cpu, struct unit *unit, unsigned int event, u64 total,
		     struct pt_regs *regs, unsigned long address);

/* Counts a halted unit's periods that ended with no sample as throttled. */
void sample_write_off(struct unit *unit);

#endif
