// SPDX-License-Identifier: GPL-2.0
/* The command under `perfctr stat` behaves as it does alone. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "stat_helpers.h"

TEST(arguments_streams_and_the_exit_status_pass_through, "")
{
	struct command run =
		run_command(STAT_ARGV("-e", "cs", "sh", "-c",
				      "printf '[%s]' \"$@\"; cat; echo oops >&2; exit 7", "sh",
				      "-e", "", "a b", "--"),
			    "input");

	assert_status(run, 7);
	ck_assert_str_eq(run.out, "[-e][][a b][--]input");
	assert_contains(run.err, "oops\n");
	assert_contains(run.err, ",,cs,");
}

TEST(descriptors_and_signal_settings_are_as_the_caller_left_them, "")
{
	static const char *const probes[][4] = {
		{ "ls", "-1", "/proc/self/fd" },
		{ "grep", "^Sig[BIC]", "/proc/self/status" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(probes); i++) {
		const char *const *probe = probes[i];

		ck_assert_str_eq(RUN_OK("env", "--ignore-signal=HUP,CHLD", "--block-signal=USR1",
					tool_path(), "stat", "-e", "cs", "-o", temp_path("out"),
					probe[0], probe[1], probe[2])
					 .out,
				 RUN_OK("env", "--ignore-signal=HUP,CHLD", "--block-signal=USR1",
					probe[0], probe[1], probe[2])
					 .out);
	}
}

TEST(a_command_that_is_killed_kills_us_alike_after_the_report, "")
{
	struct command run = start_command(STAT_ARGV("-e", "cs", "sh", "-c", "kill -SEGV $$"),
					   NULL);
	siginfo_t ended;

	ck_assert_int_eq(waitid(P_PID, run.pid, &ended, WEXITED | WNOWAIT), 0);
	ck_assert(ended.si_code == CLD_KILLED && ended.si_status == SIGSEGV);
	finish_command(&run);
	assert_contains(run.err, ",,cs,");
}

TEST_LOOP(a_command_that_cannot_run_gives_the_shells_status_and_no_table, "", 2)
{
	const char *inherit = _i ? "-i" : "-x,";
	struct command run;

	run = assert_status(RUN_TOOL("stat", inherit, "no-such-command"), 127);
	ck_assert_str_eq(run.err, "perfctr: cannot run 'no-such-command': command not found\n");
	run = assert_status(RUN_TOOL("stat", inherit, "/dev/null"), 126);
	ck_assert_str_eq(run.err, "perfctr: cannot run '/dev/null': Permission denied\n");
}

TEST(a_program_that_exists_is_not_called_missing, "")
{
	ck_assert_int_eq(chdir(temp_path("")), 0);
	write_file("dos-file", "#!/bin/sh\r\n");
	RUN_OK("chmod", "+x", "dos-file");
	assert_contains(assert_status(RUN_TOOL("stat", "-ecs", "./dos-file"), 127).err,
			"its interpreter");
	assert_contains(assert_status(RUN_TOOL("stat", "-ecs", "dos-file"), 127).err,
			"put ./ before");
	assert_contains(assert_status(RUN_TOOL("stat", "-ecs", "/tmp"), 126).err, "Is a directory");
	setenv("PATH", format("/bin:%s", temp_path("")), 1);
	assert_contains(assert_status(RUN_TOOL("stat", "-ecs", "dos-file"), 127).err,
			"its interpreter");
}

static const int forwarded[] = { SIGINT, SIGTERM, SIGHUP, SIGUSR1 };

TEST_LOOP(a_signal_to_us_reaches_the_command_and_the_counts_are_printed, "", ARRAY_SIZE(forwarded))
{
	struct command run;

	signal(forwarded[_i], SIG_DFL);
	run = stat_start(STAT_ARGV("-e", "cs", "sleep", "100"));
	kill(run.pid, forwarded[_i]);
	finish_command(&run);
	assert_contains(assert_status(run, 128 + forwarded[_i]).err, ",,cs,");
}

TEST(ctrl_c_on_a_terminal_is_the_commands_to_handle, "")
{
	static const char script[] = "trap 'n=$((n + 1))' INT; echo >/dev/tty;"
				     "until [ $n ]; do sleep 0.1; done; sleep 0.3; exit $n";
	int terminal = posix_openpt(O_RDWR | O_NOCTTY);
	pid_t session;
	char byte;

	ck_assert(terminal >= 0 && !unlockpt(terminal));
	session = fork();
	if (!session) {
		const char *const *argv = STAT_ARGV("-e", "cs", "-o", temp_path("out"), "sh", "-c",
						    script);

		signal(SIGINT, SIG_DFL);
		setsid();
		open(ptsname(terminal), O_RDWR);
		execv(argv[0], (char *const *)argv);
		_exit(EXIT_FAILURE);
	}
	ck_assert_int_eq(read(terminal, &byte, 1), 1);
	ck_assert_int_eq(write(terminal, "\003", 1), 1);
	ck_assert_int_eq(wait_status(session), 1);
	assert_contains(read_file(temp_path("out")), ",,cs,");
}

TEST(ctrl_c_ends_the_repeats_and_the_cut_run_stays_out_of_the_mean, "")
{
	/* The third run signals us, as a user would. */
	static const char script[] =
		"echo >>\"$0\"; [ $(wc -l <\"$0\") -lt 3 ] || { kill -INT $PPID; exec sleep 100; }";
	struct command run;

	signal(SIGINT, SIG_DFL);
	run = RUN_TOOL("stat", "-r", "0", "-e", "cs", "sh", "-c", script, temp_path("runs"));
	assert_contains(assert_status(run, 128 + SIGINT).err, "(2 runs)");
}

TEST(the_first_failure_among_the_repeats_is_the_exit_status, "")
{
	assert_status(RUN_TOOL("stat", "-r", "2", "-e", "cs", "sh", "-c",
			       "mkdir \"$0\" && exit 3; exit 0", temp_path("once")),
		      3);
}
