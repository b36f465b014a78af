// SPDX-License-Identifier: GPL-2.0
/* What events_resolve() lets through, and the models' quirks. */
#include "table_walk.h"

#define FIXED(n) (1ULL << (SLOT_FIXED + (n)))
#define GENERIC PERFCTR_TYPE_GENERIC
#define MEMORY PERFCTR_TYPE_MEMORY
#define RAW PERFCTR_TYPE_RAW
#define OFFCORE_0 (1U << EXTRA_OFFCORE_0)
#define OFFCORE_1 (1U << EXTRA_OFFCORE_1)

static struct core_pmu pmu;
static struct hw_event hw;

static void use(const char *type)
{
	pmu = typical_pmu(type, PERFCTR_CORE_MAIN);
}

static enum perfctr_reason resolve(__u32 type, __u64 config, __u64 extra)
{
	return events_resolve(&pmu, type, &(struct perfctr_code){ config, extra }, false, &hw);
}

static enum perfctr_reason resolve_precise(__u32 type, __u64 config)
{
	return events_resolve(&pmu, type, &(struct perfctr_code){ config, 0 }, true, &hw);
}

static __u64 slots_of(__u32 type, __u64 config)
{
	ck_assert_int_eq(resolve(type, config, 0), PERFCTR_OK);
	return hw.slots;
}

static __u64 allowed_select_bits(void)
{
	__u64 bits = 0;

	for (int bit = 0; bit < 64; bit++)
		if (resolve(RAW, 0x02 | 1ULL << bit, 0) != PERFCTR_RESERVED_BITS)
			bits |= 1ULL << bit;
	return bits;
}

static __u64 allowed_extra_bits(__u64 select)
{
	__u64 bits = 0;

	for (int bit = 0; bit < 64; bit++)
		if (resolve(RAW, select, 1ULL << bit) != PERFCTR_RESERVED_BITS)
			bits |= 1ULL << bit;
	return bits;
}

static bool has_usual_selects(void)
{
	enum pmu_kind kind = event_table_kind(pmu.table);

	return kind == PMU_INTEL || kind == PMU_ZHAOXIN || kind == PMU_AMD || kind == PMU_P6;
}

TEST(no_model_allows_mode_interrupt_enable_pin_any_thread_or_reserved_bits, "")
{
	const __u64 umask2_equal_and_amd = 0xff1f00000000;
	const struct cpu_type *type;

	for (int i = 0; (type = cpu_type_at(i)); i++) {
		for (int core = 0; core < PERFCTR_MAX_CORE_TYPES && type->tables[core]; core++) {
			pmu = typical_pmu(type->name, core);
			if (has_usual_selects())
				ck_assert_uint_eq(allowed_select_bits() & ~umask2_equal_and_amd,
						  0xff84ffff);
		}
	}
}

TEST(the_other_layouts_allow_no_mode_or_pin_bit_either, "")
{
	static const struct {
		const char *type;
		__u64 bits;
	} layouts[] = {
		{ "p5", 0x13f },     { "p5mmx", 0x13f }, { "mii", 0x53f },
		{ "winchip", 0xff }, { "c3", 0x1ff },	 { "pentium4", 0xff0f1f84ff3f },
	};

	for (size_t i = 0; i < ARRAY_SIZE(layouts); i++) {
		use(layouts[i].type);
		ck_assert_uint_eq(allowed_select_bits(), layouts[i].bits);
	}
}

TEST(high_select_bits_depend_on_the_model_and_on_cpuid, "")
{
	use("k8");
	ck_assert_uint_eq(allowed_select_bits() >> 32, 0);
	use("zen4");
	ck_assert_uint_eq(allowed_select_bits() >> 32, 0xf);
	use("skylake");
	ck_assert_uint_eq(allowed_select_bits() >> 32, 0);
	use("arrowlake");
	ck_assert_uint_eq(allowed_select_bits() >> 32, 0xff10);
	pmu.select_features = SELECT_HAS_UMASK2;
	ck_assert_uint_eq(allowed_select_bits() >> 32, 0xff00);
	pmu.select_features = 0;
	ck_assert_uint_eq(allowed_select_bits() >> 32, 0);
}

TEST(extra_values_pass_the_mask_of_their_register, "")
{
	use("skylake");
	ck_assert_uint_eq(allowed_extra_bits(0x01b7), 0x3fffff8fff);
	ck_assert_uint_eq(allowed_extra_bits(0x01c6), 0x7fff17);
	ck_assert_uint_eq(allowed_extra_bits(0x01cd), 0xffff);
	ck_assert_uint_eq(allowed_extra_bits(0x00c0), 0);
	ck_assert_int_eq(resolve(GENERIC, PERFCTR_CYCLES, 1), PERFCTR_RESERVED_BITS);
	ck_assert_int_eq(resolve(PERFCTR_TYPE_CACHE, PERFCTR_CACHE_LL, 1), PERFCTR_RESERVED_BITS);
	use("intel-unlisted");
	ck_assert_uint_eq(allowed_extra_bits(0x01b7), 0);
}

TEST(an_offcore_event_takes_either_register_that_has_its_bits, "")
{
	use("goldmont");
	ck_assert_int_eq(resolve(RAW, 0x02b7, 0x10001), PERFCTR_OK);
	ck_assert_uint_eq(hw.extra_regs, OFFCORE_0 | OFFCORE_1);
	ck_assert_int_eq(resolve(RAW, 0x01b7, 0x4000000001), PERFCTR_OK);
	ck_assert_uint_eq(hw.extra_regs, OFFCORE_0);
	use("nehalem");
	ck_assert_int_eq(resolve(RAW, 0x01b7, 0xf001), PERFCTR_OK);
	ck_assert_uint_eq(hw.extra_regs, OFFCORE_0);
}

TEST(the_newest_cores_have_four_offcore_registers_at_other_addresses, "")
{
	static const enum extra_reg regs[] = { EXTRA_OFFCORE_0, EXTRA_OFFCORE_1, EXTRA_OFFCORE_2,
					       EXTRA_OFFCORE_3 };
	struct hw_usage usage = {};
	struct hw_place places[5];
	struct hw_event events[5];
	unsigned int failed;

	use("diamondrapids");
	for (int i = 0; i < 5; i++) {
		ck_assert_int_eq(resolve(RAW, i == 2 ? 0x01d6 : 0x012a, 1 + i), PERFCTR_OK);
		events[i] = hw;
	}
	ck_assert_int_eq(events_assign(&pmu, events, 5, &usage, places, &failed),
			 PERFCTR_EXTRA_CONFLICT);
	ck_assert_int_eq(events_assign(&pmu, events, 4, &usage, places, &failed), PERFCTR_OK);
	for (int i = 0; i < 4; i++) {
		ck_assert_int_eq(places[i].extra_reg, regs[i]);
		ck_assert_uint_eq(places[i].select, 0x100 << i | (i == 2 ? 0xd6 : 0x2a));
		ck_assert_uint_eq(event_table_extra_msr(pmu.table, regs[i]), 0x3e0 + i);
	}

	pmu = typical_pmu("novalake", PERFCTR_CORE_EFFICIENT);
	ck_assert_int_eq(resolve(RAW, 0x04b7, 1), PERFCTR_OK);
	ck_assert_uint_eq(hw.slots, 0x4);
	ck_assert_uint_eq(hw.extra_regs, 1U << EXTRA_OFFCORE_2);
	use("pantherlake");
	ck_assert_uint_eq(event_table_extra_msr(pmu.table, EXTRA_OFFCORE_1), 0x1a7);
}

TEST(siblings_share_second_msrs_before_sandy_bridge_alone, "")
{
	use("westmere");
	ck_assert_uint_eq(event_table_shared_regs(pmu.table), event_table_extra_regs(pmu.table));
	ck_assert_uint_eq(event_table_extra_regs(pmu.table), 0x7);
	use("sandybridge");
	ck_assert_uint_eq(event_table_shared_regs(pmu.table), 0);
}

TEST(undefined_codes_are_bad_and_missing_ones_unsupported, "")
{
	use("skylake");
	ck_assert_int_eq(resolve(GENERIC, PERFCTR_REF_CYCLES + 1, 0), PERFCTR_BAD_EVENT);
	ck_assert_int_eq(resolve(GENERIC, 1ULL << 32, 0), PERFCTR_BAD_EVENT);
	ck_assert_int_eq(resolve(PERFCTR_TYPE_CACHE, 7, 0), PERFCTR_BAD_EVENT);
	ck_assert_int_eq(resolve(PERFCTR_TYPE_CACHE, 3 << 8, 0), PERFCTR_BAD_EVENT);
	ck_assert_int_eq(resolve(PERFCTR_TYPE_CACHE, 1ULL << 40, 0), PERFCTR_BAD_EVENT);
	ck_assert_int_eq(resolve(MEMORY, 2, 0), PERFCTR_BAD_EVENT);
	ck_assert_int_eq(resolve(PERFCTR_TYPE_TOPDOWN, 6, 0), PERFCTR_BAD_EVENT);
	ck_assert_int_eq(resolve(2, 0, 0), PERFCTR_BAD_EVENT);
	ck_assert_int_eq(resolve(GENERIC, PERFCTR_STALLS_BACKEND, 0), PERFCTR_UNSUPPORTED_EVENT);
	use("generic");
	ck_assert_int_eq(resolve(RAW, 0xc0, 0), PERFCTR_NO_PMU);
}

TEST(fixed_counters_take_their_own_codes_alone, "")
{
	use("skylake");
	ck_assert_uint_eq(slots_of(RAW, 0x00c0), 0xf | FIXED(0));
	ck_assert_uint_eq(slots_of(RAW, 0x003c), 0xf | FIXED(1));
	ck_assert_uint_eq(slots_of(RAW, 0x0300), FIXED(2));
	ck_assert_uint_eq(slots_of(RAW, 0x013c), 0xf);
	ck_assert_uint_eq(slots_of(RAW, 0x010000c0), 0xf);
	ck_assert_int_eq(resolve(RAW, 0x0400, 0), PERFCTR_UNSUPPORTED_EVENT);
	ck_assert_int_eq(resolve(RAW, 0x01000300, 0), PERFCTR_UNSUPPORTED_EVENT);
	use("sapphirerapids");
	ck_assert_uint_eq(slots_of(GENERIC, PERFCTR_REF_CYCLES), 0xff | FIXED(2));
	ck_assert_uint_eq(slots_of(RAW, 0x0400), FIXED(3));
	ck_assert_int_eq(resolve(RAW, 0x8000, 0), PERFCTR_UNSUPPORTED_EVENT);
	use("zen2");
	ck_assert_uint_eq(slots_of(RAW, 0x0300), 0x3f);
}

TEST(architectural_events_are_those_that_cpuid_offers, "")
{
	use("intel-unlisted");
	pmu.arch_events = 0x3d;
	ck_assert_int_eq(resolve(GENERIC, PERFCTR_BRANCH_MISSES, 0), PERFCTR_UNSUPPORTED_EVENT);
	ck_assert_uint_eq(slots_of(GENERIC, PERFCTR_INSTRUCTIONS), FIXED(0));
	ck_assert_uint_eq(slots_of(GENERIC, PERFCTR_BRANCHES), 0xf);
	ck_assert_uint_eq(slots_of(RAW, 0x00c5), 0xf);
}

TEST(nehalems_last_level_is_the_l3, "")
{
	use("nehalem");
	slots_of(PERFCTR_TYPE_CACHE, PERFCTR_CACHE_EVENT(PERFCTR_CACHE_LL, 0, PERFCTR_CACHE_MISS));
	ck_assert_uint_eq(hw.select, 0x01b7);
	ck_assert_uint_eq(hw.extra, 0xf001);
}

TEST(raw_events_obey_counter_constraints, "")
{
	use("core2");
	ck_assert_uint_eq(slots_of(RAW, 0x0012), 0x2);
	use("pentium3");
	ck_assert_uint_eq(slots_of(RAW, 0x00c1), 0x1);
	ck_assert_uint_eq(slots_of(RAW, 0x0013), 0x2);
	use("c3");
	ck_assert_uint_eq(slots_of(GENERIC, PERFCTR_CYCLES), 0x2);
	use("zhaoxin-d");
	ck_assert_uint_eq(slots_of(GENERIC, PERFCTR_BRANCHES), 0xf);
	ck_assert_uint_eq(slots_of(GENERIC, PERFCTR_CYCLES), 0xf | FIXED(1));
	use("haswell");
	ck_assert_uint_eq(slots_of(RAW, 0x01000148), 0x4);
	use("fam15h");
	ck_assert_uint_eq(slots_of(RAW, 0x0f00), 0x38);
	ck_assert_uint_eq(slots_of(RAW, 0x1100), 0x08);
	ck_assert_uint_eq(slots_of(RAW, 0x0204), 0x38);
	ck_assert_uint_eq(slots_of(RAW, 0x0304), 0x08);
	ck_assert_uint_eq(slots_of(RAW, 0x002e), 0x09);
	ck_assert_uint_eq(slots_of(RAW, 0x100000087), 0x01);
	ck_assert_uint_eq(slots_of(GENERIC, PERFCTR_CYCLES), 0x07);
	ck_assert_int_eq(resolve(RAW, 0x0331, 0), PERFCTR_UNSUPPORTED_EVENT);
}

TEST(amd_refuses_the_northbridge_the_merge_event_and_what_revision_b_lacks, "")
{
	use("fam10h");
	ck_assert_int_eq(resolve(RAW, 0x4000000e0, 0), PERFCTR_UNSUPPORTED_EVENT);
	use("zen2");
	ck_assert_int_eq(resolve(RAW, 0xf000000ff, 0), PERFCTR_UNSUPPORTED_EVENT);
	use("k8-revb");
	ck_assert_int_eq(resolve(RAW, 0x01cb, 0), PERFCTR_UNSUPPORTED_EVENT);
	ck_assert_int_eq(resolve(RAW, 0xb8e9, 0), PERFCTR_UNSUPPORTED_EVENT);
	use("k8");
	ck_assert_int_eq(resolve(RAW, 0x01cb, 0), PERFCTR_OK);
}

TEST(zens_flops_need_a_whole_pair, "")
{
	use("zen2");
	ck_assert_uint_eq(slots_of(RAW, 0xff03), 0x15);
	ck_assert_uint_eq(hw.flags, HW_PAIR);
	pmu.slots = 0x1d;
	ck_assert_uint_eq(slots_of(RAW, 0xff03), 0x04);
}

TEST(events_that_corrupt_a_sibling_are_refused_with_smt_until_broadwell, "")
{
	static const char *const types[] = { "sandybridge", "ivybridge", "haswell", "broadwell" };

	for (int i = 0; i < 4; i++) {
		use(types[i]);
		ck_assert_int_eq(resolve(RAW, 0x81d0, 0), PERFCTR_OK);
		ck_assert_int_eq(!!(hw.flags & HW_CORRUPTS_SIBLING), i < 3);
		pmu.smt = true;
		ck_assert_int_eq(resolve(RAW, 0x01d3, 0), i < 3 ? PERFCTR_SMT_UNSAFE : PERFCTR_OK);
		ck_assert_int_eq(resolve(PERFCTR_TYPE_CACHE, PERFCTR_CACHE_L1D, 0),
				 i < 3 ? PERFCTR_SMT_UNSAFE : PERFCTR_OK);
		ck_assert_int_eq(resolve(RAW, 0x02d4, 0), PERFCTR_OK);
	}
}

TEST(broadwells_precise_instructions_need_a_longer_period, "")
{
	use("broadwell");
	slots_of(RAW, 0x01c0);
	ck_assert_uint_eq(hw.min_period, 128);
	slots_of(RAW, 0x00c0);
	ck_assert_uint_eq(hw.min_period, PERFCTR_MIN_PERIOD);
}

TEST(precise_events_run_on_general_counters_or_are_refused, "")
{
	use("skylake");
	ck_assert_int_eq(resolve_precise(GENERIC, PERFCTR_CYCLES), PERFCTR_OK);
	ck_assert_uint_eq(hw.select, 0x108000c0);
	ck_assert_uint_eq(hw.slots, 0xf);
	ck_assert_uint_eq(hw.flags, HW_PEBS);
	ck_assert_int_eq(resolve_precise(GENERIC, PERFCTR_CACHE_MISSES), PERFCTR_NOT_PRECISE);
	ck_assert_int_eq(resolve_precise(GENERIC, PERFCTR_REF_CYCLES), PERFCTR_NOT_PRECISE);
	pmu.pebs_format = 0;
	ck_assert_int_eq(resolve_precise(GENERIC, PERFCTR_CYCLES), PERFCTR_NO_PEBS);
	use("sapphirerapids");
	ck_assert_int_eq(resolve_precise(GENERIC, PERFCTR_CYCLES), PERFCTR_OK);
	ck_assert_uint_eq(hw.select, 0x003c);
	ck_assert_int_eq(resolve_precise(GENERIC, PERFCTR_INSTRUCTIONS), PERFCTR_OK);
	ck_assert_uint_eq(hw.slots, 0xfe);
	use("zen4");
	ck_assert_int_eq(resolve(MEMORY, PERFCTR_MEM_LOADS, 30), PERFCTR_NO_PEBS);
	use("intel-unlisted");
	pmu.pebs_format = 4;
	ck_assert_int_eq(resolve_precise(GENERIC, PERFCTR_CYCLES), PERFCTR_NO_PEBS);
}

TEST(the_latency_threshold_is_3_to_65535, "")
{
	use("skylake");
	ck_assert_int_eq(resolve(MEMORY, PERFCTR_MEM_LOADS, 2), PERFCTR_RESERVED_BITS);
	ck_assert_int_eq(resolve(MEMORY, PERFCTR_MEM_LOADS, 3), PERFCTR_OK);
	ck_assert_int_eq(resolve(MEMORY, PERFCTR_MEM_LOADS, 65535), PERFCTR_OK);
	ck_assert_uint_eq(hw.extra_regs, 1U << EXTRA_LOAD_LATENCY);
	ck_assert_int_eq(resolve(MEMORY, PERFCTR_MEM_LOADS, 65536), PERFCTR_RESERVED_BITS);
	ck_assert_int_eq(resolve(MEMORY, PERFCTR_MEM_STORES, 3), PERFCTR_RESERVED_BITS);
}

static const struct {
	const char *type;
	unsigned int loads, stores; /* the flags beside the usual ones */
} memory_models[] = {
	{ "sandybridge", HW_ENABLE_LATENCY, HW_ENABLE_STORE },
	{ "haswell", HW_ENABLE_LATENCY, HW_CORRUPTS_SIBLING },
	{ "skylake", HW_ENABLE_LATENCY, 0 },
	{ "icelake", 0, 0 },
	{ "sapphirerapids", HW_NEEDS_AUX, 0 },
	{ "alderlake", HW_NEEDS_AUX, 0 },
	{ "graniterapids", 0, 0 },
	{ "lunarlake", 0, 0 },
	{ "sierraforest", 0, 0 },
};

TEST_LOOP(memory_events_say_what_else_they_need, "", ARRAY_SIZE(memory_models))
{
	use(memory_models[_i].type);
	ck_assert_int_eq(resolve(MEMORY, PERFCTR_MEM_LOADS, 30), PERFCTR_OK);
	ck_assert_uint_eq(hw.flags, HW_PEBS | HW_LOAD_LATENCY | memory_models[_i].loads);
	ck_assert_int_eq(resolve(MEMORY, PERFCTR_MEM_STORES, 0), PERFCTR_OK);
	ck_assert_uint_eq(hw.flags, HW_PEBS | HW_STORE | memory_models[_i].stores);
}

TEST(the_auxiliary_event_fits_beside_loads_and_stores, "")
{
	struct hw_usage usage = {};
	struct hw_place places[3];
	struct hw_event events[3];
	unsigned int failed;

	use("sapphirerapids");
	ck_assert_int_eq(resolve(MEMORY, PERFCTR_MEM_LOADS, 30), PERFCTR_OK);
	events[0] = hw;
	events_auxiliary(&pmu, &events[1]);
	ck_assert_uint_eq(events[1].select, 0x8203);
	ck_assert_int_eq(resolve(MEMORY, PERFCTR_MEM_STORES, 0), PERFCTR_OK);
	events[2] = hw;
	ck_assert_int_eq(events_assign(&pmu, events, 3, &usage, places, &failed), PERFCTR_OK);
}
