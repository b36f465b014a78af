/* SPDX-License-Identifier: GPL-2.0 */
/* Contexts that have some counters in common. All of it runs with interrupts off. */
#ifndef PERFCTR_X86_SHARING_H
#define PERFCTR_X86_SHARING_H

#include "x86/pmu.h"

void sharing_start(struct pmu_cpu *pc, struct pmu_context *context);
void sharing_stop(struct pmu_cpu *pc, struct pmu_context *context);

/* In the NMI handler, as it reloads a slot for `owner`, whose base grows by `shift`. */
void sharing_rebase(struct pmu_cpu *pc, const struct pmu_context *owner, unsigned int slot,
		    u64 shift);

#endif
