// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The names that libpfm4 encodes as something other than what the vendor's list says.
 * tests/vendor-lists-check finds them. A row is matched by its name and holds the whole right
 * encoding, so it does no harm once libpfm4 is mended. A name that is in our own tables needs no row.
 */
#include "corrections.h"
#include "select_word.h"
#include "vendor_name.h"

struct correction {
	const char *name; /* "EVENT.*" stands for each spelling of EVENT that no earlier row has */
	__u64 select;	  /* 0 refuses the name */
	__u64 extra;
};

#define SEL(event, umask) ((event) | (umask) << 8)
#define CMASK(count) ((__u64)(count) << 24)

/* clang-format off */
#define RIGHT(text, word) { .name = (text), .select = (word) }
#define RIGHT_EXTRA(text, word, value) { .name = (text), .select = (word), .extra = (value) }
#define REFUSED(text) { .name = (text) }

/* libpfm4 gives these bus events the prefetch qualifiers of the L2 events, which they don't have. */
#define BUS_EVENT(text, event) RIGHT(text ".SELF", SEL(event, 0x40)), REFUSED(text ".*")
/* clang-format on */

/* libpfm4's ANY_DATA includes reads for ownership, and Intel's doesn't. */
static const struct correction nehalem_and_westmere[] = {
	RIGHT("BR_INST_RETIRED.ALL_BRANCHES", SEL(0xc4, 0x04)),
	REFUSED("OFFCORE_RESPONSE_0.ANY_DATA"),
	REFUSED("OFFCORE_RESPONSE_1.ANY_DATA"),
	{},
};

static const struct correction nehalem[] = {
	RIGHT("MACRO_INSTS.FUSIONS_DECODED", SEL(0xa6, 0x01)),
	{},
};

static const struct correction westmere[] = {
	RIGHT("BR_MISP_RETIRED.ALL_BRANCHES", SEL(0xc5, 0x04)),
	{},
};

/* This table serves Westmere-EP and -EX. Intel's list for -EX has 0x20 here, and libpfm4 has 0x10. */
static const struct correction westmere_server[] = {
	REFUSED("MEM_UNCORE_RETIRED.REMOTE_DRAM"),
	{},
};

static const struct correction sandybridge[] = {
	RIGHT("BR_INST_RETIRED.ALL_BRANCHES", SEL(0xc4, 0x00)),
	RIGHT("BR_MISP_RETIRED.ALL_BRANCHES", SEL(0xc5, 0x00)),
	{},
};

/* libpfm4's names for LONGEST_LAT_CACHE, whose unit masks are architectural. */
static const struct correction last_level_cache[] = {
	RIGHT("L3_LAT_CACHE.MISS", SEL(0x2e, 0x41)),
	RIGHT("L3_LAT_CACHE.REFERENCE", SEL(0x2e, 0x4f)),
	RIGHT("LAST_LEVEL_CACHE_MISSES", SEL(0x2e, 0x41)),
	RIGHT("LAST_LEVEL_CACHE_REFERENCES", SEL(0x2e, 0x4f)),
	{},
};

static const struct correction ivybridge[] = {
	RIGHT("MOVE_ELIMINATION.INT_ELIMINATED", SEL(0x58, 0x01)),
	RIGHT("MOVE_ELIMINATION.INT_NOT_ELIMINATED", SEL(0x58, 0x04)),
	{},
};

static const struct correction ivybridge_server[] = {
	RIGHT("MEM_LOAD_UOPS_LLC_MISS_RETIRED", SEL(0xd3, 0x03)),
	RIGHT("MEM_LOAD_UOPS_LLC_MISS_RETIRED.LOCAL_DRAM", SEL(0xd3, 0x03)),
	{},
};

static const struct correction haswell[] = {
	RIGHT("L2_RQSTS.CODE_RD_HIT", SEL(0x24, 0xc4)),
	RIGHT("L2_RQSTS.DEMAND_DATA_RD_HIT", SEL(0x24, 0xc1)),
	RIGHT("L2_RQSTS.DEMAND_RFO_HIT", SEL(0x24, 0xc2)),
	RIGHT("L2_RQSTS.RFO_HIT", SEL(0x24, 0xc2)),
	RIGHT("L2_RQSTS.L2_PF_HIT", SEL(0x24, 0xd0)),
	RIGHT("L2_RQSTS.PF_HIT", SEL(0x24, 0xd0)),
	RIGHT("L2_RQSTS.L2_PF_MISS", SEL(0x24, 0x30)),
	RIGHT("L2_RQSTS.PF_MISS", SEL(0x24, 0x30)),
	RIGHT("UOPS_RETIRED.TOTAL_CYCLES", SEL(0xc2, 0x01) | SELECT_INVERT | CMASK(16)),
	{},
};

static const struct correction skylake[] = {
	RIGHT("UOPS_RETIRED.STALL_CYCLES", SEL(0xc2, 0x02) | SELECT_INVERT | CMASK(1)),
	RIGHT("UOPS_RETIRED.TOTAL_CYCLES", SEL(0xc2, 0x02) | SELECT_INVERT | CMASK(16)),
	/* Broadwell's name for cycles with any load pending. Its code counts L3 misses here. */
	REFUSED("CYCLE_ACTIVITY.CYCLES_LDM_PENDING"),
	/* Intel has this as one kind of snoop response, and libpfm4 adds all the other kinds. */
	REFUSED("OFFCORE_RESPONSE_0.SPL_HIT"),
	REFUSED("OFFCORE_RESPONSE_1.SPL_HIT"),
	{},
};

static const struct correction icelake[] = {
	RIGHT("MEM_LOAD_MISC_RETIRED", SEL(0xd4, 0x04)),
	RIGHT("MEM_LOAD_MISC_RETIRED.UC", SEL(0xd4, 0x04)),
	RIGHT("TOPDOWN.BACKEND_BOUND_SLOTS", SEL(0xa4, 0x02)),
	{},
};

static const struct correction goldencove_and_later[] = {
	RIGHT("ARITH.IDIV_ACTIVE", SEL(0xb0, 0x08) | CMASK(1)),
	RIGHT("ARITH.INT_DIVIDER_ACTIVE", SEL(0xb0, 0x08) | CMASK(1)),
	RIGHT("EXE", SEL(0xb7, 0x02)),
	RIGHT("EXE.AMX_BUSY", SEL(0xb7, 0x02)),
	RIGHT_EXTRA("INT_MISC.UNKNOWN_BRANCH_CYCLES", SEL(0xad, 0x40), 0x7),
	RIGHT("TOPDOWN.BR_MISPREDICT_SLOTS", SEL(0xa4, 0x08)),
	RIGHT("TOPDOWN.MEMORY_BOUND_SLOTS", SEL(0xa4, 0x10)),
	RIGHT_EXTRA("UOPS_RETIRED.MS", SEL(0xc2, 0x04), 0x8),
	{},
};

static const struct correction alderlake[] = {
	RIGHT("CPU_CLK_UNHALTED.C01", SEL(0xec, 0x10)),
	RIGHT("CPU_CLK_UNHALTED.C02", SEL(0xec, 0x20)),
	RIGHT("CPU_CLK_UNHALTED.C0_WAIT", SEL(0xec, 0x70)),
	RIGHT("CPU_CLK_UNHALTED.DISTRIBUTED", SEL(0xec, 0x02)),
	RIGHT("CPU_CLK_UNHALTED.PAUSE", SEL(0xec, 0x40)),
	RIGHT("CPU_CLK_UNHALTED.PAUSE_INST", SEL(0xec, 0x40) | SELECT_EDGE | CMASK(1)),
	RIGHT("INST_RETIRED.PREC_DIST", SEL(0x00, 0x01)),
	RIGHT_EXTRA("MEM_TRANS_RETIRED.LOAD_LATENCY_GT_512", SEL(0xcd, 0x01), 512),
	{},
};

static const struct correction graniterapids[] = {
	RIGHT_EXTRA("FRONTEND_RETIRED.MISP_ANT", SEL(0xc6, 0x02), 0x9),
	{},
};

static const struct correction bonnell[] = {
	RIGHT("BOGUS_BR", SEL(0xe4, 0x01)),
	RIGHT("BR_INST_RETIRED.MISPRED", SEL(0xc5, 0x00)),
	RIGHT("BUS_LOCK_CLOCKS.ALL_AGENTS", SEL(0x63, 0xe0)),
	RIGHT("BUS_REQUEST_OUTSTANDING.ALL_AGENTS", SEL(0x60, 0xe0)),
	RIGHT("BUS_TRANS_BRD.ALL_AGENTS", SEL(0x65, 0xe0)),
	RIGHT("BUS_TRANS_IFETCH.ALL_AGENTS", SEL(0x68, 0xe0)),
	RIGHT("BUS_TRANS_P.ALL_AGENTS", SEL(0x6b, 0xe0)),
	BUS_EVENT("BUS_TRANS_ANY", 0x70),
	BUS_EVENT("BUS_TRANS_BURST", 0x6e),
	BUS_EVENT("BUS_TRANS_DEF", 0x6d),
	BUS_EVENT("BUS_TRANS_INVAL", 0x69),
	BUS_EVENT("BUS_TRANS_IO", 0x6c),
	BUS_EVENT("BUS_TRANS_MEM", 0x6f),
	BUS_EVENT("BUS_TRANS_PWR", 0x6a),
	BUS_EVENT("BUS_TRANS_RFO", 0x66),
	BUS_EVENT("BUS_TRANS_WB", 0x67),
	BUS_EVENT("SNOOP_STALL_DRV", 0x7e),
	RIGHT("CYCLES_DIV_BUSY", SEL(0x14, 0x01)),
	RIGHT("HW_INT_RCV", SEL(0xc8, 0x00)),
	RIGHT("L1D_CACHE.LD", SEL(0x40, 0xa1)),
	RIGHT("L1D_CACHE.ST", SEL(0x40, 0xa2)),
	RIGHT("PREFETCH.PREFETCHNTA", SEL(0x07, 0x88)),
	RIGHT("PREFETCH.PREFETCHT0", SEL(0x07, 0x81)),
	RIGHT("PREFETCH.SW_L2", SEL(0x07, 0x86)),
	/* Intel's list gives these two the encoding of UOPS_RETIRED.ANY, which counts no stalls. */
	REFUSED("UOPS_RETIRED.STALLED_CYCLES"),
	REFUSED("UOPS_RETIRED.STALLS"),
	{},
};

static const struct correction goldmont[] = {
	RIGHT("CPU_CLK_UNHALTED", SEL(0x3c, 0x00)),
	RIGHT("CPU_CLK_UNHALTED.CORE_P", SEL(0x3c, 0x00)),
	/* libpfm4 adds the bits for every kind of L2 miss. */
	REFUSED("OFFCORE_RESPONSE_0.L2_HIT"),
	REFUSED("OFFCORE_RESPONSE_1.L2_HIT"),
	{},
};

static const struct correction tremont[] = {
	RIGHT_EXTRA("OCR.DEMAND_DATA_RD.L3_MISS", SEL(0xb7, 0x01), 0x2184000001),
	RIGHT_EXTRA("OFFCORE_RESPONSE_0.DEMAND_DATA_RD.L3_MISS", SEL(0xb7, 0x01), 0x2184000001),
	RIGHT_EXTRA("OFFCORE_RESPONSE_0.DEMAND_RFO.L3_MISS", SEL(0xb7, 0x01), 0x2184000002),
	RIGHT_EXTRA("OFFCORE_RESPONSE_1.DEMAND_DATA_RD.L3_MISS", SEL(0xb7, 0x02), 0x2184000001),
	RIGHT_EXTRA("OFFCORE_RESPONSE_1.DEMAND_RFO.L3_MISS", SEL(0xb7, 0x02), 0x2184000002),
	{},
};

/* Xeon Phi, which has no table of its own. */
static const struct correction knights_landing[] = {
	REFUSED("OFFCORE_RESPONSE_0.*"), /* many of its request and response bits differ */
	REFUSED("OFFCORE_RESPONSE_1.*"),
	RIGHT("PAGE_WALKS.D_SIDE_WALKS", SEL(0x05, 0x01) | SELECT_EDGE),
	RIGHT("PAGE_WALKS.I_SIDE_WALKS", SEL(0x05, 0x02) | SELECT_EDGE),
	RIGHT("PAGE_WALKS.WALKS", SEL(0x05, 0x03) | SELECT_EDGE),
	{},
};

/* libpfm4 gives each of these two events the unit masks of the other. */
static const struct correction zen5[] = {
	REFUSED("L2_FILL_RESPONSE_SRC.*"),
	REFUSED("L2_PREFETCH_MISS_L3.*"),
	{},
};

static const struct {
	const char *tables; /* the names of event tables, with spaces between them */
	const struct correction *rows;
} lists[] = {
	{ "nehalem westmere westmere-server", nehalem_and_westmere },
	{ "nehalem", nehalem },
	{ "westmere westmere-server", westmere },
	{ "westmere-server", westmere_server },
	{ "sandybridge sandybridge-server", sandybridge },
	{ "sandybridge sandybridge-server ivybridge ivybridge-server", last_level_cache },
	{ "ivybridge ivybridge-server", ivybridge },
	{ "ivybridge-server", ivybridge_server },
	{ "haswell broadwell", haswell },
	{ "skylake skylake-server", skylake },
	{ "icelake icelake-server", icelake },
	{ "goldencove sapphirerapids graniterapids", goldencove_and_later },
	{ "goldencove", alderlake },
	{ "graniterapids", graniterapids },
	{ "bonnell", bonnell },
	{ "goldmont", goldmont },
	{ "tremont", tremont },
	{ "knightslanding", knights_landing },
	{ "zen5", zen5 },
	{},
};

static bool has_part(struct span parts, const char *separators, struct span wanted)
{
	while (parts.length)
		if (pfc_vendor_names_equal(span_take(&parts, separators), wanted))
			return true;
	return false;
}

static enum verdict judge_by_row(const struct correction *row, struct span name, __u64 select)
{
	struct span row_masks = span_of(row->name), masks = name;

	if (pfc_vendor_names_equal(row_masks, name))
		return row->select ? VERDICT_CORRECTED : VERDICT_REFUSED;
	if (!pfc_vendor_names_equal(span_take(&row_masks, "."), span_take(&masks, ".")))
		return VERDICT_UNCHANGED;

	/* The name has the row's event. A wrong unit mask can't be told from others beside it. */
	if (span_is(row_masks, (struct span)SPAN("*")) || has_part(masks, ".", row_masks))
		return VERDICT_REFUSED;
	/* A unit mask that is given as a number goes with libpfm4's event number, right or wrong. */
	if (span_starts(masks, (struct span)SPAN("0x")) && row->select &&
	    (row->select ^ select) & SELECT_EVENT)
		return VERDICT_REFUSED;
	return VERDICT_UNCHANGED;
}

enum verdict pfc_correction_find(const struct event_table *table, struct span name, __u64 select,
				 struct perfctr_code *right)
{
	struct span table_name = span_of(event_table_name(table));

	for (size_t i = 0; lists[i].tables; i++) {
		if (!has_part(span_of(lists[i].tables), " ", table_name))
			continue;
		for (const struct correction *row = lists[i].rows; row->name; row++) {
			enum verdict verdict = judge_by_row(row, name, select);

			if (verdict == VERDICT_CORRECTED)
				*right = (struct perfctr_code){ row->select, row->extra };
			if (verdict != VERDICT_UNCHANGED)
				return verdict;
		}
	}
	return VERDICT_UNCHANGED;
}
