// SPDX-License-Identifier: GPL-2.0 OR LGPL-2.1-or-later
/* The Skylake family, and Ice Lake to Rocket Lake. */
#include "intel.h"

#define HOP_NAMES "L3_MISS_REMOTE_HOP0_DRAM.L3_MISS_REMOTE_HOP1_DRAM.L3_MISS_REMOTE_HOP2P_DRAM"
#define SNOOP_NAMES \
	"SPL_HIT.SNP_NONE.SNP_NOT_NEEDED.SNP_MISS.SNP_HIT_NO_FWD.SNP_HIT_WITH_FWD.SNP_HITM"
#define L3_ANY 0x3fc0010000
#define L3_ANY_NAMES "ANY_RESPONSE.SNP_NON_DRAM." SNOOP_NAMES
#define L3_MISS 0x3ffc020000
#define L3_MISS_NAMES "SUPPLIER_NONE.L3_MISS_LOCAL." HOP_NAMES ".SNP_NON_DRAM." SNOOP_NAMES
#define LOCAL_NODE 0x1fc4000000
#define LOCAL_NODE_NAMES "L3_MISS_LOCAL." SNOOP_NAMES
#define REMOTE_NODE 0x1ff8000000
#define REMOTE_NODE_NAMES HOP_NAMES "." SNOOP_NAMES

static const struct event_entry skylake_entries[] = {
	ENTRY(CACHE(L1D, READ, ACCESS), SEL(0xd0, 0x81), "MEM_INST_RETIRED.ALL_LOADS"),
	ENTRY(CACHE(L1D, READ, MISS), SEL(0x51, 0x01), "L1D.REPLACEMENT"),
	ENTRY(CACHE(L1D, WRITE, ACCESS), SEL(0xd0, 0x82), "MEM_INST_RETIRED.ALL_STORES"),
	ENTRY(CACHE(L1I, READ, MISS), SEL(0x83, 0x02), "ICACHE_64B.IFTAG_MISS"),
	OFFCORE(CACHE(LL, READ, ACCESS), DEMAND_READS, L3_ANY),
	OFFCORE(CACHE(LL, READ, MISS), DEMAND_READS, L3_MISS),
	OFFCORE(CACHE(LL, WRITE, ACCESS), DEMAND_WRITES, L3_ANY),
	OFFCORE(CACHE(LL, WRITE, MISS), DEMAND_WRITES, L3_MISS),
	ENTRY(CACHE(DTLB, READ, ACCESS), SEL(0xd0, 0x81), "MEM_INST_RETIRED.ALL_LOADS"),
	ENTRY(CACHE(DTLB, READ, MISS), SEL(0x08, 0x0e), "DTLB_LOAD_MISSES.WALK_COMPLETED"),
	ENTRY(CACHE(DTLB, WRITE, ACCESS), SEL(0xd0, 0x82), "MEM_INST_RETIRED.ALL_STORES"),
	ENTRY(CACHE(DTLB, WRITE, MISS), SEL(0x49, 0x0e), "DTLB_STORE_MISSES.WALK_COMPLETED"),
	ENTRY(CACHE(ITLB, READ, ACCESS), SEL(0x85, 0x20), "ITLB_MISSES.STLB_HIT"),
	ENTRY(CACHE(ITLB, READ, MISS), SEL(0x85, 0x0e), "ITLB_MISSES.WALK_COMPLETED"),
	ENTRY(CACHE(BPU, READ, ACCESS), SEL(0xc4, 0x00), "BR_INST_RETIRED.ALL_BRANCHES"),
	ENTRY(CACHE(BPU, READ, MISS), SEL(0xc5, 0x00), "BR_MISP_RETIRED.ALL_BRANCHES"),
	OFFCORE(CACHE(NODE, READ, ACCESS), DEMAND_READS, LOCAL_NODE),
	OFFCORE(CACHE(NODE, READ, MISS), DEMAND_READS, REMOTE_NODE),
	OFFCORE(CACHE(NODE, WRITE, ACCESS), DEMAND_WRITES, LOCAL_NODE),
	OFFCORE(CACHE(NODE, WRITE, MISS), DEMAND_WRITES, REMOTE_NODE),
	ENTRY(MEMORY(LOADS), SEL(0xcd, 0x01), "MEM_TRANS_RETIRED.LOAD_LATENCY"),
	ENTRY(MEMORY(STORES), SEL(0xd0, 0x82), "MEM_INST_RETIRED.ALL_STORES"),
	ENTRY(TOPDOWN(SLOTS_ISSUED), SEL(0x0e, 0x01), "UOPS_ISSUED.ANY"),
	ENTRY(TOPDOWN(SLOTS_RETIRED), SEL(0xc2, 0x02), "UOPS_RETIRED.RETIRE_SLOTS"),
	ENTRY(TOPDOWN(FETCH_BUBBLES), SEL(0x9c, 0x01), "IDQ_UOPS_NOT_DELIVERED.CORE"),
	ENTRY(TOPDOWN(RECOVERY_BUBBLES), SEL(0x0d, 0x01), "INT_MISC.RECOVERY_CYCLES"),
	{},
};

#define TOTAL_CYCLES_PS (SEL(0xc0, 0x01) | SEL_INVERT | SEL_CMASK(10))

/* Without SMT there are eight general counters. */
static const struct event_rule skylake_rules[] = {
	{ UMASK(0xa3, 0x14), .counters = 0xf }, /* CYCLE_ACTIVITY.STALLS_MEM_ANY */
	{ EVENT(0xb7), .counters = 0xf },	/* OFFCORE_RESPONSE_0 */
	{ EVENT(0xbb), .counters = 0xf },	/* OFFCORE_RESPONSE_1 */
	{ MATCH(SEL_COMMON, TOTAL_CYCLES_PS, TOTAL_CYCLES_PS), .counters = 0xd },
	{ UMASK(0xc0, 0x01), .counters = 0x2 },	 /* INST_RETIRED.PREC_DIST */
	{ UMASK(0xc4, 0x04), .counters = 0xf },	 /* BR_INST_RETIRED.ALL_BRANCHES_PEBS */
	{ UMASK(0xc5, 0x04), .counters = 0xf },	 /* BR_MISP_RETIRED.ALL_BRANCHES_PEBS */
	{ EVENT(0xc6), .counters = 0xf },	 /* FRONTEND_RETIRED */
	{ EVENT(0xcd), .counters = 0xf },	 /* MEM_TRANS_RETIRED */
	{ EVENTS(0xd0, 0xd4), .counters = 0xf }, /* MEM_INST_RETIRED, MEM_LOAD_* */
	{},
};

static const struct extra_rule skylake_extras[] = {
	{ SEL(0xb7, 0x01), EXTRA_OFFCORE_0, 0x3fffff8fff },
	{ SEL(0xbb, 0x01), EXTRA_OFFCORE_1, 0x3fffff8fff },
	{ SEL(0xcd, 0x01), EXTRA_LOAD_LATENCY, LATENCY_MASK },
	{ SEL(0xc6, 0x01), EXTRA_FRONTEND, 0x7fff17 },
	{},
};

static const struct event_rule skylake_precise[] = {
	{ EVENT(0xc0), .counters = 0xf },	 /* INST_RETIRED */
	{ EVENTS(0xc4, 0xc6), .counters = 0xf }, /* BR_*_RETIRED, FRONTEND_RETIRED */
	{ UMASK(0xc8, 0x04), .counters = 0xf },	 /* HLE_RETIRED.ABORTED */
	{ UMASK(0xc9, 0x04), .counters = 0xf },	 /* RTM_RETIRED.ABORTED */
	{ UMASK(0xcd, 0x01), .counters = 0xf, .flags = HW_LOAD_LATENCY | HW_ENABLE_LATENCY },
	{ UMASK(0xd0, 0x82), .counters = 0xf, .flags = HW_STORE },
	{ EVENTS(0xd0, 0xd4), .counters = 0xf }, /* MEM_INST_RETIRED, MEM_LOAD_* */
	{},
};

static const struct pebs_model skylake_pebs = { skylake_precise,
						.aliases = events_precise_aliases };
static const struct topdown_model skylake_topdown = { TOPDOWN_BUBBLES, 4, 1, 4 };

const struct event_table events_skylake = {
	.name = "skylake",
	.parent = &events_intel,
	.entries = skylake_entries,
	.typical = TYPICAL(4, 0x7, 4, 3),
	.rules = skylake_rules,
	.extras = skylake_extras,
	.pebs = &skylake_pebs,
	.source = &events_sources_skylake,
	.topdown = &skylake_topdown,
};

const struct event_table events_skylake_server = {
	.name = "skylake-server",
	.parent = &events_skylake,
	.source = &events_sources_skylake_server,
};

#define OCR(what, value, name) ENTRY_EXTRA(what, SEL(0xb7, 0x01), value, "OCR." name)

/* Ice Lake's offcore response bits differ from Skylake's. Only the values that Intel lists work. */
static const struct event_entry icelake_entries[] = {
	OCR(CACHE(LL, READ, ACCESS), 0x10001, "DEMAND_DATA_RD.ANY_RESPONSE"),
	OCR(CACHE(LL, READ, MISS), 0x3fffc00001, "DEMAND_DATA_RD.L3_MISS"),
	OCR(CACHE(LL, WRITE, ACCESS), 0x10002, "DEMAND_RFO.ANY_RESPONSE"),
	OCR(CACHE(LL, WRITE, MISS), 0x3fffc00002, "DEMAND_RFO.L3_MISS"),
	LACKS(CACHE(ITLB, READ, ACCESS)),
	OCR(CACHE(NODE, READ, ACCESS), 0x184000001, "DEMAND_DATA_RD.LOCAL_DRAM"),
	LACKS(CACHE(NODE, READ, MISS)),
	OCR(CACHE(NODE, WRITE, ACCESS), 0x184000002, "DEMAND_RFO.LOCAL_DRAM"),
	LACKS(CACHE(NODE, WRITE, MISS)),
	ENTRY(TOPDOWN(SLOTS_RETIRED), SEL(0xc2, 0x02), "UOPS_RETIRED.SLOTS"),
	{},
};

static const struct event_rule icelake_rules[] = {
	{ EVENTS(0x03, 0x0a), .counters = 0xf },
	{ EVENTS(0x1f, 0x28), .counters = 0xf },
	{ EVENT(0x32), .counters = 0xf }, /* SW_PREFETCH_ACCESS */
	{ EVENTS(0x48, 0x56), .counters = 0xf },
	{ EVENTS(0x60, 0x8b), .counters = 0xf },
	{ UMASK(0xa3, 0x04), .counters = ANY_COUNTER }, /* CYCLE_ACTIVITY.STALLS_TOTAL */
	{ UMASK(0xa3, 0x10), .counters = ANY_COUNTER }, /* CYCLE_ACTIVITY.CYCLES_MEM_ANY */
	{ UMASK(0xa3, 0x14), .counters = ANY_COUNTER }, /* CYCLE_ACTIVITY.STALLS_MEM_ANY */
	{ EVENT(0xa3), .counters = 0xf },
	{ EVENTS(0xa8, 0xb0), .counters = 0xf },
	{ EVENTS(0xb7, 0xbd), .counters = 0xf },
	{ EVENTS(0xd0, 0xe6), .counters = 0xf },
	{ EVENTS(0xef, 0xf4), .counters = 0xf },
	{},
};

static const struct extra_rule icelake_extras[] = {
	{ SEL(0xb7, 0x01), EXTRA_OFFCORE_0, 0x3fffffbfff },
	{ SEL(0xbb, 0x01), EXTRA_OFFCORE_1, 0x3fffffbfff },
	{ SEL(0xcd, 0x01), EXTRA_LOAD_LATENCY, LATENCY_MASK },
	{ SEL(0xc6, 0x01), EXTRA_FRONTEND, 0x7fff17 },
	{},
};

static const struct event_rule icelake_precise[] = {
	{ EVENT(0xb7), .counters = 0x1 }, /* OCR */
	{ EVENT(0xbb), .counters = 0x1 },
	{ UMASK(0xcc, 0x40), .counters = 0x1 }, /* MISC_RETIRED.PAUSE_INST */
	{ UMASK(0xcd, 0x01), .counters = ANY_COUNTER, .flags = HW_LOAD_LATENCY },
	{ UMASK(0xd0, 0x82), .counters = ANY_COUNTER, .flags = HW_STORE },
	{ EVENTS(0x01, 0xff), .counters = ANY_COUNTER },
	{},
};

static const struct pebs_model icelake_pebs = { icelake_precise, .takes_modifiers = true };
static const struct topdown_model icelake_topdown = { TOPDOWN_BUBBLES, 5, 1, 5 };

const struct event_table events_icelake = {
	.name = "icelake",
	.parent = &events_skylake,
	.entries = icelake_entries,
	.typical = TYPICAL(8, 0xf, 5, 4),
	.rules = icelake_rules,
	.extras = icelake_extras,
	.pebs = &icelake_pebs,
	.topdown = &icelake_topdown,
};

static const struct event_entry icelake_server_entries[] = {
	OCR(CACHE(LL, READ, MISS), 0x3fbfc00001, "DEMAND_DATA_RD.L3_MISS"),
	OCR(CACHE(LL, WRITE, ACCESS), 0x3f3ffc0002, "DEMAND_RFO.ANY_RESPONSE"),
	OCR(CACHE(LL, WRITE, MISS), 0x3f3fc00002, "DEMAND_RFO.L3_MISS"),
	OCR(CACHE(NODE, READ, ACCESS), 0x104000001, "DEMAND_DATA_RD.LOCAL_DRAM"),
	OCR(CACHE(NODE, READ, MISS), 0x730000001, "DEMAND_DATA_RD.REMOTE_DRAM"),
	OCR(CACHE(NODE, WRITE, ACCESS), 0x104000002, "DEMAND_RFO.LOCAL_DRAM"),
	{},
};

const struct event_table events_icelake_server = {
	.name = "icelake-server",
	.parent = &events_icelake,
	.entries = icelake_server_entries,
	.source = &events_sources_skylake_server,
};
