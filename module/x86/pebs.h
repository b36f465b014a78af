/* SPDX-License-Identifier: GPL-2.0 */
/* All of these run with interrupts off. */
#ifndef PERFCTR_X86_PEBS_H
#define PERFCTR_X86_PEBS_H

#include "x86/pmu.h"

/* Before the context's counters start, and after they have stopped. */
void pebs_start(struct pmu_cpu *pc, struct pmu_context *context);
void pebs_stop(struct pmu_cpu *pc, struct pmu_context *context);

/* In the NMI handler: delivers the records, and returns the status bit to acknowledge, if any. */
u64 pebs_interrupt(struct pmu_cpu *pc, struct pt_regs *regs);

/* The slots that have PEBS on this CPU now. */
u64 pebs_slots_here(void);

/* Gives the debug store back to perf. */
void pebs_release(void);

#endif
