// SPDX-License-Identifier: GPL-2.0
/* Imported names in the parser and in listings, and what stands in for them. */
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lists.h"
#include "parsing.h"

static const char events[] =
	"[{'EventName': 'MY.STALLS', 'EventCode': '0xa6', 'UMask': '0x4', 'CounterMask': '2',"
	"  'Invert': '1', 'EdgeDetect': '1', 'BriefDescription': 'Cycles of a wombat stall'},"
	" {'EventName': 'MY.WIDE', 'EventCode': '0xc4', 'UMask': '1', 'UMaskExt': '2'},"
	" {'EventName': 'MY.RS', 'EventCode': '0xa2', 'UMask': '4'},"
	" {'EventName': 'MY.A_B', 'EventCode': '0x51'}, {'EventName': 'MY.A.B', 'EventCode': '0x52'},"
	" {'EventName': 'MY.SECOND', 'EventCode': '0xb1', 'Counter': '2'},"
	" {'EventName': 'MY.FOUR', 'EventCode': '0xb1', 'Counter': '0,1,2,3'},"
	" {'EventName': 'MY.FOUR_ALWAYS', 'EventCode': '0xb1', 'Counter': '0,1,2,3',"
	"  'CounterHTOff': '0,1,2,3'},"
	" {'EventName': 'MY.LOADS', 'EventCode': '0xd0', 'UMask': '0x81', 'PEBScounters': '1'},"
	" {'EventName': 'MY.BOTH_THREADS', 'EventCode': '0x3c', 'AnyThread': '1'},"
	" {'EventName': 'MY.BAD_BITS', 'EventCode': '0xb7', 'UMask': '1', 'MSRIndex': '0x1a6',"
	"  'MSRValue': '0x4000000000000000'},"
	" {'EventName': 'MY.NEW_MSR', 'EventCode': '0xb7', 'UMask': '1', 'MSRIndex': '0x3e0',"
	"  'MSRValue': '1'},"
	" {'EventName': 'OFFCORE_RESPONSE:request=A:response=B.C', 'EventCode': '0xB7, 0xBB',"
	"  'UMask': '1', 'MSRIndex': '0x1a6,0x1a7', 'MSRValue': '0x10001'},"
	" {'EventName': 'UOPS_ISSUED.ANY', 'EventCode': '0x77', 'UMask': '7'},"
	" {'EventName': 'CPU_CLK_UNHALTED.REF', 'Counter': 'Fixed counter 3'},"
	" {'EventName': 'MY.SMALL', 'EventCode': '0x71', 'Unit': 'cpu_atom', 'Counter': '1'}]";

TEST(every_field_of_a_listed_event_is_kept, "")
{
	import_for_every_cpu(events);
	assert_alike("MY.STALLS", "cpu/event=0xa6,umask=4,cmask=2,inv,edge/", "skylake");
	assert_alike("cpu_core/MY.WIDE/", "cpu_core/event=0xc4,umask=0x201/", "arrowlake");
	assert_alike("offcore_response.a.b.c", "cpu/event=0xb7,umask=1,offcore_rsp=0x10001/",
		     "skylake");
	assert_alike("CPU_CLK_UNHALTED.REF", "r0300", "nehalem");
}

TEST(a_name_is_found_as_people_spell_it, "")
{
	static const char *const cases[][2] = {
		{ "my:stalls:u", "MY.STALLS:u" },
		{ "MY:RS", "r04a2" },
		{ "my.a_b", "r0051" },
		{ "MY:A:B", "r0052" },
		{ "OFFCORE_RESPONSE:request=A:response=B.C", "OFFCORE_RESPONSE.A.B_C" },
		{ "MY.RS:c=3:i", "cpu/MY.RS,cmask=3,inv/" },
		{ "MY.RS:c3:e1:i0", "MY.RS/cmask=3,edge/" },
		{ "MY.RS:k:c1", "cpu/MY.RS,cmask=1/k" },
		{ "MY.RS:u0x80", "r80a2" },
		{ "OFFCORE_RESPONSE.A.B.C:ocr_msr_val=0x10002", "cpu/r01b7,config1=0x10002/" },
	};

	import_for_every_cpu(events);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_alike(cases[i][0], cases[i][1], "skylake");
	assert_rejected("MY.RS:c=256", "skylake", ENOENT, "unknown event");
	assert_rejected("MY.RS:c1:c2", "skylake", ENOENT, "unknown event");
	assert_rejected("MY.RS:D", "skylake", EINVAL, "modifier 'D'");
	assert_rejected("MY.STALS", "skylake", ENOENT, "did you mean 'MY.STALLS'?");
}

TEST(the_list_wins_over_libpfm_and_our_own_tables, "")
{
	assert_alike("UOPS_ISSUED.ANY", "r010e", "skylake");
	import_for_every_cpu(events);
	assert_alike("UOPS_ISSUED.ANY", "r0777", "skylake");
	assert_alike("UOPS_ISSUED:ANY:c=1", "r1000777", "skylake");
	assert_alike("INST_RETIRED.ANY", "r00c0", "skylake");
}

TEST(a_hybrids_name_counts_on_the_core_types_whose_list_has_it, "")
{
	import_for_every_cpu(events);
	ck_assert_uint_eq(parse_one("MY.RS", "alderlake").cores, 1);
	ck_assert_uint_eq(parse_one("MY.SMALL", "alderlake").cores, 2);
	ck_assert_uint_eq(parse_one("MY.SMALL", "alderlake").barred, PERFCTR_BARRED(1, 0x3d));
	assert_rejected("cpu_core/MY.SMALL/", "alderlake", EOPNOTSUPP, "another core type");
	assert_rejected("MY.SMALL", "skylake", ENOENT, "unknown event");
}

static int get_counters(const struct perfctr_entry *entry, void *context)
{
	(void)context;
	return entry->reason ? -(int)entry->reason : (int)entry->encoding[0]->general;
}

static int counters_of(const char *event, const char *cpu_type)
{
	return perfctr_list(event, cpu_type, get_counters, NULL, NULL);
}

TEST(a_lists_constraints_narrow_the_modules_and_never_widen_them, "")
{
	import_for_every_cpu(events);
	ck_assert_int_eq(counters_of("MY.SECOND", "skylake"), 0x4);
	ck_assert_uint_eq(parse_one("MY.SECOND", "skylake").barred, 0xfb);
	ck_assert_uint_eq(parse_one("MY.FOUR", "skylake").barred, 0);
	ck_assert_uint_eq(parse_one("MY.FOUR_ALWAYS", "skylake").barred, 0xf0);
	ck_assert_int_eq(counters_of("MY.FOUR", "icelake"), 0xf);
	ck_assert_int_eq(counters_of("MY.LOADS", "icelake"), 0xf);
	ck_assert_int_eq(counters_of("MY.LOADS:p", "icelake"), 0x2);
	ck_assert_int_eq(counters_of("{MY.LOADS}:p", "icelake"), 0x2);
	ck_assert_int_eq(counters_of("MY.BOTH_THREADS", "skylake"), -PERFCTR_RESERVED_BITS);
	ck_assert_int_eq(counters_of("MY.BAD_BITS", "skylake"), -PERFCTR_RESERVED_BITS);
	assert_rejected("MY.NEW_MSR", "skylake", EOPNOTSUPP, "MSR 0x3e0");
}

TEST(only_a_vendors_name_opens_a_table, "")
{
	int watch = inotify_init1(IN_NONBLOCK);
	char seen[4096];

	import_for_every_cpu(events);
	ck_assert_int_ge(inotify_add_watch(watch, temp_path("data"), IN_OPEN), 0);
	parse_with("cycles,LLC-loads:u,r00c0,cpu/event=0xc0/,cpu/branches,cmask=1/,cs", "skylake",
		   0);
	ck_assert_int_eq(read(watch, seen, sizeof(seen)), -1);
	parse_one("MY.RS", "skylake");
	ck_assert_int_gt(read(watch, seen, sizeof(seen)), 0);
	parse_one("MY.SECOND", "skylake");
	ck_assert_int_eq(read(watch, seen, sizeof(seen)), -1);
}

TEST(a_damaged_table_is_named_wherever_it_was_cut, "")
{
	char *path = temp_path("data/skylake.events"), *whole;

	import_for_every_cpu(events);
	whole = read_file(path);
	for (int length = strlen(whole) - 2; length >= 0; length -= 7) {
		write_file(path, format("%.*s", length, whole));
		assert_rejected("MY.STALLS", "skylake", EBADMSG, path);
	}
	parse_one("cycles", "skylake");
	write_file(path, "perfctr\tevents\t2\nwhatever comes next\n");
	assert_rejected("MY.STALLS", "skylake", EPROTO, "run 'perfctr import' again");
	assert_contains(assert_status(RUN_TOOL("list", "--cpu=skylake"), 125).err, path);
}

TEST(list_searches_names_and_descriptions, "")
{
	char *found;

	import_for_every_cpu(events);
	found = RUN_OK(tool_path(), "list", "--cpu=skylake", " WOMBAT stall").out;
	assert_contains(found, "  MY.STALLS\n");
	ck_assert_ptr_null(strstr(found, "MY.RS"));
	assert_status(RUN_TOOL("list", "--cpu=skylake", "ombat"), 125);
	assert_contains(RUN_OK(tool_path(), "list", "-j", "--cpu=skylake", "my.sec").out,
			"lists/all v1");
}

static void need_a_listed_cpu(void)
{
	const char *type = perfctr_find_cpu_type(NULL, NULL);

	if (strstr(type, "unlisted") || !strcmp(type, "generic"))
		skip("this machine's CPU has no type of its own");
}

TEST(with_nothing_imported_the_command_asks_perf_and_then_says_how_to_import, "")
{
	char *perf =
		write_list("bin/perf",
			   "#!/bin/sh\ncat <<END\ncache:\n"
			   "  her.other\n       [Not it]\n"
			   "        cpu/event=0x11,period=0x100/\x20\n"
			   "  her.event\x20\n       [Reads and/or writes,\n"
			   "        event=0x22/]\n"
			   "        cpu/event=0x51,period=0x186a3,umask=0x20/\x20\n"
			   "  her.event\n        cpu_core/event=0x51,umask=0x20/\n"
			   "  her.ocr\n        cpu/event=0xb7,umask=1,offcore_rsp=$VALUE/\n"
			   "  her.ocr\n        cpu_core/event=0xb7,umask=1,offcore_rsp=$VALUE/\n"
			   "END\n");

	need_a_listed_cpu();
	chmod(perf, 0755);
	setenv("PATH", format("%s:/usr/bin:/bin", temp_path("lists/bin")), 1);
	assert_contains(RUN_OK(tool_path(), "list", "HER.EVENT:u").out, "r2051");
	assert_contains(assert_status(RUN_TOOL("list", "her.typo"), 125).err, "perfctr import DIR");
	assert_rejected("her.event", NULL, ENOENT, "perfctr import DIR");

	/* If no offcore value has more than 32 bits, perf has cut them all short. */
	setenv("VALUE", "0x3f803c0004", 1);
	RUN_OK(tool_path(), "list", "her.ocr");
	setenv("VALUE", "0x803c0004", 1);
	assert_status(RUN_TOOL("list", "her.ocr"), 125);

	import_for_every_cpu(events);
	ck_assert_ptr_null(strstr(assert_status(RUN_TOOL("list", "her.event"), 125).err, "import"));

	setenv("PERFCTR_DATA", temp_path("none"), 1);
	setenv("PATH", temp_path("none"), 1);
	ck_assert_ptr_null(strstr(assert_status(RUN_TOOL("list", "her.event"), 125).err, "sh:"));
}

TEST(this_machine_takes_only_the_list_for_its_own_model, "")
{
	const char *type = perfctr_find_cpu_type(NULL, NULL);
	bool hybrid = perfctr_event_table(type, PERFCTR_CORE_EFFICIENT, 0);
	char *models = "0:ffff";

	for (int model = 1; model < 256; model++)
		models = format("%s %x:ffff", models, model);
	write_list(
		format("%s%s.events", type, hybrid ? ".cpu_core" : ""),
		format("perfctr\tevents\t1\r\nlist\t0:0\tother\r\nevent\tA.B\t11\t0\t0\t0\t0\t0\t\r\n"
		       "\r\nlist\t%s\tmine\r\nevent\tA.B\t22\t0\t0\t0\t0\t0\t\r\nend\r\n",
		       models));
	setenv("PERFCTR_DATA", temp_path("lists"), 1);
	ck_assert_uint_eq(parse_one("A.B", NULL).code[0].config, 0x22);
}
