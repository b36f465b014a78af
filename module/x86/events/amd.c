// SPDX-License-Identifier: GPL-2.0 OR LGPL-2.1-or-later
/* AMD from K7 to family 16h. */
#include "models.h"

static const struct event_entry common_entries[] = {
	ENTRY(GENERIC(CYCLES), SEL(0x76, 0x00), "CPU_CLK_UNHALTED"),
	ENTRY(GENERIC(INSTRUCTIONS), SEL(0xc0, 0x00), "RETIRED_INSTRUCTIONS"),
	ENTRY(GENERIC(BRANCHES), SEL(0xc2, 0x00), "RETIRED_BRANCH_INSTRUCTIONS"),
	ENTRY(GENERIC(BRANCH_MISSES), SEL(0xc3, 0x00), "RETIRED_MISPREDICTED_BRANCH_INSTRUCTIONS"),
	{},
};

/*
 * Events 0xe0 to 0xff, whatever their high bits, are the northbridge's. They count for the whole
 * node, in counters that its cores share, so no core can own one.
 */
static const struct event_rule common_rules[] = {
	{ MATCH(0xe0, 0xe0, 0xe0) },
	{},
};

const struct event_table events_amd = {
	.name = "amd-common",
	.kind = PMU_AMD,
	.entries = common_entries,
	.typical = TYPICAL(4, 0, 1, 0),
	.rules = common_rules,
	.select_mask = SEL_COMMON | SEL_EVENT,
};

static const struct event_entry k7_entries[] = {
	ENTRY(CACHE(L1D, READ, ACCESS), SEL(0x40, 0x00), "DATA_CACHE_ACCESSES"),
	ENTRY(CACHE(L1D, READ, MISS), SEL(0x41, 0x00), "DATA_CACHE_MISSES"),
	ENTRY(CACHE(L1I, READ, ACCESS), SEL(0x80, 0x00), "INSTRUCTION_CACHE_FETCHES"),
	ENTRY(CACHE(L1I, READ, MISS), SEL(0x81, 0x00), "INSTRUCTION_CACHE_MISSES"),
	ENTRY(CACHE(LL, READ, MISS), SEL(0x43, 0x1f), "DATA_CACHE_REFILLS_FROM_SYSTEM.ALL"),
	ENTRY(CACHE(DTLB, READ, ACCESS), SEL(0x40, 0x00), "DATA_CACHE_ACCESSES"),
	ENTRY(CACHE(DTLB, READ, MISS), SEL(0x46, 0x00), "L1_DTLB_AND_L2_DTLB_MISS"),
	ENTRY(CACHE(ITLB, READ, ACCESS), SEL(0x80, 0x00), "INSTRUCTION_CACHE_FETCHES"),
	ENTRY(CACHE(ITLB, READ, MISS), SEL(0x85, 0x00), "L1_ITLB_MISS_AND_L2_ITLB_MISS"),
	ENTRY(CACHE(BPU, READ, ACCESS), SEL(0xc2, 0x00), "RETIRED_BRANCH_INSTRUCTIONS"),
	ENTRY(CACHE(BPU, READ, MISS), SEL(0xc3, 0x00), "RETIRED_MISPREDICTED_BRANCH_INSTRUCTIONS"),
	{},
};

const struct event_table events_k7 = {
	.name = "k7",
	.parent = &events_amd,
	.entries = k7_entries,
	.select_mask = SEL_COMMON,
};

static const struct event_entry k8_entries[] = {
	ENTRY(GENERIC(CACHE_REFERENCES), SEL(0x7d, 0x07),
	      "REQUESTS_TO_L2.INSTRUCTIONS.DATA.TLB_WALK"),
	ENTRY(GENERIC(CACHE_MISSES), SEL(0x7e, 0x07), "L2_CACHE_MISS.INSTRUCTIONS.DATA.TLB_WALK"),
	ENTRY(GENERIC(STALLS_FRONTEND), SEL(0xd0, 0x00), "DECODER_EMPTY"),
	ENTRY(GENERIC(STALLS_BACKEND), SEL(0xd1, 0x00), "DISPATCH_STALLS"),
	ENTRY(CACHE(L1D, READ, ACCESS), SEL(0x40, 0x00), "DATA_CACHE_ACCESSES"),
	ENTRY(CACHE(L1D, READ, MISS), SEL(0x41, 0x00), "DATA_CACHE_MISSES"),
	ENTRY(CACHE(L1D, PREFETCH, ACCESS), SEL(0x67, 0x02), "DATA_PREFETCHES.ATTEMPTED"),
	ENTRY(CACHE(L1D, PREFETCH, MISS), SEL(0x67, 0x01), "DATA_PREFETCHES.CANCELLED"),
	ENTRY(CACHE(L1I, READ, ACCESS), SEL(0x80, 0x00), "INSTRUCTION_CACHE_FETCHES"),
	ENTRY(CACHE(L1I, READ, MISS), SEL(0x81, 0x00), "INSTRUCTION_CACHE_MISSES"),
	ENTRY(CACHE(LL, READ, ACCESS), SEL(0x7d, 0x03), "REQUESTS_TO_L2.INSTRUCTIONS.DATA"),
	ENTRY(CACHE(LL, READ, MISS), SEL(0x7e, 0x03), "L2_CACHE_MISS.INSTRUCTIONS.DATA"),
	ENTRY(CACHE(LL, WRITE, ACCESS), SEL(0x7f, 0x01), "L2_FILL_WRITEBACK.L2_FILLS"),
	ENTRY(CACHE(DTLB, READ, ACCESS), SEL(0x40, 0x00), "DATA_CACHE_ACCESSES"),
	ENTRY(CACHE(DTLB, READ, MISS), SEL(0x46, 0x00), "L1_DTLB_AND_L2_DTLB_MISS"),
	ENTRY(CACHE(ITLB, READ, ACCESS), SEL(0x80, 0x00), "INSTRUCTION_CACHE_FETCHES"),
	ENTRY(CACHE(ITLB, READ, MISS), SEL(0x85, 0x00), "L1_ITLB_MISS_AND_L2_ITLB_MISS"),
	ENTRY(CACHE(BPU, READ, ACCESS), SEL(0xc2, 0x00), "RETIRED_BRANCH_INSTRUCTIONS"),
	ENTRY(CACHE(BPU, READ, MISS), SEL(0xc3, 0x00), "RETIRED_MISPREDICTED_BRANCH_INSTRUCTIONS"),
	{},
};

static const struct event_rule k8_revb_rules[] = {
	{ EVENTS(0xcb, 0xcc) }, /* retired FPU and fastpath instructions come with revision C */
	{ .more = common_rules },
};

const struct event_table events_k8_revb = {
	.name = "k8-revb",
	.parent = &events_amd,
	.entries = k8_entries,
	.rules = k8_revb_rules,
	.select_mask = SEL_COMMON,
};

const struct event_table events_k8 = {
	.name = "k8",
	.parent = &events_k8_revb,
	.rules = common_rules,
};

static const struct event_entry fam12h_entries[] = {
	ENTRY(CACHE(DTLB, READ, MISS), SEL(0x46, 0x07), "L1_DTLB_AND_L2_DTLB_MISS.ALL"),
	ENTRY(CACHE(ITLB, READ, MISS), SEL(0x85, 0x03), "L1_ITLB_MISS_AND_L2_ITLB_MISS.ALL"),
	{},
};

/* Family 12h has family 10h's core but no L3, so here the last level is still the L2. */
const struct event_table events_fam12h = {
	.name = "fam12h",
	.parent = &events_k8,
	.entries = fam12h_entries,
	.select_mask = SEL_COMMON | SEL_EVENT,
};

/* The last level is the L3, which only the northbridge counts. */
static const struct event_entry fam10h_entries[] = {
	LACKS(CACHE(LL, READ, ACCESS)),
	LACKS(CACHE(LL, READ, MISS)),
	LACKS(CACHE(LL, WRITE, ACCESS)),
	{},
};

const struct event_table events_fam10h = {
	.name = "fam10h",
	.parent = &events_fam12h,
	.entries = fam10h_entries,
};

static const struct event_entry fam14h_entries[] = {
	ENTRY(GENERIC(CACHE_REFERENCES), SEL(0x7d, 0x03), "REQUESTS_TO_L2.INSTRUCTIONS.DATA"),
	ENTRY(GENERIC(CACHE_MISSES), SEL(0x7e, 0x03), "L2_CACHE_MISS.INSTRUCTIONS.DATA"),
	LACKS(GENERIC(STALLS_FRONTEND)),
	LACKS(GENERIC(STALLS_BACKEND)),
	LACKS(CACHE(L1D, PREFETCH, ACCESS)),
	LACKS(CACHE(L1D, PREFETCH, MISS)),
	ENTRY(CACHE(DTLB, READ, MISS), SEL(0x46, 0x08), "DTLB_MISS.LOADS_L2TLB_MISS"),
	ENTRY(CACHE(DTLB, WRITE, MISS), SEL(0x46, 0x04), "DTLB_MISS.STORES_L2TLB_MISS"),
	{},
};

const struct event_table events_fam14h = {
	.name = "fam14h",
	.parent = &events_fam12h,
	.entries = fam14h_entries,
};

static const struct event_entry fam15h_entries[] = {
	ENTRY(CACHE(L1D, READ, MISS), SEL(0x41, 0x01), "DATA_CACHE_MISSES.DC_MISS_STREAMING_STORE"),
	ENTRY(CACHE(L1D, PREFETCH, ACCESS), SEL(0x67, 0x02), "DATA_PREFETCHER.ATTEMPTED"),
	LACKS(CACHE(L1D, PREFETCH, MISS)),
	ENTRY(CACHE(DTLB, READ, MISS), SEL(0x46, 0x07),
	      "UNIFIED_TLB_MISS.4K_DATA.2M_DATA.1GB_DATA"),
	ENTRY(CACHE(ITLB, READ, MISS), SEL(0x85, 0x07), "L1_ITLB_MISS_AND_L2_ITLB_MISS.ALL"),
	{},
};

/* Each unit of the core is wired to some of the six counters; bits 4 to 7 of an event name it. */
#define UNITS(from, to) MATCH(0xf0, from, to)

static const struct event_rule fam15h_rules[] = {
	/* FPU pipe assignment takes counter 3 if its unit mask has bits in both halves. */
	{ MATCH(SEL_EVENT | SEL(0, 0xf0), 0, 0), .counters = 0x38 },
	{ MATCH(SEL_EVENT | SEL(0, 0x0f), 0, 0), .counters = 0x38 },
	{ EVENT(0x000), .counters = 0x08 },
	{ EVENT(0x004), .counters = 0x38, .single_umask = true },
	{ EVENTS(0x003, 0x004), .counters = 0x08 },
	{ EVENT(0x00b), .counters = 0x08 },
	{ EVENT(0x00d), .counters = 0x08 },
	{ EVENT(0x023), .counters = 0x07 },
	{ EVENT(0x02d), .counters = 0x08 },
	{ EVENT(0x02e), .counters = 0x09 },
	{ EVENT(0x031), .counters = 0x07, .single_umask = true },
	{ EVENT(0x031) },
	{ EVENT(0x043), .counters = 0x07 },
	{ EVENTS(0x045, 0x046), .counters = 0x07 },
	{ EVENTS(0x054, 0x055), .counters = 0x07 },
	{ EVENT(0x08f), .counters = 0x01 },
	{ EVENTS(0x0db, 0x0df), .counters = 0x3f },
	{ EVENTS(0x187, 0x188), .counters = 0x01 },
	{ EVENT(0x1c0), .counters = 0x38 },
	{ EVENT(0x1d6), .counters = 0x3f },
	{ EVENT(0x1d8), .counters = 0x3f },
	{ UNITS(0x00, 0x10), .counters = 0x38 }, /* floating point */
	{ UNITS(0x20, 0x50), .counters = 0x3f }, /* loads, stores and the data cache */
	{ UNITS(0x60, 0x90), .counters = 0x07 }, /* the L2, fetch and decode */
	{ UNITS(0xc0, 0xc0), .counters = 0x3f }, /* execution */
	{ UNITS(0xd0, 0xd0), .counters = 0x07 }, /* dispatch */
	{ UNITS(0x00, 0xf0) },
	{},
};

const struct event_table events_fam15h = {
	.name = "fam15h",
	.parent = &events_fam10h,
	.entries = fam15h_entries,
	.typical = TYPICAL(6, 0, 1, 0),
	.rules = fam15h_rules,
};

/* The L2 is shared, and has counters of its own. */
static const struct event_entry fam16h_entries[] = {
	LACKS(GENERIC(CACHE_REFERENCES)),
	LACKS(GENERIC(CACHE_MISSES)),
	LACKS(CACHE(LL, READ, ACCESS)),
	LACKS(CACHE(LL, READ, MISS)),
	LACKS(CACHE(LL, WRITE, ACCESS)),
	ENTRY(CACHE(DTLB, READ, MISS), SEL(0x46, 0x08), "DTLB_MISS.LOADS_L2TLB"),
	ENTRY(CACHE(DTLB, WRITE, MISS), SEL(0x46, 0x04), "DTLB_MISS.STORES_L2TLB"),
	ENTRY(CACHE(ITLB, READ, MISS), SEL(0x85, 0x03), "ITLB_MISS.ALL"),
	{},
};

const struct event_table events_fam16h = {
	.name = "fam16h",
	.parent = &events_fam14h,
	.entries = fam16h_entries,
};
