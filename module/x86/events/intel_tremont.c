// SPDX-License-Identifier: GPL-2.0 OR LGPL-2.1-or-later
/* Tremont, the E-cores from Alder Lake to Panther Lake, and the servers built on them. */
#include "intel.h"

#define OCR(what, value, name) ENTRY_EXTRA(what, SEL(0xb7, 0x01), value, "OCR." name)

static const struct event_entry tremont_entries[] = {
	BUS_CYCLES_NAMED("CPU_CLK_UNHALTED.REF_TSC_P"),
	OCR(CACHE(LL, READ, ACCESS), 0x10001, "DEMAND_DATA_AND_L1PF_RD.ANY_RESPONSE"),
	OCR(CACHE(LL, READ, MISS), 0x2184000001, "DEMAND_DATA_AND_L1PF_RD.L3_MISS"),
	OCR(CACHE(LL, WRITE, ACCESS), 0x10002, "DEMAND_RFO.ANY_RESPONSE"),
	OCR(CACHE(LL, WRITE, MISS), 0x2184000002, "DEMAND_RFO.L3_MISS"),
	LACKS(CACHE(ITLB, READ, ACCESS)),
	ENTRY(CACHE(ITLB, READ, MISS), SEL(0x81, 0x04), "ITLB.FILLS"),
	LACKS(TOPDOWN(SLOTS_ISSUED)),
	LACKS(TOPDOWN(RECOVERY_BUBBLES)),
	ENTRY(TOPDOWN(SLOTS_RETIRED), SEL(0xc2, 0x00), "TOPDOWN_RETIRING.ALL"),
	ENTRY(TOPDOWN(FETCH_BUBBLES), SEL(0x71, 0x00), "TOPDOWN_FE_BOUND.ALL"),
	ENTRY(TOPDOWN(BAD_SPECULATION), SEL(0x73, 0x06), "TOPDOWN_BAD_SPECULATION.ALL"),
	ENTRY(TOPDOWN(BACKEND_BOUND), SEL(0x74, 0x00), "TOPDOWN_BE_BOUND.ALL"),
	{},
};

static const struct extra_rule tremont_extras[] = {
	{ SEL(0xb7, 0x01), EXTRA_OFFCORE_0, 0x800ff0ffffff9fff },
	{ SEL(0xb7, 0x02), EXTRA_OFFCORE_1, 0x000ff0ffffff9fff },
	{},
};

const struct event_table events_tremont = {
	.name = "tremont",
	.parent = &events_goldmontplus,
	.entries = tremont_entries,
	.typical = TYPICAL(4, 0x7, 5, 4),
	.extras = tremont_extras,
	.topdown = &events_topdown_shares,
};

static const struct event_entry gracemont_entries[] = {
	ARCHITECTURAL(REF_CYCLES, 2, SEL(0x3c, 0x01), "CPU_CLK_UNHALTED.REF_TSC_P"),
	OCR(CACHE(LL, READ, ACCESS), 0x10001, "DEMAND_DATA_RD.ANY_RESPONSE"),
	OCR(CACHE(LL, READ, MISS), 0x3f84400001, "DEMAND_DATA_RD.L3_MISS"),
	OCR(CACHE(LL, WRITE, MISS), 0x3f84400002, "DEMAND_RFO.L3_MISS"),
	ENTRY(CACHE(ITLB, READ, MISS), SEL(0x85, 0x0e), "ITLB_MISSES.WALK_COMPLETED"),
	ENTRY(MEMORY(LOADS), SEL(0xd0, 0x05), "MEM_UOPS_RETIRED.LOAD_LATENCY"),
	ENTRY(MEMORY(STORES), SEL(0xd0, 0x06), "MEM_UOPS_RETIRED.STORE_LATENCY"),
	ENTRY(TOPDOWN(BAD_SPECULATION), SEL(0x73, 0x00), "TOPDOWN_BAD_SPECULATION.ALL"),
	{},
};

static const struct event_rule gracemont_rules[] = {
	{ UMASK(0xd0, 0x05), .counters = 0x3 }, /* MEM_UOPS_RETIRED.LOAD_LATENCY */
	{},
};

static const struct extra_rule gracemont_extras[] = {
	{ SEL(0xb7, 0x01), EXTRA_OFFCORE_0, 0x3fffffffff },
	{ SEL(0xb7, 0x02), EXTRA_OFFCORE_1, 0x3fffffffff },
	{ SEL(0xd0, 0x05), EXTRA_LOAD_LATENCY, LATENCY_MASK },
	{},
};

static const struct event_rule gracemont_precise[] = {
	{ EVENT(0xb7), .counters = 0x1 }, /* OCR */
	{ UMASK(0xd0, 0x05), .counters = ANY_COUNTER, .flags = HW_LOAD_LATENCY },
	{ UMASK(0xd0, 0x06), .counters = ANY_COUNTER, .flags = HW_STORE },
	{ EVENTS(0x01, 0xff), .counters = ANY_COUNTER },
	{},
};

static const struct pebs_model gracemont_pebs = { gracemont_precise, .takes_modifiers = true };

const struct event_table events_gracemont = {
	.name = "gracemont",
	.parent = &events_tremont,
	.entries = gracemont_entries,
	.typical = TYPICAL(6, 0x7, 5, 4),
	.rules = gracemont_rules,
	.fixed = events_fixed_with_tsc,
	.extras = gracemont_extras,
	.pebs = &gracemont_pebs,
	.source = &events_sources_gracemont,
};

static const struct event_entry crestmont_entries[] = {
	ENTRY(CACHE(L1D, READ, MISS), SEL(0xd1, 0x40), "MEM_LOAD_UOPS_RETIRED.L1_MISS"),
	OCR(CACHE(LL, READ, MISS), 0x3fbfc00001, "DEMAND_DATA_RD.L3_MISS"),
	OCR(CACHE(LL, WRITE, MISS), 0x3fbfc00002, "DEMAND_RFO.L3_MISS"),
	ENTRY(TOPDOWN(SLOTS_RETIRED), SEL(0x72, 0x00), "TOPDOWN_RETIRING.ALL_P"),
	ENTRY(TOPDOWN(FETCH_BUBBLES), SEL(0x71, 0x00), "TOPDOWN_FE_BOUND.ALL_P"),
	ENTRY(TOPDOWN(BAD_SPECULATION), SEL(0x73, 0x00), "TOPDOWN_BAD_SPECULATION.ALL_P"),
	ENTRY(TOPDOWN(BACKEND_BOUND), SEL(0x74, 0x00), "TOPDOWN_BE_BOUND.ALL_P"),
	{},
};

static const struct event_rule crestmont_rules[] = {
	{ UMASK(0x27, 0x01) }, /* these two read snoop-response MSRs, which nothing programs */
	{ UMASK(0x27, 0x02) },
	{ .more = gracemont_rules },
};

static const struct extra_rule crestmont_extras[] = {
	{ SEL(0xb7, 0x01), EXTRA_OFFCORE_0, 0x800ff3ffffffffff },
	{ SEL(0xb7, 0x02), EXTRA_OFFCORE_1, 0x000ff3ffffffffff },
	{ SEL(0xd0, 0x05), EXTRA_LOAD_LATENCY, LATENCY_MASK },
	{},
};

const struct event_table events_crestmont = {
	.name = "crestmont",
	.parent = &events_gracemont,
	.entries = crestmont_entries,
	.typical = TYPICAL(8, 0x7, 5, 5),
	.rules = crestmont_rules,
	.extras = crestmont_extras,
	.source = &events_sources_crestmont,
};

static const struct event_entry sierraforest_entries[] = {
	OCR(CACHE(NODE, READ, ACCESS), 0x184000001, "DEMAND_DATA_RD.LOCAL_DRAM"),
	OCR(CACHE(NODE, READ, MISS), 0x730000001, "DEMAND_DATA_RD.REMOTE_DRAM"),
	{},
};

const struct event_table events_sierraforest = {
	.name = "sierraforest",
	.parent = &events_crestmont,
	.entries = sierraforest_entries,
};

static const struct event_entry skymont_entries[] = {
	ENTRY(TOPDOWN(SLOTS_RETIRED), SEL(0xc2, 0x02), "TOPDOWN_RETIRING.ALL_P"),
	ENTRY(TOPDOWN(FETCH_BUBBLES), SEL(0x9c, 0x01), "TOPDOWN_FE_BOUND.ALL_P"),
	ENTRY(TOPDOWN(BACKEND_BOUND), SEL(0xa4, 0x02), "TOPDOWN_BE_BOUND.ALL_P"),
	{},
};

static const struct fixed_event skymont_fixed[] = {
	{ SEL(0xc0, 0x00), 0 }, /* INST_RETIRED.ANY */
	{ SEL(0x3c, 0x00), 1 }, /* CPU_CLK_UNHALTED.CORE */
	{ SEL(0x3c, 0x01), 2 }, /* CPU_CLK_UNHALTED.REF_TSC */
	{ SEL(0x73, 0x00), 4 }, /* TOPDOWN_BAD_SPECULATION.ALL */
	{ SEL(0x9c, 0x01), 5 }, /* TOPDOWN_FE_BOUND.ALL */
	{ SEL(0xc2, 0x02), 6 }, /* TOPDOWN_RETIRING.ALL */
	{},
};

const struct event_table events_skymont = {
	.name = "skymont",
	.parent = &events_crestmont,
	.entries = skymont_entries,
	.typical = TYPICAL(8, 0x77, 6, 6),
	.fixed = skymont_fixed,
};

static const struct event_entry lunarlake_entries[] = {
	OCR(CACHE(LL, READ, MISS), 0x13fbfc00001, "DEMAND_DATA_RD.L3_MISS"),
	OCR(CACHE(LL, WRITE, MISS), 0x13fbfc00002, "DEMAND_RFO.L3_MISS"),
	{},
};

const struct event_table events_skymont_lunarlake = {
	.name = "skymont-lunarlake",
	.parent = &events_skymont,
	.entries = lunarlake_entries,
};

const struct event_table events_darkmont = {
	.name = "darkmont",
	.parent = &events_skymont_lunarlake,
};

static const struct event_entry clearwaterforest_entries[] = {
	OCR(CACHE(LL, READ, MISS), 0x33fbfc00001, "DEMAND_DATA_RD.L3_MISS"),
	OCR(CACHE(LL, WRITE, MISS), 0x33fbfc00002, "DEMAND_RFO.L3_MISS"),
	OCR(CACHE(NODE, READ, ACCESS), 0x784000001, "DEMAND_DATA_RD.LOCAL_DRAM"),
	OCR(CACHE(NODE, READ, MISS), 0x730000001, "DEMAND_DATA_RD.REMOTE_DRAM"),
	{},
};

const struct event_table events_clearwaterforest = {
	.name = "clearwaterforest",
	.parent = &events_darkmont,
	.entries = clearwaterforest_entries,
};
