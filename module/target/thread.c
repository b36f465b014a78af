// SPDX-License-Identifier: GPL-2.0
/* Following monitored threads on and off their CPUs. */
#include <linux/hashtable.h>
#include <linux/slab.h>
#include <linux/stop_machine.h>

#include "core/globals.h"
#include "core/software.h"
#include "count/members.h"
#include "count/unit.h"
#include "target/thread.h"

static DEFINE_RAW_SPINLOCK(threads_lock);
static DEFINE_HASHTABLE(threads, 10);
static u64 last_serial; /* threads_lock */

static void switch_in(struct preempt_notifier *notifier, int cpu_id)
{
	struct thread *thread = container_of(notifier, struct thread, notifier);
	struct local_cpu *cpu = this_local_cpu();
	unsigned long flags;
	struct unit *unit;

	local_irq_save(flags);
	raw_spin_lock(&thread->lock);
	thread->cpu = cpu_id;
	raw_spin_unlock(&thread->lock);
	cpu->thread = thread;

	list_for_each_entry(unit, &thread->units, in_owner) {
		if (likely(unit->started)) {
			if (unlikely(thread->last_cpu != cpu_id) && thread->last_cpu >= 0)
				software_add(unit, SOURCE_MIGRATIONS, 1);
			unit_resume(cpu, unit);
		}
		page_check(cpu, unit);
	}
	thread->last_cpu = cpu_id;
	local_irq_restore(flags);
}

/* Interrupts are off, and the runqueue is locked. */
static void switch_out(struct preempt_notifier *notifier, struct task_struct *next)
{
	struct thread *thread = container_of(notifier, struct thread, notifier);
	struct local_cpu *cpu = this_local_cpu();
	struct unit *unit;

	lockdep_assert_irqs_disabled();
	list_for_each_entry(unit, &thread->units, in_owner) {
		if (unlikely(!unit->live))
			continue;
		if (unlikely(!unit->simple))
			software_add(unit, SOURCE_SWITCHES, 1);
		unit_halt(cpu, unit);
	}
	if (others_watch_counters())
		pmu_wipe_stopped(cpu->pmu);
	cpu->thread = NULL;
	smp_store_release(&thread->cpu, -1); /* pairs with thread_call() */
}

static struct preempt_ops switch_operations = {
	.sched_in = switch_in,
	.sched_out = switch_out,
};

struct thread *thread_alloc(gfp_t gfp)
{
	struct thread *thread = kmalloc(sizeof(*thread), gfp | __GFP_ACCOUNT);

	if (thread) {
		preempt_notifier_init(&thread->notifier, &switch_operations);
		INIT_LIST_HEAD(&thread->units);
		raw_spin_lock_init(&thread->lock);
	}
	return thread;
}

void thread_link(struct thread *thread, struct task_struct *task)
{
	lockdep_assert_irqs_disabled();
	thread->task = task;
	thread->cpu = -1;
	thread->last_cpu = task_is_new(task) ? -1 : (int)task_cpu(task);
	if (task == current) {
		thread->cpu = smp_processor_id();
		this_local_cpu()->thread = thread;
	}
	hlist_add_head(&thread->notifier.link, &task->preempt_notifiers);

	raw_spin_lock(&threads_lock);
	thread->serial = ++last_serial;
	hash_add_rcu(threads, &thread->in_table, (unsigned long)task);
	raw_spin_unlock(&threads_lock);
}

static void free_thread_after_grace(struct rcu_head *rcu)
{
	kfree(container_of(rcu, struct thread, rcu));
}

static void unlink_thread(struct thread *thread)
{
	hlist_del(&thread->notifier.link);
	raw_spin_lock(&threads_lock);
	hash_del_rcu(&thread->in_table);
	raw_spin_unlock(&threads_lock);
	call_rcu(&thread->rcu, free_thread_after_grace);
}

void thread_tidy(void)
{
	struct local_cpu *cpu;
	unsigned long flags;

	local_irq_save(flags);
	cpu = this_local_cpu();
	if (cpu->thread && list_empty(&cpu->thread->units)) {
		unlink_thread(cpu->thread);
		cpu->thread = NULL;
	}
	local_irq_restore(flags);
}

struct thread *thread_find(struct task_struct *task)
{
	struct thread *thread;

	hash_for_each_possible_rcu(threads, thread, in_table, (unsigned long)task) {
		if (thread->task == task)
			return thread;
	}
	return NULL;
}

void thread_join(struct thread *thread, struct unit *unit)
{
	lockdep_assert_irqs_disabled();
	unit->hw.tenant = thread->serial;
	raw_spin_lock(&thread->lock);
	list_add_tail(&unit->in_owner, &thread->units);
	raw_spin_unlock(&thread->lock);
}

void thread_leave(struct local_cpu *cpu, struct unit *unit)
{
	lockdep_assert_held(&unit->thread->lock);
	page_withdraw(unit);
	unit_stop(cpu, unit, NULL);
	list_del(&unit->in_owner);
	WRITE_ONCE(unit->task, NULL);
	if (cpu && others_watch_counters())
		units_hide_stopped(cpu);
	members_note_exit(unit);
}

struct call {
	struct thread *thread;
	struct unit *unit;
	unit_fn *fn;
	void *arg;
	bool done;
};

static void call_here(void *data)
{
	struct local_cpu *cpu = this_local_cpu();
	struct call *call = data;

	if (cpu->thread != call->thread)
		return;
	raw_spin_lock(&call->thread->lock);
	if (call->unit->thread) {
		call->fn(cpu, call->unit, call->arg);
		call->done = true;
	}
	raw_spin_unlock(&call->thread->lock);
}

/* Returns the CPU to ask instead, or -1. */
static int call_off_cpu(struct call *call)
{
	unsigned long flags;
	int cpu;

	raw_spin_lock_irqsave(&call->thread->lock, flags);
	cpu = smp_load_acquire(&call->thread->cpu); /* pairs with switch_out() */
	if (cpu < 0 && call->unit->thread) {
		call->fn(NULL, call->unit, call->arg);
		call->done = true;
	}
	raw_spin_unlock_irqrestore(&call->thread->lock, flags);
	return cpu;
}

void thread_call(struct unit *unit, unit_fn *fn, void *arg)
{
	struct call call = { .unit = unit, .fn = fn, .arg = arg };

	rcu_read_lock();
	while (!call.done) {
		int cpu;

		call.thread = smp_load_acquire(&unit->thread); /* pairs with members_note_exit() */
		if (!call.thread) {
			fn(NULL, unit, arg);
			break;
		}
		cpu = call_off_cpu(&call);
		if (cpu >= 0)
			smp_call_function_single(cpu, call_here, &call, true);
	}
	rcu_read_unlock();
}

void threads_init(void)
{
	preempt_notifier_inc();
}

/* Every set is gone, so no thread has a unit, and none is on a CPU during stop_machine(). */
static int unlink_all(void *unused)
{
	struct hlist_node *next;
	struct thread *thread;
	int bucket;

	hash_for_each_safe(threads, bucket, next, thread, in_table)
		unlink_thread(thread);
	return 0;
}

void threads_exit(void)
{
	stop_machine(unlink_all, NULL, NULL);
	preempt_notifier_dec();
}
