/* SPDX-License-Identifier: GPL-2.0 */
/* Probes that are on only while a set needs them. */
#ifndef PERFCTR_TARGET_PROBES_H
#define PERFCTR_TARGET_PROBES_H

#include "compat.h"

void probe_user_fault(void *data, unsigned long address, struct pt_regs *regs, unsigned long error);
void probe_kernel_fault(void *data, unsigned long address, struct pt_regs *regs,
			unsigned long error);
void probe_switch(void *data, SWITCH_PROBE_ARGS(prev, next));
void probe_shared_switch(void *data, SWITCH_PROBE_ARGS(prev, next));
void probe_shared_exit(void);
void probe_migration(void *data, struct task_struct *task, int to);
void probe_cgroup_move(void *data, struct cgroup *to, const char *path, struct task_struct *task,
		       bool whole_process);
void probe_rename(void *data, struct task_struct *task, const char *name);

#endif
