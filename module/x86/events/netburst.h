/* SPDX-License-Identifier: GPL-2.0 OR LGPL-2.1-or-later */
/*
 * NetBurst's events. An event is chosen in an ESCR, and a counter's CCCR chooses that ESCR. The
 * ESCRs come in pairs, called units here. A core has two sides: each has one ESCR of every unit, and
 * the counters that those reach. With SMT, each thread has one side.
 *
 * A select word looks like other CPUs'. The unit lies where AMD has an event's high bits, and the
 * upper half of the 16-bit mask where Intel has the second unit mask.
 */
#ifndef PERFCTR_EVENTS_NETBURST_H
#define PERFCTR_EVENTS_NETBURST_H

#include "events.h"

enum netburst_unit {
	UNIT_BSU,
	UNIT_FSB,
	UNIT_MOB,
	UNIT_PMH,
	UNIT_BPU,
	UNIT_ITLB,
	UNIT_MS,
	UNIT_TBPU,
	UNIT_TC,
	UNIT_FIRM,
	UNIT_DAC,
	UNIT_SAAT,
	UNIT_CRU,  /* CRU_ESCR0 and 1 */
	UNIT_CRU2, /* CRU_ESCR2 and 3 */
	UNIT_RAT,
	UNIT_ALF,
	NR_UNITS
};

#define NETBURST_MASK(mask) (((mask)&0xffULL) << 8 | ((mask)&0xff00ULL) << 32)
#define NETBURST(unit, event, mask) ((__u64)UNIT_##unit << 32 | (event) | NETBURST_MASK(mask))

#define NETBURST_UNIT_OF(select) ((unsigned int)((select) >> 32 & 0xf))
#define NETBURST_EVENT_OF(select) ((select)&NETBURST(ALF, 0x3f, 0))
#define NETBURST_MASK_OF(select) \
	((unsigned int)(((select) >> 8 & 0xff) | ((select) >> 32 & 0xff00)))

/* These three count, at retirement, the µops that something else has tagged. */
#define NETBURST_FRONT_END NETBURST(CRU2, 0x08, 0)
#define NETBURST_REPLAY NETBURST(CRU2, 0x09, 0)
#define NETBURST_EXECUTION NETBURST(CRU2, 0x0c, 0)

/* The `extra` of one of those: the µops to tag. Those for replay have perf's numbers. */
enum netburst_tag_code {
	TAG_L1_LOAD_MISS = 1,
	TAG_L2_LOAD_MISS,
	TAG_DTLB_LOAD_MISS,
	TAG_DTLB_STORE_MISS,
	TAG_DTLB_MISS,
	TAG_MISPREDICTED_BRANCH,
	TAG_LOAD_REPLAY,
	TAG_SPLIT_LOAD,
	TAG_SPLIT_STORE,

	TAG_LOADS = 0x11,
	TAG_STORES,
	TAG_LOADS_AND_STORES,

	TAG_PACKED_SINGLE = 0x20,
	TAG_PACKED_DOUBLE,
	TAG_SCALAR_SINGLE,
	TAG_SCALAR_DOUBLE,
	TAG_MMX_64,
	TAG_MMX_128,
	TAG_X87,
};

struct netburst_tag {
	__u64 counted_by;
	__u64 tagger; /* an event for a second ESCR, on the counter's side; or 0 */
	__u32 replay_enable, replay_matrix; /* for MSRs 0x3f1 and 0x3f2 */
	__u8 code;
};

/* NULL if the event takes no such tag. */
const struct netburst_tag *netburst_find_tag(__u64 select, __u64 extra);

struct netburst_escr {
	__u16 msr; /* on side 0; side 1's follows it */
	__u8 cccr_select;
	__u32 slots; /* the counters that the pair reaches */
};

extern const struct netburst_escr netburst_units[NR_UNITS];

#define NETBURST_SIDE_0 0x13333ULL
#define NETBURST_SIDE_1 0x2ccccULL
#define NETBURST_SLOTS 0x3fffdULL /* Linux finds counter 1 broken */

static inline unsigned int netburst_side_of(unsigned int slot)
{
	return NETBURST_SIDE_1 >> slot & 1;
}

/* The same counters of the other side. */
static inline __u64 netburst_mirror(__u64 slots)
{
	return (slots & 0x3333) << 2 | (slots & 0xcccc) >> 2 | (slots & 0x10000) << 1 |
	       (slots & 0x20000) >> 1;
}

#endif
