// SPDX-License-Identifier: GPL-2.0 OR LGPL-2.1-or-later
/* Core 2, Nehalem and Westmere. */
#include "intel.h"

static const struct event_entry core2_entries[] = {
	BUS_CYCLES_NAMED("CPU_CLK_UNHALTED.BUS"),
	ENTRY(CACHE(L1D, READ, ACCESS), SEL(0x40, 0x0f), "L1D_CACHE_LD.MESI"),
	ENTRY(CACHE(L1D, READ, MISS), SEL(0x40, 0x01), "L1D_CACHE_LD.I_STATE"),
	ENTRY(CACHE(L1D, WRITE, ACCESS), SEL(0x41, 0x0f), "L1D_CACHE_ST.MESI"),
	ENTRY(CACHE(L1D, WRITE, MISS), SEL(0x41, 0x01), "L1D_CACHE_ST.I_STATE"),
	ENTRY(CACHE(L1D, PREFETCH, ACCESS), SEL(0x4e, 0x10), "L1D_PREFETCH.REQUESTS"),
	ENTRY(CACHE(L1I, READ, ACCESS), SEL(0x80, 0x00), "L1I_READS"),
	ENTRY(CACHE(L1I, READ, MISS), SEL(0x81, 0x00), "L1I_MISSES"),
	ENTRY(CACHE(LL, READ, ACCESS), SEL(0x29, 0x4f), "L2_LD.SELF.EXCL_PREFETCH.MESI"),
	ENTRY(CACHE(LL, READ, MISS), SEL(0x29, 0x41), "L2_LD.SELF.EXCL_PREFETCH.I_STATE"),
	ENTRY(CACHE(LL, WRITE, ACCESS), SEL(0x2a, 0x4f), "L2_ST.SELF.MESI"),
	ENTRY(CACHE(LL, WRITE, MISS), SEL(0x2a, 0x41), "L2_ST.SELF.I_STATE"),
	ENTRY(CACHE(DTLB, READ, ACCESS), SEL(0x40, 0x0f), "L1D_CACHE_LD.MESI"),
	ENTRY(CACHE(DTLB, READ, MISS), SEL(0x08, 0x02), "DTLB_MISSES.MISS_LD"),
	ENTRY(CACHE(DTLB, WRITE, ACCESS), SEL(0x41, 0x0f), "L1D_CACHE_ST.MESI"),
	ENTRY(CACHE(DTLB, WRITE, MISS), SEL(0x08, 0x08), "DTLB_MISSES.MISS_ST"),
	ENTRY(CACHE(ITLB, READ, ACCESS), SEL(0xc0, 0x00), "INST_RETIRED.ANY_P"),
	ENTRY(CACHE(ITLB, READ, MISS), SEL(0x82, 0x12), "ITLB.MISSES"),
	ENTRY(CACHE(BPU, READ, ACCESS), SEL(0xc4, 0x00), "BR_INST_RETIRED.ANY"),
	ENTRY(CACHE(BPU, READ, MISS), SEL(0xc5, 0x00), "BR_INST_RETIRED_MISPRED"),
	{},
};

static const struct event_rule core2_rules[] = {
	{ EVENT(0x10), .counters = 0x1 },	 /* FP_COMP_OPS_EXE */
	{ EVENTS(0x11, 0x13), .counters = 0x2 }, /* FP_ASSIST, MUL, DIV */
	{ EVENT(0x14), .counters = 0x1 },	 /* CYCLES_DIV_BUSY */
	{ EVENT(0x18), .counters = 0x1 },	 /* IDLE_DURING_DIV */
	{ EVENT(0x19), .counters = 0x2 },	 /* DELAYED_BYPASS */
	{ EVENT(0xa1), .counters = 0x1 },	 /* RS_UOPS_DISPATCHED_CYCLES */
	{ EVENT(0xc9), .counters = 0x1 },	 /* ITLB_MISS_RETIRED */
	{ EVENT(0xcb), .counters = 0x1 },	 /* MEM_LOAD_RETIRED */
	{},
};

const struct event_table events_core2 = {
	.name = "core2",
	.parent = &events_intel,
	.entries = core2_entries,
	.typical = TYPICAL(2, 0x7, 2, 0),
	.rules = core2_rules,
};

/* A write reaches the L3 as a read for ownership or as a write-back. */
#define WRITES 0xa
#define WRITES_NAMES "DMND_RFO.WB"
#define L3_HIT_NAMES "UNCORE_HIT.OTHER_CORE_HIT_SNP.OTHER_CORE_HITM"
#define MEMORY_NAMES "REMOTE_CACHE_FWD.REMOTE_DRAM.LOCAL_DRAM"
#define L3_ANY 0xf700
#define L3_ANY_NAMES L3_HIT_NAMES "." MEMORY_NAMES ".NON_DRAM"
#define L3_MISS 0xf000
#define L3_MISS_NAMES MEMORY_NAMES ".NON_DRAM"
#define ANY_NODE 0x7000
#define ANY_NODE_NAMES MEMORY_NAMES
#define REMOTE_NODE 0x2000
#define REMOTE_NODE_NAMES "REMOTE_DRAM"

static const struct event_entry nehalem_entries[] = {
	BUS_CYCLES_NAMED("CPU_CLK_UNHALTED.REF_P"),
	ENTRY(GENERIC(STALLS_FRONTEND), SEL_STALLS(0x0e, 0x01), "UOPS_ISSUED.STALL_CYCLES"),
	/* Intel has no name for this. Its CORE_STALL_CYCLES adds AnyThread, which we never allow. */
	ENTRY(GENERIC(STALLS_BACKEND), SEL_STALLS(0xb1, 0x3f), "UOPS_EXECUTED:0x3f:c=1:i"),
	ENTRY(CACHE(L1D, READ, ACCESS), SEL(0x0b, 0x01), "MEM_INST_RETIRED.LOADS"),
	ENTRY(CACHE(L1D, READ, MISS), SEL(0x51, 0x01), "L1D.REPL"),
	ENTRY(CACHE(L1D, WRITE, ACCESS), SEL(0x0b, 0x02), "MEM_INST_RETIRED.STORES"),
	ENTRY(CACHE(L1D, WRITE, MISS), SEL(0x51, 0x02), "L1D.M_REPL"),
	ENTRY(CACHE(L1D, PREFETCH, ACCESS), SEL(0x4e, 0x01), "L1D_PREFETCH.REQUESTS"),
	ENTRY(CACHE(L1D, PREFETCH, MISS), SEL(0x4e, 0x02), "L1D_PREFETCH.MISS"),
	ENTRY(CACHE(L1I, READ, ACCESS), SEL(0x80, 0x03), "L1I.READS"),
	ENTRY(CACHE(L1I, READ, MISS), SEL(0x80, 0x02), "L1I.MISSES"),
	OFFCORE(CACHE(LL, READ, ACCESS), DEMAND_READS, L3_ANY),
	OFFCORE(CACHE(LL, READ, MISS), DEMAND_READS, L3_MISS),
	OFFCORE(CACHE(LL, WRITE, ACCESS), WRITES, L3_ANY),
	OFFCORE(CACHE(LL, WRITE, MISS), WRITES, L3_MISS),
	OFFCORE(CACHE(LL, PREFETCH, ACCESS), PREFETCHES, L3_ANY),
	OFFCORE(CACHE(LL, PREFETCH, MISS), PREFETCHES, L3_MISS),
	ENTRY(CACHE(DTLB, READ, ACCESS), SEL(0x40, 0x0f), "L1D_CACHE_LD.MESI"),
	ENTRY(CACHE(DTLB, READ, MISS), SEL(0x08, 0x01), "DTLB_LOAD_MISSES.ANY"),
	ENTRY(CACHE(DTLB, WRITE, ACCESS), SEL(0x41, 0x0f), "L1D_CACHE_ST.MESI"),
	ENTRY(CACHE(DTLB, WRITE, MISS), SEL(0x0c, 0x01), "MEM_STORE_RETIRED.DTLB_MISS"),
	ENTRY(CACHE(ITLB, READ, ACCESS), SEL(0xc0, 0x01), "INST_RETIRED.ANY_P"),
	ENTRY(CACHE(ITLB, READ, MISS), SEL(0xc8, 0x20), "ITLB_MISS_RETIRED"),
	ENTRY(CACHE(BPU, READ, ACCESS), SEL(0xc4, 0x00), "BRANCH_INSTRUCTIONS_RETIRED"),
	ENTRY(CACHE(BPU, READ, MISS), SEL(0xe8, 0x03), "BPU_CLEARS.ANY"),
	OFFCORE(CACHE(NODE, READ, ACCESS), DEMAND_READS, ANY_NODE),
	OFFCORE(CACHE(NODE, READ, MISS), DEMAND_READS, REMOTE_NODE),
	OFFCORE(CACHE(NODE, WRITE, ACCESS), WRITES, ANY_NODE),
	OFFCORE(CACHE(NODE, WRITE, MISS), WRITES, REMOTE_NODE),
	OFFCORE(CACHE(NODE, PREFETCH, ACCESS), PREFETCHES, ANY_NODE),
	OFFCORE(CACHE(NODE, PREFETCH, MISS), PREFETCHES, REMOTE_NODE),
	ENTRY(MEMORY(LOADS), SEL(0x0b, 0x10), "MEM_INST_RETIRED.LATENCY_ABOVE_THRESHOLD"),
	{},
};

static const struct event_rule nehalem_rules[] = {
	{ EVENTS(0x40, 0x43), .counters = 0x3 }, /* L1D_CACHE_*, L1D_ALL_REF */
	{ EVENT(0x48), .counters = 0x3 },	 /* L1D_PEND_MISS */
	{ EVENT(0x4c), .counters = 0x3 },	 /* LOAD_HIT_PRE */
	{ EVENT(0x4e), .counters = 0x3 },	 /* L1D_PREFETCH */
	{ EVENTS(0x51, 0x53), .counters = 0x3 }, /* L1D, L1D_CACHE_*_FB_HIT */
	{ EVENT(0x63), .counters = 0x3 },	 /* CACHE_LOCK_CYCLES */
	{},
};

static const struct extra_rule nehalem_extras[] = {
	{ SEL(0xb7, 0x01), EXTRA_OFFCORE_0, 0xffff },
	{ SEL(0x0b, 0x10), EXTRA_LOAD_LATENCY, LATENCY_MASK },
	{},
};

static const struct event_rule nehalem_precise[] = {
	{ UMASK(0x0b, 0x10), .counters = 0xf, .flags = HW_LOAD_LATENCY | HW_ENABLE_LATENCY },
	{ EVENT(0x0b), .counters = 0xf },	/* MEM_INST_RETIRED */
	{ UMASK(0x0c, 0x01), .counters = 0xf }, /* MEM_STORE_RETIRED.DTLB_MISS */
	{ EVENT(0x0f), .counters = 0xf },	/* MEM_UNCORE_RETIRED */
	{ EVENT(0xc0), .counters = 0xf },	/* INST_RETIRED */
	{ EVENT(0xc2), .counters = 0xf },	/* UOPS_RETIRED */
	{ EVENT(0xc4), .counters = 0xf },	/* BR_INST_RETIRED */
	{ UMASK(0xc5, 0x02), .counters = 0xf }, /* BR_MISP_RETIRED.NEAR_CALL */
	{ EVENT(0xc7), .counters = 0xf },	/* SSEX_UOPS_RETIRED */
	{ UMASK(0xc8, 0x20), .counters = 0xf }, /* ITLB_MISS_RETIRED */
	{ EVENT(0xcb), .counters = 0xf },	/* MEM_LOAD_RETIRED */
	{ EVENT(0xf7), .counters = 0xf },	/* FP_ASSIST */
	{},
};

static const struct pebs_model nehalem_pebs = { nehalem_precise,
						.aliases = events_precise_aliases };

const struct event_table events_nehalem = {
	.name = "nehalem",
	.parent = &events_intel,
	.entries = nehalem_entries,
	.typical = TYPICAL(4, 0x7, 3, 1),
	.rules = nehalem_rules,
	.extras = nehalem_extras,
	.pebs = &nehalem_pebs,
	.source = &events_sources_nehalem,
	.least_distance = 32,
	.siblings_share_extras = true,
	.needs_scrub = true,
};

/* On the single-socket Westmere the bits for local and remote memory have changed places. */
#define CLIENT_REMOTE_NODE 0x4000
#define CLIENT_REMOTE_NODE_NAMES "REMOTE_DRAM"

static const struct event_entry westmere_entries[] = {
	ENTRY(CACHE(DTLB, READ, ACCESS), SEL(0x0b, 0x01), "MEM_INST_RETIRED.LOADS"),
	ENTRY(CACHE(DTLB, WRITE, ACCESS), SEL(0x0b, 0x02), "MEM_INST_RETIRED.STORES"),
	ENTRY(CACHE(ITLB, READ, MISS), SEL(0x85, 0x01), "ITLB_MISSES.ANY"),
	OFFCORE(CACHE(NODE, READ, MISS), DEMAND_READS, CLIENT_REMOTE_NODE),
	OFFCORE(CACHE(NODE, WRITE, MISS), WRITES, CLIENT_REMOTE_NODE),
	OFFCORE(CACHE(NODE, PREFETCH, MISS), PREFETCHES, CLIENT_REMOTE_NODE),
	{},
};

static const struct event_rule westmere_rules[] = {
	{ EVENT(0x4c), .counters = 0x3 },	 /* LOAD_HIT_PRE */
	{ EVENT(0x4e), .counters = 0x3 },	 /* L1D_PREFETCH */
	{ EVENTS(0x51, 0x52), .counters = 0x3 }, /* L1D, L1D_CACHE_PREFETCH_LOCK_FB_HIT */
	{ EVENT(0x60), .counters = 0x1 },	 /* OFFCORE_REQUESTS_OUTSTANDING */
	{ EVENT(0x63), .counters = 0x3 },	 /* CACHE_LOCK_CYCLES */
	{ EVENT(0xb3), .counters = 0x1 },	 /* SNOOPQ_REQUESTS_OUTSTANDING */
	{},
};

static const struct extra_rule westmere_extras[] = {
	{ SEL(0xb7, 0x01), EXTRA_OFFCORE_0, 0xffff },
	{ SEL(0xbb, 0x01), EXTRA_OFFCORE_1, 0xffff },
	{ SEL(0x0b, 0x10), EXTRA_LOAD_LATENCY, LATENCY_MASK },
	{},
};

static const struct event_rule westmere_precise[] = {
	{ EVENT(0xc5), .counters = 0xf }, /* BR_MISP_RETIRED */
	{ .more = nehalem_precise },
};

static const struct pebs_model westmere_pebs = { westmere_precise,
						 .aliases = events_precise_aliases };

const struct event_table events_westmere = {
	.name = "westmere",
	.parent = &events_nehalem,
	.entries = westmere_entries,
	.rules = westmere_rules,
	.extras = westmere_extras,
	.pebs = &westmere_pebs,
	.source = &events_sources_westmere,
};

#define SERVER_MEMORY_NAMES "LOCAL_DRAM_AND_REMOTE_CACHE_HIT.REMOTE_DRAM.OTHER_LOCAL_DRAM"
#define SERVER_L3_ANY 0xf700
#define SERVER_L3_ANY_NAMES L3_HIT_NAMES "." SERVER_MEMORY_NAMES ".NON_DRAM"
#define SERVER_L3_MISS 0xf000
#define SERVER_L3_MISS_NAMES SERVER_MEMORY_NAMES ".NON_DRAM"
#define SERVER_ANY_NODE 0x7000
#define SERVER_ANY_NODE_NAMES SERVER_MEMORY_NAMES

static const struct event_entry westmere_server_entries[] = {
	OFFCORE(CACHE(LL, READ, ACCESS), DEMAND_READS, SERVER_L3_ANY),
	OFFCORE(CACHE(LL, READ, MISS), DEMAND_READS, SERVER_L3_MISS),
	OFFCORE(CACHE(LL, WRITE, ACCESS), WRITES, SERVER_L3_ANY),
	OFFCORE(CACHE(LL, WRITE, MISS), WRITES, SERVER_L3_MISS),
	OFFCORE(CACHE(LL, PREFETCH, ACCESS), PREFETCHES, SERVER_L3_ANY),
	OFFCORE(CACHE(LL, PREFETCH, MISS), PREFETCHES, SERVER_L3_MISS),
	OFFCORE(CACHE(NODE, READ, ACCESS), DEMAND_READS, SERVER_ANY_NODE),
	OFFCORE(CACHE(NODE, READ, MISS), DEMAND_READS, REMOTE_NODE),
	OFFCORE(CACHE(NODE, WRITE, ACCESS), WRITES, SERVER_ANY_NODE),
	OFFCORE(CACHE(NODE, WRITE, MISS), WRITES, REMOTE_NODE),
	OFFCORE(CACHE(NODE, PREFETCH, ACCESS), PREFETCHES, SERVER_ANY_NODE),
	OFFCORE(CACHE(NODE, PREFETCH, MISS), PREFETCHES, REMOTE_NODE),
	{},
};

const struct event_table events_westmere_server = {
	.name = "westmere-server",
	.parent = &events_westmere,
	.entries = westmere_server_entries,
};
