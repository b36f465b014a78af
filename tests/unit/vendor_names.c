// SPDX-License-Identifier: GPL-2.0
/* The vendors' names, from our tables and from libpfm4. */
#include <pthread.h>
#include <stdlib.h>

#include "parsing.h"

#ifdef HAVE_LIBPFM
#include <perfmon/pfmlib.h>
#endif

TEST(the_tables_own_names_need_no_libpfm, "")
{
	assert_alike("MEM_INST_RETIRED.ALL_LOADS", "r81d0", "skylake");
	assert_alike("INST_RETIRED.ANY:u", "r00c0:u", "skylake");
	assert_alike("CPU_CLK_UNHALTED.THREAD", "r003c", "haswell");
	assert_alike("RETIRED_INSTRUCTIONS", "r00c0", "zen4");
	assert_rejected("INST_RETIRED.ANY", "zen4", ENOENT, "unknown event");
}

TEST(dot_colon_case_and_spaces_encode_alike, "")
{
	static const char *const spellings[] = {
		"L1D.REPLACEMENT:u", "l1d.replacement:u",	"L1D:REPLACEMENT:U",
		"l1d:Replacement:u", " L1D . replacement : u ", "cpu/l1d.replacement/u",
	};

	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++)
		assert_alike(spellings[i], "r0151:u", "skylake");
}

TEST(libpfm_adds_the_other_names_for_any_cpu_type, "")
{
	need_libpfm();
	assert_alike("ARITH.DIVIDER_ACTIVE", "cpu/event=0x14,umask=1,cmask=1/", "skylake");
	assert_alike("arith:divider_active:k", "r1000114:k", "skylake");
	assert_alike("FRONTEND_RETIRED.DSB_MISS:p", "cpu/r01c6,frontend=0x11/p", "skylake");
	assert_alike("OFFCORE_RESPONSE_0:DMND_DATA_RD:ANY_RESPONSE", "r01b7/offcore_rsp=0x10001/",
		     "skylake");
	assert_alike("OCR.DEMAND_DATA_RD.ANY_RESPONSE", "r012a/offcore_rsp=0x10001/",
		     "sapphirerapids");
	assert_alike("retired_near_returns", "r00c8", "zen2");
}

TEST(libpfms_own_syntax_works, "")
{
	need_libpfm();
	assert_alike("UOPS_ISSUED:ANY:c=1:i:u", "r180010e:u", "skylake");
	assert_alike("UOPS_ISSUED:ANY:k:c=1", "r100010e:k", "skylake");
	assert_alike("cpu/UOPS_ISSUED:ANY:c=2,edge/", "r204010e", "skylake");
	assert_alike("spr::ARITH:IDIV_ACTIVE", "ARITH.IDIV_ACTIVE", "sapphirerapids");
	assert_rejected("UOPS_ISSUED:ANY:c=999", "skylake", EINVAL, "libpfm4 can't encode");
	assert_rejected("UOPS_ISSUED:ANY:u=0", "skylake", EINVAL, "libpfm4 can't encode");
}

TEST(a_name_that_libpfm_encodes_wrongly_counts_what_the_vendor_says, "")
{
	need_libpfm();
	assert_alike("TOPDOWN.BACKEND_BOUND_SLOTS", "r02a4", "icelake-server");
	assert_alike("MOVE_ELIMINATION.INT_ELIMINATED", "r0158", "ivybridge");
	assert_alike("MOVE_ELIMINATION.INT_NOT_ELIMINATED", "r0458", "ivybridge");
	assert_alike("uops_retired.ms", "cpu/event=0xc2,umask=4,frontend=8/", "sapphirerapids");
	assert_alike("int_misc.unknown_branch_cycles", "cpu/event=0xad,umask=0x40,frontend=7/",
		     "sapphirerapids");
	assert_alike("arith.idiv_active", "cpu/event=0xb0,umask=8,cmask=1/", "sapphirerapids");
	assert_alike("L3_LAT_CACHE.MISS", "r412e", "sandybridge");
}

TEST(a_correction_holds_for_every_spelling_and_keeps_the_attributes, "")
{
	need_libpfm();
	assert_alike("icl::topdown:backend_bound_slots:u", "r02a4:u", "tigerlake");
	assert_alike("TOPDOWN:k:BACKEND_BOUND_SLOTS:c=2:i", "r28002a4:k", "icelake");
	assert_alike("MEM_LOAD_MISC_RETIRED", "r04d4", "icelake");
	assert_alike("ARITH:IDIV_ACTIVE:c=0", "r08b0", "sapphirerapids");
	assert_alike("ARITH:IDIV_ACTIVE:i", "r18008b0", "sapphirerapids");
	assert_alike("OCR.DEMAND_DATA_RD_L3_MISS", "OCR.DEMAND_DATA_RD.L3_MISS", "tremont");
	/* Our own table has this name, but only libpfm4 reads attributes. */
	assert_alike("TOPDOWN.BAD_SPEC_SLOTS:c=1", "r10004a4", "sapphirerapids");
}

TEST(a_wrong_name_that_cannot_be_corrected_is_refused, "")
{
	static const char *const names[][2] = {
		{ "BUS_TRANS_BRD.ALL_AGENTS.SELF", "bonnell" },
		{ "TOPDOWN:0x2", "icelake" },
		{ "OFFCORE_RESPONSE_0.ANY_DATA.LOCAL_DRAM", "nehalem" },
		{ "OFFCORE_RESPONSE_0.ANY_RFO.L2_HIT", "goldmont" },
		{ "BUS_TRANS_ANY.PREFETCH", "bonnell" },
	};

	need_libpfm();
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		assert_rejected(names[i][0], names[i][1], EOPNOTSUPP, "as cpu/event=N,umask=N/");
	assert_alike("MOVE_ELIMINATION:0x1", "r0158", "ivybridge");
}

/* tests/vendor-lists-check runs this with a libpfm4 that is newer than our build's headers. */
TEST(the_cpus_of_a_newer_libpfm_are_seen, "")
{
	need_libpfm();
#ifdef HAVE_LIBPFM
	parse_one("ARITH.DIVIDER_ACTIVE", "skylake");
	if (pfm_find_event("adl_glc::ARITH:DIV_ACTIVE") < 0)
		skip("this libpfm4 has no Alder Lake");
	ck_assert_uint_eq(parse_one("cpu_core/ARITH.DIV_ACTIVE/", "alderlake").code[0].config,
			  0x10009b0);
	assert_alike("RETIRED_NEAR_RETURNS", "r00c8", "zen5");
	assert_rejected("L2_PREFETCH_MISS_L3.LOCAL_CCX", "zen5", EOPNOTSUPP, "disagree");
#endif
}

TEST(a_pmu_that_libpfm_is_told_to_find_lends_no_names_to_this_machine, "")
{
	const char *type = perfctr_find_cpu_type(NULL, NULL);

	need_libpfm();
	if (!strcmp(type, "core2"))
		skip("this machine is a Core 2");
	setenv("LIBPFM_FORCE_PMU", "core", 1);
	assert_rejected("RS_UOPS_DISPATCHED_NONE", NULL, ENOENT, "unknown event");
}

TEST(only_the_core_pmus_events_come_from_libpfm, "")
{
	need_libpfm();
	assert_rejected("perf::PERF_COUNT_HW_CPU_CYCLES", NULL, ENOENT, "unknown event");
	assert_rejected("PERF_COUNT_SW_CPU_CLOCK", NULL, ENOENT, "unknown event");
	assert_rejected("skx_unc_imc0::UNC_M_CLOCKTICKS", "skylake", ENOENT, "unknown event");
}

TEST(an_unlisted_model_borrows_no_names, "")
{
	assert_rejected("L1D.REPLACEMENT", "intel-unlisted", ENOENT, "unknown event");
	assert_rejected("RETIRED_NEAR_RETURNS", "amd-unlisted", ENOENT, "unknown event");
}

TEST(a_misspelt_vendor_name_gets_the_nearest, "")
{
	assert_rejected("l1d:replacment", "skylake", ENOENT, "did you mean 'L1D.REPLACEMENT'?");
	need_libpfm();
	assert_rejected("ARITH.DIVIDR_ACTIVE", "skylake", ENOENT, "mean 'ARITH.DIVIDER_ACTIVE'?");
}

TEST(a_hybrid_has_an_encoding_for_each_core_type_that_knows_the_name, "")
{
	struct perfctr_event event = parse_one("INST_RETIRED.ANY", "alderlake");

	ck_assert_uint_eq(event.cores, 3);
	ck_assert_uint_eq(event.code[PERFCTR_CORE_MAIN].config, 0xc0);
	ck_assert_uint_eq(event.code[PERFCTR_CORE_EFFICIENT].config, 0xc0);
	ck_assert_uint_eq(parse_one("cpu_atom/INST_RETIRED.ANY/", "alderlake").cores, 2);

	ck_assert_uint_eq(parse_one("MEM_INST_RETIRED.ALL_LOADS", "alderlake").cores, 1);
	ck_assert_uint_eq(parse_one("MEM_UOPS_RETIRED.ALL_LOADS", "alderlake").cores, 2);
	assert_rejected("cpu_atom/MEM_INST_RETIRED.ALL_LOADS/", "alderlake", EOPNOTSUPP,
			"another core type");
}

TEST(libpfm_starts_only_for_a_name_that_needs_it, "")
{
	need_libpfm();
#ifdef HAVE_LIBPFM
	pfm_pmu_info_t info = { .size = sizeof(info) };

	parse_with("cycles,LLC-loads,r00c0,cpu/event=1/,mem-loads,L1D.REPLACEMENT", "skylake", 0);
	ck_assert_int_eq(pfm_get_pmu_info(PFM_PMU_INTEL_SKL, &info), PFM_ERR_NOINIT);
	parse_with("ARITH.DIVIDER_ACTIVE", "skylake", 0);
	ck_assert_int_eq(pfm_get_pmu_info(PFM_PMU_INTEL_SKL, &info), PFM_SUCCESS);
	ck_assert_ptr_null(getenv("LIBPFM_ENCODE_INACTIVE"));
#endif
}

static pthread_barrier_t all_ready;

static void *count_wrong_parses(void *wrong)
{
	pthread_barrier_wait(&all_ready);
	for (int i = 0; i < 200; i++) {
		struct perfctr_events *events = perfctr_parse(i % 2 ? "ARITH.DIVIDER_ACTIVE" :
								      "RETIRED_NEAR_RETURNS",
							      i % 2 ? "skylake" : "zen2", 0, NULL);

		if (!events || events->event[0].code[0].config != (i % 2 ? 0x1000114 : 0xc8))
			++*(int *)wrong;
		perfctr_events_free(events);
	}
	return NULL;
}

TEST(threads_may_parse_at_once_from_the_first_call_on, "")
{
	pthread_t threads[8];
	int wrong[ARRAY_SIZE(threads)] = {};

	need_libpfm();
	pthread_barrier_init(&all_ready, NULL, ARRAY_SIZE(threads));
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		ck_assert_int_eq(pthread_create(&threads[i], NULL, count_wrong_parses, &wrong[i]),
				 0);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++) {
		pthread_join(threads[i], NULL);
		ck_assert_int_eq(wrong[i], 0);
	}
}
