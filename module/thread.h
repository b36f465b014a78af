/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_THREAD_H
#define PERFCTR_THREAD_H

#include <linux/preempt.h>

#include "unit.h"

/*
 * A monitored task. It goes when the task exits, so it needs no reference. With no unit left it
 * stays behind, inert, since only the task itself and stop_machine() may edit the notifier list.
 */
struct thread {
	struct preempt_notifier notifier;
	struct list_head units; /* changed by the units' owner, under `lock` */
	raw_spinlock_t lock;
	int cpu; /* where it is switched in, or -1; set under `lock` */
	int last_cpu;
	u64 serial;
	struct task_struct *task;
	struct hlist_node in_table; /* threads_lock */
	struct rcu_head rcu;
};

struct thread *thread_alloc(gfp_t gfp);

/*
 * With interrupts off: on the task itself, on a child that has not run, or in stop_machine().
 * thread_join() then adds the unit, which is already in its set.
 */
void thread_link(struct thread *thread, struct task_struct *task);
void thread_join(struct thread *thread, struct unit *unit);
void unit_identify(struct unit *unit);

/* Under rcu_read_lock(), or with interrupts off. */
struct thread *thread_find(struct task_struct *task);

/* Runs `fn` as the unit's owner: on its thread's CPU, or while the thread can't get one. */
void thread_call(struct unit *unit, unit_fn *fn, void *arg);

/* As the unit's owner, under thread.lock. The caller then tells the set. */
void thread_leave(struct local_cpu *cpu, struct unit *unit);

/* Drops the caller's own thread, if it is inert. */
void thread_tidy(void);

/* The units that see what happens on this CPU now: the CPU's, then those of its thread. */
static __always_inline struct unit *next_unit_here(struct local_cpu *cpu, struct list_head *link)
{
	link = link->next;
	if (link == &cpu->units) {
		if (!cpu->thread)
			return NULL;
		link = cpu->thread->units.next;
	}
	if (cpu->thread && link == &cpu->thread->units)
		return NULL;
	return list_entry(link, struct unit, in_owner);
}

#define for_each_unit_here(unit, cpu)                             \
	for ((unit) = next_unit_here(cpu, &(cpu)->units); (unit); \
	     (unit) = next_unit_here(cpu, &(unit)->in_owner))

void threads_init(void);
void threads_exit(void);

#endif
