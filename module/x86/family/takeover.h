/* SPDX-License-Identifier: GPL-2.0 */
/* All of these run with interrupts off. */
#ifndef PERFCTR_X86_FAMILY_TAKEOVER_H
#define PERFCTR_X86_FAMILY_TAKEOVER_H

#include "x86/family/family.h"

typedef void scrub_fn(u64 slots, u64 others);

/* The common part of a family's `claim`. Returns the slots that it took, or 0 after a fault. */
u64 takeover_claim(struct pmu_cpu *pc, struct claim_result *result, scrub_fn *scrub);
void takeover_release(struct pmu_cpu *pc);

/* Returns a bit for each enum extra_reg that faults or ignores writes on this CPU. */
unsigned int takeover_test_extra_regs(void);

#endif
