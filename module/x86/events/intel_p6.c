// SPDX-License-Identifier: GPL-2.0 OR LGPL-2.1-or-later
/* From the Pentium Pro to the Pentium M, and Core Solo and Duo. Their last-level cache is the L2. */
#include "intel.h"

static const struct event_entry ppro_entries[] = {
	ENTRY(GENERIC(CYCLES), SEL(0x79, 0x00), "CPU_CLK_UNHALTED"),
	ENTRY(GENERIC(INSTRUCTIONS), SEL(0xc0, 0x00), "INST_RETIRED"),
	ENTRY(GENERIC(CACHE_REFERENCES), SEL(0x2e, 0x0f), "L2_RQSTS.M.E.S.I"),
	ENTRY(GENERIC(CACHE_MISSES), SEL(0x2e, 0x01), "L2_RQSTS.I"),
	ENTRY(GENERIC(BRANCHES), SEL(0xc4, 0x00), "BR_INST_RETIRED"),
	ENTRY(GENERIC(BRANCH_MISSES), SEL(0xc5, 0x00), "BR_MISS_PRED_RETIRED"),
	ENTRY(GENERIC(STALLS_FRONTEND), SEL(0x86, 0x00), "IFU_MEM_STALL"),
	ENTRY(GENERIC(STALLS_BACKEND), SEL(0xa2, 0x00), "RESOURCE_STALLS"),
	ENTRY(CACHE(L1D, READ, ACCESS), SEL(0x43, 0x00), "DATA_MEM_REFS"),
	ENTRY(CACHE(L1D, READ, MISS), SEL(0x45, 0x00), "DCU_LINES_IN"),
	ENTRY(CACHE(L1I, READ, ACCESS), SEL(0x80, 0x00), "IFU_IFETCH"),
	ENTRY(CACHE(L1I, READ, MISS), SEL(0x28, 0x0f), "L2_IFETCH.M.E.S.I"),
	ENTRY(CACHE(LL, READ, ACCESS), SEL(0x29, 0x0f), "L2_LD.M.E.S.I"),
	ENTRY(CACHE(LL, READ, MISS), SEL(0x29, 0x01), "L2_LD.I"),
	ENTRY(CACHE(LL, WRITE, ACCESS), SEL(0x2a, 0x0f), "L2_ST.M.E.S.I"),
	ENTRY(CACHE(LL, WRITE, MISS), SEL(0x25, 0x00), "L2_M_LINES_INM"),
	ENTRY(CACHE(DTLB, READ, ACCESS), SEL(0x43, 0x00), "DATA_MEM_REFS"),
	ENTRY(CACHE(ITLB, READ, ACCESS), SEL(0x80, 0x00), "IFU_IFETCH"),
	ENTRY(CACHE(ITLB, READ, MISS), SEL(0x85, 0x00), "ITLB_MISS"),
	ENTRY(CACHE(BPU, READ, ACCESS), SEL(0xc4, 0x00), "BR_INST_RETIRED"),
	ENTRY(CACHE(BPU, READ, MISS), SEL(0xc5, 0x00), "BR_MISS_PRED_RETIRED"),
	{},
};

static const struct event_rule rules[] = {
	{ EVENT(0x10), .counters = 0x1 },	 /* FP_COMP_OPS_EXE */
	{ EVENTS(0x11, 0x13), .counters = 0x2 }, /* FP_ASSIST, MUL, DIV */
	{ EVENT(0x14), .counters = 0x1 },	 /* CYCLES_DIV_BUSY */
	{ EVENT(0xc1), .counters = 0x1 },	 /* FLOPS */
	{},
};

const struct event_table events_ppro = {
	.name = "ppro",
	.kind = PMU_P6,
	.entries = ppro_entries,
	.typical = TYPICAL(2, 0, 1, 0),
	.rules = rules,
	.select_mask = SEL_COMMON,
};

const struct event_table events_pentium2 = {
	.name = "pentium2",
	.parent = &events_ppro,
};

const struct event_table events_pentium3 = {
	.name = "pentium3",
	.parent = &events_pentium2,
};

const struct event_table events_pentiumm = {
	.name = "pentiumm",
	.parent = &events_pentium3,
};

static const struct event_entry coreduo_entries[] = {
	BUS_CYCLES_NAMED("CPU_CLK_UNHALTED.NONHLT_REF_CYCLES"),
	LACKS(GENERIC(REF_CYCLES)),
	ENTRY(CACHE(L1D, READ, ACCESS), SEL(0x40, 0x0f), "DCACHE_CACHE_LD.MESI"),
	ENTRY(CACHE(L1D, READ, MISS), SEL(0x40, 0x01), "DCACHE_CACHE_LD.I_STATE"),
	ENTRY(CACHE(L1D, WRITE, ACCESS), SEL(0x41, 0x0f), "DCACHE_CACHE_ST.MESI"),
	ENTRY(CACHE(L1D, WRITE, MISS), SEL(0x41, 0x01), "DCACHE_CACHE_ST.I_STATE"),
	ENTRY(CACHE(L1I, READ, ACCESS), SEL(0x80, 0x00), "ICACHE_READS"),
	ENTRY(CACHE(L1I, READ, MISS), SEL(0x81, 0x00), "ICACHE_MISSES"),
	ENTRY(CACHE(LL, READ, ACCESS), SEL(0x29, 0x4f), "L2_LD.SELF.MESI"),
	ENTRY(CACHE(LL, READ, MISS), SEL(0x29, 0x41), "L2_LD.SELF.I_STATE"),
	ENTRY(CACHE(LL, WRITE, ACCESS), SEL(0x2a, 0x4f), "L2_ST.SELF.MESI"),
	ENTRY(CACHE(LL, WRITE, MISS), SEL(0x2a, 0x41), "L2_ST.SELF.I_STATE"),
	ENTRY(CACHE(DTLB, READ, MISS), SEL(0x49, 0x00), "DTLB_MISS"),
	ENTRY(CACHE(ITLB, READ, MISS), SEL(0x85, 0x00), "ITLB_MISSES"),
	ENTRY(CACHE(BPU, READ, ACCESS), SEL(0xc4, 0x00), "BR_INSTR_RET"),
	ENTRY(CACHE(BPU, READ, MISS), SEL(0xc5, 0x00), "BR_MISPRED_RET"),
	{},
};

const struct event_table events_coreduo = {
	.name = "coreduo",
	.parent = &events_intel,
	.entries = coreduo_entries,
	.typical = TYPICAL(2, 0, 1, 0),
	.rules = rules,
};
