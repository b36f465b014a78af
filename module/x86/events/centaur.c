// SPDX-License-Identifier: GPL-2.0 OR LGPL-2.1-or-later
/* Centaur's designs: the WinChips and the C3, whose select word is only an event, and Zhaoxin's. */
#include "intel.h"

static const struct event_entry winchip_entries[] = {
	ENTRY(GENERIC(CYCLES), 0x00, "INTERNAL_CLOCKS"),
	ENTRY(GENERIC(INSTRUCTIONS), 0x02, "X86_INSTRUCTIONS"),
	ENTRY(CACHE(L1D, READ, MISS), 0x47, "DATA_READ_CACHE_MISSES"),
	ENTRY(CACHE(L1D, WRITE, MISS), 0x4a, "DATA_WRITE_CACHE_MISSES"),
	ENTRY(CACHE(L1I, READ, MISS), 0x63, "INSTRUCTION_FETCH_CACHE_MISSES"),
	{},
};

const struct event_table events_winchip = {
	.name = "winchip",
	.kind = PMU_WINCHIP,
	.entries = winchip_entries,
	.typical = TYPICAL(2, 0, 1, 0),
	.select_mask = 0xff,
};

static const struct event_entry winchip2_entries[] = {
	ENTRY(GENERIC(CYCLES), 0x3f, "INTERNAL_CLOCKS"),
	ENTRY(GENERIC(INSTRUCTIONS), 0x16, "INSTRUCTIONS_EXECUTED"),
	ENTRY(CACHE(L1D, READ, ACCESS), 0x00, "DATA_READ"),
	ENTRY(CACHE(L1D, READ, MISS), 0x03, "DATA_READ_CACHE_MISS"),
	ENTRY(CACHE(L1D, WRITE, ACCESS), 0x01, "DATA_WRITE"),
	ENTRY(CACHE(L1D, WRITE, MISS), 0x04, "DATA_WRITE_CACHE_MISS"),
	ENTRY(CACHE(L1I, READ, ACCESS), 0x0c, "CODE_READ"),
	ENTRY(CACHE(L1I, READ, MISS), 0x0e, "INSTRUCTION_FETCH_CACHE_MISS"),
	ENTRY(CACHE(DTLB, READ, ACCESS), 0x28, "DATA_READ_OR_DATA_WRITE"),
	ENTRY(CACHE(DTLB, READ, MISS), 0x02, "DATA_TLB_MISS"),
	ENTRY(CACHE(ITLB, READ, ACCESS), 0x0c, "CODE_READ"),
	ENTRY(CACHE(ITLB, READ, MISS), 0x0d, "CODE_TLB_MISS"),
	{},
};

static const struct event_rule winchip2_rules[] = {
	{ EVENT(0x2b), .counters = 0x3, .differs_by_counter = true },
	{ EVENT(0x37), .counters = 0x3, .differs_by_counter = true },
	{},
};

/* It has other codes than the C6 for everything, and so no parent. */
const struct event_table events_winchip2 = {
	.name = "winchip2",
	.kind = PMU_WINCHIP,
	.entries = winchip2_entries,
	.typical = TYPICAL(2, 0, 1, 0),
	.rules = winchip2_rules,
	.select_mask = 0xff,
};

static const struct event_entry c3_entries[] = {
	ENTRY(GENERIC(CYCLES), 0x79, "INTERNAL_CLOCKS"),
	ENTRY(GENERIC(INSTRUCTIONS), 0xc0, "INSTRUCTIONS_EXECUTED"),
	{},
};

/* Counter 0 is the TSC. */
const struct event_table events_c3 = {
	.name = "c3",
	.kind = PMU_C3,
	.entries = c3_entries,
	.typical = &(const struct typical_pmu){ .general = 0x2, .version = 1 },
	.select_mask = 0x1ff,
};

/* Zhaoxin has Intel's architectural registers and events, but its own codes for most of those. */
static const struct event_entry zxc_entries[] = {
	ARCHITECTURAL(CYCLES, 0, SEL(0x82, 0x00), "UNHALTED_CORE_CYCLES"),
	{},
};

static const struct fixed_event zxc_fixed[] = {
	{ SEL(0x82, 0x00), 1 },
	{},
};

const struct event_table events_zxc = {
	.name = "zhaoxin-c",
	.kind = PMU_ZHAOXIN,
	.entries = zxc_entries,
	.typical = TYPICAL(3, 0x7, 2, 0),
	.fixed = zxc_fixed,
	.select_mask = SEL_COMMON,
};

static const struct event_entry zhaoxin_entries[] = {
	ARCHITECTURAL(INSTRUCTIONS, 1, SEL(0xc0, 0x00), "INSTRUCTION_RETIRED"),
	ARCHITECTURAL(BUS_CYCLES, 2, SEL(0x83, 0x00), "UNHALTED_BUS_CYCLES"),
	ARCHITECTURAL(CACHE_REFERENCES, 3, SEL(0x15, 0x05), "LLC_REFERENCES"),
	ARCHITECTURAL(CACHE_MISSES, 4, SEL(0x1a, 0x05), "LLC_MISSES"),
	{},
};

static const struct fixed_event zhaoxin_fixed[] = {
	{ SEL(0xc0, 0x00), 0 },
	{ SEL(0x82, 0x00), 1 },
	{ SEL(0x83, 0x00), 2 },
	{},
};

const struct event_table events_zhaoxin = {
	.name = "zhaoxin-common",
	.parent = &events_zxc,
	.entries = zhaoxin_entries,
	.typical = TYPICAL(4, 0x7, 2, 0),
	.fixed = zhaoxin_fixed,
};

static const struct event_entry zxd_entries[] = {
	ARCHITECTURAL(BRANCHES, 5, SEL(0x00, 0x07), "BRANCH_INSTRUCTIONS_RETIRED"),
	ARCHITECTURAL(BRANCH_MISSES, 6, SEL(0x09, 0x07), "MISPREDICTED_BRANCH_RETIRED"),
	{},
};

const struct event_table events_zxd = {
	.name = "zhaoxin-d",
	.parent = &events_zhaoxin,
	.entries = zxd_entries,
};

static const struct event_entry zxe_entries[] = {
	ARCHITECTURAL(BRANCHES, 5, SEL(0x28, 0x00), "BRANCH_INSTRUCTIONS_RETIRED"),
	ARCHITECTURAL(BRANCH_MISSES, 6, SEL(0x29, 0x00), "MISPREDICTED_BRANCH_RETIRED"),
	{},
};

const struct event_table events_zxe = {
	.name = "zhaoxin-e",
	.parent = &events_zhaoxin,
	.entries = zxe_entries,
};
