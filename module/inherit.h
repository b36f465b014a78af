/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_INHERIT_H
#define PERFCTR_INHERIT_H

#include <linux/binfmts.h>

/* Tracepoint probes, on for as long as the module is loaded. */
void inherit_on_fork(void *data, NEWTASK_PROBE_ARGS(child, clone_flags));
void inherit_on_exec(void *data, struct task_struct *task, pid_t old_pid,
		     struct linux_binprm *bprm);
void inherit_on_exit(void *data, EXIT_PROBE_ARGS(task));

/* spares.c: memory for the fork probe, which can't sleep */
int spares_prepare(struct set *set);
void spares_free(struct set *set);
bool spares_take(struct set *set, struct unit **unit, struct thread **thread);

#endif
