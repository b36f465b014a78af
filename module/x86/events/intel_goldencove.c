// SPDX-License-Identifier: GPL-2.0 OR LGPL-2.1-or-later
/* The P-cores from Alder Lake to Panther Lake, and the servers built on them. */
#include "intel.h"

#define OCR(what, value, name) ENTRY_EXTRA(what, SEL(0x2a, 0x01), value, "OCR." name)

static const struct event_entry goldencove_entries[] = {
	BUS_CYCLES_NAMED("CPU_CLK_UNHALTED.REF_TSC_P"),
	ARCHITECTURAL(REF_CYCLES, 2, SEL(0x3c, 0x01), "CPU_CLK_UNHALTED.REF_TSC_P"),
	ENTRY(CACHE(L1D, READ, ACCESS), SEL(0xd0, 0x81), "MEM_INST_RETIRED.ALL_LOADS"),
	ENTRY(CACHE(L1D, READ, MISS), SEL(0x24, 0xe1), "L2_RQSTS.ALL_DEMAND_DATA_RD"),
	ENTRY(CACHE(L1D, WRITE, ACCESS), SEL(0xd0, 0x82), "MEM_INST_RETIRED.ALL_STORES"),
	ENTRY(CACHE(L1I, READ, MISS), SEL(0x24, 0xe4), "L2_RQSTS.ALL_CODE_RD"),
	OCR(CACHE(LL, READ, ACCESS), 0x10001, "DEMAND_DATA_RD.ANY_RESPONSE"),
	OCR(CACHE(LL, READ, MISS), 0x3fbfc00001, "DEMAND_DATA_RD.L3_MISS"),
	OCR(CACHE(LL, WRITE, ACCESS), 0x10002, "DEMAND_RFO.ANY_RESPONSE"),
	OCR(CACHE(LL, WRITE, MISS), 0x3fbfc00002, "DEMAND_RFO.L3_MISS"),
	ENTRY(CACHE(DTLB, READ, ACCESS), SEL(0xd0, 0x81), "MEM_INST_RETIRED.ALL_LOADS"),
	ENTRY(CACHE(DTLB, READ, MISS), SEL(0x12, 0x0e), "DTLB_LOAD_MISSES.WALK_COMPLETED"),
	ENTRY(CACHE(DTLB, WRITE, ACCESS), SEL(0xd0, 0x82), "MEM_INST_RETIRED.ALL_STORES"),
	ENTRY(CACHE(DTLB, WRITE, MISS), SEL(0x13, 0x0e), "DTLB_STORE_MISSES.WALK_COMPLETED"),
	ENTRY(CACHE(ITLB, READ, MISS), SEL(0x11, 0x0e), "ITLB_MISSES.WALK_COMPLETED"),
	ENTRY(CACHE(BPU, READ, ACCESS), SEL(0xc4, 0x00), "BR_INST_RETIRED.ALL_BRANCHES"),
	ENTRY(CACHE(BPU, READ, MISS), SEL(0xc5, 0x00), "BR_MISP_RETIRED.ALL_BRANCHES"),
	ENTRY(MEMORY(LOADS), SEL(0xcd, 0x01), "MEM_TRANS_RETIRED.LOAD_LATENCY"),
	ENTRY(MEMORY(STORES), SEL(0xcd, 0x02), "MEM_TRANS_RETIRED.STORE_SAMPLE"),
	ENTRY(TOPDOWN(SLOTS_RETIRED), SEL(0xc2, 0x02), "UOPS_RETIRED.SLOTS"),
	ENTRY(TOPDOWN(FETCH_BUBBLES), SEL(0x9c, 0x01), "IDQ_UOPS_NOT_DELIVERED.CORE"),
	ENTRY(TOPDOWN(BAD_SPECULATION), SEL(0xa4, 0x04), "TOPDOWN.BAD_SPEC_SLOTS"),
	ENTRY(TOPDOWN(BACKEND_BOUND), SEL(0xa4, 0x02), "TOPDOWN.BACKEND_BOUND_SLOTS"),
	{},
};

static const struct event_rule goldencove_rules[] = {
	{ EVENT(0x2e), .counters = ANY_COUNTER }, /* LONGEST_LAT_CACHE */
	{ EVENT(0x3c), .counters = ANY_COUNTER }, /* CPU_CLK_UNHALTED */
	{ EVENTS(0x01, 0x8f), .counters = 0xf },
	{ UMASK(0xa3, 0x04), .counters = ANY_COUNTER }, /* CYCLE_ACTIVITY.STALLS_TOTAL */
	{ UMASK(0xa3, 0x10), .counters = ANY_COUNTER }, /* CYCLE_ACTIVITY.CYCLES_MEM_ANY */
	{ EVENT(0xa3), .counters = 0xf },
	{ UMASK(0xa4, 0x04), .counters = 0x1 },	 /* TOPDOWN.BAD_SPEC_SLOTS */
	{ UMASK(0xa4, 0x08), .counters = 0x1 },	 /* TOPDOWN.BR_MISPREDICT_SLOTS */
	{ UMASK(0xcd, 0x01), .counters = 0xfe }, /* MEM_TRANS_RETIRED.LOAD_LATENCY */
	{ UMASK(0xcd, 0x02), .counters = 0x1 },	 /* MEM_TRANS_RETIRED.STORE_SAMPLE */
	{ EVENT(0xce), .counters = 0x1 },	 /* AMX_OPS_RETIRED */
	{ EVENTS(0xd0, 0xdf), .counters = 0xf },
	{},
};

static const struct extra_rule goldencove_extras[] = {
	{ SEL(0x2a, 0x01), EXTRA_OFFCORE_0, 0x3fffffffff },
	{ SEL(0x2b, 0x01), EXTRA_OFFCORE_1, 0x3fffffffff },
	{ SEL(0xcd, 0x01), EXTRA_LOAD_LATENCY, LATENCY_MASK },
	{ SEL(0xc6, 0x01), EXTRA_FRONTEND, 0x7fff1f },
	{ SEL(0xad, 0x40), EXTRA_FRONTEND, 0x7 },
	{ SEL(0xc2, 0x04), EXTRA_FRONTEND, 0x8 },
	{},
};

static const struct event_rule goldencove_precise[] = {
	{ EVENTS(0x2a, 0x2b), .counters = 0x1 }, /* OCR */
	{ EVENT(0xc0), .counters = 0xfe },	 /* INST_RETIRED */
	{ UMASK(0xcd, 0x01), .counters = ANY_COUNTER, .flags = HW_LOAD_LATENCY | HW_NEEDS_AUX },
	{ UMASK(0xcd, 0x02), .counters = ANY_COUNTER, .flags = HW_STORE },
	{ EVENTS(0x01, 0xff), .counters = ANY_COUNTER },
	{},
};

static const struct pebs_model goldencove_pebs = { goldencove_precise, .takes_modifiers = true };

const struct event_table events_goldencove = {
	.name = "goldencove",
	.parent = &events_intel,
	.entries = goldencove_entries,
	.typical = TYPICAL(8, 0xf, 5, 4),
	.rules = goldencove_rules,
	.fixed = events_fixed_with_tsc,
	.extras = goldencove_extras,
	.pebs = &goldencove_pebs,
	.source = &events_sources_goldencove,
	.topdown = &events_topdown_shares,
	.auxiliary = SEL(0x03, 0x82),
};

static const struct event_entry server_entries[] = {
	OCR(CACHE(LL, WRITE, ACCESS), 0x3f3ffc0002, "DEMAND_RFO.ANY_RESPONSE"),
	OCR(CACHE(LL, WRITE, MISS), 0x3f3fc00002, "DEMAND_RFO.L3_MISS"),
	OCR(CACHE(NODE, READ, ACCESS), 0x104000001, "DEMAND_DATA_RD.LOCAL_DRAM"),
	OCR(CACHE(NODE, READ, MISS), 0x730000001, "DEMAND_DATA_RD.REMOTE_DRAM"),
	OCR(CACHE(NODE, WRITE, ACCESS), 0x104000002, "DEMAND_RFO.LOCAL_DRAM"),
	{},
};

const struct event_table events_sapphirerapids = {
	.name = "sapphirerapids",
	.parent = &events_goldencove,
	.entries = server_entries,
	.source = &events_sources_sapphirerapids,
};

static const struct extra_rule redwoodcove_extras[] = {
	{ SEL(0x2a, 0x01), EXTRA_OFFCORE_0, 0x3fffffffff },
	{ SEL(0x2b, 0x01), EXTRA_OFFCORE_1, 0x3fffffffff },
	{ SEL(0xcd, 0x01), EXTRA_LOAD_LATENCY, LATENCY_MASK },
	{ SEL(0xc6, 0x02), EXTRA_FRONTEND, 0x9 },
	{ SEL(0xc6, 0x03), EXTRA_FRONTEND, 0x7fff1f },
	{ SEL(0xad, 0x40), EXTRA_FRONTEND, 0x7 },
	{ SEL(0xc2, 0x04), EXTRA_FRONTEND, 0x8 },
	{},
};

/* From Redwood Cove on, load latency needs no auxiliary event. */
static const struct event_rule redwoodcove_precise[] = {
	{ EVENTS(0x2a, 0x2b), .counters = 0x1 }, /* OCR */
	{ EVENT(0xc0), .counters = ~0x1U },	 /* INST_RETIRED */
	{ UMASK(0xcd, 0x01), .counters = ANY_COUNTER, .flags = HW_LOAD_LATENCY },
	{ UMASK(0xcd, 0x02), .counters = ANY_COUNTER, .flags = HW_STORE },
	{ EVENTS(0x01, 0xff), .counters = ANY_COUNTER },
	{},
};

static const struct pebs_model redwoodcove_pebs = { redwoodcove_precise, .takes_modifiers = true };

const struct event_table events_redwoodcove = {
	.name = "redwoodcove",
	.parent = &events_goldencove,
	.typical = TYPICAL(8, 0xf, 5, 5),
	.extras = redwoodcove_extras,
	.pebs = &redwoodcove_pebs,
};

const struct event_table events_graniterapids = {
	.name = "graniterapids",
	.parent = &events_redwoodcove,
	.entries = server_entries,
	.source = &events_sources_sapphirerapids,
};

static const struct event_entry lioncove_entries[] = {
	OCR(CACHE(LL, READ, MISS), 0xfe7f8000001, "DEMAND_DATA_RD.L3_MISS"),
	OCR(CACHE(LL, WRITE, MISS), 0xfe7f8000002, "DEMAND_RFO.L3_MISS"),
	ENTRY(TOPDOWN(FETCH_BUBBLES), SEL(0x9c, 0x01), "IDQ_BUBBLES.CORE"),
	{},
};

static const struct event_rule lioncove_rules[] = {
	{ EVENT(0x20), .counters = 0xf },		/* OFFCORE_REQUESTS_OUTSTANDING */
	{ EVENTS(0x2a, 0x2b), .counters = 0xf },	/* OCR */
	{ UMASK(0x48, 0x01), .counters = 0x4 },		/* L1D_PENDING.LOAD */
	{ UMASK(0x75, 0x01), .counters = 0x4 },		/* INST_DECODED.DECODERS */
	{ UMASK(0xa3, 0x08), .counters = 0x4 },		/* CYCLE_ACTIVITY.CYCLES_L1D_MISS */
	{ UMASK(0xa3, 0x0c), .counters = 0x4 },		/* CYCLE_ACTIVITY.STALLS_L1D_MISS */
	{ UMASK(0xa4, 0x04), .counters = 0x1 },		/* TOPDOWN.BAD_SPEC_SLOTS */
	{ UMASK(0xa4, 0x08), .counters = 0x1 },		/* TOPDOWN.BR_MISPREDICT_SLOTS */
	{ UMASK(0xa4, 0x10), .counters = 0x8 },		/* TOPDOWN.MEMORY_BOUND_SLOTS */
	{ UMASK(0xb1, 0x01), .counters = 0x8 },		/* UOPS_EXECUTED.THREAD */
	{ UMASK(0xcd, 0x01), .counters = 0x3fc },	/* MEM_TRANS_RETIRED.LOAD_LATENCY */
	{ UMASK(0xcd, 0x02), .counters = 0x3 },		/* MEM_TRANS_RETIRED.STORE_SAMPLE */
	{ UMASK(0xd0, 0x87), .counters = ANY_COUNTER }, /* MEM_INST_RETIRED.ANY */
	{ EVENTS(0xd0, 0xdf), .counters = 0xf },
	{ UMASK(0xe0, 0x00), .counters = 0xf },
	{},
};

static const struct extra_rule lioncove_extras[] = {
	{ SEL(0x2a, 0x01), EXTRA_OFFCORE_0, 0xfffffffffff },
	{ SEL(0x2b, 0x01), EXTRA_OFFCORE_1, 0xfffffffffff },
	{ SEL(0xcd, 0x01), EXTRA_LOAD_LATENCY, LATENCY_MASK },
	{ SEL(0xc6, 0x02), EXTRA_FRONTEND, 0x9 },
	{ SEL(0xc6, 0x03), EXTRA_FRONTEND, 0x7fff1f },
	{ SEL(0xad, 0x40), EXTRA_FRONTEND, 0xf },
	{ SEL(0xc2, 0x04), EXTRA_FRONTEND, 0x8 },
	{},
};

const struct event_table events_lioncove = {
	.name = "lioncove",
	.parent = &events_redwoodcove,
	.entries = lioncove_entries,
	.typical = TYPICAL(10, 0xf, 6, 6),
	.rules = lioncove_rules,
	.extras = lioncove_extras,
	.source = &events_sources_lioncove,
};

/* Lunar Lake has a memory-side cache behind the L3. */
static const struct event_entry lunarlake_entries[] = {
	OCR(CACHE(LL, READ, MISS), 0x9e7fa000001, "DEMAND_DATA_RD.L3_MISS"),
	OCR(CACHE(LL, WRITE, MISS), 0x9e7fa000002, "DEMAND_RFO.L3_MISS"),
	{},
};

const struct event_table events_lioncove_lunarlake = {
	.name = "lioncove-lunarlake",
	.parent = &events_lioncove,
	.entries = lunarlake_entries,
};

const struct event_table events_cougarcove = {
	.name = "cougarcove",
	.parent = &events_lioncove_lunarlake,
};
