/* SPDX-License-Identifier: GPL-2.0 */
/* Monitored threads: see core/thread.h. */
#ifndef PERFCTR_TARGET_THREAD_H
#define PERFCTR_TARGET_THREAD_H

#include "core/local_cpu.h"

struct thread *thread_alloc(gfp_t gfp);

/* With interrupts off: on the task itself, on a child that has not run, or in stop_machine(). */
void thread_link(struct thread *thread, struct task_struct *task);

/* With interrupts off. The unit is in its set already. */
void thread_join(struct thread *thread, struct unit *unit);

/* Under rcu_read_lock(), or with interrupts off. */
struct thread *thread_find(struct task_struct *task);

/* Runs `fn` as the unit's owner: on its thread's CPU, or while the thread can't get one. */
void thread_call(struct unit *unit, unit_fn *fn, void *arg);

/* As the unit's owner, under thread.lock. The unit and its set may be gone afterwards. */
void thread_leave(struct local_cpu *cpu, struct unit *unit);

/* Drops the caller's own thread, if it has no unit left. */
void thread_tidy(void);

void threads_init(void);
void threads_exit(void);

#endif
