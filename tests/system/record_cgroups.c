// SPDX-License-Identifier: GPL-2.0
/* `perfctr record -G` and --all-cgroups. */
#include <string.h>

#include "recording.h"

#define TOP "/sys/fs/cgroup/perfctr-record"
#define RECORD_COMMAND "$perfctr record -c 100000 "

/* `inside CGROUP N` runs N instructions there. The program starts outside, and then moves. */
#define INSIDE                                                                                        \
	"inside() { $w/hotspots await 10 split $2 >ready & until [ -s ready ]; do sleep 0.02; done\n" \
	"echo $! >" TOP "/$1/cgroup.procs; kill -10 $!; wait $!; rm ready; }; export -f inside\n"

static void make_cgroups(void)
{
	need_pmu();
	need_root();
	need_rig("it changes the machine's cgroups");
	undo_with("find " TOP " -depth -type d -exec rmdir {} +");
	RUN_OK("mkdir", "-p", TOP "/a/below", TOP "/b");
}

TEST(only_what_runs_in_the_cgroup_and_below_it_is_sampled, "")
{
	make_cgroups();
	SHELL(INSIDE RECORD_COMMAND "-a -e instructions:u -G perfctr-record/a "
				    "bash -c 'inside a/below 4000000; inside b 8000000'");
	assert_between(count_lines(SCRIPT("comm,ip,sym"), "hotspots .* (heavy|light)$"), 38, 41);
}

TEST(each_event_has_its_own_cgroup_or_none, "slow")
{
	const char *script;

	make_cgroups();
	SHELL(INSIDE RECORD_COMMAND
	      "-a -e instructions/name=x/u,instructions/name=all/u,instructions/name=y/u "
	      "-G 'perfctr-record/a,, /perfctr-record/b' bash -c 'inside a 4000000; inside b 8000000'");
	script = SCRIPT("event,ip,sym");
	assert_between(count_lines(script, "x: .* (heavy|light)$"), 38, 41);
	assert_between(count_lines(script, "y: .* (heavy|light)$"), 78, 81);
	assert_between(count_lines(script, "all: .* (heavy|light)$"), 117, 123);
}

TEST(all_cgroups_names_old_ones_and_one_that_is_gone_again, "slow")
{
	const char *report;

	make_cgroups();
	/* As systemd does. Until then the kernel tells nobody of a new cgroup. */
	write_file("/sys/fs/cgroup/cgroup.subtree_control", "+pids");
	SHELL(INSIDE RECORD_COMMAND "-e instructions:u --all-cgroups bash -c 'inside b 4000000\n"
				    "mkdir " TOP "/new; inside new 12000000; rmdir " TOP "/new'");
	report = PERF("report", "--stdio", "--sort", "cgroup", "--percentage", "relative",
		      "--symbols", "heavy,light", "--fields", "overhead,cgroup,sym");
	assert_share(report, "/perfctr-record/b ", 23, 27);
	assert_share(report, "/perfctr-record/new ", 73, 77);
}

TEST(an_ordinary_user_gets_the_name_of_a_new_cgroup, "slow")
{
	make_cgroups();
	RUN_OK("chown", "-R", format("%d", TEST_UID), TOP);
	write_file(TOP "/a/cgroup.procs", "0");
	become_member();
	SHELL(INSIDE RECORD_COMMAND "-e instructions:u --all-cgroups bash -c 'mkdir " TOP
				    "/new; inside new 4000000'");
	assert_share(PERF("report", "--stdio", "--sort", "cgroup"), "/perfctr-record/new *$", 20,
		     100);
	assert_contains(assert_status(TRY_SHELL(RECORD_COMMAND "-a -G perfctr-record true"), 125)
				.err,
			"CAP_PERFMON");
}
