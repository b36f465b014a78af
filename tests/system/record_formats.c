// SPDX-License-Identifier: GPL-2.0
/* The header sections of `perfctr record`'s files, compression, and perf's pipe format. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "recording.h"

#define RECORD_COMMAND "$perfctr record -e instructions:u -c 100000 "

/* These lines are the same in every recording of a machine. */
static const char *topology_of(const char *file)
{
	return SHELL("perf report --header-only -I -i $1 | grep -E '^# (sibling|CPU |node. cpu|"
		     " L[0-9]|memory nodes| +[0-9]+ \\[|hybrid|cpu_[a-z]+ cpu list)' | sort",
		     file)
		.out;
}

TEST(the_topology_is_what_perf_itself_writes, "cpu slow")
{
	const char *ours;

	need_root();
	need_program("perf");
	RECORD("-e", "cpu-clock:u", "true");
	SHELL("perf record -e cpu-clock:u -B -N --no-bpf-event -o theirs true");
	ours = topology_of("perf.data");
	assert_contains(ours, "# sibling threads");
	ck_assert_str_eq(ours, topology_of("theirs"));
}

TEST(the_header_has_the_topology_and_the_times_for_a_report_by_slices, "")
{
	const char *header;

	need_pmu();
	RECORD("-e", "instructions:u", "-c", "100000", HOTSPOTS, "split", "8000000");
	header = PERF("report", "--header-only", "-I");
	assert_contains(header, "# CPU 0: Core ID ");
	assert_contains(header, "#  L1 Data");
	/* A kernel without NUMA has no nodes. */
	if (!access("/sys/devices/system/node", F_OK)) {
		assert_contains(header, "# node0 cpu list : 0");
		assert_contains(header, "# memory nodes (nr ");
	}
	assert_contains(header, "software = 1");
	/* The two slices share out all the samples. The first sample's own time is in both ends. */
	assert_between(count_lines(PERF("script", "-F", "ip,sym", "--time", "50%/1,50%/2"),
				   " (heavy|light)$"),
		       78, 81);
}

static off_t size_of_recording(void)
{
	struct stat file;

	ck_assert_int_eq(stat(RECORDING_PATH, &file), 0);
	return file.st_size;
}

TEST(a_compressed_file_is_small_and_has_every_sample, "")
{
	struct recording recording;

	need_pmu();
	recording = RECORD("-z", "-e", "instructions:u", "-c", "100000", "--call-graph", "dwarf",
			   HOTSPOTS, "split", "20000000");
	ck_assert_uint_lt(size_of_recording(), recording.samples * 400);
	ck_assert_uint_eq(samples_in_file(), recording.samples);
	ck_assert_uint_ge(recording.samples, 200);
}

TEST_LOOP(perf_reads_a_recording_from_a_pipe, "", 2)
{
	static const char *const scripts[] = {
		RECORD_COMMAND
		"-o - sh -c 'echo said; $w/hotspots split 4000000' | perf script -i - -F event,ip,sym",
		"mkfifo fifo; perf script -i - -F event,ip,sym <fifo &\n" RECORD_COMMAND
		"-z -o fifo sh -c 'echo said >&2; $w/hotspots split 4000000'; wait $!",
	};
	struct command command;

	need_pmu();
	need_program("perf");
	command = SHELL(scripts[_i]);
	assert_contains(command.err, "said\n");
	ck_assert_ptr_null(strstr(recorded(command).last_line, "view with"));
	assert_between(count_lines(command.out, "instructions:u: .* heavy$"), 29, 31);
}

TEST(when_the_reader_of_a_pipe_leaves_the_command_runs_on, "slow")
{
	struct command command;

	need_pmu();
	command = TRY_SHELL("set -o pipefail\n" RECORD_COMMAND "-o /dev/stdout sh -c "
			    "'until [ -e left ]; do sleep 0.1; done; $w/loop; echo finished' |"
			    "{ head -c 8; exec <&-; touch left; }");
	ck_assert_str_eq(assert_status(command, 125).out, "PERFILE2");
	assert_contains(command.err, "Broken pipe");
	assert_contains(command.err, "finished\n");
}

/* The recorder is writing nearly all the time, and is stopped at any point of that. */
TEST_LOOP(a_file_that_grows_fast_opens_at_any_moment_and_after_a_kill, "slow", 2)
{
	struct command workload, record;
	size_t samples = 0;

	need_pmu();
	workload = start_command(ARGV(HOTSPOTS, "split", "1000000000000000"), NULL);
	record = START_RECORD(_i ? "-z" : "-z0", "-e", "instructions:u", "-c", "300000",
			      "--call-graph", "dwarf", "-p", format("%d", workload.pid));
	await_recording(1);
	for (int looks = 0; looks != 4; looks += !!samples) {
		size_t earlier = samples;

		usleep(300000);
		kill(record.pid, looks < 3 ? SIGSTOP : SIGKILL);
		kill(workload.pid, SIGSTOP);
		samples = samples_in_file();
		ck_assert_uint_ge(samples, earlier);
		kill(record.pid, SIGCONT);
		kill(workload.pid, SIGCONT);
	}
	kill(workload.pid, SIGKILL);
	assert_contains(PERF("evlist"), "instructions:u");
}
