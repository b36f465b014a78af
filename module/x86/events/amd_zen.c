// SPDX-License-Identifier: GPL-2.0 OR LGPL-2.1-or-later
/* Zen 1 to 6, and Hygon. The L3 has counters of its own, so there is no LL or node event. */
#include "models.h"

static const struct event_entry common_entries[] = {
	ENTRY(GENERIC(CYCLES), SEL(0x76, 0x00), "CYCLES_NOT_IN_HALT"),
	ENTRY(GENERIC(BRANCH_MISSES), SEL(0xc3, 0x00), "RETIRED_BRANCH_INSTRUCTIONS_MISPREDICTED"),
	{},
};

static const struct event_rule rules[] = {
	/* Retired FLOPs can add more in a cycle than one counter takes. */
	{ EVENT(0x003), .counters = 0x5555, .flags = HW_PAIR },
	/* The merge event is refused: it would join its counter to one that another set uses. */
	{ EVENT(0xfff) },
	{},
};

const struct event_table events_zen = {
	.name = "zen-common",
	.parent = &events_amd,
	.entries = common_entries,
	.typical = TYPICAL(6, 0, 1, 0),
	.rules = rules,
};

#define SMALL_PAGE_WALKS "TLB_RELOAD_4K_L2_MISS.TLB_RELOAD_COALESCED_PAGE_MISS"
#define LARGE_PAGE_WALKS "TLB_RELOAD_2M_L2_MISS.TLB_RELOAD_1G_L2_MISS"

static const struct event_entry zen1_entries[] = {
	ENTRY(GENERIC(CACHE_REFERENCES), SEL(0x60, 0xff), "REQUESTS_TO_L2_GROUP1.ALL"),
	ENTRY(GENERIC(CACHE_MISSES), SEL(0x64, 0x09),
	      "CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS.IC_FILL_MISS.LS_RD_BLK_C"),
	ENTRY(GENERIC(STALLS_FRONTEND), SEL(0x87, 0x02),
	      "INSTRUCTION_PIPE_STALL.IC_STALL_DQ_EMPTY"),
	ENTRY(GENERIC(STALLS_BACKEND), SEL(0x87, 0x01),
	      "INSTRUCTION_PIPE_STALL.IC_STALL_BACK_PRESSURE"),
	ENTRY(CACHE(L1D, READ, ACCESS), SEL(0x40, 0x00), "DATA_CACHE_ACCESSES"),
	ENTRY(CACHE(L1D, READ, MISS), SEL(0x60, 0xc8),
	      "REQUESTS_TO_L2_GROUP1.RD_BLK_L.RD_BLK_X.CHANGE_TO_X"),
	ENTRY(CACHE(L1D, WRITE, ACCESS), SEL(0x29, 0x02), "LS_DISPATCH.STORE_DISPATCH"),
	ENTRY(CACHE(L1D, PREFETCH, ACCESS), SEL(0x5a, 0xff),
	      "HARDWARE_PREFETCH_DATA_CACHE_FILLS.ALL"),
	ENTRY(CACHE(L1I, READ, ACCESS), SEL(0x80, 0x00), "32_BYTE_INSTRUCTION_CACHE_FETCH"),
	ENTRY(CACHE(L1I, READ, MISS), SEL(0x81, 0x00), "32_BYTE_INSTRUCTION_CACHE_MISSES"),
	ENTRY(CACHE(DTLB, READ, ACCESS), SEL(0x45, 0xff), "L1_DTLB_MISS.ALL"),
	ENTRY(CACHE(DTLB, READ, MISS), SEL(0x45, 0xf0),
	      "L1_DTLB_MISS." SMALL_PAGE_WALKS "." LARGE_PAGE_WALKS),
	ENTRY(CACHE(ITLB, READ, ACCESS), SEL(0x84, 0x00), "L1_ITLB_MISS_L2_ITLB_HIT"),
	ENTRY(CACHE(ITLB, READ, MISS), SEL(0x85, 0xff), "L1_ITLB_MISS_L2_ITLB_MISS.ALL"),
	ENTRY(CACHE(BPU, READ, ACCESS), SEL(0xc2, 0x00), "RETIRED_BRANCH_INSTRUCTIONS"),
	ENTRY(CACHE(BPU, READ, MISS), SEL(0xc3, 0x00), "RETIRED_BRANCH_INSTRUCTIONS_MISPREDICTED"),
	{},
};

const struct event_table events_zen1 = {
	.name = "zen1",
	.parent = &events_zen,
	.entries = zen1_entries,
};

static const struct event_entry zen2_entries[] = {
	ENTRY(GENERIC(STALLS_FRONTEND), SEL(0xa9, 0x00), "UOPS_QUEUE_EMPTY"),
	LACKS(GENERIC(STALLS_BACKEND)),
	{},
};

const struct event_table events_zen2 = {
	.name = "zen2",
	.parent = &events_zen1,
	.entries = zen2_entries,
};

const struct event_table events_zen3 = {
	.name = "zen3",
	.parent = &events_zen2,
};

/* AMD no longer lists events 0x40, 0x80 and 0x81. */
static const struct event_entry zen4_entries[] = {
	ENTRY(GENERIC(STALLS_FRONTEND), SEL(0xa9, 0x00), "OPS_QUEUE_EMPTY"),
	ENTRY(GENERIC(REF_CYCLES), SEL(0x120, 0x01), "P0_FREQ_CYCLES_NOT_IN_HALT.P0_FREQ_CYCLES"),
	ENTRY(CACHE(L1D, READ, ACCESS), SEL(0x29, 0x01), "LS_DISPATCH.LD_DISPATCH"),
	ENTRY(CACHE(L1I, READ, ACCESS), SEL(0x18e, 0x1f), "IC_TAG_HIT_MISS.ALL_IC_ACCESS"),
	ENTRY(CACHE(L1I, READ, MISS), SEL(0x18e, 0x18), "IC_TAG_HIT_MISS.IC_MISS"),
	ENTRY(TOPDOWN(SLOTS_ISSUED), SEL(0xaa, 0x07), "OPS_SOURCE_DISPATCHED_FROM_DECODER.ALL"),
	ENTRY(TOPDOWN(SLOTS_RETIRED), SEL(0xc1, 0x00), "RETIRED_OPS"),
	ENTRY(TOPDOWN(FETCH_BUBBLES), SEL(0x1a0, 0x01), "DISPATCH_STALLS_1.FE_NO_OPS"),
	ENTRY(TOPDOWN(BACKEND_BOUND), SEL(0x1a0, 0x1e), "DISPATCH_STALLS_1.BE_STALLS"),
	{},
};

static const struct topdown_model topdown = { .formula = TOPDOWN_DISPATCH };

const struct event_table events_zen4 = {
	.name = "zen4",
	.parent = &events_zen3,
	.entries = zen4_entries,
	.typical = TYPICAL(6, 0, 2, 0),
	.topdown = &topdown,
};

/* Zen 5 lacks the unit mask CHANGE_TO_X. */
static const struct event_entry zen5_entries[] = {
	ENTRY(CACHE(L1D, READ, MISS), SEL(0x60, 0xe0),
	      "REQUESTS_TO_L2_GROUP1.RD_BLK_L.RD_BLK_X.LS_RD_BLK_C_S"),
	{},
};

const struct event_table events_zen5 = {
	.name = "zen5",
	.parent = &events_zen4,
	.entries = zen5_entries,
};

/* AMD no longer lists event 0x18e. */
static const struct event_entry zen6_entries[] = {
	LACKS(CACHE(L1I, READ, ACCESS)),
	LACKS(CACHE(L1I, READ, MISS)),
	{},
};

const struct event_table events_zen6 = {
	.name = "zen6",
	.parent = &events_zen5,
	.entries = zen6_entries,
};
