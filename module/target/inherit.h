/* SPDX-License-Identifier: GPL-2.0 */
/* Tracepoint probes, on for as long as the module is loaded. */
#ifndef PERFCTR_TARGET_INHERIT_H
#define PERFCTR_TARGET_INHERIT_H

#include <linux/binfmts.h>

#include "compat.h"

void inherit_on_fork(void *data, NEWTASK_PROBE_ARGS(child, clone_flags));
void inherit_on_exec(void *data, struct task_struct *task, pid_t old_pid,
		     struct linux_binprm *bprm);
void inherit_on_exit(void *data, EXIT_PROBE_ARGS(task));

#endif
