// SPDX-License-Identifier: GPL-2.0
/* `perfctr import`: what it reads, where it writes, and what a failure leaves. */
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../../lib/names/data_folder.h"
#include "lists.h"
#include "parsing.h"

#define LINUX_HEADING "Family-model,Version,Filename,EventType\n"
#define INTEL_HEADING \
	"Family-model,Version,Filename,EventType,Core Type,Native Model ID,Core Role Name\n"
#define SKYLAKE_ROW "GenuineIntel-6-(4E|5E),v9,skl,core\n"

static char *one_event(int code)
{
	return format("[\n{'EventName': 'MY.EVENT', 'EventCode': '%#x'}\n]\n", code);
}

static uint64_t my_event(const char *cpu_type)
{
	return parse_one("my.event", cpu_type).code[0].config;
}

static void import_skylake(int code)
{
	write_list("mapfile.csv", LINUX_HEADING SKYLAKE_ROW);
	write_list("skl/a.json", one_event(code));
	assert_status(import_lists(), 0);
}

TEST(linuxs_layout_gives_each_type_its_own_list, "")
{
	write_list("mapfile.csv", LINUX_HEADING "GenuineIntel-6-55-[56789ABCDEF],v1,clx,core\n"
						"GenuineIntel-6-55-[01234],v1,skx,core\n"
						"GenuineIntel-6-57,v1,knl,core\n"
						"GenuineIntel-6-8F,v1,absent,core\n"
						"AuthenticAMD-25-[[:xdigit:]],v1,amdzen3,core\n"
						"AuthenticAMD-25-[[:xdigit:]]+,v1,amdzen4,core\n");
	write_list("clx/a.json", one_event(1));
	write_list("skx/a.json", one_event(2));
	write_list("skx/metricgroups.json", "{'Group': 'What it is for'}");
	write_list("skx/uncore.json",
		   "[{'EventName': 'UNC_X.Y', 'EventCode': '1', 'Unit': 'CHA'}]");
	write_list("knl/a.json", one_event(3));
	write_list("amdzen3/a.json", one_event(4));
	write_list("amdzen4/a.json", one_event(0x1c5));
	assert_contains(assert_status(import_lists(), 0).out, "skylake-server");

	ck_assert_uint_eq(my_event("skylake-server"), 2);
	ck_assert_uint_eq(my_event("zen3"), 4);
	ck_assert_uint_eq(my_event("zen4"), 0x1000000c5);
	assert_rejected("my.event", "intel-unlisted", ENOENT, "unknown event");
	assert_rejected("my.event", "sapphirerapids", ENOENT, "unknown event");
	assert_rejected("UNC_X.Y", "skylake-server", ENOENT, "unknown event");
	assert_contains(read_file(temp_path("data/skylake-server.events")), "\nlist\t55:ffe0\t");
	ck_assert_ptr_null(strstr(read_file(temp_path("data/zen3.events")), "amdzen4"));
}

TEST(intels_layout_gives_each_core_type_its_own_list, "")
{
	struct perfctr_event event;

	write_list("mapfile.csv", INTEL_HEADING
		   "GenuineIntel-6-C5,V1,/ARL/e.json,hybridcore,0x20,0x3,Atom\n"
		   "GenuineIntel-6-C5,V1,/ARL/lp.json,hybridcore,0x20,0x2,LowPower_Atom\n"
		   "GenuineIntel-6-C5,V1,/ARL/p.json,hybridcore,0x40,0x3,Core\n"
		   "GenuineIntel-6-C5,V1,/ARL/unread.json,uncore,,,\n");
	write_list("ARL/p.json", format("{'Header': {}, 'Events': %s}", one_event(1)));
	write_list("ARL/e.json", one_event(2));
	write_list("ARL/lp.json", one_event(3));
	assert_status(import_lists(), 0);

	event = parse_one("MY.EVENT", "arrowlake-h");
	ck_assert_uint_eq(event.cores, 7);
	for (unsigned int core = 0; core < 3; core++)
		ck_assert_uint_eq(event.code[core].config, core + 1);
}

TEST(a_linux_source_tree_and_files_saved_on_windows_are_read, "")
{
	write_list("tools/perf/pmu-events/arch/x86/mapfile.csv",
		   "\357\273\277Family-model,Version,Filename,EventType\r\n\r\n# mine\r\n"
		   " 'genuineintel-6-5e' , v9 , skl , Core \r\n,,,\r\n");
	write_list(
		"tools/perf/pmu-events/arch/x86/skl/a.json",
		"\xef\xbb\xbf[\r\n{'EventName': 'MY.EVENT', 'EventCode': 81, 'UMask': ' 0X2 ',\r\n"
		"'BriefDescription': 'Two\\tlines\\nend'}]\r\n\r\n");
	assert_status(import_lists(), 0);
	ck_assert_uint_eq(my_event("skylake"), 0x0251);
	assert_contains(RUN_OK(tool_path(), "list", "--cpu=skylake", "my.event").out,
			"Two lines end\n");
}

TEST(an_import_replaces_its_own_types_and_keeps_the_others, "")
{
	import_for_every_cpu(one_event(1));
	ck_assert_uint_eq(my_event("skylake"), 1);
	import_skylake(2);
	ck_assert_uint_eq(my_event("skylake"), 2);
	ck_assert_uint_eq(my_event("zen4"), 1);
}

static const struct damage {
	const char *file, *text, *words;
} damages[] = {
	{ "zen/b.json", "[{'EventName': 'A', 'EventCode': '0x1'}", "is cut short" },
	{ "zen/b.json", "", "is cut short" },
	{ "zen/b.json", "[]\n]", "damaged at line 2" },
	{ "zen/b.json", "[{'EventName': 'A\xff'}]", "damaged at line 1" },
	{ "zen/b.json", "{'Header': 1}", "no list of events" },
	{ "zen/b.json", "[7]", "entry 1 is no event" },
	{ "zen/b.json", "[{'EventCode': '1'}]", "has no name" },
	{ "zen/b.json", "[{'EventName': 'A'}]", "no EventCode" },
	{ "zen/b.json", "[{'EventName': 'A', 'EventCode': '0xZZ'}]", "its EventCode" },
	{ "zen/b.json", "[{'EventName': 'A', 'EventCode': '-1'}]", "its EventCode" },
	{ "zen/b.json", "[{'EventName': 'A', 'EventCode': ['1']}]", "its EventCode" },
	{ "zen/b.json", "[{'EventName': 'A', 'EventCode': '1', 'CounterMask': '256'}]",
	  "CounterMask" },
	{ "zen/b.json", "[{'EventName': 'A', 'EventCode': '1', 'Counter': '0,x'}]", "its Counter" },
	{ "zen/b.json", "[{'EventName': 'A,B', 'EventCode': '1'}]", "a name has only" },
	{ "zen/b.json", "[{'MetricName': 'm', 'MetricExpr': 'a +'}]", "'m': its formula is wrong" },
	{ "mapfile.csv", LINUX_HEADING SKYLAKE_ROW "AuthenticAMD-25-11,v1,z", "at line 3" },
	{ "mapfile.csv", LINUX_HEADING SKYLAKE_ROW "AuthenticAMD-25-11,v1,zen,co", "at line 3" },
	{ "mapfile.csv", LINUX_HEADING SKYLAKE_ROW "AuthenticAMD-25-[1,v1,zen,core", "no pattern" },
	{ "mapfile.csv", "", "names no list" },
};

TEST_LOOP(a_damaged_list_is_named_and_changes_no_table, "", ARRAY_SIZE(damages))
{
	struct command run;

	import_skylake(1);
	write_list("mapfile.csv", LINUX_HEADING SKYLAKE_ROW "AuthenticAMD-25-11,v1,zen,core\n");
	write_list("skl/a.json", one_event(2));
	write_list("zen/a.json", one_event(2));
	write_list(damages[_i].file, damages[_i].text);
	run = assert_status(import_lists(), 125);
	assert_contains(run.err, damages[_i].file);
	assert_contains(run.err, damages[_i].words);
	ck_assert_uint_eq(my_event("skylake"), 1);
	ck_assert_str_eq(RUN_OK("ls", "-A", temp_path("data")).out, "skylake.events\n");
}

TEST(a_table_that_cannot_be_written_changes_no_other, "")
{
	char *before;

	import_for_every_cpu(one_event(1));
	RUN_OK("rm", temp_path("data/haswell.events"));
	RUN_OK("mkdir", temp_path("data/haswell.events"));
	before = RUN_OK("ls", "-A", temp_path("data")).out;
	write_list("all/all.json", one_event(2));
	assert_contains(assert_status(import_lists(), 125).err, "haswell.events");
	ck_assert_uint_eq(my_event("nehalem"), 1);
	ck_assert_uint_eq(my_event("zen4"), 1);
	ck_assert_str_eq(RUN_OK("ls", "-A", temp_path("data")).out, before);
}

TEST(a_folder_with_no_lists_is_told_what_to_name, "")
{
	assert_contains(assert_status(import_lists(), 125).err, "No such file");
	write_list("other", "");
	assert_contains(assert_status(import_lists(), 125).err, "perfmon repository");
	mkfifo(temp_path("lists/mapfile.csv"), 0600);
	assert_contains(assert_status(import_lists(), 125).err, "not a plain file");
	assert_contains(assert_status(RUN_TOOL("import"), 125).err, "one folder");
	ck_assert_int_eq(access(temp_path("data"), F_OK), -1);
}

static char *folders(void)
{
	char path[PATH_MAX], *all = "";

	for (unsigned int i = 0; pfc_data_folder(i, path); i++)
		all = format("%s%s;", all, path);
	return all;
}

TEST(the_variable_comes_first_then_the_users_folder_then_the_systems, "")
{
	setenv("PERFCTR_DATA", "/mine", 1);
	setenv("XDG_DATA_HOME", "/xdg", 1);
	setenv("HOME", "/home/me", 1);
	ck_assert_str_eq(folders(), "/mine;");
	setenv("PERFCTR_DATA", "", 1);
	if (!geteuid()) {
		ck_assert_str_eq(folders(), "/var/lib/perfctr;");
		ck_assert_int_eq(seteuid(TEST_UID), 0);
	}
	ck_assert_str_eq(folders(), "/xdg/perfctr;/var/lib/perfctr;");
	setenv("XDG_DATA_HOME", "relative", 1);
	ck_assert_str_eq(folders(), "/home/me/.local/share/perfctr;/var/lib/perfctr;");
}
