// SPDX-License-Identifier: GPL-2.0
/* What `perfctr stat` counts by default, and its ways with long lists. */
#include <perfctr.h>
#include <stdlib.h>
#include <string.h>

#include "stat_helpers.h"

#define EVENT "instructions:u"

TEST_LOOP(the_default_table_has_ipc_for_root_and_member, "cpu", 2)
{
	char *table;

	need_pmu();
	if (_i)
		become_member();
	else
		need_root();
	table = RUN_OK(tool_path(), "stat", workload_path("loop")).err;
	assert_contains(table, _i ? " instructions:u " : " instructions ");
	assert_contains(table, "insn per cycle");
	assert_contains(table, "CPUs utilized");
	assert_contains(table, "seconds time elapsed");
	if (strstr(table, "<not counted>"))
		assert_contains(table, "--passes");
	else
		assert_contains(table, "of all branches");
}

TEST(detail_adds_what_fits_and_passes_count_the_rest, "")
{
	char *loop = workload_path("loop"), *csv;

	need_pmu();
	csv = STAT_CSV("--strict", "-ddd", "-e", EVENT, loop);
	assert_count(stat_value(csv, EVENT), LOOP_INSTRUCTIONS);
	assert_contains(csv, "<not counted>");
	assert_contains(csv, "L1-dcache-prefetches");

	csv = STAT_CSV("-ddd", "--passes", loop);
	ck_assert_ptr_null(strstr(csv, "<not counted>"));
	assert_contains(csv, "of all L1-dcache accesses");
}

TEST(passes_keep_a_long_list_exact, "cpu")
{
	char *csv;

	need_pmu();
	csv = STAT_CSV("--passes", "-e", stat_many_events(0, 12), workload_path("loop"));
	for (int i = 0; i < 12; i++)
		assert_count(stat_value(csv, format("i%d", i)), LOOP_INSTRUCTIONS);
}

TEST(passes_take_more_events_than_a_set_holds, "")
{
	char *csv;

	need_pmu();
	csv = STAT_CSV("--passes", "-e", stat_many_events(0, 40), "-e", stat_many_events(40, 30),
		       workload_path("loop"));
	for (int i = 0; i < 70; i++)
		assert_count(stat_value(csv, format("i%d", i)), LOOP_INSTRUCTIONS);
}

TEST(a_group_stays_in_one_pass, "")
{
	/* Each run is longer than the one before, so equal counts come from the same run. */
	static const char script[] = "echo >>\"$0\"; while read line; do \"$1\"; done <\"$0\"";
	char *list = "", *csv;

	need_pmu();
	for (int i = 0; i < 12; i += 2)
		list = format("%s{%s},", list, stat_many_events(i, 2));
	csv = STAT_CSV("--passes", "-e", "branches:u", "-e", list, "sh", "-c", script,
		       temp_path("runs"), workload_path("loop"));
	for (int i = 0; i < 12; i += 2)
		ck_assert_uint_eq(stat_value(csv, format("i%d", i)) / LOOP_INSTRUCTIONS,
				  stat_value(csv, format("i%d", i + 1)) / LOOP_INSTRUCTIONS);
	ck_assert_uint_gt(stat_value(csv, "i11"), stat_value(csv, "i0") + LOOP_INSTRUCTIONS);
}

/* How near the estimates are is the module's matter, and tested there. */
TEST(multiplexed_values_are_scaled_and_marked, "")
{
	char *csv;

	need_pmu();
	csv = STAT_CSV("--multiplex", "-e", stat_many_events(0, 12), workload_path("loop_long"));
	ck_assert_uint_eq(stat_occurrences(csv, "(estimated)"), 12);
	for (int i = 0; i < 12; i++) {
		assert_between(stat_value(csv, format("i%d", i)), LOOP_LONG_INSTRUCTIONS * 0.7,
			       LOOP_LONG_INSTRUCTIONS * 1.3);
		assert_between(atoi(stat_field(csv, format("i%d", i), STAT_PERCENT)), 1, 99);
	}
}

TEST(the_default_events_are_estimated_while_perf_takes_their_counters, "slow")
{
	char *table;

	need_pmu();
	need_root();
	need_program("perf");
	table = RUN_OK("perf", "stat", "-o", "/dev/null", "-e", "r1c4,r2c4,r3c4", tool_path(),
		       "stat", workload_path("loop_long"))
			.err;
	assert_contains(table, "estimated: perf's other users had the counters");
	ck_assert_ptr_null(strstr(table, "partial"));
}

TEST(metrics_in_shared_mode_never_pause_the_watchdog, "slow")
{
	need_direct("lease");
	set_watchdog(true);
	ck_assert_str_eq(RUN_OK(tool_path(), "stat", "-M", "IPC", "--mode", "shared", "cat",
				WATCHDOG)
				 .out,
			 "1\n");
}

TEST(repeats_run_the_command_so_often_and_show_the_spread, "")
{
	char *csv;

	need_pmu();
	csv = STAT_CSV("-r", "3", "-e", EVENT, workload_path("loop"));
	assert_count(stat_value(csv, EVENT), LOOP_INSTRUCTIONS);
	ck_assert_str_eq(stat_field(csv, EVENT, 1), "0.00%");
	ck_assert_str_eq(RUN_OK(tool_path(), "stat", "-r3", "-ecs", "echo", "run").out,
			 "run\nrun\nrun\n");
}

TEST(intervals_add_up_to_the_total, "")
{
	char *csv, *line;
	uint64_t sum = 0;
	double last = 0;
	int lines = 0;

	need_pmu();
	csv = STAT_CSV("-I", "5", "-e", EVENT, workload_path("loop_long"));
	for (; *(line = strsep(&csv, "\n")); lines++) {
		ck_assert_double_gt(atof(line), last);
		last = atof(line);
		sum += stat_value(line, EVENT);
	}
	ck_assert_int_gt(lines, 1);
	assert_count(sum, LOOP_LONG_INSTRUCTIONS);
}

TEST(topdown_shares_add_up_or_the_cpu_is_said_to_lack_them, "cpu")
{
	static const char *const names[] = { "retiring", "bad speculation", "frontend bound",
					     "backend bound" };
	struct command run;
	double sum = 0;

	need_pmu();
	run = RUN_TOOL("stat", "-x,", "--topdown", workload_path("loop"));
	if (!perfctr_topdown_events(NULL, NULL)) {
		assert_contains(assert_status(run, 125).err, "no top-down");
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		sum += atof(stat_field(assert_status(run, 0).err, names[i], -1));
	ck_assert_double_eq_tol(sum, 100, 0.25);
}

TEST(results_go_to_the_file_alone_and_can_be_appended, "")
{
	char *file = temp_path("results");

	write_file(file, "old\n");
	ck_assert_str_eq(RUN_OK(tool_path(), "stat", "-x\\t", "-e", "cs", "-o", file, "true").err,
			 "");
	RUN_OK(tool_path(), "stat", "-x;", "-e", "cs", "-o", file, "--append", "true");
	ck_assert_uint_eq(stat_occurrences(read_file(file), "\n"), 2);
	assert_contains(read_file(file), "\t\tcs\t");
	assert_contains(read_file(file), ";;cs;");
}
