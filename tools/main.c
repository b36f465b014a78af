// SPDX-License-Identifier: LGPL-2.1-or-later
/* The perfctr command: finds the subcommand and runs it. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "ask_perf.h"
#include "tool.h"

static const struct subcommand {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *summary;
} subcommands[] = {
	{ "stat", cmd_stat, "count events in a command, a running process or the machine" },
	{ "record", cmd_record, "sample events into a perf.data file" },
	{ "mem", cmd_mem, "sample loads and stores, with their latency and data source" },
	{ "regions", cmd_regions, "count the regions that a program marks, in all its threads" },
	{ "export", cmd_export, "keep counting the machine and its cgroups, for Prometheus" },
	{ "list", cmd_list, "show the events and metrics that have names" },
	{ "import", cmd_import, "read the vendor's lists of events and metrics" },
	{ "info", cmd_info, "show this machine's counters, and what is in the way of using them" },
};

static void print_usage(FILE *out)
{
	fputs("Usage: perfctr SUBCOMMAND [OPTION...]\n"
	      "       perfctr --help | --version\n\n",
	      out);
	for (size_t i = 0; i < ARRAY_SIZE(subcommands); i++)
		fprintf(out, "  %-8s%s\n", subcommands[i].name, subcommands[i].summary);
	fputs("\nEach has its own --help. To begin: perfctr stat -- ls\n", out);
}

static int run_subcommand(int argc, char **argv)
{
	static char title[32];

	for (size_t i = 0; i < ARRAY_SIZE(subcommands); i++) {
		if (strcmp(argv[0], subcommands[i].name))
			continue;
		snprintf(title, sizeof(title), "perfctr %s", subcommands[i].name);
		argv[0] = title;
		return subcommands[i].run(argc, argv);
	}
	warnx("unknown subcommand '%s'", argv[0]);
	bad_usage("perfctr");
}

/* Whether `arg` is the option in one of its three forms, such as -h, --help and help. */
static bool is_option(const char *arg, const char *letter, const char *option)
{
	return !strcmp(arg, letter) || !strcmp(arg, option) || !strcmp(arg, option + strlen("--"));
}

/*
 * A file that we open would take the number of a closed standard stream, and receive our messages.
 * The placeholder can't be read or written, and exec closes it, so a command finds the stream closed.
 */
static void reserve_closed_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/", O_PATH | O_CLOEXEC) < 0)
			die_errno("cannot reserve descriptor %d", fd);
}

static volatile sig_atomic_t pipe_broke;

static void note_failed_write(int number)
{
	if (number == SIGPIPE)
		pipe_broke = true;
}

/*
 * Makes a write return an error instead of killing perfctr with this signal. It installs a handler,
 * which exec resets; SIG_IGN would be inherited by the measured command.
 */
static void survive_failed_writes(int number)
{
	if (signal(number, note_failed_write) == SIG_IGN)
		signal(number, SIG_IGN);
}

static void finish_stdout(void)
{
	if (!fflush(stdout) && !ferror(stdout))
		return;
	/* `perfctr list | head` ends without a message, as any filter does. */
	if (pipe_broke) {
		signal(SIGPIPE, SIG_DFL);
		raise(SIGPIPE);
	}
	die_errno("cannot write the output");
}

int main(int argc, char **argv)
{
	int status = 0;

	reserve_closed_streams();
	survive_failed_writes(SIGPIPE);
	survive_failed_writes(SIGXFSZ);
	perfctr_set_name_source(ask_perf);

	if (argc < 2) {
		print_usage(stderr);
		return EXIT_PERFCTR;
	}
	if (is_option(argv[1], "-v", "--version"))
		puts("perfctr " PERFCTR_VERSION);
	else if (!is_option(argv[1], "-h", "--help"))
		status = run_subcommand(argc - 1, argv + 1);
	else if (argc > 2 && !is_option(argv[2], "-h", "--help"))
		status = run_subcommand(2, (char *[]){ argv[2], "--help", NULL });
	else
		print_usage(stdout);

	finish_stdout();
	return status;
}
