// SPDX-License-Identifier: GPL-2.0 OR LGPL-2.1-or-later
/* Intel's architectural events: the root of every Intel table, and all that an unlisted model has. */
#include "intel.h"

static const struct event_entry entries[] = {
	ARCHITECTURAL(CYCLES, 0, SEL(0x3c, 0x00), "UNHALTED_CORE_CYCLES"),
	ARCHITECTURAL(INSTRUCTIONS, 1, SEL(0xc0, 0x00), "INSTRUCTION_RETIRED"),
	BUS_CYCLES_NAMED("CPU_CLK_UNHALTED.REF_XCLK"),
	ARCHITECTURAL(CACHE_REFERENCES, 3, SEL(0x2e, 0x4f), "LLC_REFERENCES"),
	ARCHITECTURAL(CACHE_MISSES, 4, SEL(0x2e, 0x41), "LLC_MISSES"),
	ARCHITECTURAL(BRANCHES, 5, SEL(0xc4, 0x00), "BRANCH_INSTRUCTIONS_RETIRED"),
	ARCHITECTURAL(BRANCH_MISSES, 6, SEL(0xc5, 0x00), "MISPREDICTED_BRANCH_RETIRED"),
	ENTRY(GENERIC(REF_CYCLES), SEL(0x00, 0x03), "UNHALTED_REFERENCE_CYCLES"),
	{},
};

static const struct fixed_event fixed[] = {
	{ SEL(0xc0, 0x00), 0 },
	{ SEL(0x3c, 0x00), 1 },
	{},
};

const struct event_table events_intel = {
	.name = "intel-architectural",
	.kind = PMU_INTEL,
	.entries = entries,
	.typical = TYPICAL(4, 0x7, 3, 0),
	.fixed = fixed,
	.select_mask = SEL_COMMON,
};

const struct fixed_event events_fixed_with_tsc[] = {
	{ SEL(0xc0, 0x00), 0 },
	{ SEL(0x3c, 0x00), 1 },
	{ SEL(0x3c, 0x01), 2 },
	{},
};

const struct topdown_model events_topdown_shares = { .formula = TOPDOWN_SHARES };

const struct precise_alias events_precise_aliases[] = {
	{ SEL(0x3c, 0x00), SEL_EACH_CYCLE(0xc0, 0x00) },
	{ SEL(0xc4, 0x00), SEL(0xc4, 0x04) },
	{ SEL(0xc5, 0x00), SEL(0xc5, 0x04) },
	{},
};
