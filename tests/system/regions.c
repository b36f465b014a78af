// SPDX-License-Identifier: GPL-2.0
/* libperfctr-regions under `perfctr regions`. tests/regions/scenes.c has the programs. */
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness.h"
#include "stat_helpers.h"

#define PROGRAM(name) build_path("tests/regions/" name)
#define SCENES PROGRAM("scenes")
#define REGIONS(...) RUN_TOOL("regions", "-x,", __VA_ARGS__)
#define COUNT(...) (assert_status(REGIONS("-e", "instructions:u", __VA_ARGS__), 0).err)
#define REPORT(...) (assert_status(RUN_TOOL("regions", "report", "-x,", __VA_ARGS__), 0).out)

struct row {
	unsigned int over;
	uint64_t sum, least, most;
	char marks[32];
};

/* `start` is the row's region, quantity and scope. */
static struct row find_row(const char *csv, const char *start)
{
	const char *line = strstr(csv, format("\n%s,", start));
	struct row row = {};
	int fields;

	ck_assert_msg(line, "no row %s in:\n%.2000s", start, csv);
	fields = sscanf(line + strlen(start) + 2,
			"%u,%" SCNu64 ",%" SCNu64 ",%*f,%" SCNu64 ",%31[^,]", &row.over, &row.sum,
			&row.least, &row.most, row.marks);
	ck_assert_int_ge(fields, 4);
	return row;
}

static struct row row_of(const char *csv, const char *region, const char *scope)
{
	return find_row(csv, format("%s,instructions:u,%s", region, scope));
}

#define assert_region(csv, region, calls, inclusive, exclusive, marked)                          \
	do {                                                                                     \
		ck_assert_uint_eq(find_row(csv, format("%s,calls,", region)).sum, calls);        \
		assert_count(row_of(csv, region, "inclusive").sum, inclusive);                   \
		assert_count(row_of(csv, region, "exclusive").sum, exclusive);                   \
		ck_assert_pstr_eq(format("%s", row_of(csv, region, "inclusive").marks), marked); \
	} while (0)

static void assert_no_problem(const char *csv)
{
	ck_assert_msg(stat_occurrences(csv, ",,\n") + 1 == stat_occurrences(csv, "\n"), "%.2000s",
		      csv);
}

static void assert_nested_scene(const char *csv)
{
	assert_region(csv, "outer", 1, 7160, 120, "");
	assert_region(csv, "inner", 3, 7030, 7000, "");
	assert_region(csv, "again", 3, 4040, 40, "");
	assert_region(csv, "empty", 1, 0, 0, "");
}

static void as_member(void)
{
	need_pmu();
	become_member();
}

TEST_LOOP(nested_and_recursive_regions_are_exact_however_built, "", 3)
{
	static const char *const builds[] = { "", "-O0", "-static" };
	char *csv;

	as_member();
	csv = COUNT("-e", "branches:u", format("%s%s", SCENES, builds[_i]), "nested");
	assert_nested_scene(csv);
	assert_count(find_row(csv, "inner,branches:u,exclusive").sum, 3497);
	assert_no_problem(csv);
}

TEST(the_default_events_count_for_a_member, "cpu")
{
	char *csv;

	become_member();
	csv = assert_status(REGIONS(SCENES, "nested"), 0).err;
	if (strstr(csv, "counting task-clock alone")) {
		need_no_pmu();
		ck_assert_uint_gt(find_row(csv, "outer,task-clock,inclusive").sum, 0);
		return;
	}
	assert_nested_scene(csv);
	ck_assert_uint_gt(find_row(csv, "outer,cycles:u,inclusive").sum, 0);
	assert_between(find_row(csv, "outer,task-clock:u,inclusive").sum, 1, 60000000000);
}

TEST(shared_mode_is_exact, "")
{
	need_pmu();
	need_root();
	set_setting(LEASE_PARAMETER, "never");
	ck_assert(in_shared_mode());
	become_member();
	assert_nested_scene(COUNT(SCENES, "nested"));
}

TEST(eight_unpinned_openmp_threads_each_count_their_block, "")
{
	struct row row;
	char *csv;

	as_member();
	setenv("OMP_NUM_THREADS", "8", 1);
	csv = COUNT(PROGRAM("parallel"));
	row = row_of(csv, "block", "inclusive");
	ck_assert_uint_eq(row.over, 8);
	assert_count(row.least, 100 * 100000);
	assert_count(row.most, 100 * 100000);
	assert_region(csv, "block", 800, 80000000, 80000000, "");
	assert_no_problem(csv);
}

/* Each overflow rewrites the state page, as a context switch does, and many fall into a read. */
TEST_LOOP(a_read_that_is_disturbed_adds_nothing, "", 2)
{
	const char *last = _i ? "task-clock" : "branch-misses:u";
	char *csv;

	as_member();
	csv = COUNT("-e", "cycles/period=7001/u,branches/period=1013/u", "-e", last, SCENES,
		    "repeated", "2000");
	assert_region(csv, "inner", 2000, 20000, 20000, "");
	assert_region(csv, "outer", 2000, 20000, 0, "");
}

TEST(a_change_in_the_way_of_reading_marks_that_region_alone, "")
{
	char *csv;

	need_direct("RDPMC");
	need_rig("the clocksource must be the TSC");
	become_member();
	csv = COUNT("-e", "task-clock", SCENES, "changing");
	assert_region(csv, "before", 1, 100, 100, "");
	assert_region(csv, "after", 1, 100, 100, "");
	assert_contains(row_of(csv, "across", "inclusive").marks, "estimated");
}

TEST(an_event_of_one_core_type_is_marked_on_the_other, "cpu")
{
	const char *event = "cpu_core/branches,name=big/u";
	char *csv;

	need_rig("CPU 0 must be a P-core, and CPU 1 an E-core");
	if (access("/sys/devices/cpu_atom", F_OK))
		skip("this CPU is not hybrid");
	as_member();
	csv = COUNT("-e", event, SCENES, "moving", "0");
	assert_region(csv, "first", 1, 100, 100, "");
	assert_region(csv, "second", 1, 200, 200, "");
	assert_contains(csv, "\nfirst,big,inclusive,1,49,49,49.00,49,,");
	assert_contains(csv, "\nsecond,big,inclusive,1,0,0,0.00,0,partial,");

	csv = COUNT("-e", event, SCENES, "moving", "1");
	assert_contains(csv, "\nfirst,big,inclusive,0,,,,,not counted,");
	assert_contains(csv, "\nsecond,big,inclusive,1,99,99,99.00,99,partial,");

	csv = COUNT("-e", event, SCENES, "moving_within");
	assert_contains(format("%s", find_row(csv, "outer,big,inclusive").marks), "partial");
}

TEST(names_are_text_and_a_buffer_may_be_reused, "")
{
	static const char *const names[] = {
		"\"a,b\"",
		"\"say \"\"hi\"\"\"",
		"\"two\nlines\"",
		"bad\\xff\\xc3",
		"größe",
		"'=1+1",
		"",
		"(null)",
	};
	char *csv;

	as_member();
	csv = COUNT(SCENES, "names");
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		ck_assert_uint_eq(find_row(csv, format("%s,calls,", names[i])).sum, 1);
	assert_region(csv, "first", 2, 500, 100, "");
	assert_region(csv, "second", 2, 600, 600, "");
}

TEST(thousands_of_names_each_keep_their_count, "")
{
	char *folder = temp_path("files");

	as_member();
	RUN_OK("env", format("PERFCTR_REGIONS_DIR=%s", folder),
	       "PERFCTR_REGIONS_EVENTS=instructions:u", SCENES, "many", "2000");
	if (in_rig())
		ck_assert_uint_eq(stat_occurrences(REPORT(folder), ",inclusive,1,20,20,"), 2000);
	else
		ck_assert_uint_eq(stat_occurrences(REPORT(folder), ",calls,,1,2,2,"), 2000);
}

TEST(a_stray_end_and_an_open_region_are_reported, "")
{
	char *csv;

	as_member();
	csv = COUNT(SCENES, "misused");
	assert_region(csv, "fine", 1, 50, 50, "");
	assert_region(csv, "outer", 1, 300, 0, "");
	assert_region(csv, "forgotten", 1, 300, 300, "partial");
	assert_between(row_of(csv, "open", "inclusive").sum, 351, 100000);
	assert_contains(row_of(csv, "open", "inclusive").marks, "partial");
	assert_contains(csv, "\nstray,,,,,,,,,stray-end,\"was ended with no begin 2 times");
	assert_contains(csv, "\nopen,,,,,,,,,left-open,");
	assert_contains(csv, "\nforgotten,,,,,,,,,left-open,");
}

TEST(a_million_open_regions_end_the_counting_but_not_the_program, "slow")
{
	as_member();
	assert_contains(assert_status(REGIONS("-e", "instructions", SCENES, "endless"), 125).err,
			"more than 1048576 regions open");
}

TEST(threads_that_leave_early_or_outlast_main_keep_their_counts, "")
{
	struct row done;
	char *csv;

	as_member();
	csv = COUNT("prlimit", "--nofile=16", SCENES, "threads");
	done = row_of(csv, "done", "inclusive");
	ck_assert_uint_eq(done.over, 41);
	assert_count(done.least, 100);
	assert_count(done.most, 300);
	assert_region(csv, "running", 1, 500, 0, "partial");
	ck_assert_uint_gt(row_of(csv, "left", "inclusive").least, 1000);
	assert_contains(csv, "left-open,\"was left open 40 times");
}

TEST(children_count_their_own_regions_after_fork_and_exec, "")
{
	char *csv;

	as_member();
	csv = COUNT(SCENES, "forks");
	assert_region(csv, "child", 2, 2000, 2000, "");
	assert_nested_scene(csv);
	ck_assert_uint_eq(find_row(csv, "parent,calls,").sum, 1);
	ck_assert_uint_eq(stat_occurrences(csv, ",no-exit,"), 1);
	ck_assert(!strstr(csv, "stray-end") && !strstr(csv, "left-open"));
}

TEST(a_killed_process_is_reported_and_keeps_its_counts, "")
{
	char *csv;

	as_member();
	csv = assert_status(REGIONS("-e", "instructions", SCENES, "killed"), 128 + SIGKILL).err;
	assert_region(csv, "done", 1, 1000, 1000, "");
	assert_region(csv, "main", 1, 1100, 100, "partial");
	assert_contains(csv, ",no-exit,\"scenes (pid ");

	csv = assert_status(REGIONS(SCENES, "killed_at_once"), 128 + SIGKILL).err;
	assert_contains(csv, ",no-exit,\"scenes (pid ");
}

TEST(a_report_can_be_made_while_the_program_runs, "slow")
{
	char *folder = temp_path("a/b"), *csv;
	struct command program;

	as_member();
	program = start_command(ARGV("env", format("PERFCTR_REGIONS_DIR=%s", folder), SCENES,
				     "stopped"),
				NULL);
	waitpid(program.pid, NULL, WUNTRACED);
	csv = REPORT(folder);
	assert_region(csv, "done", 1, 1000, 1000, "partial");
	assert_contains(csv, ",still-running,");
	kill(program.pid, SIGCONT);
	finish_command(&program);
	assert_no_problem(REPORT(folder));
}

TEST(two_runs_share_a_folder_and_each_shows_its_own, "slow")
{
	char *folder = temp_path("files"), *csv;

	as_member();
	assert_nested_scene(COUNT("-d", folder, SCENES, "nested"));
	assert_nested_scene(COUNT("-d", folder, SCENES, "nested"));
	csv = REPORT(folder);
	assert_region(csv, "outer", 2, 14320, 240, "");
	assert_contains(csv, ",several-runs,");
}

/* Each is process 1 of a pid namespace of its own, as in two containers with one host name. */
TEST(ranks_with_equal_pids_and_hosts_have_a_file_each, "slow")
{
	char *folder = temp_path("files"), *csv;

	need_pmu();
	need_root();
	setenv("SLURM_STEP_NUM_TASKS", "2", 1);
	for (int rank = 0; rank < 2; rank++) {
		setenv("SLURM_PROCID", format("%d", rank), 1);
		ck_assert_str_eq(COUNT("-d", folder, "unshare", "-pf", SCENES, "nested"), "");
	}
	csv = REPORT(folder);
	assert_region(csv, "outer", 2, 14320, 240, "");
	assert_no_problem(csv);
}

TEST(metrics_come_from_each_regions_counts, "")
{
	char *folder = temp_path("files");
	const char *row = "\nouter,IPC,inclusive,1,1,1,1,1,,";

	need_rig("cycles must equal instructions");
	as_member();
	assert_contains(assert_status(REGIONS("-M", "ipc", "-d", folder, SCENES, "nested"), 0).err,
			row);
	assert_contains(REPORT(folder, "-M", "IPC"), row);
}

TEST(events_that_dont_fit_are_refused_before_the_command_runs, "")
{
	struct command run;

	as_member();
	run = assert_status(REGIONS("-e", stat_many_events(0, 20), "echo", "ran"), 125);
	assert_contains(run.err, "don't fit on the counters together");
	ck_assert_str_eq(run.out, "");
}

TEST(a_file_that_cant_grow_ends_the_counting_but_not_the_program, "")
{
	struct command run;

	as_member();
	run = REGIONS("-e", "instructions", "sh", "-c",
		      "prlimit --fsize=8192 $0 many 100 && echo ran", SCENES);
	assert_status(run, 125);
	ck_assert_str_eq(run.out, "ran\n");
	assert_contains(run.err, "File too large");
	assert_region(run.err, "n0", 1, 10, 10, "partial");
}

TEST(a_program_may_close_every_descriptor_and_move, "")
{
	need_direct("RDPMC");
	become_member();
	assert_region(COUNT(SCENES, "daemonic"), "n99", 1, 10, 10, "");
}

TEST(a_file_that_got_the_number_of_a_threads_set_stays_open, "")
{
	as_member();
	assert_region(COUNT(SCENES, "closing"), "n0", 1, 10, 10, "");
}

TEST(a_child_that_cannot_make_its_file_is_reported, "")
{
	char *csv;

	as_member();
	csv = assert_status(REGIONS("-e", "instructions", SCENES, "starved"), 125).err;
	assert_region(csv, "parent", 1, 100, 100, "partial");
	assert_contains(csv, "cannot write a file: Too many open files");
}

TEST(a_child_that_outlives_the_command_is_reported, "")
{
	struct command run;

	as_member();
	run = assert_status(REGIONS("-e", "instructions", SCENES, "outlived"), 0);
	kill(atoi(run.out), SIGKILL);
	assert_region(run.err, "parent", 1, 100, 100, "partial");
	assert_contains(run.err, ",still-running,");
}

TEST(metrics_are_added_to_the_events_of_the_variable, "")
{
	char *csv;

	as_member();
	setenv("PERFCTR_REGIONS_EVENTS", "branches", 1);
	csv = assert_status(REGIONS("-M", "IPC", SCENES, "nested"), 0).err;
	assert_contains(csv, "\nouter,branches:u,inclusive,");
	assert_contains(csv, "\nouter,IPC,inclusive,");
}

TEST(a_programs_own_malloc_may_have_a_region, "")
{
	as_member();
	assert_region(COUNT("timeout", "20", PROGRAM("own_malloc")), "main", 1, 100, 100, "");
}

TEST(a_call_that_interrupts_another_is_reported, "")
{
	char *csv;

	as_member();
	csv = COUNT(SCENES, "interrupted");
	assert_region(csv, "main", 1, 100, 100, "partial");
	assert_contains(csv, "made 2 calls from within others");
}

TEST(a_set_user_id_program_ignores_the_environment, "")
{
	char *program = temp_path("scenes"), *folder = temp_path("files");

	need_root();
	RUN_OK("install", "-m", "4755", PROGRAM("scenes-static"), program);
	become_member();
	setenv("PERFCTR_REGIONS_DIR", folder, 1);
	if (strcmp(RUN_OK(program, "secure").out, "1\n"))
		skip("/tmp is mounted nosuid");
	ck_assert(access(folder, F_OK));
	RUN_OK(SCENES, "secure");
	ck_assert(!access(folder, F_OK));
}

static uint64_t cost_of_repeats(const char *count)
{
	return stat_value(STAT_CSV("-e", "instructions:u", PROGRAM("scenes-static"), "repeated",
				   count),
			  "instructions:u");
}

/* A repeat has four calls, a block of 10 and the loop. */
TEST(outside_the_command_a_call_takes_a_few_instructions, "")
{
	as_member();
	assert_between((cost_of_repeats("11000") - cost_of_repeats("01000")) / 10000, 12,
		       12 + 4 * 15);
}

TEST(the_cxx_guard_is_exact_and_outlives_its_name, "")
{
	char *csv;

	as_member();
	csv = COUNT(PROGRAM("guards"));
	assert_region(csv, "outer", 1, 1100, 100, "");
	assert_region(csv, "inner", 1, 1000, 1000, "");
	ck_assert_uint_eq(find_row(csv, "renamed,calls,").sum, 1);
	assert_no_problem(csv);
}

static char *run_example(const char *out, const char *const argv[2])
{
	struct command run;

	as_member();
	run = assert_status(REGIONS("-e", "instructions", argv[0], argv[1]), 0);
	ck_assert_str_eq(run.out, out);
	assert_no_problem(run.err);
	return run.err;
}

TEST(the_openmp_example_shows_its_imbalance, "")
{
	struct row row;

	setenv("OMP_NUM_THREADS", "4", 1);
	row = row_of(run_example("79401\n", ARGV(example_path("regions/openmp"))), "row",
		     "inclusive");
	ck_assert_uint_eq(row.over, 4);
	assert_between(row.most / row.least, 6, 7);
}

TEST(the_cxx_example_counts_its_sort, "")
{
	char *csv = run_example("500\n", ARGV(example_path("regions/guard")));

	assert_between(row_of(csv, "median of 1000", "inclusive").sum, 10000, 1000000);
}

TEST(the_fortran_example_counts_its_loop, "")
{
	char *csv = run_example("2002\n", ARGV(example_path("regions/series")));

	assert_count_between(row_of(csv, "nothing", "inclusive").sum, 0, 5);
	assert_between(row_of(csv, "series", "inclusive").sum, 1000, 1000000);
}

TEST(the_python_example_counts_its_function, "slow")
{
	char *csv;

	need_program("/usr/bin/python3");
	setenv("LD_LIBRARY_PATH", build_path("lib"), 1);
	csv = run_example("2997500500\n",
			  ARGV("/usr/bin/python3", build_path("../examples/regions/regions.py")));
	ck_assert_uint_eq(find_row(csv, "squares,calls,").sum, 2);
	ck_assert_uint_gt(row_of(csv, "squares", "inclusive").sum,
			  5 * row_of(csv, "main", "exclusive").sum);
}
