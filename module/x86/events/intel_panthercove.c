// SPDX-License-Identifier: GPL-2.0 OR LGPL-2.1-or-later
/* Diamond Rapids and Nova Lake, where four off-module response (OMR) MSRs replace the offcore ones. */
#include "intel.h"

#define MSR_OMR_0 0x3e0

#define OMR(what, select, value, name) ENTRY_EXTRA(what, select, value, "OMR." name)

/* An event's unit mask names the register that it reads. */
/* clang-format off */
#define READS_OMR(event, mask)                        \
	{ SEL(event, 0x01), EXTRA_OFFCORE_0, (mask) }, \
	{ SEL(event, 0x02), EXTRA_OFFCORE_1, (mask) }, \
	{ SEL(event, 0x04), EXTRA_OFFCORE_2, (mask) }, \
	{ SEL(event, 0x08), EXTRA_OFFCORE_3, (mask) }
/* clang-format on */

#define P_CORE SEL(0x2a, 0x01)

static const struct event_entry panthercove_entries[] = {
	OMR(CACHE(LL, READ, ACCESS), P_CORE, 0x4000000000000001, "DEMAND_DATA_RD.ANY_RESPONSE"),
	OMR(CACHE(LL, READ, MISS), P_CORE, 0xfffff000000001, "DEMAND_DATA_RD.L3_MISS"),
	OMR(CACHE(LL, WRITE, ACCESS), P_CORE, 0x4000000000000002, "DEMAND_RFO.ANY_RESPONSE"),
	OMR(CACHE(LL, WRITE, MISS), P_CORE, 0xfffff000000002, "DEMAND_RFO.L3_MISS"),
	{},
};

static const struct event_rule panthercove_rules[] = {
	{ EVENT(0x20), .counters = 0xf },
	{ UMASK(0x46, 0x04), .counters = 0xf },
	{ UMASK(0x46, 0x08), .counters = 0xf },
	{ UMASK(0x47, 0x08), .counters = 0xf },
	{ UMASK(0x48, 0x01), .counters = 0xf }, /* L1D_PENDING.LOAD */
	{ UMASK(0x75, 0x02), .counters = 0xf },
	{ UMASK(0x76, 0x01), .counters = 0xf },
	{ EVENT(0x79), .counters = 0xf },
	{ UMASK(0xa4, 0x04), .counters = 0x1 }, /* TOPDOWN.BAD_SPEC_SLOTS */
	{ UMASK(0xa4, 0x08), .counters = 0x1 }, /* TOPDOWN.BR_MISPREDICT_SLOTS */
	{ UMASK(0xa4, 0x10), .counters = 0x8 }, /* TOPDOWN.MEMORY_BOUND_SLOTS */
	{ UMASK(0xb1, 0x01), .counters = 0x8 }, /* UOPS_EXECUTED.THREAD */
	{ UMASK(0xb2, 0x01), .counters = 0xf },
	{ UMASK(0xb2, 0x02), .counters = 0xf },
	{ UMASK(0xcd, 0x01), .counters = 0xfc }, /* MEM_TRANS_RETIRED.LOAD_LATENCY */
	{ UMASK(0xcd, 0x02), .counters = 0x3 },	 /* MEM_TRANS_RETIRED.STORE_SAMPLE */
	{ EVENT(0xce), .counters = 0x1 },	 /* AMX_OPS_RETIRED */
	{ EVENTS(0xd0, 0xdf), .counters = 0xf },
	{},
};

static const struct extra_rule panthercove_extras[] = {
	READS_OMR(0x2a, 0x40ffffff0000ffff),
	READS_OMR(0x4f, 0x40ffffff0000ffff),
	READS_OMR(0xd6, 0x40ffffff0000ffff),
	{ SEL(0xcd, 0x01), EXTRA_LOAD_LATENCY, LATENCY_MASK },
	{ SEL(0xc6, 0x02), EXTRA_FRONTEND, 0x9 },
	{ SEL(0xc6, 0x03), EXTRA_FRONTEND, 0x7fff1f },
	{ SEL(0xad, 0x40), EXTRA_FRONTEND, 0xf },
	{ SEL(0xc2, 0x04), EXTRA_FRONTEND, 0x8 },
	{},
};

const struct event_table events_panthercove = {
	.name = "panthercove",
	.parent = &events_lioncove,
	.entries = panthercove_entries,
	.typical = TYPICAL(8, 0xf, 6, 6),
	.rules = panthercove_rules,
	.extras = panthercove_extras,
	.offcore_msr = MSR_OMR_0,
};

static const struct event_entry coyotecove_entries[] = {
	OMR(CACHE(LL, READ, MISS), P_CORE, 0xff03f000000001, "DEMAND_DATA_RD.L3_MISS"),
	OMR(CACHE(LL, WRITE, MISS), P_CORE, 0xff03f000000002, "DEMAND_RFO.L3_MISS"),
	{},
};

const struct event_table events_coyotecove = {
	.name = "coyotecove",
	.parent = &events_panthercove,
	.entries = coyotecove_entries,
};

#define E_CORE(reg) SEL(0xb7, 1 << (reg))

/* Each takes another register, so that the four fit together. */
static const struct event_entry arcticwolf_entries[] = {
	OMR(CACHE(LL, READ, ACCESS), E_CORE(0), 0x4000000000000009, "DEMAND_DATA_RD.ANY_RESPONSE"),
	OMR(CACHE(LL, READ, MISS), E_CORE(1), 0xff03f000000009, "DEMAND_DATA_RD.L3_MISS"),
	OMR(CACHE(LL, WRITE, ACCESS), E_CORE(2), 0x400000000000000a, "DEMAND_RFO.ANY_RESPONSE"),
	OMR(CACHE(LL, WRITE, MISS), E_CORE(3), 0xff03f00000000a, "DEMAND_RFO.L3_MISS"),
	LACKS(CACHE(L1D, READ, MISS)),
	{},
};

/* Each OMR register is wired to one counter. */
static const struct event_rule arcticwolf_rules[] = {
	{ UMASK(0xb7, 0x01), .counters = 0x1 },
	{ UMASK(0xb7, 0x02), .counters = 0x2 },
	{ UMASK(0xb7, 0x04), .counters = 0x4 },
	{ UMASK(0xb7, 0x08), .counters = 0x8 },
	{ UMASK(0x75, 0x01), .counters = 0x1 },
	{ UMASK(0x75, 0x02), .counters = 0x2 },
	{ UMASK(0xd3, 0x21), .counters = 0x1 },
	{ UMASK(0xd3, 0x22), .counters = 0x1 },
	{ UMASK(0x27, 0x01) }, /* these two read snoop-response MSRs, which nothing programs */
	{ UMASK(0x27, 0x02) },
	{},
};

static const struct extra_rule arcticwolf_extras[] = {
	READS_OMR(0xb7, 0xc0ffffffffffffff),
	{ SEL(0xd0, 0x05), EXTRA_LOAD_LATENCY, LATENCY_MASK },
	{},
};

const struct event_table events_arcticwolf = {
	.name = "arcticwolf",
	.parent = &events_darkmont,
	.entries = arcticwolf_entries,
	.rules = arcticwolf_rules,
	.extras = arcticwolf_extras,
	.offcore_msr = MSR_OMR_0,
	.offcore_stays = true,
};
