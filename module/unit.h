/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A unit is one set's counts for one thread or one CPU.
 *
 * It belongs to the CPU that its thread is on, or that it counts, and is touched there with
 * interrupts off. While its thread is off every CPU it belongs to the holder of thread.lock, and
 * while its CPU is offline to the holder of handle.lock and cpus_read_lock(). A function that
 * takes a struct local_cpu gets NULL in those two cases.
 */
#ifndef PERFCTR_UNIT_H
#define PERFCTR_UNIT_H

#include <linux/ktime.h>

#include "set.h"

struct thread;

struct unit *unit_alloc(struct set *set, gfp_t gfp);
void unit_init_counts(struct unit *unit, const struct unit *parent);
void unit_free(struct unit *unit);

void unit_resume_slow(struct local_cpu *cpu, struct unit *unit);
void unit_halt_slow(struct local_cpu *cpu, struct unit *unit);

/* Makes a started unit live. */
static __always_inline void unit_resume(struct local_cpu *cpu, struct unit *unit)
{
	if (likely(unit_resumes_in_place(cpu, unit))) {
		unit->live = true;
		pmu_start_simple(cpu->pmu, &unit->hw);
	} else {
		unit_resume_slow(cpu, unit);
	}
}

static __always_inline void unit_halt(struct local_cpu *cpu, struct unit *unit)
{
	if (likely(unit->simple)) {
		pmu_stop_simple(cpu->pmu, &unit->hw);
		unit->live = false;
	} else {
		unit_halt_slow(cpu, unit);
	}
}

/* Halts and resumes a live unit with its registers loaded afresh. */
void unit_reload(struct local_cpu *cpu, struct unit *unit);

unit_fn unit_start, unit_stop, unit_reset, unit_change_period;

void unit_sync(struct local_cpu *cpu, struct unit *unit);

/* Leaves alone the fields that this set or this machine has no use for: they must be 0. */
void unit_get_totals(struct local_cpu *cpu, struct unit *unit, struct total *totals);

#endif
