// SPDX-License-Identifier: GPL-2.0
/*
 * What happens to sets at fork, exec and exit. Each probe runs in the task concerned and disables
 * interrupts, which keeps that task's units attached and their sets alive.
 */
#include "core/globals.h"
#include "core/values.h"
#include "count/members.h"
#include "count/unit.h"
#include "output/tasks.h"
#include "target/inherit.h"
#include "target/spares.h"
#include "target/thread.h"

/* Adds a child's unit to its parent's set. With no unit or no room, the set becomes incomplete. */
static bool admit_child(struct unit *unit, const struct unit *parent)
{
	struct set *set = parent->set;
	bool admitted;

	raw_spin_lock(&set->lock);
	admitted = unit && !set->closing && set->nr_units < READ_ONCE(max_tasks);
	if (admitted) {
		unit->started = set->started || (set->exec_started && parent->started);
		unit_init_counts(unit, parent);
		members_add(set, unit);
	} else {
		WRITE_ONCE(set->incomplete, true);
	}
	raw_spin_unlock(&set->lock);
	return admitted;
}

/* Gives the child a unit in the parent's set. Returns the child's thread, made with its first unit. */
static struct thread *pass_to_child(struct unit *parent, struct task_struct *child,
				    struct thread *thread)
{
	struct thread *fresh = NULL;
	struct unit *unit;

	if (!spares_take(parent->set, &unit, thread ? NULL : &fresh)) {
		admit_child(NULL, parent);
		return thread;
	}
	if (!thread) {
		thread = thread_get(child, &fresh, true);
		if (unlikely(fresh))
			thread_discard(fresh); /* an attach has found the child first */
	}
	unit->task = child;
	unit->thread = thread;
	unit->round = parent->round;
	unit->has_perf_events = parent->has_perf_events;
	unit_identify(unit);

	/* From the moment that the set has the unit, a walk may come for it. */
	raw_spin_lock(&thread->lock);
	if (!thread_is_in_set(thread, parent->set) && admit_child(unit, parent)) {
		thread_join(thread, unit);
		unit = NULL;
	}
	raw_spin_unlock(&thread->lock);
	if (unit)
		unit_free(unit);
	return thread;
}

void inherit_on_fork(void *data, NEWTASK_PROBE_ARGS(child, clone_flags))
{
	u32 kind = clone_flags & CLONE_THREAD ? PERFCTR_SET_INHERIT_THREADS :
						PERFCTR_SET_INHERIT_PROCESSES;
	struct thread *thread = NULL;
	struct local_cpu *cpu;
	unsigned long flags;
	struct unit *unit;

	if (!(clone_flags & CLONE_VM) && child->mm)
		pmu_rdpmc_forked(child->mm);
	local_irq_save(flags);
	cpu = this_local_cpu();
	thread_of_current(cpu);
	for_each_unit_here(unit, cpu) {
		if (unit->set->flags & kind)
			thread = pass_to_child(unit, child, thread);
		if (unit->set->records & PERFCTR_RECORD_TASKS)
			tasks_record_fork(unit, child);
	}
	local_irq_restore(flags);
}

static void detach_own_unit(struct local_cpu *cpu, struct unit *unit)
{
	struct thread *thread = cpu->thread;

	raw_spin_lock(&thread->lock);
	thread_leave(cpu, unit);
	raw_spin_unlock(&thread->lock);
}

static void start_on_exec(struct local_cpu *cpu, struct unit *unit)
{
	struct set *set = unit->set;
	bool start;

	raw_spin_lock(&set->lock);
	start = set->starts_on_exec;
	set->exec_started |= start;
	raw_spin_unlock(&set->lock);
	if (start)
		unit_start(cpu, unit, NULL);
}

static void exec_unit(struct local_cpu *cpu, struct unit *unit, bool privileged_exec)
{
	struct set *set = unit->set;

	if (!set->tracee)
		WRITE_ONCE(set->signal, 0); /* the handler is gone */
	if (privileged_exec && !set->privileged) {
		WRITE_ONCE(set->incomplete, true);
		detach_own_unit(cpu, unit);
		return;
	}
	unit->exec_id = current->self_exec_id;
	if (unit->tid != unit->pid)
		unit_identify(unit); /* it has become the leader */
	if (set->flags & PERFCTR_SET_START_ON_EXEC)
		start_on_exec(cpu, unit);
}

void inherit_on_exec(void *data, struct task_struct *task, pid_t old_pid, struct linux_binprm *bprm)
{
	struct unit *unit, *next;
	struct local_cpu *cpu;
	unsigned long flags;

	local_irq_save(flags);
	cpu = this_local_cpu();
	if (thread_of_current(cpu)) {
		list_for_each_entry_safe(unit, next, &cpu->thread->units, in_owner)
			exec_unit(cpu, unit, bprm->secureexec || !current_is_dumpable());
		thread_tidy();
	}
	local_irq_restore(flags);
}

void inherit_on_exit(void *data, EXIT_PROBE_ARGS(task))
{
	struct unit *unit, *next;
	struct local_cpu *cpu;
	unsigned long flags;

	local_irq_save(flags);
	cpu = this_local_cpu();
	thread_of_current(cpu);
	pmu_deliver_pebs(cpu->pmu); /* at its last switch the task may no longer have an id */
	for_each_unit_here(unit, cpu) {
		if (unit->task)
			unit_stop(cpu, unit, NULL);
		if (unit->set->records)
			tasks_record_exit(cpu, unit);
	}
	if (cpu->thread) {
		list_for_each_entry_safe(unit, next, &cpu->thread->units, in_owner)
			detach_own_unit(cpu, unit);
		thread_tidy();
	}
	local_irq_restore(flags);
}
