/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_OUTPUT_SAMPLE_H
#define PERFCTR_OUTPUT_SAMPLE_H

#include "core/unit.h"

struct pmu_sample;

/* Whether every bit of a sample type is a field. */
bool sample_type_is_known(u64 type);

/* What the samples of a type can hold of the stack size that is wanted, or of the default. */
unsigned int sample_stack_size(u64 type, unsigned int wanted);
unsigned int sample_most_bytes(const struct set *set);

/* Whether the set's samples have no fields, or need something that few sets ask for. */
bool sample_is_rare(const struct set *set);

/* The size of an event's samples if they can be built in the ring, else 0. */
unsigned int sample_plain_size(const struct set *set, unsigned int event);

u64 sample_first_period(const struct set *set, unsigned int event);

/* With interrupts off: takes a sample of a software event if one is due at `total`. */
void sample_software(struct local_cpu *cpu, struct unit *unit, unsigned int event, u64 total,
		     struct pt_regs *regs, unsigned long address);

/*
 * In an NMI: IBS has tagged an op after `period`, and that op is a sample of `events`, which may be
 * none. A set's tagged events share the period of the first.
 */
void sample_tagged(struct unit *unit, u64 events, u64 period, const struct pmu_sample *sample);

/* So many cycles or ops have passed untagged, because the CPU was throttled. */
void sample_tags_throttled(struct unit *unit, u64 passed);

/* Counts a halted unit's periods that ended with no sample as throttled. */
void sample_write_off(struct unit *unit);

#endif
