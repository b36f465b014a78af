/* SPDX-License-Identifier: GPL-2.0 OR LGPL-2.1-or-later */
/* What the Intel tables share. */
#ifndef PERFCTR_EVENTS_INTEL_H
#define PERFCTR_EVENTS_INTEL_H

#include "models.h"

/* clang-format off */
#define ARCHITECTURAL(what, bit, code, text) \
	{ .key = GENERIC(what), .arch_event = 1U << (bit), .name = (text), .select = (code) }
/* clang-format on */

/* The code is architectural, but its name and its clock change from model to model. */
#define BUS_CYCLES_NAMED(text) ARCHITECTURAL(BUS_CYCLES, 2, SEL(0x3c, 0x01), text)

/*
 * Until Ice Lake an offcore event is put together from a group of request bits and a group of
 * response bits. GROUP_NAMES holds the names of the bits in GROUP.
 */
#define OFFCORE(what, request, response)                           \
	ENTRY_EXTRA(what, SEL(0xb7, 0x01), (request) | (response), \
		    "OFFCORE_RESPONSE_0." request##_NAMES "." response##_NAMES)

#define DEMAND_READS 0x1
#define DEMAND_READS_NAMES "DMND_DATA_RD"
#define DEMAND_WRITES 0x2
#define DEMAND_WRITES_NAMES "DMND_RFO"
#define PREFETCHES 0x30
#define PREFETCHES_NAMES "PF_DATA_RD.PF_RFO"
#define ANY_RESPONSE 0x10000
#define ANY_RESPONSE_NAMES "ANY_RESPONSE"

#define LATENCY_MASK 0xffff

/* For the cores whose event 0x3c with unit mask 1 ticks with the TSC, as fixed counter 2 does. */
extern const struct fixed_event events_fixed_with_tsc[];

extern const struct topdown_model events_topdown_shares;

/* How Nehalem, Westmere and Skylake sample cycles (through INST_RETIRED) and branches precisely. */
extern const struct precise_alias events_precise_aliases[];

#endif
