// SPDX-License-Identifier: GPL-2.0
/* The library's listing, and `perfctr list` for named CPU types. */
#include <json.h>

#include "parsing.h"

struct seen {
	const char *cpu_type;
	unsigned int count;
	struct perfctr_entry last;
	struct perfctr_encoding encoding[PERFCTR_MAX_CORE_TYPES];
};

static int keep_entry(const struct perfctr_entry *entry, void *context)
{
	struct seen *seen = context;

	seen->count++;
	seen->last = *entry;
	for (int core = 0; core < PERFCTR_MAX_CORE_TYPES; core++)
		seen->encoding[core] = entry->encoding[core] ? *entry->encoding[core] :
							       (struct perfctr_encoding){};
	return 0;
}

static struct seen describe(const char *events, const char *cpu_type)
{
	struct seen seen = { .cpu_type = cpu_type };

	ck_assert_int_eq(perfctr_list(events, cpu_type, keep_entry, &seen, NULL), 0);
	return seen;
}

TEST(cpu_types_are_found_by_name_in_any_case, "")
{
	struct perfctr_error error;
	const char *name;
	unsigned int i;

	for (i = 0; (name = perfctr_cpu_type_name(i)); i++) {
		ck_assert_str_eq(perfctr_find_cpu_type(name, NULL), name);
		ck_assert_ptr_nonnull(perfctr_event_table(name, PERFCTR_CORE_MAIN, 0));
	}
	ck_assert_uint_gt(i, 30);
	ck_assert_str_eq(perfctr_find_cpu_type(" SkyLake\r\n", NULL), "skylake");
	ck_assert_ptr_nonnull(perfctr_find_cpu_type(NULL, NULL));
	ck_assert_ptr_null(perfctr_find_cpu_type("", &error));
	assert_contains(error.message, "perfctr list --types");
}

TEST(a_table_chain_ends_at_the_architectural_table, "")
{
	unsigned int depth = 0;

	ck_assert_str_eq(perfctr_event_table("skylake", PERFCTR_CORE_MAIN, 0), "skylake");
	while (perfctr_event_table("skylake", PERFCTR_CORE_MAIN, depth + 1))
		depth++;
	assert_contains(perfctr_event_table("skylake", PERFCTR_CORE_MAIN, depth), "architectural");
	ck_assert_ptr_null(perfctr_event_table("skylake", PERFCTR_CORE_EFFICIENT, 0));
	ck_assert_ptr_null(perfctr_event_table("skylake", PERFCTR_MAX_CORE_TYPES, 0));
	ck_assert_ptr_nonnull(perfctr_event_table("alderlake", PERFCTR_CORE_EFFICIENT, 0));
}

TEST(an_entry_has_its_encoding_and_counters, "")
{
	struct seen seen = describe("instructions", "skylake");

	ck_assert_uint_eq(seen.encoding[0].select, 0xc0);
	ck_assert_uint_eq(seen.encoding[0].general & 0xf, 0xf);
	ck_assert_uint_eq(seen.encoding[0].fixed, 1);
	seen = describe("ref-cycles", "skylake");
	ck_assert_uint_eq(seen.encoding[0].general, 0);
	ck_assert_uint_eq(seen.encoding[0].fixed, 4);
	ck_assert_uint_eq(describe("mem-loads/ldlat=77/", "skylake").encoding[0].extra, 77);
	ck_assert_uint_eq(describe("cycles,{cs,r1}", "k8").count, 3);
}

TEST(an_unsupported_event_has_a_reason_and_no_encoding, "")
{
	struct seen seen = describe("stalled-cycles-backend", "skylake");

	ck_assert_uint_eq(seen.last.reason, PERFCTR_UNSUPPORTED_EVENT);
	ck_assert_ptr_null(seen.last.encoding[0]);
	ck_assert_uint_eq(describe("mem-loads", "core2").last.reason, PERFCTR_NO_PEBS);
	ck_assert_uint_eq(describe("cycles", "generic").last.reason, PERFCTR_NO_PMU);
	ck_assert_uint_eq(describe("mem-loads", "zen4").last.reason, PERFCTR_OK);
	ck_assert_uint_eq(describe("cycles:p", "zen4").last.reason, PERFCTR_OK);
	ck_assert_uint_eq(describe("branches:p", "zen4").last.reason, PERFCTR_NOT_PRECISE);
	ck_assert_uint_eq(describe("mem-loads", "k8").last.reason, PERFCTR_NO_IBS);
	ck_assert_uint_eq(describe("cycles", "knightscorner").last.reason, PERFCTR_UNSUPPORTED_PMU);
	ck_assert_uint_eq(describe("tsc", "generic").last.reason, PERFCTR_OK);
}

static void assert_encodes_as(const char *text, const char *cpu_type, int core,
			      const struct perfctr_encoding *expected)
{
	struct perfctr_encoding found = describe(text, cpu_type).encoding[core];

	if (found.select != expected->select || found.extra != expected->extra)
		ck_abort_msg("%s on %s is %#lx/%#lx, but is listed as %#lx/%#lx", text, cpu_type,
			     found.select, found.extra, expected->select, expected->extra);
}

static int check_names(const struct perfctr_entry *entry, void *context)
{
	struct seen *seen = context;

	seen->count++;
	for (int core = 0; core < PERFCTR_MAX_CORE_TYPES; core++) {
		const struct perfctr_encoding *encoding = entry->encoding[core];

		if (!encoding)
			continue;
		assert_encodes_as(entry->name, seen->cpu_type, core, encoding);
		if (entry->alias)
			assert_encodes_as(entry->alias, seen->cpu_type, core, encoding);
		if (encoding->vendor_name)
			assert_encodes_as(encoding->vendor_name, seen->cpu_type, core, encoding);
	}
	return 0;
}

TEST(every_listed_name_parses_to_its_listed_encoding, "")
{
	struct seen seen;

	for (unsigned int i = 0; (seen.cpu_type = perfctr_cpu_type_name(i)); i++) {
		seen.count = 0;
		ck_assert_int_eq(perfctr_list(NULL, seen.cpu_type, check_names, &seen, NULL), 0);
		ck_assert_uint_ge(seen.count, 58);
	}
}

static int stop_at_third(const struct perfctr_entry *entry, void *count)
{
	return ++*(int *)count == 3 ? (int)strlen(entry->name) : 0;
}

TEST(a_visit_can_end_the_walk, "")
{
	int count = 0;

	ck_assert_int_eq(perfctr_list(NULL, "k8", stop_at_third, &count, NULL), strlen("branches"));
	ck_assert_int_eq(count, 3);
	ck_assert_int_eq(perfctr_list("cyles", "k8", stop_at_third, &count, NULL), -ENOENT);
	ck_assert_int_eq(perfctr_list(NULL, "k99", stop_at_third, &count, NULL), -ENOENT);
}

static char *list_output(const char *cpu_type, const char *pattern)
{
	return RUN_OK(tool_path(), "list", "--cpu", cpu_type, pattern).out;
}

TEST(the_command_shows_names_descriptions_encodings_and_counters, "")
{
	char *out = list_output("Skylake", NULL);

	assert_contains(out, "CPU type skylake\n");
	assert_contains(out, "  cycles or cpu-cycles\n      Core clock cycles");
	assert_contains(out, "r0300 on fixed 2 (UNHALTED_REFERENCE_CYCLES)\n");
	assert_contains(out, "stalled-cycles-backend or idle-cycles-backend  [unsupported]\n");
	assert_contains(out, "\n  L1D.REPLACEMENT\n");
	assert_contains(list_output("alderlake", "branches"), "cpu_atom/r00c4/ on general 0-5");
	assert_contains(RUN_OK(tool_path(), "list", "--types").out, "\nskylake");
}

TEST(a_pattern_is_a_kind_a_part_a_glob_or_an_event, "")
{
	char *out = list_output("skylake", " MEM\r\n");

	assert_contains(out, "mem-loads or cpu/mem-loads,ldlat=30/P\n");
	assert_contains(out, "cpu/r01cd,config1=0x1e/");
	ck_assert_ptr_null(strstr(out, "Generic"));
	assert_contains(list_output("core2", "mem"), "need Intel's PEBS");

	assert_contains(list_output("skylake", "l1d:repl"), "  L1-dcache-load-misses\n");
	out = list_output("skylake", "dtlb-*-misses");
	assert_contains(out, "dTLB-store-misses");
	ck_assert_ptr_null(strstr(out, "dTLB-loads"));
	assert_contains(list_output("k8", "cpu/event=0xc2,inv/"), "r8000c2 on general 0-3\n");
}

TEST(the_command_explains_what_it_cannot_list, "")
{
	assert_contains(assert_status(RUN_TOOL("list", "cyles"), 125).err, "mean 'cycles'?");
	assert_contains(assert_status(RUN_TOOL("list", "xyz*"), 125).err, "no event matches");
	assert_contains(assert_status(RUN_TOOL("list", "--cpu", "zen22"), 125).err, "'zen2'?");
	assert_contains(assert_status(RUN_TOOL("list", "--types", "b"), 125).err,
			"no other argument");
}

static const char *text_at(struct json_object *root, const char *pointer)
{
	struct json_object *found;

	ck_assert_msg(!json_pointer_get(root, pointer, &found), "no %s", pointer);
	return json_object_get_string(found);
}

TEST(json_holds_the_same_and_keeps_users_text_as_text, "")
{
	struct json_object *root = json_tokener_parse(
		RUN_OK(tool_path(), "list", "-j", "--cpu", "skylake", "mem").out);

	ck_assert_str_eq(text_at(root, "/cpu_type"), "skylake");
	ck_assert_str_eq(text_at(root, "/events/0/name"), "mem-loads");
	ck_assert_str_eq(text_at(root, "/events/0/kind"), "memory");
	ck_assert_str_eq(text_at(root, "/events/0/supported"), "true");
	ck_assert_str_eq(text_at(root, "/events/0/encodings/0/select"), "0x1cd");
	ck_assert_str_eq(text_at(root, "/events/0/encodings/0/general_counters/3"), "3");
	assert_alike(text_at(root, "/events/0/encodings/0/event"), "r01cd/ldlat=30/", "skylake");

	root = json_tokener_parse(RUN_OK(tool_path(), "list", "-j", "cs/name='a\"\\b'/").out);
	ck_assert_str_eq(text_at(root, "/events/0/name"), "a\"\\b");
}
