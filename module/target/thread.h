/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Monitored threads: see core/thread.h.
 *
 * A task's list of notifiers has no lock, and KVM edits it too, in the task and with preemption off.
 * So a thread can only be linked into it while the task can't be in such an edit. A thread that an
 * attach makes for another task starts unlinked, and target/enlist.c finds such a moment.
 */
#ifndef PERFCTR_TARGET_THREAD_H
#define PERFCTR_TARGET_THREAD_H

#include "core/local_cpu.h"

struct thread *thread_alloc(gfp_t gfp);

/* Frees a thread that was never used, from any context. */
void thread_discard(struct thread *thread);

/*
 * With interrupts off. Returns the task's thread, which is made of *spare if it has none; *spare
 * is then NULL. Fails with -ESRCH if the task is exiting, and with -EAGAIN for want of a spare.
 * `link` is for the task itself, and for the parent of a task that has not run.
 */
struct thread *thread_get(struct task_struct *task, struct thread **spare, bool link);

/* Under rcu_read_lock(), or with interrupts off. */
struct thread *thread_find(struct task_struct *task);

/* The threads that are unlinked, under RCU, and their number. */
extern struct hlist_head unlinked_threads;
extern unsigned int nr_unlinked_threads;

/* With interrupts off, while the task can't be editing its notifiers or be switched in or out. */
void thread_link(struct thread *thread);

/* With interrupts off: switches in the unlinked thread of `current`, if any, and may link it. */
void thread_adopt(struct local_cpu *cpu, bool link);

/* The same for the fork, exec and exit probes, which must not miss an attach. */
static __always_inline struct thread *thread_of_current(struct local_cpu *cpu)
{
	if (unlikely(READ_ONCE(nr_unlinked_threads)))
		thread_adopt(cpu, true);
	return cpu->thread;
}

/* A probe that links the two threads of a context switch. */
void thread_on_switch(void *data, SWITCH_PROBE_ARGS(prev, next));

/* These three run under thread.lock, and the last two as the owner of the thread's units. */
bool thread_is_in_set(struct thread *thread, const struct set *set);
void thread_join(struct thread *thread, struct unit *unit);

/* The unit and its set may be gone afterwards. */
void thread_leave(struct local_cpu *cpu, struct unit *unit);

/* Runs `fn` as the unit's owner: on its thread's CPU, or while the thread can't get one. */
void thread_call(struct unit *unit, unit_fn *fn, void *arg);

/* One attempt at that, under rcu_read_lock(). It fails if the thread has just moved or gone. */
bool thread_try_call(struct thread *thread, struct unit *unit, unit_fn *fn, void *arg);

/* Drops the caller's own thread, if it has no unit left. */
void thread_tidy(void);

void threads_init(void);
void threads_exit(void);

#endif
