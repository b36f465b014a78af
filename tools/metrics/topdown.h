/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Top-down levels 1 and 2, as formulas over the general counters. */
#ifndef METRICS_TOPDOWN_H
#define METRICS_TOPDOWN_H

#include "tool.h"

struct topdown_share {
	const char *name, *formula;
};

/* Level 1's four shares, then level 2's eight. The list ends with zeros. */
extern const struct topdown_share topdown_shares[];

/* Whether the CPU's main cores have the events for those formulas. */
bool topdown_has_level_2(const char *cpu_type);

/*
 * The formula for a number of slots, such as "topdown-fe-bound", or NULL. perf reads these from
 * Intel's PERF_METRICS register, which the module leaves off; general counters give them too.
 */
const char *topdown_slots(const char *cpu_type, enum perfctr_core_type core, const char *name);

#endif
