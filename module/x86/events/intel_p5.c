// SPDX-License-Identifier: GPL-2.0 OR LGPL-2.1-or-later
/* The Pentium, the Pentium MMX and Cyrix's MII. A select word is one counter's half of the CESR. */
#include "models.h"

#define EVENT_BITS 0x3f
#define COUNT_CLOCKS 0x100 /* how long the event lasts, instead of how often it occurs */
#define MII_EVENT_BIT 0x400

#define CODES(from, to) MATCH(MII_EVENT_BIT | EVENT_BITS, from, to)

static const struct event_entry p5_entries[] = {
	ENTRY(GENERIC(INSTRUCTIONS), 0x16, "INSTRUCTIONS_EXECUTED"),
	ENTRY(GENERIC(CACHE_REFERENCES), 0x28, "DATA_READ_OR_WRITE"),
	ENTRY(GENERIC(CACHE_MISSES), 0x29, "DATA_READ_MISS_OR_WRITE_MISS"),
	ENTRY(GENERIC(BRANCHES), 0x12, "BRANCHES"),
	ENTRY(CACHE(L1D, READ, ACCESS), 0x00, "DATA_READ"),
	ENTRY(CACHE(L1D, READ, MISS), 0x03, "DATA_READ_MISS"),
	ENTRY(CACHE(L1D, WRITE, ACCESS), 0x01, "DATA_WRITE"),
	ENTRY(CACHE(L1D, WRITE, MISS), 0x04, "DATA_WRITE_MISS"),
	ENTRY(CACHE(L1I, READ, ACCESS), 0x0c, "CODE_READ"),
	ENTRY(CACHE(L1I, READ, MISS), 0x0e, "CODE_CACHE_MISS"),
	ENTRY(CACHE(DTLB, READ, ACCESS), 0x28, "DATA_READ_OR_WRITE"),
	ENTRY(CACHE(DTLB, READ, MISS), 0x02, "DATA_TLB_MISS"),
	ENTRY(CACHE(ITLB, READ, ACCESS), 0x0c, "CODE_READ"),
	ENTRY(CACHE(ITLB, READ, MISS), 0x0d, "CODE_TLB_MISS"),
	ENTRY(CACHE(BPU, READ, ACCESS), 0x12, "BRANCHES"),
	{},
};

static const struct event_rule p5_rules[] = {
	{ CODES(0x2a, 0x3b) }, /* these come with MMX */
	{},
};

const struct event_table events_p5 = {
	.name = "p5",
	.kind = PMU_P5,
	.entries = p5_entries,
	.typical = TYPICAL(2, 0, 1, 0),
	.rules = p5_rules,
	.select_mask = EVENT_BITS | COUNT_CLOCKS,
};

#define WRONG_PREDICTIONS "PIPELINE_FLUSHES_DUE_TO_WRONG_BRANCH_PREDICTIONS"

static const struct event_entry mmx_entries[] = {
	ENTRY(GENERIC(CYCLES), 0x30, "NUMBER_OF_CYCLES_NOT_IN_HALT_STATE"),
	ENTRY(GENERIC(BRANCH_MISSES), 0x35, WRONG_PREDICTIONS),
	ENTRY(CACHE(BPU, READ, MISS), 0x35, WRONG_PREDICTIONS),
	{},
};

static const struct event_rule mmx_rules[] = {
	{ CODES(0x2a, 0x3b), .counters = 0x3, .differs_by_counter = true },
	{},
};

const struct event_table events_p5mmx = {
	.name = "p5mmx",
	.parent = &events_p5,
	.entries = mmx_entries,
	.rules = mmx_rules,
};

static const struct event_rule mii_rules[] = {
	{ CODES(0x2a, 0x2a) },
	{ CODES(0x2c, 0x2c) },
	{ CODES(0x2e, 0x2e) },
	{ CODES(0x30, 0x30) },
	{ CODES(0x31, 0x31), .counters = 0x1, .differs_by_counter = true },
	{ CODES(0x32, 0x32), .counters = 0x2, .differs_by_counter = true },
	{ CODES(0x33, 0x36) },
	{ .more = mmx_rules },
};

const struct event_table events_mii = {
	.name = "mii",
	.parent = &events_p5,
	.rules = mii_rules,
	.select_mask = EVENT_BITS | COUNT_CLOCKS | MII_EVENT_BIT,
};
