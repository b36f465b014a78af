/* SPDX-License-Identifier: GPL-2.0 */
/* Who may count what. Whoever has the device open may count user mode in their own threads. */
#ifndef PERFCTR_TARGET_ACCESS_H
#define PERFCTR_TARGET_ACCESS_H

#include "core/set.h"

/* Checks the set's modes, and that CPUs are counted with privilege. Fills in set->privileged. */
bool access_check(struct set *set, struct perfctr_refusal *refusal);

/* A question about the caller's right to count a task. */
struct task_access {
	struct task_struct *task;
	bool whole_process;
	struct mm_struct *traceable_mm; /* the kernel has let the caller trace this one, or NULL */
};

/* Returns 0, -EACCES, -ESRCH, or -EAGAIN if the thread that was asked about has changed. */
int access_ask_for_task(const struct set *set, struct task_access *access);

/* Once the task has joined, since the answer about one program doesn't hold after an exec. */
int access_recheck_task(const struct set *set, const struct task_access *access);
void access_forget_task(struct task_access *access);

/* The pid of another set's owner, or -1 if the owner of `set` has no right to know it. */
s32 access_holder_pid(const struct set *set, const struct set *holder);

#endif
