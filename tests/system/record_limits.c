// SPDX-License-Identifier: GPL-2.0
/* `perfctr record` at the limits: the marks on its last line, and its rings. */
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "recording.h"

#define CLOCK "-e", "cpu-clock:u"

TEST(the_last_line_says_when_tasks_were_missed, "")
{
	need_root();
	set_setting("/sys/module/perfctr/parameters/max_tasks", "2");
	ck_assert_ptr_null(strstr(RECORD(CLOCK, HOTSPOTS, "split", "4").last_line, "partial"));
	assert_contains(RECORD(CLOCK, HOTSPOTS, "child", "4").last_line,
			"; partial: tasks or CPUs were missed;");
}

TEST(the_last_line_says_when_a_child_outlives_the_command, "")
{
	static const char script[] = "mkfifo gate; exec 5<>gate; $perfctr record -e cpu-clock:u $1 "
				     "sh -c 'read x <&5 &'; echo >&5; rm gate";

	assert_contains(recorded(SHELL(script)).last_line,
			"; partial: a child outlived the command;");
	ck_assert_ptr_null(strstr(recorded(SHELL(script, "-i")).last_line, "partial"));
}

TEST(the_last_line_says_when_records_of_mappings_were_lost, "")
{
	assert_contains(
		RECORD(CLOCK, "-m", "1", "sh", "-c",
		       "kill -STOP $PPID; for i in 1 2 3 4 5 6 7 8 9 10 11 12; do \"$0\"; done; kill -CONT $PPID",
		       HOTSPOTS)
			.last_line,
		"records of tasks and mappings lost;");
}

/* The processes die with the test. */
static const char *start_idle_processes(unsigned int nr)
{
	const char *pids = "";

	while (nr--) {
		pid_t pid = fork();

		ck_assert_int_ge(pid, 0);
		while (!pid)
			pause();
		pids = format("%s %d", pids, pid);
	}
	return pids;
}

static void limit_locked_pages(rlim_t pages)
{
	ck_assert_int_eq(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ pages * 4096, pages * 4096 }),
			 0);
}

/* In the second round another recording has taken three quarters of the limit. */
TEST_LOOP(the_default_rings_fit_a_dozen_processes, "", 2)
{
	unsigned int cpus = raw_info(0).cpus_available;
	const char *pids;

	limit_locked_pages(cpus * 172);
	become_member();
	prctl(PR_SET_DUMPABLE, 1);
	pids = start_idle_processes(12);
	if (_i)
		SHELL("$perfctr record -e cpu-clock:u -B -i -m 128 -o outer -p $PPID -- "
		      "$perfctr record -e cpu-clock:u -p \"$1\" true",
		      pids);
	else
		RECORD(CLOCK, "-p", pids, "true");
}

TEST(rings_that_cannot_fit_are_refused_with_the_remedy, "")
{
	struct command command;

	limit_locked_pages(4);
	become_member();
	prctl(PR_SET_DUMPABLE, 1);
	command = RUN_TOOL("record", "-o", RECORDING_PATH, CLOCK, "-p", start_idle_processes(3),
			   "true");
	assert_contains(assert_status(command, 125).err, "name fewer tasks");
	ck_assert_str_eq(RUN_OK("ls", temp_path("")).out, "");
}
