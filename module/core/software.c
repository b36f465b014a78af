// SPDX-License-Identifier: GPL-2.0
/*
 * Software events that nothing reports at the moment when they happen.
 *
 * No tracepoint tells how a fault ended, so minor and major faults are the growth of the task's
 * own counts. The first one after a fault's entry is that fault's and has its mode. Any others
 * are the kernel's own, made without a trap.
 */
#include "core/local_cpu.h"
#include "core/software.h"

/* A thread's own migrations are counted when it is switched in. */
static void add_here(struct local_cpu *cpu, enum source source, u64 amount)
{
	struct unit *unit;

	for_each_unit_here(unit, cpu) {
		if (unit->live && (unit->cpu >= 0 || source != SOURCE_MIGRATIONS))
			unit->sums[source] += amount;
	}
}

static void add_completed(struct local_cpu *cpu, enum source source, unsigned long *seen,
			  unsigned long now)
{
	unsigned long completed = now - *seen;

	if (!completed)
		return;
	*seen = now;
	if (cpu->fault_is_user) {
		cpu->fault_is_user = false;
		add_here(cpu, source + 1, 1);
		completed--;
	}
	if (completed)
		add_here(cpu, source, completed);
}

void software_catch_up(struct local_cpu *cpu)
{
	lockdep_assert_irqs_disabled();
	if (unlikely(atomic_long_read(&cpu->arrivals)))
		add_here(cpu, SOURCE_MIGRATIONS, atomic_long_xchg(&cpu->arrivals, 0));
	if (cpu->fault_task != current)
		return;
	add_completed(cpu, SOURCE_MAJOR, &cpu->major, current->maj_flt);
	add_completed(cpu, SOURCE_MINOR, &cpu->minor, current->min_flt);
}

void software_follow(struct local_cpu *cpu, struct task_struct *task)
{
	software_catch_up(cpu);
	cpu->fault_task = task;
	cpu->minor = task->min_flt;
	cpu->major = task->maj_flt;
	cpu->fault_is_user = task_is_trapped(task); /* it may have slept in a fault */
}
