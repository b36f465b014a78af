// SPDX-License-Identifier: GPL-2.0
/* The built-in names of the old CPUs, by themselves and against libpfm4's. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "names/builtin/search.h"
#undef PRINTF_LIKE
#include "parsing.h"
#include "table_walk.h"

static const struct {
	const char *type;
	unsigned int least_names;
} types[] = {
	{ "p5", 38 },
	{ "p5mmx", 73 },
	{ "mii", 64 },
	{ "winchip", 6 },
	{ "winchip2", 24 },
	{ "c3", 3 },
	{ "ppro", 110 },
	{ "pentium2", 130 },
	{ "pentium3", 140 },
	{ "pentiumm", 200 },
	{ "k7", 42 },
	{ "pentium4", 200 },
	{ "pentium4-northwood", 200 },
	{ "pentium4-prescott", 203 },
};

static int builtin_code(const struct core_pmu *pmu, const char *name, struct perfctr_code *code)
{
	const char *problem;

	return pfc_builtin_encode(pmu->table, span_of(name), code, &problem);
}

struct walk {
	struct core_pmu pmu;
	unsigned int nr;
};

static int check_name(const struct symbol *symbol, void *context)
{
	struct walk *walk = context;
	struct perfctr_code code;
	struct hw_event hw;
	int err = builtin_code(&walk->pmu, symbol->name, &code);

	if (err == -EINVAL)
		return 0; /* it needs another unit mask */
	if (err || events_resolve(&walk->pmu, PERFCTR_TYPE_RAW, &code, false, &hw))
		complain("%s: %s is refused", event_table_name(walk->pmu.table), symbol->name);
	walk->nr++;
	return 0;
}

TEST_LOOP(every_name_can_be_counted_and_agrees_with_the_tables, "", ARRAY_SIZE(types))
{
	struct walk walk = { .pmu = typical_pmu(types[_i].type, PERFCTR_CORE_MAIN) };
	struct table_event events[MAX_TABLE_EVENTS];

	pfc_builtin_each(walk.pmu.table, check_name, &walk);
	ck_assert_uint_ge(walk.nr, types[_i].least_names);
	for (unsigned int i = table_events(&walk.pmu, events); i--;) {
		struct perfctr_code code;

		if (builtin_code(&walk.pmu, events[i].name, &code) ||
		    code.config != events[i].hw.select || code.extra != events[i].hw.extra)
			complain("%s: the table's %s differs", types[_i].type, events[i].name);
	}
	assert_no_complaints();
}

TEST(names_take_unit_masks_defaults_and_attributes, "")
{
	ck_assert_uint_eq(parse_one("l2_ld", "pentium3").code[0].config, 0x0f29);
	ck_assert_uint_eq(parse_one("L2_LD:M:E", "pentium3").code[0].config, 0x0c29);
	ck_assert_uint_eq(parse_one("L2_LD.I:c=2:i=1", "ppro").code[0].config, 0x02800129);
	ck_assert_uint_eq(parse_one("L2_LD.ONLY_HW_PREFETCH", "pentiumm").code[0].config, 0x1f29);
	ck_assert_uint_eq(parse_one("uops_retired:thr=3", "nocona").code[0].config, 0xc04000101);
	ck_assert_uint_eq(parse_one("cpu/event=0xc01,umask=1,cmask=4/", "netburst").code[0].config,
			  0xc04000101);
	ck_assert_uint_eq(parse_one("DATA_READ:u", "p5").flags, PERFCTR_EVENT_USER);
	assert_rejected("FP_MMX_TRANS", "pentium2", EINVAL, "lacks a unit mask");
	assert_rejected("replay_event.NBOGUS", "pentium4", EINVAL, "lacks a unit mask");
	assert_rejected("BUS_TRAN_ANY.SELF.ANY", "ppro", EINVAL, "exclude each other");
	assert_rejected("FLOPS:c=256", "ppro", EINVAL, "attribute");
	ck_assert_str_eq(assert_rejected("DATA_RAED", "p5", ENOENT, "unknown").message,
			 "unknown event 'DATA_RAED': did you mean 'DATA_READ'?");
}

TEST(a_code_with_two_meanings_stays_on_the_counter_of_its_name, "")
{
	struct core_pmu pmu = typical_pmu("p5mmx", PERFCTR_CORE_MAIN);
	struct perfctr_event returns = parse_one("MISPREDICTED_OR_UNPREDICTED_RETURNS", "p5mmx");
	struct perfctr_event predicted = parse_one("PREDICTED_RETURNS", "p5mmx");
	struct hw_event hw;

	ck_assert(!events_resolve(&pmu, PERFCTR_TYPE_RAW, returns.code, false, &hw));
	ck_assert_uint_eq(hw.slots, 0x1);
	ck_assert(!events_resolve(&pmu, PERFCTR_TYPE_RAW, predicted.code, false, &hw));
	ck_assert_uint_eq(hw.slots, 0x2);
	ck_assert_uint_eq(hw.select, returns.code[0].config);
	predicted.code[0].config = 0x16;
	ck_assert_int_eq(events_resolve(&pmu, PERFCTR_TYPE_RAW, predicted.code, false, &hw),
			 PERFCTR_RESERVED_BITS);
}

#ifdef HAVE_LIBPFM
#include <perfmon/pfmlib.h>

/* libpfm4 has the P6's tables only on i386. */
static const struct {
	const char *type, *pmu;
} witnesses[] = {
	{ "k7", "amd64_k7" }, { "pentium4", "netburst" }, { "pentium4-prescott", "netburst_p" },
	{ "ppro", "ppro" },   { "pentium2", "pii" },	  { "pentium3", "p6" },
	{ "pentiumm", "pm" },
};

/* By a part of the name. */
static const struct {
	const char *name, *reason;
} exceptions[] = {
	{ "MMX_UOPS_EXEC", "Intel's manual asks for unit mask 0xf" },
	{ "_HW_PREFETCH", "libpfm4 then selects lines in no state" },
	{ "b2b_cycles.", "its ESCR and its CCCR select contradict each other, so we have no name" },
	{ "bnr.", "the same" },
	{ "snoop.", "the same" },
	{ "response.", "the same" },
	{ "uops_type.", "it only tags; our name counts what it tags" },
	{ "_uop.TAG", "the same" },
	{ "front_end_event.", "it counts nothing without a tag, which our names add" },
	{ "execution_event.", "the same" },
	{ "replay_event.", "the same, and libpfm4's code drops the tag" },
};

/* Makes libpfm4's ESCR and CCCR select into our select word, with our unit if that has the select. */
static __u64 from_netburst(const uint64_t *codes, __u64 ours)
{
	unsigned int unit = NETBURST_UNIT_OF(ours);

	if (netburst_units[unit].cccr_select != (codes[1] >> 13 & 7))
		return 0;
	return (__u64)unit << 32 | (codes[0] >> 25 & 0x3f) | NETBURST_MASK(codes[0] >> 9 & 0xffff);
}

static bool agrees(const struct core_pmu *pmu, const char *name)
{
	uint64_t codes[3] = {};
	pfm_pmu_encode_arg_t arg = { .codes = codes, .count = 3, .size = sizeof(arg) };
	struct perfctr_code ours;

	ck_assert_msg(!pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_NONE, &arg), "%s", name);
	if (builtin_code(pmu, name, &ours))
		return false;
	return ours.config ==
	       (pmu->has_escrs ? from_netburst(codes, ours.config) : codes[0] & ~0x530000ULL);
}

static void compare_name(const struct core_pmu *pmu, const char *name, unsigned int *agreeing)
{
	for (size_t i = 0; i < ARRAY_SIZE(exceptions); i++)
		if (strstr(name, exceptions[i].name))
			return;
	if (agrees(pmu, name))
		++*agreeing;
	else
		complain("%s differs from libpfm4's", name);
}

static void compare_event(const struct core_pmu *pmu, int index, unsigned int *agreeing)
{
	pfm_event_info_t event = { .size = sizeof(event) };
	bool has_masks = false;

	ck_assert(!pfm_get_event_info(index, PFM_OS_NONE, &event));
	for (int i = 0; i < event.nattrs; i++) {
		pfm_event_attr_info_t attr = { .size = sizeof(attr) };

		ck_assert(!pfm_get_event_attr_info(index, i, PFM_OS_NONE, &attr));
		if (attr.type != PFM_ATTR_UMASK)
			continue;
		has_masks = true;
		compare_name(pmu, format("%s.%s", event.name, attr.name), agreeing);
	}
	if (!has_masks)
		compare_name(pmu, event.name, agreeing);
}

TEST_LOOP(each_of_libpfm4s_names_has_its_code, "", ARRAY_SIZE(witnesses))
{
	struct core_pmu pmu = typical_pmu(witnesses[_i].type, PERFCTR_CORE_MAIN);
	pfm_pmu_info_t info = { .size = sizeof(info) };
	unsigned int agreeing = 0;
	pfm_pmu_t number;

	setenv("LIBPFM_FORCE_PMU", witnesses[_i].pmu, 1);
	ck_assert_int_eq(pfm_initialize(), PFM_SUCCESS);
	pfm_for_all_pmus(number) {
		if (!pfm_get_pmu_info(number, &info) && !strcmp(info.name, witnesses[_i].pmu))
			break;
	}
	if (number == PFM_PMU_MAX)
		skip("this libpfm4 has no table %s", witnesses[_i].pmu);
	for (int index = info.first_event; index != -1; index = pfm_get_event_next(index))
		compare_event(&pmu, index, &agreeing);
	assert_no_complaints();
	ck_assert_uint_ge(agreeing, 39);
}
#else
TEST(each_of_libpfm4s_names_has_its_code, "")
{
	skip("built without libpfm4");
}
#endif
