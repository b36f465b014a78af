// SPDX-License-Identifier: GPL-2.0
/* `perfctr stat` loses neither its results, nor a file, a log or an exit status. */
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "stat_helpers.h"

#define RESULT ",,cs,"

/* Runs a script as an ordinary user, in a directory where the file "log" holds "earlier". */
static struct command run_script(const char *script)
{
	become_member();
	ck_assert_int_eq(chdir(temp_path("")), 0);
	write_file("log", "earlier\n");
	signal(SIGPIPE, SIG_DFL);
	return RUN("sh", "-c", format("stat() { \"$0\" stat -x, -e cs \"$@\"; }; %s", script),
		   tool_path());
}

static const struct {
	const char *arguments;
	int status;
} false_starts[] = {
	{ "./misspelt", 127 },
	{ "./log", 126 },
	{ "-e page-faults:k true", 125 },
	{ "-I 10 ./misspelt", 127 },
};

TEST_LOOP(a_false_start_keeps_an_old_file_and_makes_no_new_one, "", ARRAY_SIZE(false_starts))
{
	assert_status(run_script(format("ln -s new link; stat -o log %1$s; stat -o link %1$s",
					false_starts[_i].arguments)),
		      false_starts[_i].status);
	ck_assert_str_eq(read_file("log"), "earlier\n");
	ck_assert_str_eq(RUN_OK("ls").out, "link\nlog\n");
}

static const char *const logging_scripts[] = {
	"stat -o /dev/stdout echo hello >>log",
	"stat -o /dev/stderr sh -c 'echo hello >&2' 2>>log",
	"stat -o /dev/fd/7 sh -c 'echo hello >&7' 7>>log",
	"stat -o log echo hello >>log",
	"{ echo earlier; stat -o /dev/stdout echo hello; } >log",
	"echo hello >>log; stat -o /dev/fd/7 true 7<>log",
	"echo hello >>log; stat -o /dev/stdin true <log",
	"exec 7>>log; echo hello >&7; (exec 7>&-; stat -o /proc/$$/fd/7 true)",
};

TEST_LOOP(results_follow_what_an_open_log_holds, "", ARRAY_SIZE(logging_scripts))
{
	ck_assert_str_eq(assert_status(run_script(logging_scripts[_i]), 0).err, "");
	ck_assert_str_eq(format("%.14s", read_file("log")), "earlier\nhello\n");
	assert_contains(read_file("log"), RESULT);
}

TEST(results_replace_a_file_through_its_links, "")
{
	assert_status(run_script("seq 1000 >>log; ln log hard; ln -s log soft; stat -o soft true"),
		      0);
	assert_contains(read_file("hard"), RESULT);
	ck_assert_uint_eq(stat_occurrences(read_file("hard"), "\n"), 1);
	ck_assert_str_eq(RUN_OK("readlink", "soft").out, "log\n");
}

TEST(results_reach_a_file_that_the_command_removed, "")
{
	assert_status(run_script("stat -o log rm log"), 0);
	assert_contains(read_file("log"), RESULT);
}

TEST(a_dash_is_standard_error_as_in_perf, "")
{
	assert_contains(assert_status(run_script("stat -o - true"), 0).err, RESULT);
	ck_assert_str_eq(RUN_OK("ls").out, "log\n");
}

TEST_LOOP(a_descriptor_that_is_not_open_is_refused, "", 2)
{
	struct command run = run_script(_i ? "stat -o /dev/stdout touch ran >&-" :
					     "stat -o /dev/fd/3 touch ran 3>&-");

	assert_contains(assert_status(run, 125).err, _i ? "Bad file descriptor" : "No such file");
	ck_assert_int_ne(access("ran", F_OK), 0);
}

TEST(results_that_the_file_cannot_take_go_to_standard_error, "")
{
	struct command run =
		run_script("(ulimit -f 0; stat -o log true; echo status $?) 2>&1 | cat");

	assert_contains(run.out, "File too large");
	assert_contains(run.out, RESULT);
	assert_contains(run.out, "status 125");
	ck_assert_str_eq(read_file("log"), "earlier\n");
}

static const char *const broken_streams[] = {
	"stat %s 2>&-",
	"stat %s 2</dev/null",
	"stat %s 2>/dev/full",
	"stat -o /dev/full %s",
	"mkfifo fifo; stat %s 7<>fifo 2>fifo 7<&-",
};

/* The command outlasts a few intervals, whose writes fail while it runs. */
TEST_LOOP(a_broken_stream_costs_neither_the_status_nor_the_wait_for_the_command, "",
	  ARRAY_SIZE(broken_streams))
{
	assert_status(run_script(format(broken_streams[_i], "-I 10 sh -c 'sleep 0.1; exit 7'")), 7);
}

TEST(intervals_with_no_command_end_when_their_reader_leaves, "")
{
	assert_contains(assert_status(run_script("stat -I 10 -p $$ 2>&1 | head -n 1"), 0).out,
			RESULT);
}

TEST(a_fifo_gets_the_results_once_its_reader_comes, "")
{
	struct command run;

	ck_assert_int_eq(mkfifo(temp_path("fifo"), 0600), 0);
	run = stat_start_until(STAT_ARGV("-e", "cs", "-o", temp_path("fifo"), "true"), SYS_poll);
	assert_contains(RUN_OK("cat", temp_path("fifo")).out, RESULT);
	finish_command(&run);
	assert_status(run, 0);
}

TEST(term_ends_the_wait_for_a_fifos_reader_and_the_command_never_runs, "")
{
	struct command run;

	ck_assert_int_eq(mkfifo(temp_path("fifo"), 0600), 0);
	run = stat_start_until(STAT_ARGV("-e", "cs", "-o", temp_path("fifo"), "touch",
					 temp_path("ran")),
			       SYS_poll);
	kill(run.pid, SIGTERM);
	finish_command(&run);
	assert_status(run, 128 + SIGTERM);
	ck_assert_int_ne(access(temp_path("ran"), F_OK), 0);
}

TEST(term_ends_the_wait_for_room_in_a_full_pipe, "")
{
	static const char page[4096];
	struct command run;
	int fifo;

	ck_assert_int_eq(mkfifo(temp_path("fifo"), 0600), 0);
	fifo = open(temp_path("fifo"), O_RDWR | O_NONBLOCK | O_CLOEXEC);
	while (write(fifo, page, sizeof(page)) > 0)
		continue;
	run = stat_start_until(STAT_ARGV("-e", "cs", "-o", temp_path("fifo"), "true"), SYS_poll);
	kill(run.pid, SIGTERM);
	finish_command(&run);
	assert_status(run, 128 + SIGTERM);
}
