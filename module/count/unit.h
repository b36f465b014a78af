/* SPDX-License-Identifier: GPL-2.0 */
/* A unit's life on and off a CPU. The caller is the unit's owner: see core/unit.h. */
#ifndef PERFCTR_COUNT_UNIT_H
#define PERFCTR_COUNT_UNIT_H

#include "output/page.h"
#include "output/sample.h"

struct unit *unit_alloc(struct set *set, gfp_t gfp);

/* Once the set has its plans. `parent` is the unit that it is inherited from, or NULL. */
void unit_init_counts(struct unit *unit, const struct unit *parent);

/* The memory stays readable for whoever has interrupts off or is under rcu_read_lock(). */
void unit_free(struct unit *unit);

/* Gives a halted unit the plan for this CPU, or NULL. Events that can't count here get a mark. */
void unit_take_plan(struct local_cpu *cpu, struct unit *unit, const struct plan *plan);

void unit_resume_slow(struct local_cpu *cpu, struct unit *unit);
void unit_halt_slow(struct local_cpu *cpu, struct unit *unit);

/* Makes a started unit live. */
static __always_inline void unit_resume(struct local_cpu *cpu, struct unit *unit)
{
	lockdep_assert_irqs_disabled();
	if (likely(unit_resumes_in_place(cpu, unit))) {
		if (unit->timed)
			unit->since = unit_clock();
		unit->live = true;
		pmu_start_simple(cpu->pmu, &unit->hw);
	} else {
		unit_resume_slow(cpu, unit);
	}
}

/* Makes a live unit stand still, with all of its counts stored. It stays started. */
static __always_inline void unit_halt(struct local_cpu *cpu, struct unit *unit)
{
	lockdep_assert_irqs_disabled();
	if (likely(unit->simple)) {
		pmu_stop_simple(cpu->pmu, &unit->hw);
		if (unit->timed)
			unit->sums[SOURCE_CLOCK] += unit_clock() - unit->since;
		unit->live = false;
	} else {
		unit_halt_slow(cpu, unit);
	}
}

void unit_switch_out_slow(struct local_cpu *cpu, struct unit *unit);

/* Halts a live unit whose thread leaves the CPU. */
static __always_inline void unit_switch_out(struct local_cpu *cpu, struct unit *unit)
{
	unit->sums[SOURCE_SWITCHES]++;
	if (likely(unit->simple))
		unit_halt(cpu, unit);
	else
		unit_switch_out_slow(cpu, unit);
}

/* Halts and resumes a live unit, with its registers loaded afresh. */
void unit_reload(struct local_cpu *cpu, struct unit *unit);

static __always_inline void unit_start(struct local_cpu *cpu, struct unit *unit, void *unused)
{
	if (unit->started)
		return;
	unit->started = true;
	if (cpu) {
		unit_resume(cpu, unit);
	} else {
		pmu_forget(&unit->hw); /* so that the switch-in rewrites the state page */
		unit->is_out = unit->task;
	}
}

static __always_inline void unit_stop(struct local_cpu *cpu, struct unit *unit, void *unused)
{
	if (!unit->started)
		return;
	unit->started = false;
	if (unit->live)
		unit_halt(cpu, unit);
	if (unlikely(unit->samples))
		sample_write_off(unit);

	/* The page of a simple unit may go on pointing at its counters, which now stand still. */
	if (unlikely(!unit->simple || !cpu))
		page_publish(cpu, unit);
}

void unit_reset(struct local_cpu *cpu, struct unit *unit, void *unused);

/* `event` points at the index of the event whose period the set has changed. */
void unit_change_period(struct local_cpu *cpu, struct unit *unit, void *event);

/* Brings in what is pending for a live unit, so that unit_peek() and the marks are up to date. */
void unit_sync(struct local_cpu *cpu, struct unit *unit);

/* Wipes the CPU's stopped counters, and has the current thread's pages stop showing them. */
void units_hide_stopped(struct local_cpu *cpu);

/* Halts every unit on this CPU; they stay started. And resumes them, and rewrites their pages. */
void units_halt_here(struct local_cpu *cpu);
void units_resume_here(struct local_cpu *cpu);

/* With interrupts off: runs `change` between those two. */
void units_change_halted(void (*change)(struct local_cpu *cpu));

#endif
