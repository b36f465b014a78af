/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_CORE_THREAD_H
#define PERFCTR_CORE_THREAD_H

#include <linux/preempt.h>
#include <linux/spinlock.h>

/*
 * A monitored task. It is freed when the task exits, so it needs no reference to the task. When its
 * last unit goes it stays behind and does nothing, since only the task itself and stop_machine()
 * may edit the task's notifier list.
 */
struct thread {
	struct preempt_notifier notifier;
	struct list_head units; /* changed by the units' owner, under `lock` */
	raw_spinlock_t lock;
	int cpu; /* where it is switched in, or -1; stored under `lock` */
	int last_cpu;
	u64 serial;
	struct task_struct *task;
	struct hlist_node in_table; /* threads_lock */
	struct rcu_head rcu;
};

#endif
