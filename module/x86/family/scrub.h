/* SPDX-License-Identifier: GPL-2.0 */
/* Both run with interrupts off. */
#ifndef PERFCTR_X86_FAMILY_SCRUB_H
#define PERFCTR_X86_FAMILY_SCRUB_H

#include "x86/pmu.h"

/* Scrubs stopped counters, which end at 0. `others` is the global control without them. */
void scrub_counters(u64 slots, u64 others);

/* Scrubs if loading the plan needs it. Running contexts get new bases; stopped ones load again. */
void scrub_for_plan(struct pmu_cpu *pc, const struct plan *plan);

#endif
