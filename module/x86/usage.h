/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_X86_USAGE_H
#define PERFCTR_X86_USAGE_H

#include "x86/pmu.h"

/* The second MSRs that a CPU has in common with its neighbours, as a bit per enum extra_reg. */
unsigned int usage_shared_regs(const struct core_pmu *core, bool smt);

/* Adds those of the second MSRs in `regs` that `from` uses. */
void usage_add_extras(struct hw_usage *to, const struct hw_usage *from, unsigned int regs);

/* One of `slots` in which another set counts the same, and which the event may use too; or -1. */
int usage_find_offer(const struct offers *offers, unsigned int type,
		     const struct perfctr_event *event, const struct hw_event *hw, u64 slots);

#endif
