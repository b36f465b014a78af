// SPDX-License-Identifier: GPL-2.0
/* A modifier or a term of perf's means what perf means, or is refused. Refusals' advice works. */
#include "parsing.h"

static void assert_modifier_refused(const char *event, char letter, const char *cpu_type)
{
	static const char *const forms[] = {
		"%s:%c",     "%s:u%c",	   "%s:%c:u", "%s:u:%c",
		"cpu/%s/%c", "cpu/%s:%c/", "{%s}:%c", "%s:%c/period=9/"
	};

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++)
		assert_rejected(format(forms[i], event, letter), cpu_type, EINVAL,
				format("perf's modifier '%c'", letter));
	parse_one(event, cpu_type);
}

TEST(perfs_other_modifiers_are_refused_by_name_after_any_kind_of_event, "")
{
	for (const char *letter = "GHISDWebRX"; *letter; letter++) {
		assert_modifier_refused("cycles", *letter, "skylake");
		assert_modifier_refused("r00c0", *letter, "skylake");
		assert_modifier_refused("LLC-loads", *letter, "skylake");
		assert_modifier_refused("UOPS_ISSUED.ANY", *letter, "skylake");
		assert_modifier_refused("UOPS_ISSUED:ANY", *letter, "skylake");
		assert_modifier_refused("RETIRED_INSTRUCTIONS", *letter, "zen4");
		assert_modifier_refused("INST_RETIRED.ANY", *letter, "alderlake");
	}
}

TEST(libpfm_reads_no_modifier_of_perfs_as_a_unit_mask_or_an_attribute, "")
{
	need_libpfm();
	assert_modifier_refused("L2_LINES_IN.E", 'S', "ivybridge");
	assert_modifier_refused("L2_LINES_IN.E", 'I', "ivybridge");
	assert_modifier_refused("ARITH.DIVIDER_ACTIVE", 'e', "skylake");
	assert_modifier_refused("UOPS_ISSUED:ANY:c=1", 'I', "skylake");
	assert_rejected("RESOURCE_STALLS.SB:RS", "haswell", EINVAL, "perf's modifier 'R'");
}

TEST(forms_that_only_libpfm_has_keep_its_meaning, "")
{
	need_libpfm();
	assert_alike("RESOURCE_STALLS:RS", "r04a2", "haswell");
	assert_alike("hsw::RESOURCE_STALLS:RS:u", "r04a2:u", "haswell");
	assert_alike("L2_LINES_IN:S", "r02f1", "ivybridge");
	assert_alike("L2_LINES_IN.I", "r01f1", "ivybridge");
	assert_alike("UOPS_ISSUED:ANY:c=1:e", "r104010e", "skylake");
	assert_alike("UOPS_ISSUED.ANY:e:i:c=1", "r184010e", "skylake");
	assert_alike("RETIRED_INSTRUCTIONS:e=1", "r400c0", "zen4");
}

TEST(perfs_other_terms_are_refused_by_name, "")
{
	static const char *const terms[] = { "config2=1", "in_tx",	"in_tx_cp=1",	 "percore",
					     "time=0",	  "no-inherit", "call-graph=fp", "cpu=1" };

	for (size_t i = 0; i < ARRAY_SIZE(terms); i++) {
		assert_rejected(format("cycles/%s/", terms[i]), NULL, EINVAL, "perf's term");
		assert_rejected(format("cpu/%s,event=1/", terms[i]), NULL, EINVAL, "perf's term");
	}
}

static const struct {
	const char *cpu_type, *wrong, *advice, *mended;
} mistakes[] = {
	{ "skylake", "cpu/event=1", "lacks its closing '/'", "cpu/event=1/" },
	{ "skylake", "{cycles", "as {cycles,instructions}:u", "{cycles,instructions}:u" },
	{ "skylake", "cycles branches", "put a comma", "cycles,branches" },
	{ "skylake", "cycles:h", "use u or k", "cycles:k" },
	{ "skylake", "cycles:z", "are u, k and p", "cycles:ukp" },
	{ "skylake", "cycles:uD", "leave it out", "cycles:u" },
	{ "skylake", "cycles/percore/", "leave it out", "cycles//" },
	{ "skylake", "cpu/evnt=1/", "mean 'event'?", "cpu/event=1/" },
	{ "skylake", "cpu/event=c0/", "after 0x", "cpu/event=0xc0/" },
	{ "skylake", "cpu/event=0x1c0/", "from 0 to 255", "cpu/event=255/" },
	{ "skylake", "cpu/umask=1/", "needs event=", "cpu/umask=1,event=1/" },
	{ "skylake", "cpu/cycles,branches/", "after the closing '/'", "cpu/cycles/,branches" },
	{ "skylake", "cycles/period=0/", "from 1 to", "cycles/period=1/" },
	{ "skylake", "cs/inv/", "but period, freq and name", "cs/freq=1,name=x/" },
	{ "skylake", "mem-loads/inv/", "but ldlat, period", "mem-loads/ldlat=3,period=9/" },
	{ "skylake", "cs/name='a/", "closing quote", "cs/name='a'/" },
	{ "skylake", "cpu_core/cycles/", "write cpu/.../", "cpu/cycles/" },
	{ "skylake", "cpu_cor/cycles/", "PMU, cpu/.../", "cpu/cycles/" },
	{ "alderlake", "cpu_cor/cycles/", "mean 'cpu_core'?", "cpu_core/cycles/" },
	{ "arrowlake-h", "cpu_lowpowr/r1/", "mean 'cpu_lowpower'?", "cpu_lowpower/r1/" },
	{ "alderlake", "cpu_atom/cs/", "write cpu/.../", "cpu/cs/" },
	{ "alderlake", "cpu_atom/UOPS_RETIRED.SLOTS/", "write cpu/.../",
	  "cpu/UOPS_RETIRED.SLOTS/" },
	{ "alderlake", "cpu_atom/inst_retired_any/", "mean 'INST_RETIRED.ANY'?",
	  "cpu_atom/INST_RETIRED.ANY/" },
};

TEST(a_refusal_gives_advice_that_works, "")
{
	for (size_t i = 0; i < ARRAY_SIZE(mistakes); i++) {
		struct perfctr_error error;

		ck_assert_msg(!perfctr_parse(mistakes[i].wrong, mistakes[i].cpu_type, 0, &error),
			      "'%s' was accepted", mistakes[i].wrong);
		assert_contains(error.message, mistakes[i].advice);
		parse_with(mistakes[i].mended, mistakes[i].cpu_type, 0);
	}
}

/* The nearest name to the first needs a unit mask, and that to the second is refused. */
TEST(a_name_that_would_fail_is_not_suggested, "")
{
	struct perfctr_error error;
	char *name;

	need_libpfm();
	assert_rejected("FP_ARITH_INST_RETIRD", "skylake", ENOENT, "'perfctr list' shows");
	error = assert_rejected("CYCLE_ACTIVITY.CYCLES_LDM_PENDNG", "skylake", ENOENT, "mean '");
	name = strstr(error.message, "mean '") + strlen("mean '");
	*strchr(name, '\'') = '\0';
	parse_one(name, "skylake");
}
