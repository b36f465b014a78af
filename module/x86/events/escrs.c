// SPDX-License-Identifier: GPL-2.0 OR LGPL-2.1-or-later
/* The ESCRs and counters that NetBurst's events need, and their assignment. */
#include "netburst.h"
#include "table.h"

#define BPU_COUNTERS 0xf
#define MS_COUNTERS 0xf0
#define FLAME_COUNTERS 0xf00
#define IQ_COUNTERS 0x3f000

#define MAX_COUNTER_MASK 16 /* a CCCR's threshold is one less */

const struct netburst_escr netburst_units[NR_UNITS] = {
	[UNIT_BSU] = { 0x3a0, 7, BPU_COUNTERS },   [UNIT_FSB] = { 0x3a2, 6, BPU_COUNTERS },
	[UNIT_MOB] = { 0x3aa, 2, BPU_COUNTERS },   [UNIT_PMH] = { 0x3ac, 4, BPU_COUNTERS },
	[UNIT_BPU] = { 0x3b2, 0, BPU_COUNTERS },   [UNIT_ITLB] = { 0x3b6, 3, BPU_COUNTERS },
	[UNIT_MS] = { 0x3c0, 0, MS_COUNTERS },	   [UNIT_TBPU] = { 0x3c2, 2, MS_COUNTERS },
	[UNIT_TC] = { 0x3c4, 1, MS_COUNTERS },	   [UNIT_FIRM] = { 0x3a4, 1, FLAME_COUNTERS },
	[UNIT_DAC] = { 0x3a8, 5, FLAME_COUNTERS }, [UNIT_SAAT] = { 0x3ae, 2, FLAME_COUNTERS },
	[UNIT_CRU] = { 0x3b8, 4, IQ_COUNTERS },	   [UNIT_CRU2] = { 0x3cc, 5, IQ_COUNTERS },
	[UNIT_RAT] = { 0x3bc, 2, IQ_COUNTERS },	   [UNIT_ALF] = { 0x3ca, 1, IQ_COUNTERS },
};

/* clang-format off */
#define REPLAY(tag, enable, matrix, select) \
	{ NETBURST_REPLAY, (select), 1U << 24 | (enable), (matrix), (tag) }
#define FRONT_END(tag, mask) { NETBURST_FRONT_END, NETBURST(RAT, 0x02, mask), .code = (tag) }
#define EXECUTION(tag, event) { NETBURST_EXECUTION, NETBURST(FIRM, event, 0x8000), .code = (tag) }
/* clang-format on */

static const struct netburst_tag tags[] = {
	REPLAY(TAG_L1_LOAD_MISS, 0x1, 0x1, 0),
	REPLAY(TAG_L2_LOAD_MISS, 0x2, 0x1, 0),
	REPLAY(TAG_DTLB_LOAD_MISS, 0x4, 0x1, 0),
	REPLAY(TAG_DTLB_STORE_MISS, 0x4, 0x2, 0),
	REPLAY(TAG_DTLB_MISS, 0x4, 0x3, 0),
	REPLAY(TAG_MISPREDICTED_BRANCH, 0x18000, 0x10, 0),
	REPLAY(TAG_LOAD_REPLAY, 0x200, 0x1, NETBURST(MOB, 0x03, 0x30)),
	REPLAY(TAG_SPLIT_LOAD, 0x400, 0x1, NETBURST(SAAT, 0x04, 0x2)),
	REPLAY(TAG_SPLIT_STORE, 0x400, 0x2, NETBURST(SAAT, 0x05, 0x2)),
	FRONT_END(TAG_LOADS, 0x2),
	FRONT_END(TAG_STORES, 0x4),
	FRONT_END(TAG_LOADS_AND_STORES, 0x6),
	EXECUTION(TAG_PACKED_SINGLE, 0x08),
	EXECUTION(TAG_PACKED_DOUBLE, 0x0c),
	EXECUTION(TAG_SCALAR_SINGLE, 0x0a),
	EXECUTION(TAG_SCALAR_DOUBLE, 0x0e),
	EXECUTION(TAG_MMX_64, 0x02),
	EXECUTION(TAG_MMX_128, 0x1a),
	EXECUTION(TAG_X87, 0x04),
	{},
};

const struct netburst_tag *netburst_find_tag(__u64 select, __u64 extra)
{
	for (const struct netburst_tag *tag = tags; extra && tag->code; tag++)
		if (tag->code == extra && tag->counted_by == NETBURST_EVENT_OF(select))
			return tag;
	return NULL;
}

/* A core has one tag for replay and a thread one for the front end, so those are like second MSRs. */
static void add_tag(const struct netburst_tag *tag, struct hw_event *hw)
{
	if (tag->counted_by == NETBURST_REPLAY)
		hw->extra_regs = 1U << EXTRA_REPLAY;
	else if (tag->counted_by == NETBURST_FRONT_END)
		hw->extra_regs = 1U << EXTRA_FRONTEND;
	else
		hw->flags |= HW_CORRUPTS_SIBLING; /* its tagger sees both threads' µops */

	/* Only one SAAT ESCR can tag each of these. */
	if (tag->code == TAG_SPLIT_LOAD || tag->code == TAG_SPLIT_STORE) {
		hw->slots &= tag->code == TAG_SPLIT_LOAD ? NETBURST_SIDE_1 : NETBURST_SIDE_0;
		hw->flags |= HW_CORRUPTS_SIBLING;
	}
}

enum perfctr_reason escrs_resolve(const struct core_pmu *pmu, struct hw_event *hw)
{
	const struct netburst_tag *tag = netburst_find_tag(hw->select, hw->extra);
	__u64 event = NETBURST_EVENT_OF(hw->select);

	if ((hw->extra && !tag) || (hw->select & SEL_CMASK(0xff)) > SEL_CMASK(MAX_COUNTER_MASK))
		return PERFCTR_RESERVED_BITS;
	if (tag)
		add_tag(tag, hw);
	else if (event == NETBURST_REPLAY || event == NETBURST_FRONT_END ||
		 event == NETBURST_EXECUTION)
		return PERFCTR_UNSUPPORTED_EVENT;
	if (pmu->smt && hw->flags & HW_CORRUPTS_SIBLING)
		return PERFCTR_SMT_UNSAFE;
	hw->slots &= netburst_units[NETBURST_UNIT_OF(hw->select)].slots;
	if (pmu->smt)
		hw->slots &= NETBURST_SIDE_0;
	return PERFCTR_OK;
}

/* As in struct hw_usage, on side 0. */
static __u32 escrs_of(const struct hw_event *hw)
{
	const struct netburst_tag *tag = netburst_find_tag(hw->select, hw->extra);

	return 1U << NETBURST_UNIT_OF(hw->select) |
	       (tag && tag->tagger ? 1U << NETBURST_UNIT_OF(tag->tagger) : 0);
}

struct search {
	const struct hw_event *events;
	struct hw_place *places;
	unsigned int nr;
	bool smt;
	__u32 slots, escrs; /* those that are taken */
};

/*
 * Tries each side for each event. A unit's counters on one side are alike, so any free one will do.
 * Each level takes one of the 17 counters, and there are fewer than 1,000 ways to fill them.
 */
static bool place_from(struct search *search, unsigned int i)
{
	__u32 slots = search->slots, escrs = search->escrs;

	if (i == search->nr)
		return true;
	for (unsigned int side = 0; side < 2; side++) {
		const struct hw_event *hw = &search->events[i];
		__u32 needed = escrs_of(hw) << side * NR_UNITS;
		__u32 free = hw->slots & ~slots & (side ? NETBURST_SIDE_1 : NETBURST_SIDE_0);
		__u32 slot = free & -free;

		/* The thread that has side 1 takes the same there. */
		if (search->smt)
			needed |= needed << NR_UNITS;
		if (!slot || needed & escrs)
			continue;
		search->places[i].slot = __builtin_ctz(slot);
		search->slots = slots | slot | (search->smt ? netburst_mirror(slot) : 0);
		search->escrs = escrs | needed;
		if (place_from(search, i + 1))
			return true;
	}
	return false;
}

bool escrs_place(const struct core_pmu *pmu, const struct hw_event *events, unsigned int nr,
		 struct hw_usage *usage, struct hw_place *places)
{
	__u32 taken = usage->slots | (pmu->smt ? netburst_mirror(usage->slots) : 0);
	struct search search = { events, places, nr, pmu->smt, taken, usage->escrs };

	if (!place_from(&search, 0))
		return false;
	usage->slots |= search.slots & ~taken;
	usage->escrs = search.escrs;
	return true;
}
