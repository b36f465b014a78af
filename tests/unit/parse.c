// SPDX-License-Identifier: GPL-2.0
/* Lists of events: portable names, modifiers, groups, untidy input and limits. */
#include <linux/perf_event.h>
#include <stdlib.h>

#include "parsing.h"

#define HW(name) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name
#define SW(name) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##name
#define CACHE(cache, op, result)                                                             \
	PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##op << 8 | \
				    PERF_COUNT_HW_CACHE_RESULT_##result << 16

static char *join(char *const *texts, unsigned int count)
{
	char *all = format("%s", texts[0]);

	for (unsigned int i = 1; i < count; i++)
		all = format("%s %s", all, texts[i]);
	return all;
}

static char *shown(const char *text, unsigned int flags)
{
	struct perfctr_events *events = parse_with(text, NULL, flags);

	return join(events->name, events->nr);
}

static char *repeat(const char *piece, size_t count)
{
	char *text = calloc(count * strlen(piece) + 1, 1), *end = text;

	while (count--)
		end = stpcpy(end, piece);
	return text;
}

TEST(names_and_aliases_have_perf_events_numbers, "")
{
	static const struct {
		const char *name;
		uint32_t type;
		uint64_t config;
	} known[] = {
		{ "cycles", HW(CPU_CYCLES) },
		{ "cpu-cycles", HW(CPU_CYCLES) },
		{ "instructions", HW(INSTRUCTIONS) },
		{ "cache-references", HW(CACHE_REFERENCES) },
		{ "cache-misses", HW(CACHE_MISSES) },
		{ "branches", HW(BRANCH_INSTRUCTIONS) },
		{ "branch-instructions", HW(BRANCH_INSTRUCTIONS) },
		{ "branch-misses", HW(BRANCH_MISSES) },
		{ "bus-cycles", HW(BUS_CYCLES) },
		{ "ref-cycles", HW(REF_CPU_CYCLES) },
		{ "stalled-cycles-frontend", HW(STALLED_CYCLES_FRONTEND) },
		{ "idle-cycles-frontend", HW(STALLED_CYCLES_FRONTEND) },
		{ "stalled-cycles-backend", HW(STALLED_CYCLES_BACKEND) },
		{ "idle-cycles-backend", HW(STALLED_CYCLES_BACKEND) },
		{ "cpu-clock", SW(CPU_CLOCK) },
		{ "task-clock", SW(TASK_CLOCK) },
		{ "page-faults", SW(PAGE_FAULTS) },
		{ "faults", SW(PAGE_FAULTS) },
		{ "minor-faults", SW(PAGE_FAULTS_MIN) },
		{ "major-faults", SW(PAGE_FAULTS_MAJ) },
		{ "context-switches", SW(CONTEXT_SWITCHES) },
		{ "cs", SW(CONTEXT_SWITCHES) },
		{ "cpu-migrations", SW(CPU_MIGRATIONS) },
		{ "migrations", SW(CPU_MIGRATIONS) },
		{ "tsc", PERFCTR_TYPE_SOFTWARE, PERFCTR_TSC },
		{ "L1-dcache-loads", CACHE(L1D, READ, ACCESS) },
		{ "L1-dcache-store-misses", CACHE(L1D, WRITE, MISS) },
		{ "l1d-misses", CACHE(L1D, READ, MISS) },
		{ "L1-data-speculative-read-miss", CACHE(L1D, PREFETCH, MISS) },
		{ "l1-d-write-refs", CACHE(L1D, WRITE, ACCESS) },
		{ "L1-icache-load-misses", CACHE(L1I, READ, MISS) },
		{ "L1-instruction-prefetches", CACHE(L1I, PREFETCH, ACCESS) },
		{ "LLC", CACHE(LL, READ, ACCESS) },
		{ "LLC-load-misses", CACHE(LL, READ, MISS) },
		{ "LLC-misses-store", CACHE(LL, WRITE, MISS) },
		{ "dTLB-stores", CACHE(DTLB, WRITE, ACCESS) },
		{ "Instruction-TLB-read-miss", CACHE(ITLB, READ, MISS) },
		{ "branch-load-misses", CACHE(BPU, READ, MISS) },
		{ "node-prefetch-misses", CACHE(NODE, PREFETCH, MISS) },
		{ "r00c0", PERF_TYPE_RAW, 0xc0 },
		{ "R0x1A8", PERF_TYPE_RAW, 0x1a8 },
		{ "r5301b1", PERF_TYPE_RAW, 0x1b1 },
		{ "r4000c0", PERF_TYPE_RAW, 0xc0 },
		{ "r5101c4", PERF_TYPE_RAW, 0x1c4 },
		{ "r15201c4", PERF_TYPE_RAW, 0x10001c4 },
		{ "r6000c0", PERF_TYPE_RAW, 0x2000c0 },
		{ "cpu/config=0x5101c4/", PERF_TYPE_RAW, 0x1c4 },
		{ "rffffffff00000000", PERF_TYPE_RAW, 0xffffffff00000000 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		struct perfctr_event event = parse_one(known[i].name, NULL);
		struct perfctr_event expected = { .type = known[i].type,
						  .flags = USER | KERNEL,
						  .code[0].config = known[i].config };

		ck_assert_msg(!memcmp(&event, &expected, sizeof(event)), "%s gave %u:%llx",
			      known[i].name, event.type, event.code[0].config);
	}
}

TEST(near_misses_are_no_events, "")
{
	static const char *const names[] = {
		"r",	    "r0x",	  "r12g",	    "r10000000000000000",
		"LLC-",	    "LLC-loads-", "LLC-load-store", "LLCloads",
		"L2-loads", "branch",	  "cycles2",	    "cycle",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		assert_rejected(names[i], "skylake", ENOENT,
				format("unknown event '%s'", names[i]));
}

TEST(modifiers_choose_modes_and_precision, "")
{
	ck_assert_uint_eq(parse_one("cycles:u", NULL).flags, USER);
	ck_assert_uint_eq(parse_one("cycles:K", NULL).flags, KERNEL);
	ck_assert_uint_eq(parse_one("cycles:ku", NULL).flags, USER | KERNEL);
	ck_assert_uint_eq(parse_one("cycles:ppp", NULL).flags, USER | KERNEL | PRECISE);
	ck_assert_uint_eq(parse_one("r00c0:u:P", NULL).flags, USER | PRECISE);
	ck_assert_uint_eq(parse_one("cycles:uh", NULL).flags, USER);
}

TEST(a_wrong_modifier_is_named, "")
{
	assert_rejected("cycles:x", NULL, EINVAL, "unknown modifier 'x' in 'cycles:x'");
	assert_rejected("r00c0:uz", NULL, EINVAL, "unknown modifier 'uz'");
	assert_rejected("cycles:", NULL, EINVAL, "unknown modifier ''");
	assert_rejected("cpu/event=1/z", NULL, EINVAL, "unknown modifier 'z'");
	assert_rejected("{cycles}:z", NULL, EINVAL, "unknown modifier 'z'");
	assert_rejected("cycles:h", NULL, EINVAL, "would count nothing");
}

TEST(a_group_marks_all_but_its_first_and_adds_its_modifiers, "")
{
	static const uint32_t flags[] = {
		USER | KERNEL, USER,	      USER | KERNEL | GROUPED, USER | GROUPED,
		USER | KERNEL, USER | KERNEL, USER | KERNEL | GROUPED,
	};
	struct perfctr_events *events =
		parse_with("cs,{cycles,branches:k,cpu/event=1/}:u,tsc,{r1,r2}", NULL, 0);

	ck_assert_uint_eq(events->nr, ARRAY_SIZE(flags));
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		ck_assert_uint_eq(events->event[i].flags, flags[i]);
	ck_assert_str_eq(join(events->spec, events->nr),
			 "cs cycles:u branches:ku cpu/event=1/u tsc r1 r2");
}

TEST(broken_groups_are_explained, "")
{
	assert_rejected("{cycles,branches", NULL, EINVAL, "lacks its '}'");
	assert_rejected("cycles}", NULL, EINVAL, "lacks its '{'");
	assert_rejected("{cycles,{branches}}", NULL, EINVAL, "can't hold another");
	assert_rejected("{cycles}branches", NULL, EINVAL, "missing after '}'");
	assert_rejected("{cycles}{branches}", NULL, EINVAL, "missing before '{'");
}

TEST(user_only_shows_in_the_names_but_spares_events_with_no_modes, "")
{
	const char *text = "cycles,branches:p,r1:k,cpu/event=1/,task-clock,tsc,cs,migrations,cs:k,"
			   "cycles/name=mine/,{r2,r3}:k";
	struct perfctr_events *events = parse_with(text, NULL, PERFCTR_PARSE_USER_ONLY);

	ck_assert_str_eq(
		join(events->name, events->nr),
		"cycles:u branches:pu r1:k cpu/event=1/u task-clock:u tsc cs migrations cs:k "
		"mine:u r2:k r3:k");
	ck_assert_uint_eq(events->event[0].flags, USER);
	ck_assert_uint_eq(events->event[1].flags, USER | PRECISE);
	ck_assert_uint_eq(events->event[2].flags, KERNEL);
	for (int i = 5; i <= 7; i++)
		ck_assert_uint_eq(events->event[i].flags, USER | KERNEL);
	ck_assert_str_eq(events->spec[9], "cycles/name=mine/u");
}

TEST(untidy_input_works_like_clean_input, "")
{
	ck_assert_str_eq(shown(" cycles : u ,\tbranches ,, ", 0), "cycles:u branches");
	ck_assert_str_eq(shown("\357\273\277cycles\r\n\r\nbranches,\r\ncs\r\n", 0),
			 "cycles branches cs");
	ck_assert_str_eq(shown("{ cycles , , branches , } : u , {}", 0), "cycles:u branches:u");
	ck_assert_str_eq(shown("cpu / event = 0xc0 ,\r\n umask = 1 / u", 0),
			 "cpu/event=0xc0,umask=1/u");
	assert_alike("CYCLES:U", "cycles:u", NULL);
	assert_alike("llc-LOAD-misses", "LLC-load-misses", NULL);
}

/* A trailing tab keeps the parser off its shortcut. */
TEST_LOOP(the_plainest_form_parses_like_any_other, "", 2)
{
	static const char *const texts[] = { "cycles",	   "branch-misses:u", "cs",
					     "tsc:k",	   "task-clock",      "cycles:uk",
					     "branches:p", "mem-loads" };

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		struct perfctr_events *plain = parse_with(texts[i], NULL, _i);
		struct perfctr_events *other = parse_with(format("%s\t", texts[i]), NULL, _i);

		ck_assert_mem_eq(plain->event, other->event, sizeof(*plain->event));
		ck_assert_str_eq(plain->name[0], other->name[0]);
		ck_assert_str_eq(plain->spec[0], other->spec[0]);
	}
}

TEST(an_empty_list_is_an_error, "")
{
	assert_rejected("", NULL, EINVAL, "empty");
	assert_rejected(" ,\r\n,{}", NULL, EINVAL, "empty");
	ck_assert_ptr_null(perfctr_parse(NULL, NULL, 0, NULL));
	perfctr_events_free(NULL);
}

TEST(a_typo_gets_the_nearest_name_and_its_index, "")
{
	struct perfctr_error error = assert_rejected("branches,cyles:u", NULL, ENOENT, "");

	ck_assert_str_eq(error.message, "unknown event 'cyles': did you mean 'cycles'?");
	ck_assert_int_eq(error.refusal.event, 1);
	ck_assert_uint_eq(error.refusal.reason, PERFCTR_BAD_EVENT);
	assert_rejected("intsructions", NULL, ENOENT, "mean 'instructions'?");
	assert_rejected("BRANCH_MISS", "generic", ENOENT, "mean 'branch-misses'?");
	assert_rejected("llc-lod-mises", NULL, ENOENT, "mean 'LLC-load-misses'?");
	assert_rejected("cpu_cor/cycles/", "alderlake", ENOENT, "mean 'cpu_core'?");
	assert_rejected("cycles branches", NULL, ENOENT, "put a comma");
	assert_rejected("xyzzy", NULL, ENOENT, "'perfctr list' shows the names");
	assert_rejected("uncore_imc/cas_count_read/", NULL, ENOENT, "or PMU 'uncore_imc'");
}

TEST(a_list_holds_as_many_events_as_a_set, "")
{
	struct perfctr_error error;

	ck_assert_uint_eq(parse_with(repeat("cs,", 64), NULL, 0)->nr, 64);
	error = assert_rejected(repeat("cs,", 65), NULL, E2BIG, "at most 64");
	ck_assert_uint_eq(error.refusal.reason, PERFCTR_TOO_MANY_EVENTS);
}

TEST(overlong_text_is_refused, "")
{
	char *longest = format("cs/name=%s/", repeat("x", 255 - strlen("cs/name=/")));

	ck_assert_uint_eq(parse_with(repeat(format("%s,", longest), 64), NULL, 0)->nr, 64);
	assert_rejected(format("%su", longest), NULL, ENAMETOOLONG, "longer than 255");
	assert_rejected(format("{%s}:u", longest), NULL, ENAMETOOLONG, "longer than 255");
	assert_rejected(repeat(",", 10000000), NULL, E2BIG, "longer than 32767");
}

TEST(unknown_flags_and_cpu_types_are_refused, "")
{
	ck_assert_ptr_null(perfctr_parse("cycles", NULL, 4, NULL));
	assert_rejected("cycles", "skylak", ENOENT, "CPU type 'skylak': did you mean 'skylake'?");
}

TEST(memory_events_show_their_full_name, "")
{
	struct perfctr_event loads = parse_one("mem-loads", NULL);

	ck_assert_uint_eq(loads.type, PERFCTR_TYPE_MEMORY);
	ck_assert_uint_eq(loads.code[0].extra, 30);
	ck_assert_str_eq(shown("mem-loads,mem-stores:k,mem-loads/ldlat=0x40/", 0),
			 "cpu/mem-loads,ldlat=30/P cpu/mem-stores/Pk cpu/mem-loads,ldlat=64/P");
	ck_assert_str_eq(shown("mem-loads", PERFCTR_PARSE_USER_ONLY), "cpu/mem-loads,ldlat=30/Pu");
}

TEST(a_memory_name_parses_to_its_event_and_threshold, "")
{
	char name[PERFCTR_MEMORY_NAME_SIZE];

	ck_assert_int_eq(perfctr_memory_name(PERFCTR_MEM_LOADS, 65535, name, sizeof(name)), 27);
	ck_assert_uint_eq(parse_one(name, NULL).code[0].extra, 65535);
	ck_assert_str_eq(shown(name, 0), name);
	ck_assert_int_gt(perfctr_memory_name(PERFCTR_MEM_STORES, 50, name, sizeof(name)), 0);
	assert_alike(name, "mem-stores:p", NULL);

	ck_assert_int_eq(perfctr_memory_name(PERFCTR_MEM_LOADS, 2, name, sizeof(name)), -ERANGE);
	ck_assert_int_eq(perfctr_memory_name(PERFCTR_MEM_LOADS, 65536, name, sizeof(name)),
			 -ERANGE);
	ck_assert_int_eq(perfctr_memory_name(PERFCTR_MEM_LOADS, 0, name, 24), -ENOSPC);
	ck_assert_int_eq(perfctr_memory_name(2, 0, name, sizeof(name)), -EINVAL);
}

/* One list for each place where the parser can fail. */
static const char *const bad_lists[] = {
	"",
	"{cycles",
	"cycles}",
	"{cycles}x",
	"{cycles}:z",
	"cpu/event=0x3c",
	"cpu/event=zz/",
	"cpu/cycles:zz/",
	"cycles:zz",
	"cycles::u",
	":u",
	"cpu/cs:/",
	"cpu//",
	"cyles",
	"cpu/x=1/",
	"cpu_atom/cycles/",
	"UOPS_ISSUED:ANY:c=999",
	"cpu/r1:u:z/",
	"cpu/cycles:u:u:/",
};

TEST_LOOP(a_bad_list_sets_errno_and_a_sentence_whatever_errno_was, "", 2)
{
	for (size_t i = 0; i < ARRAY_SIZE(bad_lists); i++) {
		int before = _i ? ENOTTY : 0, without_error, with_error;
		struct perfctr_error error;
		const void *result;

		errno = before;
		result = perfctr_parse(bad_lists[i], "skylake", 0, NULL);
		without_error = errno;
		memset(&error, 0xff, sizeof(error));
		errno = before;
		result = result ?: perfctr_parse(bad_lists[i], "skylake", 0, &error);
		with_error = errno;
		ck_assert_msg(!result && with_error != before && with_error == error.code &&
				      without_error == error.code,
			      "'%s': errno %d and %d, code %d", bad_lists[i], with_error,
			      without_error, error.code);
		ck_assert_uint_lt(strnlen(error.message, sizeof(error.message)),
				  sizeof(error.message));
		ck_assert_uint_gt(strlen(error.message), 20);
	}
}

#define assert_sets_errno(failed, code)                 \
	do {                                            \
		errno = 0;                              \
		ck_assert((failed) && errno == (code)); \
	} while (0)

TEST(every_function_on_names_sets_errno_when_it_fails, "")
{
	struct perfctr_fractions fractions;
	const __u64 zeros[8] = {};
	char name[4];

	assert_sets_errno(!perfctr_open("{cycles", NULL, NULL), EINVAL);
	assert_sets_errno(!perfctr_parse("cycles", "nonesuch", 0, NULL), ENOENT);
	assert_sets_errno(!perfctr_find_cpu_type("nonesuch", NULL), ENOENT);
	assert_sets_errno(perfctr_list("{", "k8", NULL, NULL, NULL) < 0, EINVAL);
	assert_sets_errno(!perfctr_topdown_events("k8", NULL), EOPNOTSUPP);
	assert_sets_errno(perfctr_topdown_fractions("k8", zeros, &fractions) < 0, EOPNOTSUPP);
	assert_sets_errno(perfctr_topdown_fractions("zen4", zeros, &fractions) < 0, ENODATA);
	assert_sets_errno(perfctr_memory_name(PERFCTR_MEM_LOADS, 0, name, 4) < 0, ENOSPC);
}
