// SPDX-License-Identifier: GPL-2.0 OR LGPL-2.1-or-later
/* Atom from Bonnell to Goldmont Plus, and Xeon Phi. Their last-level cache is the L2. */
#include "intel.h"

/* The L1D events have perf's unit masks. Intel's L1D_CACHE.LD and .ST set bit 7 as well. */
static const struct event_entry bonnell_entries[] = {
	BUS_CYCLES_NAMED("CPU_CLK_UNHALTED.BUS"),
	ENTRY(CACHE(L1D, READ, ACCESS), SEL(0x40, 0x21), "L1D_CACHE:0x21"),
	ENTRY(CACHE(L1D, WRITE, ACCESS), SEL(0x40, 0x22), "L1D_CACHE:0x22"),
	ENTRY(CACHE(L1I, READ, ACCESS), SEL(0x80, 0x03), "ICACHE.ACCESSES"),
	ENTRY(CACHE(L1I, READ, MISS), SEL(0x80, 0x02), "ICACHE.MISSES"),
	ENTRY(CACHE(LL, READ, ACCESS), SEL(0x29, 0x4f), "L2_LD.SELF.DEMAND.MESI"),
	ENTRY(CACHE(LL, READ, MISS), SEL(0x29, 0x41), "L2_LD.SELF.DEMAND.I_STATE"),
	ENTRY(CACHE(LL, WRITE, ACCESS), SEL(0x2a, 0x4f), "L2_ST.SELF.MESI"),
	ENTRY(CACHE(LL, WRITE, MISS), SEL(0x2a, 0x41), "L2_ST.SELF.I_STATE"),
	ENTRY(CACHE(DTLB, READ, ACCESS), SEL(0x40, 0x21), "L1D_CACHE:0x21"),
	ENTRY(CACHE(DTLB, READ, MISS), SEL(0x08, 0x05), "DATA_TLB_MISSES.DTLB_MISS_LD"),
	ENTRY(CACHE(DTLB, WRITE, ACCESS), SEL(0x40, 0x22), "L1D_CACHE:0x22"),
	ENTRY(CACHE(DTLB, WRITE, MISS), SEL(0x08, 0x06), "DATA_TLB_MISSES.DTLB_MISS_ST"),
	ENTRY(CACHE(ITLB, READ, ACCESS), SEL(0xc0, 0x00), "INST_RETIRED.ANY_P"),
	ENTRY(CACHE(ITLB, READ, MISS), SEL(0x82, 0x02), "ITLB.MISSES"),
	ENTRY(CACHE(BPU, READ, ACCESS), SEL(0xc4, 0x00), "BR_INST_RETIRED.ANY"),
	ENTRY(CACHE(BPU, READ, MISS), SEL(0xc5, 0x00), "MISPREDICTED_BRANCH_RETIRED"),
	{},
};

const struct event_table events_bonnell = {
	.name = "bonnell",
	.parent = &events_intel,
	.entries = bonnell_entries,
	.typical = TYPICAL(2, 0x7, 3, 0),
};

#define SILVERMONT_PREFETCHES 0x30
#define SILVERMONT_PREFETCHES_NAMES "PF_L2_DATA_RD.PF_RFO"
#define SILVERMONT_L2_MISS 0x3680000000
#define SILVERMONT_L2_MISS_NAMES "SNP_NONE.SNP_MISS.SNP_HIT.SNP_HITM.NON_DRAM"

static const struct event_entry silvermont_entries[] = {
	BUS_CYCLES_NAMED("CPU_CLK_UNHALTED.REF"),
	ENTRY(CACHE(L1D, READ, ACCESS), SEL(0x04, 0x40), "MEM_UOPS_RETIRED.ALL_LOADS"),
	ENTRY(CACHE(L1D, READ, MISS), SEL(0x04, 0x01), "MEM_UOPS_RETIRED.L1_MISS_LOADS"),
	ENTRY(CACHE(L1I, READ, ACCESS), SEL(0x80, 0x03), "ICACHE.ACCESSES"),
	ENTRY(CACHE(L1I, READ, MISS), SEL(0x80, 0x02), "ICACHE.MISSES"),
	OFFCORE(CACHE(LL, READ, ACCESS), DEMAND_READS, ANY_RESPONSE),
	OFFCORE(CACHE(LL, WRITE, ACCESS), DEMAND_WRITES, ANY_RESPONSE),
	OFFCORE(CACHE(LL, WRITE, MISS), DEMAND_WRITES, SILVERMONT_L2_MISS),
	OFFCORE(CACHE(LL, PREFETCH, ACCESS), SILVERMONT_PREFETCHES, ANY_RESPONSE),
	OFFCORE(CACHE(LL, PREFETCH, MISS), SILVERMONT_PREFETCHES, SILVERMONT_L2_MISS),
	ENTRY(CACHE(DTLB, READ, MISS), SEL(0x04, 0x08), "MEM_UOPS_RETIRED.DTLB_MISS_LOADS"),
	ENTRY(CACHE(ITLB, READ, ACCESS), SEL(0xc0, 0x00), "INST_RETIRED.ANY_P"),
	ENTRY(CACHE(ITLB, READ, MISS), SEL(0x05, 0x02) | SEL_EDGE, "PAGE_WALKS.I_SIDE_WALKS"),
	ENTRY(CACHE(BPU, READ, ACCESS), SEL(0xc4, 0x00), "BR_INST_RETIRED.ALL_BRANCHES"),
	ENTRY(CACHE(BPU, READ, MISS), SEL(0xc5, 0x00), "BR_MISP_RETIRED.ALL_BRANCHES"),
	ENTRY(TOPDOWN(SLOTS_RETIRED), SEL(0xc2, 0x10), "UOPS_RETIRED.ALL"),
	ENTRY(TOPDOWN(FETCH_BUBBLES), SEL(0xca, 0x50), "NO_ALLOC_CYCLES.NOT_DELIVERED"),
	ENTRY(TOPDOWN(RECOVERY_BUBBLES), SEL(0xca, 0x04), "NO_ALLOC_CYCLES.MISPREDICTS"),
	{},
};

/* On every Atom only the first offcore register can measure average latency. */
static const struct extra_rule silvermont_extras[] = {
	{ SEL(0xb7, 0x01), EXTRA_OFFCORE_0, 0x768005ffff },
	{ SEL(0xb7, 0x02), EXTRA_OFFCORE_1, 0x368005ffff },
	{},
};

static const struct event_rule silvermont_precise[] = {
	{ EVENTS(0x03, 0x04), .counters = 0x1 }, /* REHABQ, MEM_UOPS_RETIRED */
	{ EVENTS(0xc4, 0xc5), .counters = 0x1 }, /* BR_INST_RETIRED, BR_MISP_RETIRED */
	{},
};

static const struct pebs_model silvermont_pebs = { .events = silvermont_precise };
static const struct topdown_model silvermont_topdown = { TOPDOWN_BUBBLES, 2, 2, 2 };

const struct event_table events_silvermont = {
	.name = "silvermont",
	.parent = &events_intel,
	.entries = silvermont_entries,
	.typical = TYPICAL(2, 0x7, 3, 2),
	.extras = silvermont_extras,
	.pebs = &silvermont_pebs,
	.topdown = &silvermont_topdown,
	.cores_share_extras = true,
};

#define KNIGHTS_OFFCORE(what, value, name) \
	ENTRY_EXTRA(what, SEL(0xb7, 0x01), value, "OFFCORE_RESPONSE." name)

static const struct event_entry knights_entries[] = {
	ENTRY(CACHE(L1D, WRITE, ACCESS), SEL(0x04, 0x80), "MEM_UOPS_RETIRED.ALL_STORES"),
	KNIGHTS_OFFCORE(CACHE(LL, READ, ACCESS), 0x10001, "DEMAND_DATA_RD.ANY_RESPONSE"),
	KNIGHTS_OFFCORE(CACHE(LL, WRITE, ACCESS), 0x10002, "DEMAND_RFO.ANY_RESPONSE"),
	LACKS(CACHE(LL, WRITE, MISS)),
	LACKS(CACHE(LL, PREFETCH, ACCESS)),
	LACKS(CACHE(LL, PREFETCH, MISS)),
	ENTRY(TOPDOWN(FETCH_BUBBLES), SEL(0xca, 0x90), "NO_ALLOC_CYCLES.NOT_DELIVERED"),
	{},
};

static const struct extra_rule knights_extras[] = {
	{ SEL(0xb7, 0x01), EXTRA_OFFCORE_0, 0x799ffbb6e7 },
	{ SEL(0xb7, 0x02), EXTRA_OFFCORE_1, 0x399ffbffe7 },
	{},
};

static const struct event_rule knights_precise[] = {
	{ EVENT(0xc0), .counters = 0x1 }, /* INST_RETIRED */
	{ .more = silvermont_precise },
};

static const struct pebs_model knights_pebs = { .events = knights_precise };

const struct event_table events_knightslanding = {
	.name = "knightslanding",
	.parent = &events_silvermont,
	.entries = knights_entries,
	.extras = knights_extras,
	.pebs = &knights_pebs,
};

#define GOLDMONT_L2_MISS 0x3600000000
#define GOLDMONT_L2_MISS_NAMES                                               \
	"L2_MISS_SNP_MISS_OR_NO_SNOOP_NEEDED.L2_MISS_HIT_OTHER_CORE_NO_FWD." \
	"L2_MISS_HITM_OTHER_CORE.L2_MISS_SNP_NON_DRAM"

static const struct event_entry goldmont_entries[] = {
	BUS_CYCLES_NAMED("CPU_CLK_UNHALTED.REF"),
	ENTRY(CACHE(L1D, READ, ACCESS), SEL(0xd0, 0x81), "MEM_UOPS_RETIRED.ALL_LOADS"),
	ENTRY(CACHE(L1D, READ, MISS), SEL(0xd1, 0x08), "MEM_LOAD_UOPS_RETIRED.L1_MISS"),
	ENTRY(CACHE(L1D, WRITE, ACCESS), SEL(0xd0, 0x82), "MEM_UOPS_RETIRED.ALL_STORES"),
	ENTRY(CACHE(L1I, READ, ACCESS), SEL(0x80, 0x03), "ICACHE.ACCESSES"),
	ENTRY(CACHE(L1I, READ, MISS), SEL(0x80, 0x02), "ICACHE.MISSES"),
	OFFCORE(CACHE(LL, READ, ACCESS), DEMAND_READS, ANY_RESPONSE),
	OFFCORE(CACHE(LL, READ, MISS), DEMAND_READS, GOLDMONT_L2_MISS),
	OFFCORE(CACHE(LL, WRITE, ACCESS), DEMAND_WRITES, ANY_RESPONSE),
	OFFCORE(CACHE(LL, WRITE, MISS), DEMAND_WRITES, GOLDMONT_L2_MISS),
	OFFCORE(CACHE(LL, PREFETCH, ACCESS), PREFETCHES, ANY_RESPONSE),
	OFFCORE(CACHE(LL, PREFETCH, MISS), PREFETCHES, GOLDMONT_L2_MISS),
	ENTRY(CACHE(DTLB, READ, ACCESS), SEL(0xd0, 0x81), "MEM_UOPS_RETIRED.ALL_LOADS"),
	ENTRY(CACHE(DTLB, WRITE, ACCESS), SEL(0xd0, 0x82), "MEM_UOPS_RETIRED.ALL_STORES"),
	ENTRY(CACHE(ITLB, READ, ACCESS), SEL(0xc0, 0x00), "INST_RETIRED.ANY_P"),
	ENTRY(CACHE(ITLB, READ, MISS), SEL(0x81, 0x04), "ITLB.MISS"),
	ENTRY(CACHE(BPU, READ, ACCESS), SEL(0xc4, 0x00), "BR_INST_RETIRED.ALL_BRANCHES"),
	ENTRY(CACHE(BPU, READ, MISS), SEL(0xc5, 0x00), "BR_MISP_RETIRED.ALL_BRANCHES"),
	ENTRY(TOPDOWN(SLOTS_ISSUED), SEL(0x0e, 0x00), "UOPS_ISSUED.ANY"),
	ENTRY(TOPDOWN(SLOTS_RETIRED), SEL(0xc2, 0x00), "UOPS_RETIRED.ANY"),
	ENTRY(TOPDOWN(FETCH_BUBBLES), SEL(0x9c, 0x00), "UOPS_NOT_DELIVERED.ANY"),
	ENTRY(TOPDOWN(RECOVERY_BUBBLES), SEL(0xca, 0x02), "ISSUE_SLOTS_NOT_CONSUMED.RECOVERY"),
	{},
};

static const struct extra_rule goldmont_extras[] = {
	{ SEL(0xb7, 0x01), EXTRA_OFFCORE_0, 0x760005ffbf },
	{ SEL(0xb7, 0x02), EXTRA_OFFCORE_1, 0x360005ffbf },
	{},
};

static const struct event_rule goldmont_precise[] = {
	{ EVENTS(0x01, 0xff), .counters = 0x1 },
	{},
};

static const struct pebs_model goldmont_pebs = { goldmont_precise, .takes_modifiers = true };
static const struct topdown_model goldmont_topdown = { TOPDOWN_BUBBLES, 3, 1, 1 };

const struct event_table events_goldmont = {
	.name = "goldmont",
	.parent = &events_intel,
	.entries = goldmont_entries,
	.typical = TYPICAL(4, 0x7, 4, 3),
	.extras = goldmont_extras,
	.pebs = &goldmont_pebs,
	.topdown = &goldmont_topdown,
};

static const struct event_entry goldmontplus_entries[] = {
	LACKS(CACHE(LL, PREFETCH, ACCESS)),
	LACKS(CACHE(LL, PREFETCH, MISS)),
	ENTRY(CACHE(DTLB, READ, MISS), SEL(0x08, 0x0e), "DTLB_LOAD_MISSES.WALK_COMPLETED"),
	ENTRY(CACHE(DTLB, WRITE, MISS), SEL(0x49, 0x0e), "DTLB_STORE_MISSES.WALK_COMPLETED"),
	{},
};

static const struct event_rule goldmontplus_precise[] = {
	{ EVENTS(0x01, 0xff), .counters = ANY_COUNTER },
	{},
};

static const struct pebs_model goldmontplus_pebs = { goldmontplus_precise,
						     .takes_modifiers = true };
static const struct topdown_model goldmontplus_topdown = { TOPDOWN_BUBBLES, 4, 1, 1 };

const struct event_table events_goldmontplus = {
	.name = "goldmontplus",
	.parent = &events_goldmont,
	.entries = goldmontplus_entries,
	.pebs = &goldmontplus_pebs,
	.topdown = &goldmontplus_topdown,
};
