/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_THREAD_H
#define PERFCTR_THREAD_H

#include <linux/preempt.h>

struct thread *thread_alloc(gfp_t gfp);

/*
 * With interrupts off: on the task itself, on a child that has not run, or in stop_machine().
 * thread_join() then adds the unit, which is already in its set.
 */
void thread_link(struct thread *thread, struct task_struct *task);
void thread_join(struct thread *thread, struct unit *unit);

/* Under rcu_read_lock(), or with interrupts off. */
struct thread *thread_find(struct task_struct *task);

/* Runs `fn` as the unit's owner: on its thread's CPU, or while the thread can't get one. */
void thread_call(struct unit *unit, unit_fn *fn, void *arg);

/* As the unit's owner, under thread.lock. The caller then tells the set. */
void thread_leave(struct local_cpu *cpu, struct unit *unit);

/* Drops the caller's own thread, if it is inert. */
void thread_tidy(void);

void threads_init(void);
void threads_exit(void);

#endif
