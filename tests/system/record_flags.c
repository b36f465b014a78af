// SPDX-License-Identifier: GPL-2.0
/* What perf record's flags do in `perfctr record`. tests/unit/record_usage.c walks all of them. */
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "recording.h"

#define INSTRUCTIONS "-e", "instructions:u", "-c", "100000"
#define RECORD_COMMAND "$perfctr record -e instructions:u -c 100000 "
#define ENDLESS "$w/hotspots split 1000000000000000"

/* `tell COMMAND` waits for the recorder's acknowledgement. */
#define WITH_CONTROL                                                               \
	"mkfifo c k; tell() { echo \"$1\" >c; read -rd '' <k; }; export -f tell\n" \
	"$perfctr record -c 100000 --control fifo:c,k "

/* The threads move between CPUs, and one process takes samples between those of the other. */
TEST(a_group_that_is_read_at_its_leaders_samples_gives_each_threads_own_counts, "")
{
	size_t exact = 0, members = 0;
	char *rest, *line, name[32];
	uint64_t period;

	need_pmu();
	need_rig("a real CPU's skid varies");
	need_cpus(2);
	become_member();
	RECORD("-e", "{instructions,branches}:S", "-c", "100000", "sh", "-c",
	       "for c in 0 1; do \"$0\" cpu $c split 8000000 cpu $((1 - c)) split 8000000 & done; wait",
	       HOTSPOTS);
	for (rest = SCRIPT("period,event,ip,sym"); (line = strtok_r(rest, "\n", &rest));) {
		if (sscanf(line, "%" SCNu64 " %31s", &period, name) != 2 || period > 100100)
			ck_abort_msg("%s", line);
		exact += !strcmp(name, "instructions:u:") && period > 99900;
		members += !strcmp(name, "branches:u:") && period > 9990 && period < 10010;
	}
	assert_between(exact, 320, 330);
	assert_between(members, 310, 320);
}

TEST(an_event_beside_a_group_keeps_its_own_samples, "slow")
{
	const char *script;

	need_pmu();
	need_root();
	RECORD("-a", "-e", "{instructions:uS,branches:u},branches/name=own,period=20000/u", "-c",
	       "100000", "-g", "-d", HOTSPOTS, "split", "8000000");
	script = PERF("script", "-G", "-F", "period,event,ip,sym");
	assert_between(count_lines(script, " 20000 +own: .* heavy$"), 28, 32);
	assert_between(count_lines(script, " (999.|1000.) +branches:u: .* heavy$"), 50, 61);
	assert_contains(PERF("evlist", "-g"), "{instructions:u,branches:u}\n");
}

TEST(stat_gives_each_threads_count_to_perf_report, "")
{
	need_pmu();
	need_rig("a real CPU's count is not exact");
	RECORD("-e", "instructions:u,branches:u", "-s", "-c", "1000000", workload_path("loop"));
	ck_assert_uint_eq(count_lines(PERF("report", "--stdio", "-T"),
				      "^ *[0-9]+ +[0-9]+ +10000000 +[0-9]+$"),
			  1);
}

TEST(control_enables_disables_and_stops, "")
{
	struct command command;
	const char *script;

	need_pmu();
	command = SHELL(WITH_CONTROL
			"-D -1 -e instructions:u,branches/period=10000,name=b/u bash -c '"
			"$w/hotspots child 2000000; tell enable; $w/hotspots split 4000000\n"
			"tell \"disable b\"; $w/hotspots thread 2000000; tell \"evlist -F\"\n"
			"tell DISABLE; $w/hotspots child 2000000; tell stop; exec sleep 1000'");
	assert_contains(command.err,
			"instructions:u: sample_period=100000\nb: sample_period=10000\n");
	script = SCRIPT("event,ip,sym");
	ck_assert_uint_eq(count_lines(script, "in_child|b: .* in_thread"), 0);
	assert_between(count_lines(script, "instructions:u: .* heavy$"), 29, 31);
	assert_between(count_lines(script, "b: .* heavy$"), 29, 31);
	assert_between(count_lines(script, "instructions:u: .* in_thread$"), 19, 21);
}

TEST(a_delay_leaves_out_the_start_and_the_last_range_ends_the_command, "slow")
{
	struct command command;

	need_pmu();
	ck_assert_uint_eq(RECORD(INSTRUCTIONS, "-D", "1000000", workload_path("loop")).samples, 0);
	command = SHELL(
		"$perfctr record -e instructions:u -c 1000000 -D 100-1100,1200-2200 " ENDLESS);
	assert_contains(command.err,
			"Events enabled\nEvents disabled\nEvents enabled\nEvents disabled\n");
	ck_assert_uint_gt(count_lines(SCRIPT("ip,sym"), " heavy$"), 0);
}

/* The program runs through both switches, so each later file has to describe it again. */
TEST(each_file_of_switch_output_has_its_names_and_no_sample_is_missing, "slow")
{
	struct command command;

	need_pmu();
	need_program("perf");
	become_member();
	prctl(PR_SET_DUMPABLE, 1);
	command = SHELL(
		RECORD_COMMAND
		"--switch-output --switch-max-files 2 bash -c '"
		"next() { kill -USR2 $PPID; until [ $(grep -c finished said) = $1 ]; do sleep 0.02; done; }\n"
		"go() { until [ $(wc -l <ready) = $1 ]; do sleep 0.02; done; next $1; kill -10 $!; }\n"
		": >ready; $w/hotspots await 10 split 4000000 await 10 split 8000000 >>ready &\n"
		"go 1; go 2; wait' 2>said\n"
		"! test -e perf.data && for f in perf.data.*; do perf script -i $f -F ip,sym | grep -c heavy; done");
	assert_between(atoi(command.out), 29, 31);
	assert_between(atoi(strchr(command.out, '\n')), 59, 61);
	ck_assert_uint_eq(count_lines(command.out, "."), 2);
}

TEST_LOOP(switch_output_follows_a_size_or_a_time, "slow", 2)
{
	struct command command;

	need_pmu();
	need_program("perf");
	command = SHELL(RECORD_COMMAND
			"-z -m 16 --switch-output=$1 sh -c 'until [ -e perf.data.*[0-9] ] 2>&- ||"
			"[ $? = 2 ]; do $w/hotspots split 40000000; done; $w/loop'\n"
			"ls | grep -cE '^perf.data.[0-9]{16}$'\n"
			"for f in perf.data.*; do perf script -i $f -F tid; done | wc -l",
			_i ? "1s" : "20K");
	ck_assert_int_ge(atoi(command.out), 2);
	ck_assert_uint_eq(atoi(strchr(command.out, '\n')), recorded(command).samples);
}

TEST(max_size_ends_the_recording_and_the_command, "slow")
{
	need_pmu();
	assert_contains(SHELL(RECORD_COMMAND "--max-size 100k -m 64K " ENDLESS).err, "--max-size");
	assert_between(samples_in_file(), 1000, 6000);
}

TEST(overwrite_keeps_the_newest_samples_with_their_names, "slow")
{
	struct recording recording;
	const char *script;

	need_pmu();
	recording = RECORD(INSTRUCTIONS, "--overwrite", "-m", "1", "-r", geteuid() ? "0" : "1",
			   HOTSPOTS, "split", "100000000", "sleep", "1100", "plugin", "2000000");
	assert_contains(recording.last_line, " overwritten;");
	assert_between(recording.samples, 60, 4096 / 56 * online_cpus() + online_cpus());
	script = SCRIPT("ip,sym");
	assert_between(count_lines(script, " plugin_work$"), 19, 21);
	ck_assert_uint_gt(count_lines(script, " (heavy|light)$"), 30);
}

TEST(the_samples_have_the_time_of_the_chosen_clock, "slow")
{
	time_t before = time(NULL);
	const char *script;

	need_pmu();
	SHELL("cp $w/twin_old app; sleep 0.02; " RECORD_COMMAND "-k CLOCK_REALTIME ./app");
	script = SCRIPT("time,ip,sym");
	assert_between(atoll(script), before, time(NULL) + 1);
	assert_between(count_lines(script, " old_build$"), 98, 102);
	assert_contains(PERF("report", "--header-only"), "# clockid: realtime");
}

TEST(a_frequency_above_the_limit_becomes_the_limit, "slow")
{
	const char *limit = format("a frequency of %u\n", raw_info(0).max_sample_rate);

	assert_contains(RECORD("-v", "-e", "page-faults:u", "-F", "max", "true").command.err,
			limit);
	assert_contains(RECORD("-v", "-e", "page-faults:u", "-F", "1000000000", "true").command.err,
			limit);
}

TEST(quiet_prints_nothing_and_no_samples_takes_none, "slow")
{
	ck_assert_str_eq(SHELL("$perfctr record -q -F 1000000000 -e cpu-clock:u true").err, "");
	ck_assert_uint_eq(RECORD("-n", "-e", "page-faults/period=1/u", "true").samples, 0);
}

TEST(a_users_processes_are_sampled_with_their_names, "slow")
{
	struct command workload, record;

	need_pmu();
	become_member();
	prctl(PR_SET_DUMPABLE, 1);
	workload = start_command(ARGV(HOTSPOTS, "await", format("%d", SIGUSR1), "split", "4000000"),
				 NULL);
	await_ready(&workload);
	record = START_RECORD(INSTRUCTIONS, "-u", format("%d", getuid()));
	await_recording(1);
	kill(workload.pid, SIGUSR1);
	finish_command(&workload);
	kill(record.pid, SIGINT);
	finish_command(&record);
	assert_status(record, 0);
	assert_between(count_lines(SCRIPT("comm,ip,sym"), "hotspots .* heavy$"), 29, 31);
}

TEST(synth_chooses_what_is_said_of_the_processes_that_exist, "slow")
{
	static const struct {
		const char *flag;
		size_t names;
		bool mappings;
	} cases[] = {
		{ "--synth=no", 0, false },
		{ "--synth=task", 1, false },
		{ "--tail-synthesize", 1, true },
	};

	need_root();
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *script;

		RECORD("-e", "dummy", "-t", format("%d", getpid()), "-i", cases[i].flag, "true");
		script = PERF("script", "--show-task-events", "--show-mmap-events");
		ck_assert_uint_eq(count_lines(script, "PERF_RECORD_COMM"), cases[i].names);
		ck_assert_int_eq(count_lines(script, "PERF_RECORD_MMAP2") > 0, cases[i].mappings);
	}
}

TEST(namespaces_are_recorded_for_old_and_new_tasks, "slow")
{
	const char *script;

	need_root();
	RECORD("-e", "dummy", "-a", "--namespaces", "unshare", "-u", "true");
	script = PERF("script", "--show-namespace-events");
	assert_contains(script, "PERF_RECORD_NAMESPACES 1/1 ");
	ck_assert_uint_ge(count_lines(script, "unshare .*PERF_RECORD_NAMESPACES"), 1);
}

TEST(the_recorder_takes_a_realtime_priority_and_writes_at_once, "slow")
{
	need_pmu();
	need_root();
	ck_assert_str_eq(
		SHELL(RECORD_COMMAND
		      "-r 7 sh -c 'chrt -p $PPID; chrt -p $$' | grep -o '[A-Z0-9]*$' | xargs")
			.out,
		"FIFO 7 OTHER 0\n");
	/* The kill comes as soon as the ring is empty again, which is long before a second is over. */
	TRY_SHELL(
		RECORD_COMMAND
		"-r 7 --no-buffering sh -c '$w/hotspots cpu 0 split 4000000; sleep 0.1; kill -9 $PPID'");
	assert_between(count_lines(SCRIPT("ip,sym"), " heavy$"), 29, 31);
}
