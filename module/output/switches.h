/* SPDX-License-Identifier: GPL-2.0 */
/* Context switches as records and samples, for a set that reports them. Interrupts are off. */
#ifndef PERFCTR_OUTPUT_SWITCHES_H
#define PERFCTR_OUTPUT_SWITCHES_H

#include "core/unit.h"

/* `current` leaves the CPU, and the unit has counted that. `next` is NULL for a thread's unit. */
void switches_report_out(struct local_cpu *cpu, struct unit *unit, struct task_struct *next);

/* For a thread's unit, `current` has got the CPU. For a CPU's, `next` takes it from `current`. */
void switches_report_in(struct unit *unit, struct task_struct *next);

#endif
