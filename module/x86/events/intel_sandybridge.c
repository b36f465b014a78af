// SPDX-License-Identifier: GPL-2.0 OR LGPL-2.1-or-later
/* Sandy Bridge, Ivy Bridge, Haswell and Broadwell. Without SMT they have eight general counters. */
#include "intel.h"

#define READS 0x81
#define READS_NAMES "DMND_DATA_RD.PF_LLC_DATA_RD"
#define WRITES 0x102
#define WRITES_NAMES "DMND_RFO.PF_LLC_RFO"
#define SNOOP_NAMES "SNP_NONE.SNP_NOT_NEEDED.SNP_MISS.SNP_NO_FWD.SNP_FWD.HITM"
#define LOCAL_NODE 0x1f80400000
#define LOCAL_NODE_NAMES "LLC_MISS_LOCAL." SNOOP_NAMES
#define L3_MISS 0x3f80400000
#define L3_MISS_NAMES "LLC_MISS_LOCAL.NON_DRAM." SNOOP_NAMES

static const struct event_entry sandybridge_entries[] = {
	ENTRY(GENERIC(STALLS_FRONTEND), SEL_STALLS(0x0e, 0x01), "UOPS_ISSUED.STALL_CYCLES"),
	ENTRY(GENERIC(STALLS_BACKEND), SEL_STALLS(0xb1, 0x01), "UOPS_EXECUTED.STALL_CYCLES"),
	ENTRY(CACHE(L1D, READ, ACCESS), SEL(0xd0, 0x81), "MEM_UOPS_RETIRED.ALL_LOADS"),
	ENTRY(CACHE(L1D, READ, MISS), SEL(0x51, 0x01), "L1D.REPLACEMENT"),
	ENTRY(CACHE(L1D, WRITE, ACCESS), SEL(0xd0, 0x82), "MEM_UOPS_RETIRED.ALL_STORES"),
	ENTRY(CACHE(L1D, WRITE, MISS), SEL(0x51, 0x08), "L1D.ALL_M_REPLACEMENT"),
	ENTRY(CACHE(L1D, PREFETCH, MISS), SEL(0x4e, 0x02), "HW_PRE_REQ.L1D_MISS"),
	ENTRY(CACHE(L1I, READ, MISS), SEL(0x80, 0x02), "ICACHE.MISSES"),
	OFFCORE(CACHE(LL, READ, ACCESS), READS, ANY_RESPONSE),
	OFFCORE(CACHE(LL, READ, MISS), READS, L3_MISS),
	OFFCORE(CACHE(LL, WRITE, ACCESS), WRITES, ANY_RESPONSE),
	OFFCORE(CACHE(LL, WRITE, MISS), WRITES, L3_MISS),
	OFFCORE(CACHE(LL, PREFETCH, ACCESS), PREFETCHES, ANY_RESPONSE),
	OFFCORE(CACHE(LL, PREFETCH, MISS), PREFETCHES, L3_MISS),
	ENTRY(CACHE(DTLB, READ, ACCESS), SEL(0xd0, 0x81), "MEM_UOPS_RETIRED.ALL_LOADS"),
	ENTRY(CACHE(DTLB, READ, MISS), SEL(0x08, 0x01), "DTLB_LOAD_MISSES.MISS_CAUSES_A_WALK"),
	ENTRY(CACHE(DTLB, WRITE, ACCESS), SEL(0xd0, 0x82), "MEM_UOPS_RETIRED.ALL_STORES"),
	ENTRY(CACHE(DTLB, WRITE, MISS), SEL(0x49, 0x01), "DTLB_STORE_MISSES.MISS_CAUSES_A_WALK"),
	ENTRY(CACHE(ITLB, READ, ACCESS), SEL(0x85, 0x10), "ITLB_MISSES.STLB_HIT"),
	ENTRY(CACHE(ITLB, READ, MISS), SEL(0x85, 0x01), "ITLB_MISSES.MISS_CAUSES_A_WALK"),
	ENTRY(CACHE(BPU, READ, ACCESS), SEL(0xc4, 0x00), "BRANCH_INSTRUCTIONS_RETIRED"),
	ENTRY(CACHE(BPU, READ, MISS), SEL(0xc5, 0x00), "MISPREDICTED_BRANCH_RETIRED"),
	OFFCORE(CACHE(NODE, READ, ACCESS), READS, LOCAL_NODE),
	OFFCORE(CACHE(NODE, WRITE, ACCESS), WRITES, LOCAL_NODE),
	OFFCORE(CACHE(NODE, PREFETCH, ACCESS), PREFETCHES, LOCAL_NODE),
	ENTRY(MEMORY(LOADS), SEL(0xcd, 0x01), "MEM_TRANS_RETIRED.LATENCY_ABOVE_THRESHOLD"),
	ENTRY(MEMORY(STORES), SEL(0xcd, 0x02), "MEM_TRANS_RETIRED.PRECISE_STORE"),
	ENTRY(TOPDOWN(SLOTS_ISSUED), SEL(0x0e, 0x01), "UOPS_ISSUED.ANY"),
	ENTRY(TOPDOWN(SLOTS_RETIRED), SEL(0xc2, 0x02), "UOPS_RETIRED.RETIRE_SLOTS"),
	ENTRY(TOPDOWN(FETCH_BUBBLES), SEL(0x9c, 0x01), "IDQ_UOPS_NOT_DELIVERED.CORE"),
	ENTRY(TOPDOWN(RECOVERY_BUBBLES), SEL(0x0d, 0x03) | SEL_CMASK(1),
	      "INT_MISC.RECOVERY_CYCLES"),
	{},
};

/* With SMT, these events also add to the sibling thread's counter of the same number. */
#define LEAKS_TO_SIBLING .corrupts_sibling = true, .counters = 0xf, EVENTS(0xd0, 0xd3)

/* CYCLE_ACTIVITY with the unit mask bit for pending L1D misses, which moved after Sandy Bridge. */
#define L1D_PENDING(bit) MATCH(SEL_EVENT | SEL(0, bit), SEL(0xa3, bit), SEL(0xa3, bit))

/* Errata HSW11 and BDM11: a shorter period gives overflows that shouldn't be there. */
#define LONG_PREC_DIST .min_period = 128, .counters = 0x2, UMASK(0xc0, 0x01)

/* The events that all four generations can count only on counters 0 to 3, or on one counter. */
static const struct event_rule common_rules[] = {
	{ UMASK(0x0e, 0x01), .counters = 0xf },	 /* UOPS_ISSUED.ANY */
	{ UMASK(0x3c, 0x02), .counters = 0xf },	 /* ONE_THREAD_ACTIVE */
	{ UMASK(0x48, 0x01), .counters = 0x4 },	 /* L1D_PEND_MISS.PENDING */
	{ UMASK(0x79, 0x02), .counters = 0xf },	 /* IDQ.EMPTY */
	{ EVENT(0x9c), .counters = 0xf },	 /* IDQ_UOPS_NOT_DELIVERED */
	{ EVENT(0xa3), .counters = 0xf },	 /* CYCLE_ACTIVITY */
	{ UMASK(0xb1, 0x01), .counters = 0xf },	 /* UOPS_EXECUTED.THREAD */
	{ EVENT(0xb7), .counters = 0xf },	 /* OFFCORE_RESPONSE_0 */
	{ EVENTS(0xbb, 0xbc), .counters = 0xf }, /* OFFCORE_RESPONSE_1, PAGE_WALKER_LOADS */
	{ UMASK(0xc0, 0x01), .counters = 0x2 },	 /* INST_RETIRED.PREC_DIST */
	{ UMASK(0xc2, 0x01), .counters = 0xf },	 /* UOPS_RETIRED.ALL */
	{ UMASK(0xc4, 0x04), .counters = 0xf },	 /* BR_INST_RETIRED.ALL_BRANCHES_PEBS */
	{ UMASK(0xc5, 0x04), .counters = 0xf },	 /* BR_MISP_RETIRED.ALL_BRANCHES_PEBS */
	{ EVENTS(0xc9, 0xca), .counters = 0xf }, /* RTM_RETIRED, FP_ASSIST */
	{ EVENT(0xcd), .counters = 0x8 },	 /* MEM_TRANS_RETIRED */
	{ EVENTS(0xd0, 0xd4), .counters = 0xf }, /* MEM_UOPS_RETIRED, MEM_LOAD_UOPS_* */
	{},
};

static const struct event_rule sandybridge_rules[] = {
	{ LEAKS_TO_SIBLING },
	{ L1D_PENDING(0x02), .counters = 0x4 },
	{ .more = common_rules },
};

static const struct extra_rule client_extras[] = {
	{ SEL(0xb7, 0x01), EXTRA_OFFCORE_0, 0x3f807f8fff },
	{ SEL(0xbb, 0x01), EXTRA_OFFCORE_1, 0x3f807f8fff },
	{ SEL(0xcd, 0x01), EXTRA_LOAD_LATENCY, LATENCY_MASK },
	{},
};

static const struct extra_rule server_extras[] = {
	{ SEL(0xb7, 0x01), EXTRA_OFFCORE_0, 0x3fffff8fff },
	{ SEL(0xbb, 0x01), EXTRA_OFFCORE_1, 0x3fffff8fff },
	{ SEL(0xcd, 0x01), EXTRA_LOAD_LATENCY, LATENCY_MASK },
	{},
};

static const struct event_rule sandybridge_precise[] = {
	{ EVENT(0xc0), .counters = 0xf },	 /* INST_RETIRED */
	{ EVENT(0xc2), .counters = 0xf },	 /* UOPS_RETIRED */
	{ EVENTS(0xc4, 0xc5), .counters = 0xf }, /* BR_INST_RETIRED, BR_MISP_RETIRED */
	{ UMASK(0xcd, 0x01), .counters = 0xf, .flags = HW_LOAD_LATENCY | HW_ENABLE_LATENCY },
	{ UMASK(0xcd, 0x02), .counters = 0xf, .flags = HW_STORE | HW_ENABLE_STORE },
	{ EVENTS(0xd0, 0xd4), .counters = 0xf }, /* MEM_UOPS_RETIRED, MEM_LOAD_UOPS_* */
	{},
};

static const struct precise_alias aliases[] = {
	{ SEL(0x3c, 0x00), SEL_EACH_CYCLE(0xc2, 0x01) },
	{ SEL(0xc4, 0x00), SEL(0xc4, 0x04) },
	{ SEL(0xc5, 0x00), SEL(0xc5, 0x04) },
	{},
};

static const struct pebs_model sandybridge_pebs = { sandybridge_precise, .aliases = aliases };
static const struct topdown_model topdown = { TOPDOWN_BUBBLES, 4, 1, 4 };

const struct event_table events_sandybridge = {
	.name = "sandybridge",
	.parent = &events_intel,
	.entries = sandybridge_entries,
	.typical = TYPICAL(4, 0x7, 3, 1),
	.rules = sandybridge_rules,
	.extras = client_extras,
	.pebs = &sandybridge_pebs,
	.source = &events_sources_sandybridge,
	.topdown = &topdown,
};

#define REMOTE_NODE 0x1fff800000
#define REMOTE_NODE_NAMES "LLC_MISS_REMOTE_DRAM." SNOOP_NAMES
#define ANY_NODE 0x1fffc00000
#define ANY_NODE_NAMES "LLC_MISS_LOCAL.LLC_MISS_REMOTE_DRAM." SNOOP_NAMES
#define SERVER_L3_MISS 0x3fffc00000
#define SERVER_L3_MISS_NAMES "LLC_MISS_LOCAL.LLC_MISS_REMOTE_DRAM.NON_DRAM." SNOOP_NAMES

static const struct event_entry server_entries[] = {
	OFFCORE(CACHE(LL, READ, MISS), READS, SERVER_L3_MISS),
	OFFCORE(CACHE(LL, WRITE, MISS), WRITES, SERVER_L3_MISS),
	OFFCORE(CACHE(LL, PREFETCH, MISS), PREFETCHES, SERVER_L3_MISS),
	OFFCORE(CACHE(NODE, READ, ACCESS), READS, ANY_NODE),
	OFFCORE(CACHE(NODE, READ, MISS), READS, REMOTE_NODE),
	OFFCORE(CACHE(NODE, WRITE, ACCESS), WRITES, ANY_NODE),
	OFFCORE(CACHE(NODE, WRITE, MISS), WRITES, REMOTE_NODE),
	OFFCORE(CACHE(NODE, PREFETCH, ACCESS), PREFETCHES, ANY_NODE),
	OFFCORE(CACHE(NODE, PREFETCH, MISS), PREFETCHES, REMOTE_NODE),
	{},
};

const struct event_table events_sandybridge_server = {
	.name = "sandybridge-server",
	.parent = &events_sandybridge,
	.entries = server_entries,
	.extras = server_extras,
};

static const struct event_entry ivybridge_entries[] = {
	LACKS(GENERIC(STALLS_BACKEND)),
	LACKS(CACHE(L1D, WRITE, MISS)),
	LACKS(CACHE(L1D, PREFETCH, MISS)),
	ENTRY(CACHE(DTLB, READ, MISS), SEL(0x08, 0x81), "DTLB_LOAD_MISSES.MISS_CAUSES_A_WALK"),
	{},
};

static const struct event_rule ivybridge_rules[] = {
	{ LEAKS_TO_SIBLING },
	{ L1D_PENDING(0x08), .counters = 0x4 },
	{ .more = common_rules },
};

const struct event_table events_ivybridge = {
	.name = "ivybridge",
	.parent = &events_sandybridge,
	.entries = ivybridge_entries,
	.rules = ivybridge_rules,
};

const struct event_table events_ivybridge_server = {
	.name = "ivybridge-server",
	.parent = &events_ivybridge,
	.entries = server_entries,
	.extras = server_extras,
};

#define HOP_NAMES "L3_MISS_REMOTE_HOP0.L3_MISS_REMOTE_HOP1.L3_MISS_REMOTE_HOP2P"
#define HASWELL_SNOOP_NAMES "SNP_NONE.SNP_NOT_NEEDED.SNP_MISS.SNP_NO_FWD.SNP_FWD.SNP_HITM"
#define HASWELL_L3_MISS 0x3fb8400000
#define HASWELL_L3_MISS_NAMES "L3_MISS_LOCAL." HOP_NAMES ".SNP_NON_DRAM." HASWELL_SNOOP_NAMES
#define HASWELL_LOCAL_NODE 0x1f80400000
#define HASWELL_LOCAL_NODE_NAMES "L3_MISS_LOCAL." HASWELL_SNOOP_NAMES
#define HASWELL_REMOTE_NODE 0x1fb8000000
#define HASWELL_REMOTE_NODE_NAMES HOP_NAMES "." HASWELL_SNOOP_NAMES

/* From Haswell on, the offcore events don't count prefetches reliably. */
static const struct event_entry haswell_entries[] = {
	LACKS(GENERIC(STALLS_FRONTEND)),
	OFFCORE(CACHE(LL, READ, ACCESS), DEMAND_READS, ANY_RESPONSE),
	OFFCORE(CACHE(LL, READ, MISS), DEMAND_READS, HASWELL_L3_MISS),
	OFFCORE(CACHE(LL, WRITE, ACCESS), DEMAND_WRITES, ANY_RESPONSE),
	OFFCORE(CACHE(LL, WRITE, MISS), DEMAND_WRITES, HASWELL_L3_MISS),
	LACKS(CACHE(LL, PREFETCH, ACCESS)),
	LACKS(CACHE(LL, PREFETCH, MISS)),
	ENTRY(CACHE(DTLB, READ, MISS), SEL(0x08, 0x01), "DTLB_LOAD_MISSES.MISS_CAUSES_A_WALK"),
	ENTRY(CACHE(ITLB, READ, ACCESS), SEL(0x85, 0x60), "ITLB_MISSES.STLB_HIT"),
	OFFCORE(CACHE(NODE, READ, ACCESS), DEMAND_READS, HASWELL_LOCAL_NODE),
	OFFCORE(CACHE(NODE, READ, MISS), DEMAND_READS, HASWELL_REMOTE_NODE),
	OFFCORE(CACHE(NODE, WRITE, ACCESS), DEMAND_WRITES, HASWELL_LOCAL_NODE),
	OFFCORE(CACHE(NODE, WRITE, MISS), DEMAND_WRITES, HASWELL_REMOTE_NODE),
	LACKS(CACHE(NODE, PREFETCH, ACCESS)),
	ENTRY(MEMORY(LOADS), SEL(0xcd, 0x01), "MEM_TRANS_RETIRED.LOAD_LATENCY"),
	ENTRY(MEMORY(STORES), SEL(0xd0, 0x82), "MEM_UOPS_RETIRED.ALL_STORES"),
	{},
};

static const struct event_rule haswell_rules[] = {
	{ LEAKS_TO_SIBLING },
	{ LONG_PREC_DIST },
	{ L1D_PENDING(0x08), .counters = 0x4 },
	{ .more = common_rules },
};

static const struct event_rule haswell_precise[] = {
	{ EVENT(0xc0), .counters = 0xf },	 /* INST_RETIRED */
	{ EVENT(0xc2), .counters = 0xf },	 /* UOPS_RETIRED */
	{ EVENTS(0xc4, 0xc5), .counters = 0xf }, /* BR_INST_RETIRED, BR_MISP_RETIRED */
	{ UMASK(0xc8, 0x04), .counters = 0xf },	 /* HLE_RETIRED.ABORTED */
	{ UMASK(0xc9, 0x04), .counters = 0xf },	 /* RTM_RETIRED.ABORTED */
	{ UMASK(0xcd, 0x01), .counters = 0xf, .flags = HW_LOAD_LATENCY | HW_ENABLE_LATENCY },
	{ UMASK(0xd0, 0x82), .counters = 0xf, .flags = HW_STORE },
	{ EVENTS(0xd0, 0xd3), .counters = 0xf }, /* MEM_UOPS_RETIRED, MEM_LOAD_UOPS_* */
	{},
};

static const struct pebs_model haswell_pebs = { haswell_precise, .aliases = aliases };

const struct event_table events_haswell = {
	.name = "haswell",
	.parent = &events_ivybridge,
	.entries = haswell_entries,
	.typical = TYPICAL(4, 0x7, 3, 2),
	.rules = haswell_rules,
	.extras = server_extras,
	.pebs = &haswell_pebs,
	.source = &events_sources_haswell,
	.least_distance = 32,
};

/* The bit for local memory moved from 22 to 26. */
#define BROADWELL_L3_MISS 0x1fbc000000
#define BROADWELL_L3_MISS_NAMES "L3_MISS_LOCAL." HOP_NAMES "." HASWELL_SNOOP_NAMES
#define BROADWELL_LOCAL_NODE 0x1f84000000
#define BROADWELL_LOCAL_NODE_NAMES "L3_MISS_LOCAL." HASWELL_SNOOP_NAMES

static const struct event_entry broadwell_entries[] = {
	OFFCORE(CACHE(LL, READ, MISS), DEMAND_READS, BROADWELL_L3_MISS),
	OFFCORE(CACHE(LL, WRITE, MISS), DEMAND_WRITES, BROADWELL_L3_MISS),
	OFFCORE(CACHE(NODE, READ, ACCESS), DEMAND_READS, BROADWELL_LOCAL_NODE),
	OFFCORE(CACHE(NODE, WRITE, ACCESS), DEMAND_WRITES, BROADWELL_LOCAL_NODE),
	{},
};

static const struct event_rule broadwell_rules[] = {
	{ EVENT(0xa0), .counters = 0xf }, /* UOP_DISPATCHES_CANCELLED */
	{ EVENT(0xc7), .counters = 0xf }, /* FP_ARITH_INST_RETIRED */
	{ LONG_PREC_DIST },
	{ L1D_PENDING(0x08), .counters = 0x4 },
	{ .more = common_rules },
};

const struct event_table events_broadwell = {
	.name = "broadwell",
	.parent = &events_haswell,
	.entries = broadwell_entries,
	.rules = broadwell_rules,
};
