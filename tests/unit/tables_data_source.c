// SPDX-License-Identifier: GPL-2.0
/* PEBS data sources, read back through the bit fields of perf_event.h. */
#include <linux/perf_event.h>

#include "table_walk.h"

#define HIT(level) (PERF_MEM_LVL_HIT | PERF_MEM_LVL_##level)
#define NUM(level) PERF_MEM_LVLNUM_##level
#define SNOOP(result) PERF_MEM_SNOOP_##result
#define FORWARDED 0 /* it has a field of its own */
#define TLB_HIT (PERF_MEM_TLB_HIT | PERF_MEM_TLB_L1 | PERF_MEM_TLB_L2)
#define TLB_MISS (PERF_MEM_TLB_MISS | PERF_MEM_TLB_L2)

static const struct {
	const char *type;
	unsigned int code, level, number, snoop;
	bool remote;
} loads[] = {
	{ "nehalem", 0x0, PERF_MEM_LVL_MISS, NUM(L3), SNOOP(NA), false },
	{ "nehalem", 0x1, HIT(L1), NUM(L1), SNOOP(NONE), false },
	{ "nehalem", 0x2, HIT(LFB), NUM(LFB), SNOOP(NONE), false },
	{ "nehalem", 0x3, HIT(L2), NUM(L2), SNOOP(NONE), false },
	{ "nehalem", 0x4, HIT(L3), NUM(L3), SNOOP(NONE), false },
	{ "nehalem", 0x5, HIT(L3), NUM(L3), SNOOP(HIT), false },
	{ "nehalem", 0x6, HIT(L3), NUM(L3), SNOOP(HITM), false },
	{ "nehalem", 0x8, HIT(REM_CCE1), NUM(L3), SNOOP(HIT), true },
	{ "nehalem", 0xa, HIT(LOC_RAM), NUM(RAM), SNOOP(HIT), false },
	{ "nehalem", 0xb, HIT(REM_RAM1), NUM(RAM), SNOOP(HIT), true },
	{ "nehalem", 0xc, HIT(LOC_RAM), NUM(RAM), SNOOP(NONE) | SNOOP(MISS), false },
	{ "nehalem", 0xd, HIT(REM_RAM1), NUM(RAM), SNOOP(NONE) | SNOOP(MISS), true },
	{ "nehalem", 0xe, HIT(IO), NUM(NA), SNOOP(NONE), false },
	{ "nehalem", 0xf, HIT(UNC), NUM(NA), SNOOP(NONE), false },
	{ "haswell", 0x5, HIT(L3), NUM(L3), SNOOP(MISS), false },
	{ "haswell", 0x6, HIT(L3), NUM(L3), SNOOP(HIT), false },
	{ "haswell", 0x7, HIT(L3), NUM(L3), SNOOP(HITM), false },
	{ "skylake", 0x8, PERF_MEM_LVL_HIT, NUM(L4), SNOOP(HIT), false },
	{ "skylake-server", 0x8, PERF_MEM_LVL_HIT, NUM(PMEM), SNOOP(HIT), false },
	{ "skylake-server", 0xb, PERF_MEM_LVL_HIT, NUM(RAM), SNOOP(NONE), true },
	{ "skylake-server", 0xc, PERF_MEM_LVL_HIT, NUM(ANY_CACHE), FORWARDED, true },
	{ "sapphirerapids", 0xd, PERF_MEM_LVL_HIT, NUM(ANY_CACHE), SNOOP(HITM), true },
	{ "alderlake-n", 0x6, HIT(L3), NUM(L3), SNOOP(HITM), false },
	{ "alderlake-n", 0x8, HIT(L3), NUM(L3), FORWARDED, false },
	{ "sierraforest", 0x8, HIT(L3), NUM(L3), SNOOP(HITM), false },
	{ "sierraforest", 0x1f, PERF_MEM_LVL_NA, NUM(NA), SNOOP(NA), false },
	{ "lunarlake", 0x03, HIT(LFB), NUM(LFB), SNOOP(NONE), false },
	{ "lunarlake", 0x04, PERF_MEM_LVL_NA, NUM(NA), SNOOP(NA), false },
	{ "lunarlake", 0x11, HIT(LOC_RAM), NUM(RAM), SNOOP(NONE), false },
	{ "lunarlake", 0xff, PERF_MEM_LVL_NA, NUM(NA), SNOOP(NA), false },
};

static const struct event_table *table_of(const char *type)
{
	return typical_pmu(type, PERFCTR_CORE_MAIN).table;
}

static union perf_mem_data_src decode(const char *type, unsigned int flags, __u64 raw)
{
	return (union perf_mem_data_src){ .val = events_data_source(table_of(type), flags, raw) };
}

TEST(a_loads_code_gives_its_level_and_snoop, "")
{
	for (size_t i = 0; i < ARRAY_SIZE(loads); i++) {
		union perf_mem_data_src src = decode(loads[i].type, HW_LOAD_LATENCY, loads[i].code);
		unsigned int forwarded = loads[i].snoop == FORWARDED ? PERF_MEM_SNOOPX_FWD : 0;

		if (src.mem_op != PERF_MEM_OP_LOAD || src.mem_lvl != loads[i].level ||
		    src.mem_lvl_num != loads[i].number || src.mem_snoop != loads[i].snoop ||
		    src.mem_snoopx != forwarded || src.mem_remote != loads[i].remote)
			complain("%s: %#x gives %#llx", loads[i].type, loads[i].code, src.val);
	}
	assert_no_complaints();
}

static const struct {
	const char *type;
	int tlb_miss, locked, blocked;
} layouts[] = {
	{ "westmere", 4, 5, -1 },   { "icelake", 4, 5, -1 },	 { "sapphirerapids", 4, 5, 6 },
	{ "alderlake-n", 5, 4, 6 }, { "sierraforest", 6, 5, 7 }, { "lunarlake", 10, 11, 12 },
};

TEST_LOOP(tlb_lock_and_block_bits_lie_where_the_model_has_them, "", ARRAY_SIZE(layouts))
{
	for (int bit = 0; bit < 64; bit++) {
		union perf_mem_data_src src = decode(layouts[_i].type, HW_LOAD_LATENCY,
						     1ULL << bit);

		ck_assert_uint_eq(src.mem_dtlb, bit == layouts[_i].tlb_miss ? TLB_MISS : TLB_HIT);
		ck_assert_int_eq(src.mem_lock == PERF_MEM_LOCK_LOCKED, bit == layouts[_i].locked);
		ck_assert_int_eq(src.mem_blk == PERF_MEM_BLK_DATA, bit == layouts[_i].blocked);
	}
}

TEST(nehalem_knows_nothing_of_the_tlb_or_locks, "")
{
	ck_assert_uint_eq(decode("nehalem", HW_LOAD_LATENCY, 0x31).mem_dtlb, PERF_MEM_TLB_NA);
	ck_assert_uint_eq(decode("nehalem", HW_LOAD_LATENCY, 0x31).mem_lock, PERF_MEM_LOCK_NA);
}

TEST(a_store_tells_as_much_as_the_model_records, "")
{
	union perf_mem_data_src src = decode("sandybridge", HW_STORE, 0x30);

	ck_assert_uint_eq(src.mem_op, PERF_MEM_OP_STORE);
	ck_assert_uint_eq(src.mem_lvl, PERF_MEM_LVL_L1 | PERF_MEM_LVL_MISS);
	ck_assert_uint_eq(src.mem_dtlb, TLB_MISS);
	ck_assert_uint_eq(src.mem_lock, PERF_MEM_LOCK_LOCKED);
	src = decode("skylake", HW_STORE, 0x31);
	ck_assert_uint_eq(src.mem_lvl, HIT(L1));
	ck_assert_uint_eq(src.mem_dtlb, PERF_MEM_TLB_NA);
	src = decode("sapphirerapids", HW_STORE, 0xc3);
	ck_assert_uint_eq(src.mem_op, PERF_MEM_OP_STORE);
	ck_assert_uint_eq(src.mem_lvl, HIT(L2));
	ck_assert_uint_eq(src.mem_blk, PERF_MEM_BLK_NA);
}

TEST(other_precise_events_have_no_source, "")
{
	ck_assert_uint_eq(decode("skylake", HW_PEBS, 1).mem_op, PERF_MEM_OP_NA);
	ck_assert_uint_eq(decode("skylake", HW_PEBS, 1).mem_lvl, PERF_MEM_LVL_NA);
	ck_assert_uint_eq(decode("zen4", HW_LOAD_LATENCY, 1).mem_op, PERF_MEM_OP_NA);
}

TEST(the_latency_moves_up_with_golden_cove_and_gracemont, "")
{
	ck_assert_uint_eq(events_latency(table_of("icelake"), 0x700012345), 0x12345);
	ck_assert_uint_eq(events_latency(table_of("sapphirerapids"), 0x000100c8000000ff), 200);
	ck_assert_uint_eq(events_latency(table_of("alderlake-n"), 0x000100c8000000ff), 200);
}
