// SPDX-License-Identifier: GPL-2.0
#include <linux/hashtable.h>
#include <linux/slab.h>
#include <linux/stop_machine.h>

#include "core/globals.h"
#include "count/members.h"
#include "count/unit.h"
#include "target/switch.h"
#include "target/thread.h"

/* Guards these, and every change that we make to a task's notifiers. */
static DEFINE_RAW_SPINLOCK(threads_lock);
static DEFINE_HASHTABLE(threads, 12);
static u64 last_serial;
HLIST_HEAD(unlinked_threads);
unsigned int nr_unlinked_threads __read_mostly;

struct thread *thread_alloc(gfp_t gfp)
{
	struct thread *thread = kmalloc(sizeof(*thread), gfp | __GFP_ACCOUNT);

	if (thread) {
		preempt_notifier_init(&thread->notifier, &switch_operations);
		INIT_LIST_HEAD(&thread->units);
		thread->sole = NULL;
		raw_spin_lock_init(&thread->lock);
	}
	return thread;
}

static void free_thread_after_grace(struct rcu_head *rcu)
{
	kfree(container_of(rcu, struct thread, rcu));
}

void thread_discard(struct thread *thread)
{
	call_rcu(&thread->rcu, free_thread_after_grace);
}

struct thread *thread_find(struct task_struct *task)
{
	struct thread *thread;

	hash_for_each_possible_rcu(threads, thread, in_table, (unsigned long)task) {
		if (READ_ONCE(thread->task) == task)
			return thread;
	}
	return NULL;
}

static void leave_unlinked(struct thread *thread)
{
	lockdep_assert_held(&threads_lock);
	hlist_del_rcu(&thread->in_unlinked);
	WRITE_ONCE(nr_unlinked_threads, nr_unlinked_threads - 1);
}

static void add_notifier(struct thread *thread)
{
	lockdep_assert_held(&threads_lock);
	hlist_add_head(&thread->notifier.link, &thread->task->preempt_notifiers);
	WRITE_ONCE(thread->linked, true);
}

static void link_locked(struct thread *thread)
{
	if (thread->linked || !thread->task)
		return;
	leave_unlinked(thread);
	add_notifier(thread);
}

void thread_link(struct thread *thread)
{
	lockdep_assert_irqs_disabled();
	raw_spin_lock(&threads_lock);
	link_locked(thread);
	raw_spin_unlock(&threads_lock);
}

/* False if the task may be past its exit probe, where it would have removed the thread. */
static bool join_unlinked(struct thread *thread, struct task_struct *task)
{
	WRITE_ONCE(nr_unlinked_threads, nr_unlinked_threads + 1);
	smp_mb(); /* with do_exit(): it writes the flag, and has a full barrier before the probe */
	if (READ_ONCE(task->flags) & PF_EXITING) {
		WRITE_ONCE(nr_unlinked_threads, nr_unlinked_threads - 1);
		return false;
	}
	hlist_add_head_rcu(&thread->in_unlinked, &unlinked_threads);
	return true;
}

static struct thread *make_thread(struct task_struct *task, struct thread **spare, bool link)
{
	struct thread *thread = *spare;

	if (!thread)
		return ERR_PTR(-EAGAIN);
	thread->task = task;
	thread->cpu = THREAD_OFF_CPU;
	thread->last_cpu = task_is_new(task) ? -1 : (int)task_cpu(task);
	thread->serial = ++last_serial;
	thread->linked = false;
	if (link)
		add_notifier(thread);
	else if (!join_unlinked(thread, task))
		return ERR_PTR(-ESRCH);
	if (link && task == current) {
		thread->cpu = smp_processor_id();
		this_local_cpu()->thread = thread;
	}
	hash_add_rcu(threads, &thread->in_table, (unsigned long)task);
	*spare = NULL;
	return thread;
}

struct thread *thread_get(struct task_struct *task, struct thread **spare, bool link)
{
	struct thread *thread;

	lockdep_assert_irqs_disabled();
	raw_spin_lock(&threads_lock);
	thread = thread_find(task);
	if (!thread)
		thread = make_thread(task, spare, link);
	else if (link)
		link_locked(thread);
	raw_spin_unlock(&threads_lock);
	return thread;
}

/* No unit needs resuming: an attach adopts every running thread before its set can start. */
void thread_adopt(struct local_cpu *cpu, bool link)
{
	struct thread *thread;

	lockdep_assert_irqs_disabled();
	raw_spin_lock(&threads_lock);
	thread = thread_find(current);
	if (thread && !thread->linked) {
		raw_spin_lock(&thread->lock);
		thread->cpu = smp_processor_id();
		thread->last_cpu = thread->cpu;
		raw_spin_unlock(&thread->lock);
		cpu->thread = thread;
		if (link)
			link_locked(thread);
	}
	raw_spin_unlock(&threads_lock);
}

/* It comes before both tasks' notifiers are called. */
void thread_on_switch(void *data, SWITCH_PROBE_ARGS(prev, next))
{
	struct thread *thread;

	if (!READ_ONCE(nr_unlinked_threads))
		return;
	thread = this_cpu_read(local_cpus.thread);
	if (thread && !READ_ONCE(thread->linked))
		thread_link(thread);
	thread = thread_find(next);
	if (thread && !READ_ONCE(thread->linked))
		thread_link(thread);
}

static void remove_thread(struct thread *thread)
{
	raw_spin_lock(&threads_lock);
	if (thread->linked)
		hlist_del(&thread->notifier.link);
	else
		leave_unlinked(thread);
	hash_del_rcu(&thread->in_table);
	WRITE_ONCE(thread->task, NULL);
	raw_spin_unlock(&threads_lock);
	thread_discard(thread);
}

/* The thread's `cpu` stays as it is, so that nobody can become the owner of its units any more. */
void thread_tidy(void)
{
	struct local_cpu *cpu;
	unsigned long flags;

	local_irq_save(flags);
	cpu = this_local_cpu();
	if (cpu->thread && list_empty(&cpu->thread->units)) {
		remove_thread(cpu->thread);
		cpu->thread = NULL;
	}
	local_irq_restore(flags);
}

bool thread_is_in_set(struct thread *thread, const struct set *set)
{
	struct unit *unit;

	lockdep_assert_held(&thread->lock);
	list_for_each_entry(unit, &thread->units, in_owner) {
		if (unit->set == set)
			return true;
	}
	return false;
}

static void note_sole_unit(struct thread *thread)
{
	struct unit *first = list_first_entry(&thread->units, struct unit, in_owner);

	thread->sole = list_is_singular(&thread->units) && first->set->may_hand_over ? first : NULL;
}

void thread_join(struct thread *thread, struct unit *unit)
{
	lockdep_assert_held(&thread->lock);
	unit->hw.tenant = thread->serial;
	list_add_tail(&unit->in_owner, &thread->units);
	note_sole_unit(thread);
}

void thread_leave(struct local_cpu *cpu, struct unit *unit)
{
	lockdep_assert_held(&unit->thread->lock);
	page_withdraw(unit);
	unit_stop(cpu, unit, NULL);
	list_del(&unit->in_owner);
	note_sole_unit(unit->thread);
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

/* Returns the CPU to ask instead, or THREAD_OFF_CPU. */
static int call_off_cpu(struct call *call)
{
	unsigned long flags;
	int cpu;

	raw_spin_lock_irqsave(&call->thread->lock, flags);
	cpu = cmpxchg(&call->thread->cpu, THREAD_OFF_CPU, THREAD_BORROWED);
	if (cpu == THREAD_OFF_CPU) {
		call->done = call->unit->thread;
		if (call->done)
			call->fn(NULL, call->unit, call->arg);
		thread_release(call->thread);
	}
	raw_spin_unlock_irqrestore(&call->thread->lock, flags);
	return cpu;
}

bool thread_try_call(struct thread *thread, struct unit *unit, unit_fn *fn, void *arg)
{
	struct call call = { thread, unit, fn, arg };
	int cpu = call_off_cpu(&call);

	if (cpu >= 0)
		smp_call_function_single(cpu, call_here, &call, true);
	return call.done;
}

void thread_call(struct unit *unit, unit_fn *fn, void *arg)
{
	struct thread *thread;

	rcu_read_lock();
	do {
		thread = smp_load_acquire(&unit->thread); /* pairs with members_note_exit() */
	} while (thread && !thread_try_call(thread, unit, fn, arg));
	if (!thread)
		fn(NULL, unit, arg);
	rcu_read_unlock();
}

void threads_init(void)
{
	preempt_notifier_inc();
}

/* Every set is gone, so no thread has a unit, and none is on a CPU during stop_machine(). */
static int remove_all(void *unused)
{
	struct hlist_node *next;
	struct thread *thread;
	int bucket;

	hash_for_each_safe(threads, bucket, next, thread, in_table)
		remove_thread(thread);
	return 0;
}

void threads_exit(void)
{
	stop_machine(remove_all, NULL, NULL);
	preempt_notifier_dec();
}
