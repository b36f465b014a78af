// SPDX-License-Identifier: GPL-2.0
/* What the command says to a wrong command line, which needs no module. */
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "harness.h"

static const struct {
	const char *arguments, *message;
} mistakes[] = {
	{ "", "Usage: perfctr" },
	{ "stats $1", "unknown subcommand 'stats'" },
	{ "stat", "nothing to count" },
	{ "stat --bogus $1", "See 'perfctr stat --help'" },
	{ "stat -e cyles $1", "'cycles'" },
	{ "stat -e '' $1", "empty" },
	{ "stat -r -1 $1", "-r takes a whole number" },
	{ "stat -r 3x $1", "not '3x'" },
	{ "stat -I 0 $1", "-I takes a whole number from 1" },
	{ "stat -I 99999999999999999999 $1", "-I takes a whole number from 1" },
	{ "stat -p 12,abc $1", "not 'abc'" },
	{ "stat -p '' $1", "is empty" },
	{ "stat -a -p 1 $1", "one kind of target" },
	{ "stat -C 1-0 $1", "not a list of CPUs" },
	{ "stat -A $1", "needs -a or -C" },
	{ "stat --per-thread $1", "needs -p or -t" },
	{ "stat -a -A --per-core-type $1", "choose one of -A" },
	{ "stat -x, -j $1", "choose one of -x and -j" },
	{ "stat -x '' $1", "-x takes a separator" },
	{ "stat --passes --multiplex $1", "choose one of --passes" },
	{ "stat -a -r 2", "so they need one" },
	{ "stat -I 10 -r 2 $1", "can't go with -r" },
	{ "stat -e $(seq -s, -f r%g 65) $1", "use several -e and --passes" },
	{ "stat --append $1", "needs -o" },
	{ "stat -o '' $1", "after -o is empty" },
};

TEST_LOOP(a_mistake_is_named_and_the_command_never_runs, "", ARRAY_SIZE(mistakes))
{
	struct command run = RUN("sh", "-c", format("\"$0\" %s", mistakes[_i].arguments),
				 tool_path(), format("touch %s", temp_path("ran")));

	assert_contains(assert_status(run, 125).err, mistakes[_i].message);
	ck_assert_str_eq(run.out, "");
	ck_assert_int_ne(access(temp_path("ran"), F_OK), 0);
}

TEST(a_misspelt_event_leaves_the_output_file_alone, "")
{
	write_file(temp_path("results"), "yesterday's\n");
	assert_status(RUN_TOOL("stat", "-o", temp_path("results"), "-e", "cyles", "true"), 125);
	ck_assert_str_eq(read_file(temp_path("results")), "yesterday's\n");
}

TEST(help_and_version_go_to_standard_output, "")
{
	assert_contains(RUN_OK(tool_path(), "--help").out, "  record  ");
	assert_contains(RUN_OK(tool_path(), "stat", "-h").out, "--per-thread");
	assert_contains(RUN_OK(tool_path(), "help", "stat").out, "--per-thread");
	ck_assert_str_eq(RUN_OK(tool_path(), "--version").out, "perfctr " PERFCTR_VERSION "\n");
}

TEST(output_that_cannot_be_written_is_a_failure, "")
{
	assert_contains(assert_status(RUN("sh", "-c", "\"$0\" --help >/dev/full", tool_path()), 125)
				.err,
			"No space left");
}

TEST(the_manuals_cover_every_option_in_the_help, "")
{
	static const char script[] =
		"for option in $(\"$0\" stat --help | grep -o -- '--[a-z][a-z-]*'); do"
		"	tr -d '\\\\' <\"$1\" | grep -q -e \"$option\" || echo \"$option\"; done";

	ck_assert_str_eq(RUN_OK("sh", "-c", script, tool_path(),
				build_path("../man/perfctr-stat.1"))
				 .out,
			 "");
	ck_assert_str_eq(RUN_OK("sh", "-c", script, tool_path(), build_path("../docs/command.md"))
				 .out,
			 "");
}

/* The flags of perf 6.12 and later that perfctr lacks. */
static const struct {
	const char *subcommand, *flags;
} perfs_alone[] = {
	{ "stat",
	  "--per-core --per-cor --per-cache --per-cluster --per-die --per-node --per-socket --pre --post --percore-show-thread --pfm-events --metric-only --metric-no-group --table --transaction --timeout --interval-count --interval-clear --inherit --iostat --all-user --all-kernel --cgroup --control --cputype --delay --filter --no-merge --no-scale --no-csv-summary --null --log-fd --big-num --scale --smi-cost --summary --sync --quiet --verbose -b -B -D -G -n -S -T -v" },
	{ "record",
	  "--all-user --all-kernel --all-cgroups --cgroup --clockid --code-page-size --data-page-size --data-mmap --delay --filter --group --mmap-flush --no-buffering --no-samples --overwrite --off-cpu --per-thread --period --phys-data --timestamp --threads --transaction -b -D -G -I -j -k -n -P -q -r -R -s -S -T -u -v -W -z" },
	{ "mem record", "--phys-data --data-page-size --force --dump-raw-samples -D -f -v -x" },
	{ "list", "--cputype --debug --deprecated --desc --details --long-desc --unit -d -o -v" },
};

TEST_LOOP(a_flag_that_only_perf_has_is_refused_by_name, "", ARRAY_SIZE(perfs_alone))
{
	char *flags = format("%s", perfs_alone[_i].flags), *flag;

	while ((flag = strsep(&flags, " "))) {
		char *script = format("exec \"$0\" %s %s --help", perfs_alone[_i].subcommand, flag);

		assert_contains(assert_status(RUN("sh", "-c", script, tool_path()), 125).err,
				format("%s'", flag + 1));
	}
}

TEST(an_abbreviation_that_is_no_flag_of_perfs_is_accepted, "")
{
	RUN_OK(tool_path(), "stat", "--json", "--rep", "2", "--out=x", "--per-core-t", "--help");
}

TEST(a_mistake_gives_125_though_nobody_reads_the_message, "")
{
	static const char script[] =
		"mkfifo \"$1\" && exec 7<>\"$1\" 2>\"$1\" 7<&- \"$0\" stat --bogus";

	signal(SIGPIPE, SIG_DFL);
	assert_status(RUN("sh", "-c", script, tool_path(), temp_path("fifo")), 125);
}

TEST(a_listing_whose_reader_has_left_ends_as_a_filter_does, "")
{
	static const char script[] = "mkfifo \"$1\" && exec 7<>\"$1\" >\"$1\" 7<&- \"$0\" list";
	struct command run;

	signal(SIGPIPE, SIG_DFL);
	run = RUN("sh", "-c", script, tool_path(), temp_path("fifo"));
	ck_assert_str_eq(assert_status(run, 128 + SIGPIPE).err, "");
}
