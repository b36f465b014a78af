/* SPDX-License-Identifier: GPL-2.0 */
/* The records that give samples their meaning: tasks and their names. */
#ifndef PERFCTR_OUTPUT_TASKS_H
#define PERFCTR_OUTPUT_TASKS_H

#include "core/unit.h"

/* In the task that forks, exits or renames, with interrupts off. */
void tasks_record_fork(struct unit *unit, struct task_struct *child);
void tasks_record_exit(struct local_cpu *cpu, struct unit *unit);
void tasks_record_name(struct unit *unit, struct task_struct *task, const char *name);

#endif
