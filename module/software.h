/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_SOFTWARE_H
#define PERFCTR_SOFTWARE_H

/* Tracepoint probes, on while a set needs them. */
void probe_user_fault(void *data, unsigned long address, struct pt_regs *regs, unsigned long error);
void probe_kernel_fault(void *data, unsigned long address, struct pt_regs *regs,
			unsigned long error);
void probe_switch(void *data, SWITCH_PROBE_ARGS(prev, next));
void probe_migration(void *data, struct task_struct *task, int to);

#endif
