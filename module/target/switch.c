// SPDX-License-Identifier: GPL-2.0
/* Following monitored threads on and off their CPUs. */
#include "core/globals.h"
#include "count/handover.h"
#include "target/switch.h"

static __always_inline void count_migration(struct thread *thread, struct unit *unit, int cpu_id)
{
	if (unlikely(thread->last_cpu != cpu_id))
		unit->sums[SOURCE_MIGRATIONS] += thread->last_cpu >= 0;
}

static __always_inline bool try_to_own(struct thread *thread, int cpu_id)
{
	int expected = THREAD_OFF_CPU;

	return try_cmpxchg(&thread->cpu, &expected, cpu_id);
}

static noinline void wait_for_borrower(struct thread *thread, int cpu_id)
{
	raw_spin_lock(&thread->lock);
	WARN_ON_ONCE(!try_to_own(thread, cpu_id));
	raw_spin_unlock(&thread->lock);
}

static noinline void resume_thread(struct thread *thread, int cpu_id)
{
	struct local_cpu *cpu = this_local_cpu();
	struct unit *unit;

	lockdep_assert_irqs_enabled();
	local_irq_disable();
	if (unlikely(!try_to_own(thread, cpu_id)))
		wait_for_borrower(thread, cpu_id);
	cpu->thread = thread;

	list_for_each_entry(unit, &thread->units, in_owner) {
		if (likely(unit->started)) {
			count_migration(thread, unit, cpu_id);
			unit_resume(cpu, unit);
		}
		page_check(cpu, unit);
	}
	thread->last_cpu = cpu_id;
	local_irq_enable();
}

static void switch_in(struct preempt_notifier *notifier, int cpu_id)
{
	struct thread *thread = container_of(notifier, struct thread, notifier);

	/* After a handover it has the CPU already. */
	if (this_cpu_read(local_cpus.thread) != thread)
		resume_thread(thread, cpu_id);
}

static noinline void halt_thread(struct thread *thread)
{
	struct local_cpu *cpu = this_local_cpu();
	struct unit *unit;

	list_for_each_entry(unit, &thread->units, in_owner) {
		if (likely(unit->live))
			unit_switch_out(cpu, unit);
	}
	if (others_watch_counters())
		pmu_wipe_stopped(cpu->pmu);
	cpu->thread = NULL;
	thread_release(thread);
}

static noinline void hand_over_or_halt(struct thread *thread, struct thread *successor)
{
	struct local_cpu *cpu = this_local_cpu();
	struct unit *from = thread->sole, *to;
	int cpu_id = thread->cpu;

	if (unlikely(!try_to_own(successor, cpu_id)))
		goto halt;
	to = successor->sole;
	if (unlikely(!to || !units_can_hand_over(cpu, from, to))) {
		thread_release(successor);
		goto halt;
	}
	from->sums[SOURCE_SWITCHES]++;
	count_migration(successor, to, cpu_id);
	successor->last_cpu = cpu_id;
	cpu->thread = successor;
	units_hand_over(cpu, from, to);
	thread_release(thread);
	return;
halt:
	halt_thread(thread);
}

/* The next task's thread, unless it might read in the counters what another process has done. */
static __always_inline struct thread *successor_of(struct task_struct *next)
{
	struct preempt_notifier *first = hlist_entry_safe(next->preempt_notifiers.first,
							  struct preempt_notifier, link);

	if (!first || first->ops != &switch_operations ||
	    (unlikely(READ_ONCE(rdpmc_watcher)) && next->mm != current->mm))
		return NULL;
	return container_of(first, struct thread, notifier);
}

/* The runqueue is locked. */
static void switch_out(struct preempt_notifier *notifier, struct task_struct *next)
{
	struct thread *thread = container_of(notifier, struct thread, notifier);
	struct thread *successor = thread->sole ? successor_of(next) : NULL;

	lockdep_assert_irqs_disabled();
	if (successor)
		hand_over_or_halt(thread, successor);
	else
		halt_thread(thread);
}

struct preempt_ops switch_operations = {
	.sched_in = switch_in,
	.sched_out = switch_out,
};
