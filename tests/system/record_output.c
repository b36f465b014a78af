// SPDX-License-Identifier: GPL-2.0
/* Where `perfctr record` writes, and that no path or stream makes it lose anything. */
#include <string.h>

#include "recording.h"

#define RECORD_COMMAND "$perfctr record -e cpu-clock:u -N "

static const char *files(void)
{
	return SHELL("find . -mindepth 1 -printf '%y:%P\\n' | LC_ALL=C sort | xargs").out;
}

static void assert_is_recording(const char *name)
{
	assert_contains(perf_output(ARGV("perf", "evlist", "-i", temp_path(name))), "cpu-clock");
}

TEST(a_chain_of_links_stays_and_its_target_gets_the_recording, "")
{
	SHELL("mkdir big; ln -s big/next link; ln -s data big/next; " RECORD_COMMAND
	      "-o link true");
	ck_assert_str_eq(files(), "d:big f:big/data l:big/next l:link\n");
	assert_is_recording("big/data");

	SHELL("echo earlier >big/data; " RECORD_COMMAND "-o link true");
	ck_assert_str_eq(files(), "d:big f:big/data f:big/data.old l:big/next l:link\n");
	ck_assert_str_eq(read_file(temp_path("big/data.old")), "earlier\n");
}

TEST(a_loop_of_links_is_refused, "")
{
	assert_contains(assert_status(TRY_SHELL("ln -s a a; " RECORD_COMMAND "-o a true"), 125).err,
			"symbolic links");
	ck_assert_str_eq(files(), "l:a\n");
}

TEST(standard_output_can_take_the_recording_if_it_is_an_empty_file, "")
{
	struct command command = SHELL(RECORD_COMMAND "-o /dev/stdout echo hello >perf.data");

	assert_contains(command.err, "hello\n");
	assert_contains(recorded(command).last_line, "/perf.data\n");
	assert_is_recording("perf.data");
}

TEST(a_stream_that_a_recording_would_damage_is_refused, "")
{
	static const char *const cases[][2] = {
		{ RECORD_COMMAND "-o /dev/stdout true >>log", "already holds data" },
		{ RECORD_COMMAND "-o log true >>log", "already holds data" },
		{ RECORD_COMMAND "-o /dev/fd/5 true 5>>log", "already holds data" },
		{ "set -o pipefail; " RECORD_COMMAND "-o - true 2>&1 | cat >&2", "standard error" },
		{ RECORD_COMMAND "-o e true 2>e; s=$?; cat e >&2; rm e; exit $s",
		  "standard error" },
	};

	write_file(temp_path("log"), "earlier");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_contains(assert_status(TRY_SHELL(cases[i][0]), 125).err, cases[i][1]);
	ck_assert_str_eq(read_file(temp_path("log")), "earlier");
	ck_assert_str_eq(files(), "f:log\n");
}

TEST(in_a_read_only_folder_an_empty_file_is_used_and_a_full_one_is_kept, "")
{
	struct command refused;

	become_member();
	SHELL("mkdir d; touch d/data; chmod a-w d");
	assert_status(TRY_SHELL(RECORD_COMMAND "-o d/data ./misspelt"), 127);
	SHELL("! test -s d/data && " RECORD_COMMAND "-o d/data true");
	refused = TRY_SHELL(RECORD_COMMAND "-o d/data true");
	SHELL("chmod u+w d");
	assert_contains(assert_status(refused, 125).err, "another folder");
	assert_is_recording("d/data");
}

TEST(a_recording_that_the_command_deletes_is_written_again, "")
{
	SHELL(RECORD_COMMAND "sh -c 'until rm perf.data; do sleep 0.05; done'");
	ck_assert_str_eq(files(), "f:perf.data\n");
	assert_is_recording("perf.data");
}

TEST(with_no_standard_streams_the_file_opens_and_the_status_passes, "")
{
	assert_status(TRY_SHELL(RECORD_COMMAND "sh -c 'exit 3' <&- >&- 2>&-"), 3);
	ck_assert_str_eq(files(), "f:perf.data\n");
	assert_is_recording("perf.data");
}

TEST(a_broken_standard_error_loses_no_status_and_leaves_no_temporary_file, "")
{
	static const char script[] =
		"mkfifo dead; exec 7<>dead 8>dead 7<&-; rm dead; " RECORD_COMMAND "\"$@\" 2>&8";

	assert_status(TRY_SHELL(script, "./misspelt"), 127);
	assert_status(TRY_SHELL(script, "-e", "misspelt", "true"), 125);
	ck_assert_str_eq(files(), "\n");
	assert_status(TRY_SHELL(script, "sh", "-c", "exit 3"), 3);
	ck_assert_str_eq(files(), "f:perf.data\n");
}
