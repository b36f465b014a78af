// SPDX-License-Identifier: GPL-2.0
#include "output/budget.h"
#include "output/record.h"
#include "output/sample.h"
#include "output/switches.h"

/* The record is of `task`. A CPU's also names the other task of the switch. */
static void write_switch(struct unit *unit, u64 task, struct task_struct *other, u16 misc)
{
	const struct set *set = unit->set;
	u64 *record = record_begin(), *end = record + 1;

	if (other)
		*end++ = record_ids_of(set, other);
	end = record_add_trailer(set, end, task, record_time(set), 0);
	record_write(unit, record, end, other ? PERF_RECORD_SWITCH_CPU_WIDE : PERF_RECORD_SWITCH,
		     misc, 0);
}

static bool records_this_task(const struct unit *unit)
{
	return unit->set->records & PERFCTR_RECORD_SWITCHES && !unit->ignores_task;
}

/* An exec that fails late leaves the new program mapped, and never reaches our check of it. */
static bool has_unchecked_program(const struct unit *unit)
{
	return unit->task && !unit->set->privileged && unit->exec_id != (u32)current->self_exec_id;
}

void switches_report_out(struct local_cpu *cpu, struct unit *unit, struct task_struct *next)
{
	bool preempted = task_run_state(current) == TASK_RUNNING;
	const struct set *set = unit->set;
	struct pt_regs regs;
	unsigned int event;

	lockdep_assert_irqs_disabled();
	cpu->software_budget = SOFTWARE_BURST / PERFCTR_MAX_SETS; /* each set has its turn */
	for_each_bit(event, set->sources[SOURCE_SWITCHES] & set->sampling) {
		if (unit_stored(unit, event) < unit->hw.count[event].next ||
		    has_unchecked_program(unit))
			continue;
		pmu_caller_regs(&regs);
		sample_software(cpu, unit, event, unit_stored(unit, event), &regs, 0);
	}
	if (records_this_task(unit))
		write_switch(unit, record_ids(unit), next,
			     PERF_RECORD_MISC_SWITCH_OUT |
				     (preempted ? PERF_RECORD_MISC_SWITCH_OUT_PREEMPT : 0));
	unit->is_out = !next;
}

void switches_report_in(struct unit *unit, struct task_struct *next)
{
	lockdep_assert_irqs_disabled();
	unit->is_out = false;
	if (!records_this_task(unit))
		return;
	if (next)
		write_switch(unit, record_ids_of(unit->set, next), current, 0);
	else
		write_switch(unit, record_ids(unit), NULL, 0);
}
