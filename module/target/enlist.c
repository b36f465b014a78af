// SPDX-License-Identifier: GPL-2.0
/*
 * A sleeping task is linked under the lock that keeps it from waking, and a running one by an
 * interrupt that finds it preemptible. Any other is left to a probe on every context switch of the
 * machine, which stays on only until all threads are linked.
 */
#include <linux/workqueue.h>

#include "core/lock.h"
#include "target/enlist.h"
#include "target/hooks.h"
#include "target/thread.h"

static bool probe_is_on; /* sets_lock */

static bool link_if_asleep(struct thread *thread, struct task_struct *task)
{
	unsigned int state;
	bool asleep;

	raw_spin_lock_irq(&task->pi_lock);
	state = task_run_state(task);
	smp_rmb(); /* a waker queues the task before it changes the state */
	asleep = state != TASK_RUNNING && state != TASK_WAKING && !READ_ONCE(task->on_rq);
	smp_rmb(); /* the scheduler dequeues a task before it leaves its CPU */
	asleep = asleep && !task_is_on_cpu(task);
	if (asleep)
		thread_link(thread);
	raw_spin_unlock_irq(&task->pi_lock);
	return asleep;
}

/* An unlinked thread may only be switched in if the probe will link it when it is switched out. */
static void adopt_interrupted(void *task)
{
	bool preemptible = IS_ENABLED(CONFIG_PREEMPT_COUNT) && !(preempt_count() & PREEMPT_MASK);

	if (task == current && (preemptible || probe_is_on))
		thread_adopt(this_local_cpu(), preemptible);
}

/* Returns whether every thread is linked. */
static bool link_each(void)
{
	struct thread *thread;

	assert_sets_locked();
	local_irq_disable();
	thread_of_current(this_local_cpu());
	local_irq_enable();

	smp_mb(); /* a task that moves after task_cpu() is read passes the probe, if that is on */
	rcu_read_lock();
	hlist_for_each_entry_rcu(thread, &unlinked_threads, in_unlinked) {
		struct task_struct *task = READ_ONCE(thread->task);

		if (task && !link_if_asleep(thread, task))
			smp_call_function_single(task_cpu(task), adopt_interrupted, task, true);
	}
	rcu_read_unlock();
	return !READ_ONCE(nr_unlinked_threads);
}

static void remove_probe(void)
{
	if (probe_is_on)
		hooks_put(BIT(HOOK_LINK));
	probe_is_on = false;
}

static void check_again(struct work_struct *work)
{
	sets_lock();
	if (link_each())
		remove_probe();
	else
		schedule_delayed_work(to_delayed_work(work), HZ);
	sets_unlock();
}

static DECLARE_DELAYED_WORK(next_check, check_again);

int enlist_threads(void)
{
	int err;

	if (link_each() || probe_is_on)
		return 0;
	err = hooks_get(BIT(HOOK_LINK));
	if (err)
		return err;
	probe_is_on = true;
	link_each();
	schedule_delayed_work(&next_check, HZ);
	return 0;
}

void enlist_exit(void)
{
	cancel_delayed_work_sync(&next_check);
	sets_lock();
	remove_probe();
	sets_unlock();
}
