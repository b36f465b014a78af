// SPDX-License-Identifier: GPL-2.0 OR LGPL-2.1-or-later
/* The Pentium 4, the Pentium D and their Xeons. netburst.h describes their select words. */
#include "models.h"
#include "netburst.h"

#define L2_HITS "RD_2ndL_HITS.RD_2ndL_HITE.RD_2ndL_HITM"
#define REPLAY(what, tag, name) \
	ENTRY_EXTRA(what, NETBURST_REPLAY | NETBURST_MASK(1), tag, "replay_event.NBOGUS." name)
#define FRONT_END(what, tag, name)                                    \
	ENTRY_EXTRA(what, NETBURST_FRONT_END | NETBURST_MASK(1), tag, \
		    "front_end_event.NBOGUS." name)

static const struct event_entry entries[] = {
	ENTRY(GENERIC(CYCLES), NETBURST(FSB, 0x13, 0x1), "global_power_events.RUNNING"),
	ENTRY(GENERIC(INSTRUCTIONS), NETBURST(CRU, 0x02, 0x3),
	      "instr_retired.NBOGUSNTAG.NBOGUSTAG"),
	ENTRY(GENERIC(CACHE_REFERENCES), NETBURST(BSU, 0x0c, 0x507),
	      "BSQ_cache_reference." L2_HITS ".RD_2ndL_MISS.WR_2ndL_MISS"),
	ENTRY(GENERIC(CACHE_MISSES), NETBURST(BSU, 0x0c, 0x500),
	      "BSQ_cache_reference.RD_2ndL_MISS.WR_2ndL_MISS"),
	ENTRY(GENERIC(BRANCHES), NETBURST(TBPU, 0x04, 0x1e),
	      "retired_branch_type.CONDITIONAL.CALL.RETURN.INDIRECT"),
	ENTRY(GENERIC(BRANCH_MISSES), NETBURST(CRU2, 0x06, 0xa), "branch_retired.MMNM.MMTM"),
	FRONT_END(CACHE(L1D, READ, ACCESS), TAG_LOADS, "TAGLOADS"),
	REPLAY(CACHE(L1D, READ, MISS), TAG_L1_LOAD_MISS, "L1_LD_MISS"),
	FRONT_END(CACHE(L1D, WRITE, ACCESS), TAG_STORES, "TAGSTORES"),
	ENTRY(CACHE(L1I, READ, MISS), NETBURST(BPU, 0x03, 0x1), "BPU_fetch_request.TCMISS"),
	REPLAY(CACHE(LL, READ, MISS), TAG_L2_LOAD_MISS, "L2_LD_MISS"),
	FRONT_END(CACHE(DTLB, READ, ACCESS), TAG_LOADS, "TAGLOADS"),
	REPLAY(CACHE(DTLB, READ, MISS), TAG_DTLB_LOAD_MISS, "DTLB_LD_MISS"),
	FRONT_END(CACHE(DTLB, WRITE, ACCESS), TAG_STORES, "TAGSTORES"),
	REPLAY(CACHE(DTLB, WRITE, MISS), TAG_DTLB_STORE_MISS, "DTLB_ST_MISS"),
	ENTRY(CACHE(ITLB, READ, ACCESS), NETBURST(ITLB, 0x18, 0x3), "ITLB_reference.HIT.MISS"),
	ENTRY(CACHE(ITLB, READ, MISS), NETBURST(ITLB, 0x18, 0x2), "ITLB_reference.MISS"),
	ENTRY(CACHE(BPU, READ, ACCESS), NETBURST(TBPU, 0x04, 0x1e),
	      "retired_branch_type.CONDITIONAL.CALL.RETURN.INDIRECT"),
	ENTRY(CACHE(BPU, READ, MISS), NETBURST(CRU2, 0x06, 0xa), "branch_retired.MMNM.MMTM"),
	{},
};

#define IN_UNIT(unit, event) MATCH(SEL_EVENT, NETBURST(unit, event, 0), NETBURST(unit, event, 0))
#define WHOLE_UNIT(unit) MATCH(SEL_EVENT, NETBURST(unit, 0, 0), NETBURST(unit, 0xff, 0))
#define WHOLE_CORE(slots) .counters = (slots), .corrupts_sibling = true

/* An event needs the whole core if it counts for both threads, or if only one side has it. */
static const struct event_rule prescott_rules[] = {
	{ MATCH(0xff, 0, 0) }, /* so that no raw code in perf's layout passes for one of ours */
	{ WHOLE_UNIT(RAT) },   /* uops_type only tags, and would do so for other events too */
	{ WHOLE_UNIT(FIRM), WHOLE_CORE(ANY_COUNTER) },	     /* floating-point and SIMD µops */
	{ IN_UNIT(TC, 0x01), WHOLE_CORE(ANY_COUNTER) },	     /* TC_deliver_mode */
	{ IN_UNIT(PMH, 0x01), WHOLE_CORE(ANY_COUNTER) },     /* page_walk_type */
	{ IN_UNIT(FSB, 0x17), WHOLE_CORE(ANY_COUNTER) },     /* FSB_data_activity */
	{ IN_UNIT(DAC, 0x05), WHOLE_CORE(ANY_COUNTER) },     /* WC_Buffer */
	{ IN_UNIT(FSB, 0x1a), WHOLE_CORE(NETBURST_SIDE_1) }, /* IOQ_active_entries */
	{ IN_UNIT(BSU, 0x05), WHOLE_CORE(NETBURST_SIDE_0) }, /* BSQ_allocation */
	{ IN_UNIT(BSU, 0x06), WHOLE_CORE(NETBURST_SIDE_1) }, /* BSQ_active_entries */
	{},
};

static const struct event_rule rules[] = {
	{ IN_UNIT(CRU, 0x07) }, /* instr_completed comes with model 3 */
	{ .more = prescott_rules },
};

const struct event_table events_netburst = {
	.name = "netburst",
	.kind = PMU_NETBURST,
	.entries = entries,
	.typical = &(const struct typical_pmu){ .general = NETBURST_SLOTS, .version = 1 },
	.rules = rules,
	.select_mask = NETBURST(ALF, 0x3f, 0xffff) | SEL_EDGE | SEL_INVERT | SEL_CMASK(0x1f),
};

/* Model 2 gives some mask bits of the bus events a new meaning, under the same names. */
const struct event_table events_northwood = {
	.name = "northwood",
	.parent = &events_netburst,
};

const struct event_table events_prescott = {
	.name = "prescott",
	.parent = &events_northwood,
	.rules = prescott_rules,
};
