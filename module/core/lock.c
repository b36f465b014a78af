// SPDX-License-Identifier: GPL-2.0
/*
 * A machine-wide lock whose holder can't be starved. A user can have the scheduler put the holder
 * aside for seconds, with cpu.max or SCHED_IDLE. So when a waiter has waited for a while, a kernel
 * thread of top priority asks for the lock too, and the holder inherits that priority.
 *
 * The waiters don't queue on the rt_mutex itself, which could be handed to a starved one.
 */
#include <linux/kthread.h>
#include <linux/sched/signal.h>
#include <linux/wait.h>

#include "compat.h"
#include "core/lock.h"

#define PATIENCE_MS 20

DEFINE_RT_MUTEX(sets_mutex);
static DECLARE_WAIT_QUEUE_HEAD(waiters);
static struct kthread_worker booster;
static struct task_struct *booster_task;

void sets_unlock(void)
{
	rt_mutex_unlock(&sets_mutex);
	if (wq_has_sleeper(&waiters))
		wake_up(&waiters);
}

static void boost_holder(struct kthread_work *work)
{
	rt_mutex_lock(&sets_mutex);
	sets_unlock();
}

static DEFINE_KTHREAD_WORK(boost, boost_holder);

static noinline int wait_for_lock(unsigned int state)
{
	DEFINE_WAIT_FUNC(wait, woken_wake_function);
	int err = 0;

	add_wait_queue_exclusive(&waiters, &wait);
	smp_mb(); /* pairs with wq_has_sleeper() in sets_unlock() */
	while (!err && !rt_mutex_trylock(&sets_mutex)) {
		if (!wait_woken(&wait, state, msecs_to_jiffies(PATIENCE_MS)))
			kthread_queue_work(&booster, &boost);
		if (state == TASK_KILLABLE && fatal_signal_pending(current))
			err = -EINTR;
	}
	remove_wait_queue(&waiters, &wait);
	return err;
}

void sets_lock(void)
{
	might_sleep();
	if (!rt_mutex_trylock(&sets_mutex))
		wait_for_lock(TASK_UNINTERRUPTIBLE);
}

int sets_lock_killable(void)
{
	might_sleep();
	return rt_mutex_trylock(&sets_mutex) ? 0 : wait_for_lock(TASK_KILLABLE);
}

int sets_lock_init(void)
{
	kthread_init_worker(&booster);
	booster_task = kthread_run(kthread_worker_fn, &booster, "perfctr-lock");
	if (IS_ERR(booster_task))
		return PTR_ERR(booster_task);
	sched_set_top_priority(booster_task);
	return 0;
}

void sets_lock_exit(void)
{
	kthread_flush_worker(&booster);
	kthread_stop(booster_task);
}
