// SPDX-License-Identifier: GPL-2.0
#include <linux/uaccess.h>

#include "core/software.h"
#include "count/unit.h"
#include "output/budget.h"
#include "output/sample.h"
#include "output/switches.h"
#include "output/tasks.h"
#include "target/cgroup_rows.h"
#include "target/probes.h"

static noinline void sample_fault(struct local_cpu *cpu, struct unit *unit, enum source source,
				  unsigned long address, struct pt_regs *regs)
{
	unsigned int event;

	for_each_bit(event, unit->set->sources[source] & unit->set->sampling)
		sample_software(cpu, unit, event, unit_stored(unit, event), regs, address);
}

static noinline void count_fault_in_all(unsigned long address, struct pt_regs *regs, bool user)
{
	struct local_cpu *cpu = this_local_cpu();
	struct unit *unit;

	if (unlikely(cpu->fault_task == current)) {
		software_catch_up(cpu);
		cpu->fault_is_user = user;
	}
	cpu->software_budget = SOFTWARE_BURST;
	for_each_unit_here(unit, cpu) {
		if (unlikely(!unit->live))
			continue;
		unit->sums[SOURCE_FAULTS + user]++;
		if (unlikely(unit->samples))
			sample_fault(cpu, unit, SOURCE_FAULTS + user, address, regs);
	}
}

/* The tracepoints come before the fault handler enables interrupts. */
static __always_inline void count_fault(unsigned long address, struct pt_regs *regs, bool user)
{
	struct local_cpu *cpu = this_local_cpu();
	struct unit *unit = cpu->thread ? cpu->thread->sole : NULL;

	lockdep_assert_irqs_disabled();

	/* A sole unit's set has no completed faults, so one that takes no sample needs only this. */
	if (likely(unit && !unit->samples && list_empty(&cpu->units)))
		unit->sums[SOURCE_FAULTS + user] += unit->live;
	else if (cpu->thread || !list_empty(&cpu->units))
		count_fault_in_all(address, regs, user);
}

void probe_user_fault(void *data, unsigned long address, struct pt_regs *regs, unsigned long error)
{
	if (address < TASK_SIZE_MAX)
		count_fault(address, regs, true);
}

/* A fault that the kernel won't handle only tests an address, as our own stack walk does. */
void probe_kernel_fault(void *data, unsigned long address, struct pt_regs *regs,
			unsigned long error)
{
	if (address < TASK_SIZE_MAX && !pagefault_disabled() && in_task() && current->mm)
		count_fault(address, regs, false);
}

/* For sets that count CPUs. */
void probe_switch(void *data, SWITCH_PROBE_ARGS(prev, next))
{
	struct local_cpu *cpu = this_local_cpu();
	struct unit *unit;

	lockdep_assert_irqs_disabled();
	if (list_empty(&cpu->units))
		return;
	pmu_deliver_pebs(cpu->pmu);
	software_follow(cpu, next);
	list_for_each_entry(unit, &cpu->units, in_owner) {
		bool reports = unit->live && unit->set->reports_switches;

		unit->sums[SOURCE_SWITCHES] += unit->live;
		if (unlikely(reports))
			switches_report_out(cpu, unit, next);
		if (unit->set->cgroups)
			cgroup_rows_follow(cpu, unit, next);
		if (unlikely(reports))
			switches_report_in(unit, next);
	}
}

/* A thread's units in shared mode must halt before perf takes the thread's events off the CPU. */
void probe_shared_switch(void *data, SWITCH_PROBE_ARGS(prev, next))
{
	struct local_cpu *cpu = this_local_cpu();
	struct unit *unit;

	if (!cpu->thread)
		return;
	list_for_each_entry(unit, &cpu->thread->units, in_owner) {
		if (unit->live && unit->set->shared)
			unit_switch_out(cpu, unit);
	}
}

/* perf is about to drop the task's events: at a privileged exec, or before our own exit probe. */
void probe_shared_exit(void)
{
	struct local_cpu *cpu;
	unsigned long flags;
	struct unit *unit;

	local_irq_save(flags);
	cpu = this_local_cpu();
	for_each_unit_here(unit, cpu) {
		if (!unit->task || !unit->set->shared)
			continue;
		if (current->flags & PF_EXITING)
			unit_stop(cpu, unit, NULL);
		else
			unit_sync(cpu, unit);
	}
	local_irq_restore(flags);
}

void probe_migration(void *data, struct task_struct *task, int to)
{
	if (task_cpu(task) == to)
		return;
	atomic_long_inc(&per_cpu(local_cpus, to).arrivals);
	cgroup_rows_count_migration(task, to);
}

static void follow_cgroups_here(void *unused)
{
	struct local_cpu *cpu = this_local_cpu();
	struct unit *unit;

	smp_mb(); /* pairs with probe_cgroup_move() */
	list_for_each_entry(unit, &cpu->units, in_owner) {
		if (unit->set->cgroups)
			cgroup_rows_follow(cpu, unit, current);
	}
}

static DEFINE_PER_CPU(call_single_data_t, cgroup_calls);

static void ask_to_follow_cgroups(unsigned int id)
{
	call_single_data_t *call = &per_cpu(cgroup_calls, id);

	/* No initialiser can do this: a module's per-CPU data isn't relocated. */
	WRITE_ONCE(call->func, follow_cgroups_here);
	smp_call_function_single_async(id, call);
}

/*
 * A task that moves may be running, or about to. The kernel holds a global spinlock here, so we can't
 * wait for the other CPUs. A call that is still pending will see this move too.
 */
void probe_cgroup_move(void *data, struct cgroup *to, const char *path, struct task_struct *task,
		       bool whole_process)
{
	unsigned long flags;
	unsigned int id;

	smp_mb(); /* a pending call is unlocked before it looks at the task's cgroup */
	local_irq_save(flags);
	for_each_online_cpu(id) {
		if (id == smp_processor_id())
			follow_cgroups_here(NULL);
		else if (!list_empty(&per_cpu(local_cpus, id).units))
			ask_to_follow_cgroups(id);
	}
	local_irq_restore(flags);
}

/* A task may rename only the threads of its own process. */
void probe_rename(void *data, struct task_struct *task, const char *name)
{
	struct local_cpu *cpu;
	unsigned long flags;
	struct unit *unit;

	local_irq_save(flags);
	cpu = this_local_cpu();
	pmu_deliver_pebs(cpu->pmu);
	for_each_unit_here(unit, cpu) {
		if (unit->set->records & PERFCTR_RECORD_TASKS)
			tasks_record_name(unit, task, name);
	}
	local_irq_restore(flags);
}
