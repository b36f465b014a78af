// SPDX-License-Identifier: GPL-2.0
/* `perfctr stat` marks a result that lacks some of the work, and keeps the runs that are whole. */
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "stat_helpers.h"

/* Runs `script` under perfctr, with $0 a scratch file. A shell splits the options. */
static struct command count_script(const char *options, const char *script)
{
	return RUN("sh", "-c", format("exec \"$0\" stat %s sh -c \"$1\" \"$2\"", options),
		   tool_path(), script, temp_path("scratch"));
}

static const struct {
	const char *options, *mark;
} forms[] = {
	{ "-e cs", "(partial)\n" },
	{ "-e cs", "partial: the command left processes running" },
	{ "-e cs -x,", "(partial)\n" },
	{ "-e cs -j", "\"marks\": \"partial\"" },
	{ "-e cs -x, -I 10", "(partial)\n" },
	{ "-e cs -x, -r 2", "(partial)\n" },
	{ "-e user_time -x,", "(partial)\n" },
	{ "-e cs -x, --per-core-type", "(partial)\n" },
};

/* The script's child lives for as long as the FIFO has a writer, which is until the test ends. */
static char *leave_a_child(void)
{
	stat_open_fifo("lifeline");
	return format("exec 3<%s; cat <&3 &", temp_path("lifeline"));
}

TEST_LOOP(a_child_that_outlives_the_command_makes_the_counts_partial, "", ARRAY_SIZE(forms))
{
	become_member();
	assert_contains(assert_status(count_script(forms[_i].options, leave_a_child()), 0).err,
			forms[_i].mark);
}

static void assert_unmarked(struct command run, int status)
{
	assert_contains(assert_status(run, status).err, ",,cs,");
	ck_assert_msg(!strstr(run.err, "partial"), "%s", run.err);
}

TEST(a_child_that_is_waited_for_or_not_counted_leaves_no_mark, "")
{
	char *script = leave_a_child();

	assert_unmarked(count_script("-x, -e cs", "true & true & wait"), 0);
	assert_unmarked(count_script("-x, -e cs -i", script), 0);
	assert_unmarked(count_script("-x, -e cs -p $PPID", script), 0);
}

static const struct {
	const char *script;
	int status;
	bool in_first_pass;
} mishaps[] = {
	{ "[ -e $0 ] && kill -KILL $$; : >$0", 128 + SIGKILL, false },
	{ "[ -e $0 ] && exit 1; : >$0", 1, false },
	{ "[ -e $0 ] && exit; : >$0; kill -KILL $$", 128 + SIGKILL, true },
};

TEST_LOOP(a_pass_that_is_killed_or_fails_is_partial_and_the_others_are_not, "", ARRAY_SIZE(mishaps))
{
	char *csv;

	need_pmu();
	become_member();
	csv = assert_status(count_script(format("-x, --passes -e %s", stat_many_events(0, 12)),
					 mishaps[_i].script),
			    mishaps[_i].status)
		      .err;
	ck_assert_str_eq(stat_field(csv, "i0", STAT_METRIC + 1),
			 mishaps[_i].in_first_pass ? "(partial)" : "");
	ck_assert_str_eq(stat_field(csv, "i11", STAT_METRIC + 1),
			 mishaps[_i].in_first_pass ? "" : "(partial)");
}

TEST_LOOP(a_mean_with_a_killed_or_failed_run_is_partial, "", ARRAY_SIZE(mishaps))
{
	char *table = assert_status(count_script("-r 2 -e cs", mishaps[_i].script),
				    mishaps[_i].status)
			      .err;

	/* The event, and the three times. */
	ck_assert_uint_eq(stat_occurrences(table, "(partial)\n"), 4);
	assert_contains(table, "partial: a run was cut short");
}

TEST(runs_that_all_exit_alike_and_a_lone_killed_run_are_whole, "")
{
	assert_unmarked(count_script("-x, -e cs -r 2", "exit 1"), 1);
	assert_unmarked(count_script("-x, -e cs", "kill -KILL $$"), 128 + SIGKILL);
}

TEST(passes_that_never_ran_are_explained, "")
{
	need_pmu();
	assert_contains(assert_status(count_script(format("--passes -e %s",
							  stat_many_events(0, 12)),
						   "kill $PPID; exec sleep 100"),
				      128 + SIGTERM)
				.err,
			"<not counted>: the runs ended before every pass had one");
}

TEST(the_whole_runs_are_reported_when_the_target_exits_during_the_repeats, "")
{
	struct command run;
	pid_t target;

	become_member();
	target = fork();
	if (!target)
		for (;;)
			pause();
	/* The third run kills the target, and lasts until that is a zombie. */
	run = count_script(format("-e cs -r 10 -p %d", target),
			   format("echo >>$0; [ $(wc -l <$0) -lt 3 ] && exit; kill -KILL %1$d;"
				  "until grep -q zombie /proc/%1$d/status; do :; done",
				  target));
	assert_contains(assert_status(run, 125).err, "a target has exited");
	assert_contains(run.err, "(2 runs)");
	ck_assert_ptr_null(strstr(run.err, "partial"));
}

TEST(the_whole_runs_are_reported_when_the_command_no_longer_starts, "")
{
	char *program = temp_path("once");

	write_file(program, "#!/bin/sh\nrm \"$0\"\n");
	RUN_OK("chmod", "+x", program);
	assert_contains(assert_status(RUN_TOOL("stat", "-r", "3", "-e", "cs", program), 127).err,
			"(1 run)");
}
