// SPDX-License-Identifier: GPL-2.0
/* What `perfctr record`'s file says of itself, and that it opens however the recording ends. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "recording.h"

#define CLOCK "-e", "cpu-clock:u"
#define ENDLESS HOTSPOTS, "split", "1000000000000000"
#define TRY_RECORD(...) RUN_TOOL("record", "-o", RECORDING_PATH, __VA_ARGS__)
#define HEADER() PERF("report", "--header-only")

static const char *files(void)
{
	return RUN_OK("ls", temp_path("")).out;
}

TEST(the_file_describes_the_machine_the_command_and_the_events, "")
{
	const char *brand = RUN_OK("sed", "-n", "/^model name/{s/.*: //p;q}", "/proc/cpuinfo").out;
	const char *header;
	struct utsname system;

	uname(&system);
	RECORD("-e", "cpu-clock:u,page-faults:u", "-F", "100", "--", "true", "two words");
	header = HEADER();
	assert_contains(header, format("# hostname : %s\n", system.nodename));
	assert_contains(header, format("# os release : %s\n", system.release));
	assert_contains(header, "# perf version : perfctr " PERFCTR_VERSION "\n");
	assert_contains(header, "# arch : x86_64\n");
	assert_contains(header, format("# cpudesc : %.*s", (int)strcspn(brand, "\n "), brand));
	assert_contains(
		header,
		format("# cmdline : %s record -o %s -e cpu-clock:u,page-faults:u -F 100 -- true two words",
		       tool_path(), RECORDING_PATH));
	assert_contains(header, "# event : name = cpu-clock:u, , id = { 1 }, type = 1");
	assert_contains(header, "# event : name = page-faults:u, , id = { 2 }, type = 1");
	assert_contains(header, "sample_freq } = 100,");
	assert_contains(header, "# clockid: monotonic");
}

TEST(cpus_online_and_available_are_told_apart, "smp4")
{
	int online = online_cpus(), available = raw_info(0).cpus_available;

	need_root();
	need_cpus(4);
	for (int off = 1; off <= 2; off++) {
		const char *header;

		set_cpu_online(off == 1 ? 3 : 1, false);
		ck_assert_uint_gt(RECORD(CLOCK, "-a", HOTSPOTS, "split", "200000000").samples, 0);
		header = HEADER();
		assert_contains(header, format("# nrcpus online : %d\n", online - off));
		assert_contains(header, format("# nrcpus avail : %d\n", available));
	}
	if (in_rig() && online == 4)
		ck_assert_int_eq(available, 4);
}

TEST(the_commands_streams_and_status_pass_through, "")
{
	struct command command = run_command(ARGV(tool_path(), "record", "-o", RECORDING_PATH,
						  CLOCK, "sh", "-c", "cat; exit 7"),
					     "input");

	recorded(assert_status(command, 7));
	ck_assert_str_eq(command.out, "input");
}

TEST(a_killed_workload_leaves_a_file_that_opens, "")
{
	struct recording recording = recorded(
		assert_status(TRY_RECORD(CLOCK, HOTSPOTS, "split", "200000000", "raise", "9"),
			      128 + SIGKILL));

	ck_assert_uint_gt(recording.samples, 0);
	ck_assert_uint_eq(samples_in_file(), recording.samples);
}

TEST(ctrl_c_leaves_a_file_that_opens, "")
{
	struct command command = START_RECORD(CLOCK, ENDLESS);
	struct recording recording;

	await_recording(20000);
	kill(command.pid, SIGINT);
	finish_command(&command);
	recording = recorded(assert_status(command, 128 + SIGINT));
	ck_assert_uint_gt(recording.samples, 100);
	ck_assert_uint_eq(samples_in_file(), recording.samples);
}

TEST(a_killed_recorder_leaves_a_file_that_opens, "")
{
	struct command workload = start_command(ARGV(ENDLESS), NULL);
	struct command record = START_RECORD(CLOCK, "-p", format("%d", workload.pid));

	await_recording(20000);
	/* Until the next flush, the header doesn't count the samples in. */
	while (!samples_in_file())
		usleep(200000);
	kill(record.pid, SIGKILL);
	kill(workload.pid, SIGKILL);
	finish_command(&record);
	assert_share(REPORT("sym"), "heavy", 50, 100);
}

static void fill_the_disk(bool by_limit, bool compressed)
{
	static const char full_disk[] =
		"d=${0%/*}/small; mkdir $d && mount -t tmpfs -o size=32k none $d && cd $d && \"$@\"; s=$?; cp perf.data $0; exit $s";
	static const char size_limit[] = "cd ${0%/*}; ulimit -f 64; exec \"$@\"";
	struct recording recording;
	struct command command;
	struct stat file;

	need_pmu();
	need_root();
	command = RUN("unshare", "-m", "sh", "-c", by_limit ? size_limit : full_disk,
		      RECORDING_PATH, tool_path(), "record", "-e", "instructions:u", "-c", "100000",
		      "-m", "8", compressed ? "-z" : "-z0", "sh", "-c",
		      "\"$0\" split $1; echo finished", HOTSPOTS,
		      compressed ? "800000000" : "200000000");
	recording = recorded(assert_status(command, 125));
	assert_contains(command.err, by_limit ? "File too large" : "No space left on device");
	assert_contains(recording.last_line, "; partial: the file could not be written in full;");
	ck_assert_str_eq(command.out, "finished\n");
	ck_assert_uint_gt(recording.lost, 0);
	ck_assert_uint_eq(samples_in_file(), recording.samples);
	assert_contains(HEADER(), "name = instructions:u");
	stat(RECORDING_PATH, &file);
	ck_assert_uint_gt(recording.samples, 0);
	assert_between(file.st_size, compressed ? 16 * 1024 : 31 * 1024, 32 * 1024);
}

/* A full file system, and a limit on the size of files. */
TEST_LOOP(a_full_disk_leaves_a_file_that_opens_and_the_command_runs_on, "", 2)
{
	fill_the_disk(_i, false);
}

TEST(a_full_disk_leaves_a_compressed_file_that_opens, "slow")
{
	fill_the_disk(false, true);
}

TEST(an_earlier_recording_is_kept_as_old, "")
{
	write_file(RECORDING_PATH, "earlier");
	RECORD(CLOCK, "true");
	ck_assert_str_eq(read_file(temp_path("perf.data.old")), "earlier");
	ck_assert_str_eq(files(), "perf.data\nperf.data.old\n");
	assert_contains(HEADER(), "cpu-clock");
}

TEST(a_recording_that_cannot_start_changes_no_file, "")
{
	write_file(RECORDING_PATH, "earlier");
	assert_contains(assert_status(TRY_RECORD(CLOCK, "/no/such/command"), 127).err, "not found");
	assert_contains(assert_status(TRY_RECORD("-e", "cyles", "true"), 125).err, "cycles");
	ck_assert_str_eq(read_file(RECORDING_PATH), "earlier");
	ck_assert_str_eq(files(), "perf.data\n");
}

TEST(bad_requests_are_explained_before_the_command_runs, "")
{
	const char *const cases[][4] = {
		{ "-c", "1", "-g", "20000" },
		{ "-c", "many", "-g", "whole number" },
		{ "-F", "1000000000", "--strict-freq", "frequency" },
		{ "-c", "100000", "-F99", "not both" },
		{ "-m", "0", "-g", "-m takes" },
		{ "-m", "65537", "-g", "65536" },
		{ "--call-graph", "dwarf", "-m1", "more pages" },
		{ "-e", "cpu-migrations", "-g", "cpu-migrations" },
		{ "-o", "/dev/null", "--switch-output", "renamed" },
		{ "-o", "/dev/ptmx", "-g", "terminal" },
		{ "-o", "/no/such/directory/file", "-g", "No such file" },
		{ "-o", temp_path(""), "-g", "Is a directory" },
		{ "-o", "/dev/full", "-g", "No space left" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct command command = TRY_RECORD(CLOCK, cases[i][0], cases[i][1], cases[i][2],
						    "echo", "ran");

		assert_contains(assert_status(command, 125).err, cases[i][3]);
		ck_assert_str_eq(command.out, "");
	}
}

TEST(the_viewing_command_quotes_the_files_name, "")
{
	const char *path = temp_path("it's $HOME");

	assert_contains(RUN_OK(tool_path(), "record", CLOCK, "-o", path, "true").err,
			format("perf report -i '%s'\\''s $HOME'\n", temp_path("it")));
	ck_assert_int_eq(access(path, R_OK), 0);
}

TEST(a_stalled_recorder_with_one_page_accounts_for_every_period, "")
{
	struct recording recording;

	need_pmu();
	/* The shell stops the recorder, which is its parent. Its own work is a few periods. */
	recording = RECORD("-e", "instructions:u", "-c", "100000", "-m", "1", "sh", "-c",
			   "kill -STOP $PPID; \"$0\"; kill -CONT $PPID",
			   workload_path("loop_long"));
	ck_assert_uint_gt(recording.lost, 500);
	assert_between(recording.samples + recording.lost + recording.throttled, 1000, 1010);
	ck_assert_uint_eq(count_lines(RUN_OK("perf", "script", "-F", "tid", "-i", recording.path)
					      .out,
				      "[0-9]"),
			  recording.samples);
}

/* The recorder's peak in KiB, which the workload prints at its end. */
static uint64_t peak_memory(const char *instructions)
{
	struct recording recording =
		RECORD("-e", "instructions:u", "-c", "20000", "-g", "-m", "64", "sh", "-c",
		       "\"$0\" split $1; sed -n 's/^VmHWM://p' /proc/$PPID/status", HOTSPOTS,
		       instructions);

	ck_assert_uint_gt(recording.samples, atol(instructions) / 20000 / 4);
	return atol(recording.command.out);
}

TEST(memory_does_not_grow_with_the_length_of_the_run, "")
{
	uint64_t brief;

	need_pmu();
	brief = peak_memory("200000000");
	/* The longer file has about 8 MiB more. */
	assert_between(peak_memory("1800000000"), brief / 2, brief + 512);
}

/* Each of these recordings passes its samples through another buffer. */
TEST_LOOP(memory_does_not_grow_with_stacks_compression_or_groups, "slow", 2)
{
	static const char script[] =
		"$perfctr record -o /dev/null -c 100000 -m 64 $1 sh -c 'for n in 400000000 2000000000; do "
		"$w/hotspots split $n; sed -n \"s/^VmHWM://p\" /proc/$PPID/status; done'";
	struct recording recording;
	uint64_t brief;

	need_pmu();
	recording = recorded(SHELL(script, _i ? "-e {instructions,branches}:uS" :
						"-e instructions:u -z --call-graph dwarf"));
	ck_assert_uint_gt(recording.samples, 10000);
	brief = atol(recording.command.out);
	assert_between(atol(strchr(recording.command.out, '\n')), brief, brief + 1536);
}
