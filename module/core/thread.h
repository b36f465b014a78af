/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_CORE_THREAD_H
#define PERFCTR_CORE_THREAD_H

#include <linux/preempt.h>
#include <linux/spinlock.h>

#define THREAD_OFF_CPU (-1)  /* whoever swaps this value for another becomes the owner */
#define THREAD_BORROWED (-2) /* off every CPU, and the holder of its lock is the owner */

/*
 * A monitored task. It is freed when the task exits, so it needs no reference to the task. When its
 * last unit goes it stays behind and does nothing, until the task itself or the module's unloading
 * removes it: the task's list of notifiers has no lock.
 */
struct thread {
	struct preempt_notifier notifier;
	struct list_head units; /* changed by the units' owner, under `lock` */
	struct unit
		*sole; /* its only unit, if that one's set may hand over; changes with `units` */
	raw_spinlock_t lock;
	int cpu; /* the CPU that owns its units, THREAD_OFF_CPU or THREAD_BORROWED */
	int last_cpu;
	u64 serial;
	struct task_struct *task;		 /* NULL once it has left the table */
	bool linked;				 /* threads_lock: the task has the notifier */
	struct hlist_node in_table, in_unlinked; /* threads_lock; RCU */
	struct rcu_head rcu;
};

static __always_inline void thread_release(struct thread *thread)
{
	smp_store_release(&thread->cpu, THREAD_OFF_CPU); /* pairs with the next owner's cmpxchg() */
}

#endif
