/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_SIDEBAND_H
#define PERFCTR_SIDEBAND_H

#include "unit.h"

/* In the task that forks or exits, with interrupts off. */
void tasks_record_fork(struct local_cpu *cpu, struct unit *unit, struct task_struct *child);
void tasks_record_exit(struct local_cpu *cpu, struct unit *unit);

/* A probe, on while a set needs it. */
void probe_rename(void *data, struct task_struct *task, const char *name);

#endif
