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
	{ "stat --strict", "nothing to count" },
	{ "stat --bogus $1", "See 'perfctr stat --help'" },
	{ "stat -e cyles $1", "'cycles'" },
	{ "stat -e '' $1", "empty" },
	{ "stat -r -1 $1", "-r takes a whole number" },
	{ "stat -r 3x $1", "not '3x'" },
	{ "stat -I 0 $1", "-I takes a whole number from 1" },
	{ "stat -I 99999999999999999999 $1", "-I takes a whole number from 1" },
	{ "stat --mode both $1", "--mode takes direct or shared, not 'both'" },
	{ "record --mode '' $1", "--mode takes direct or shared" },
	{ "stat -p 12,abc $1", "not 'abc'" },
	{ "stat -p '' $1", "is empty" },
	{ "stat --strict -a -p 1 $1", "one kind of target" },
	{ "stat -C 1-0 $1", "not a list of CPUs" },
	{ "stat -A $1", "needs -a or -C" },
	{ "stat --per-thread $1", "needs -p or -t" },
	{ "stat -a -A --per-core-type $1", "choose one of -A" },
	{ "stat -x, -j $1", "choose one of -x and -j" },
	{ "stat -x '' $1", "-x takes a separator" },
	{ "stat --passes --multiplex $1", "choose one of --passes" },
	{ "stat -a -r 2", "so they need one" },
	{ "stat --strict -I 10 -r 2 $1", "can't go with -r" },
	{ "stat --strict -e $(seq -s, -f r%g 65) $1", "use several -e and --passes" },
	{ "stat --strict --append $1", "needs -o" },
	{ "stat -p 1 -t 1 $1", "one kind of target" },
	{ "stat -I 10 --passes $1", "can't go with -r or --passes" },
	{ "stat -G a --for-each-cgroup b $1", "choose one of -G" },
	{ "stat -G a -p 1 $1", "can't go with -p or -t" },
	{ "stat -G a --per-thread $1", "--per-thread can't split a cgroup's" },
	{ "stat -e cs -G a,b -e cs $1", "no event for the cgroup 'b'" },
	{ "stat --per-socket $1", "--per-socket splits the counts by CPU" },
	{ "stat -a --per-cache=big $1", "--per-cache=L takes" },
	{ "stat --interval-count 2 $1", "needs -I" },
	{ "stat --table $1", "needs -r" },
	{ "stat -D -2 $1", "unless it is -1" },
	{ "stat --timeout 1s $1", "--timeout takes" },
	{ "stat --log-fd 9 $1", "descriptor 9 is not open" },
	{ "stat --log-fd 1 -o x $1", "choose one of -o and --log-fd" },
	{ "stat --control pipe:x $1", "--control takes" },
	{ "stat --control fd:9 $1", "descriptor 9 is not open" },
	{ "stat --control fifo:/dev/null $1", "not a FIFO" },
	{ "stat --control fifo:/nonexistent $1", "cannot open /nonexistent" },
	{ "stat --all-user --all-kernel $1", "choose one of --all-user" },
	{ "stat --cputype big $1", "no PMU 'cpu_big'" },
	{ "stat record $1", "'stat record' is not supported" },
	{ "stat -e sched:sched_switch $1", "it is a tracepoint" },
	{ "stat -e 'syscalls:sys_enter_*' $1", "it is a tracepoint" },
	{ "stat -e mem:0x1000/8:w $1", "it is a breakpoint" },
	{ "stat -e cycles:b $1", "needs BPF" },
	{ "stat -e cycles:uR $1", "timed PEBS" },
	{ "stat -e cycles/in_tx/ $1", "never allows" },
	{ "stat -e cs/cpu=0/ $1", "needs -a or -C" },
	{ "stat -e duration_tim $1", "unknown event 'duration_tim'" },
	{ "stat -e duration_time/inv/ $1", "no term but name" },
	{ "stat -e '{cs,duration_time' $1", "lacks its '}'" },
	{ "stat -e '{cs}:z' $1", "unknown modifier 'z'" },
	{ "stat -e 'cs{cs}' $1", "a ',' is missing" },
	{ "stat -e msr/tsc $1", "lacks its closing '/'" },
	{ "stat --strict -e cycles:G $1", "guest's work" },
	{ "list tracepoint", "no tracepoints" },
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
	  "--bpf-attr-map --bpf-counters --bpf-prog --filter --iostat --record-tpebs --smi-cost --tpebs-mode --transaction -b -T" },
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

/* With the refused ones above, these are all the flags of perf stat and perf list. */
static const char *const perfs_and_ours[] = {
	"stat -a -A -B -c -C0 -D1 -d -ecs -g -I1 -i -MIPC -n -ox -r1 -S -v -x, --all-cpus --all-kernel --all-user --append --big-num --no-big-num --control=fd:0 --cpu=0 --cputype=core --delay=-1 --detailed --event=cs --field-separator=, --group --hide-zero-events --hybrid-merge --inherit --no-inherit --interval-clear --interval-count=1 --interval-print=1 --log-fd=1 --metric-no-group --metric-no-merge --metric-no-threshold --metric-only --no-metric-only --metrics=IPC --no-affinity --no-aggr --no-csv-summary --no-merge --no-scale --scale --null --output=x --per-cache --per-cache=L2 --per-cluster --per-core --per-die --per-node --per-socket --percore-show-thread --pfm-events=x --pmu-filter=cpu --post=x --pre=x --quiet --repeat=1 --summary --sync --table --td-level=1 --timeout=10 --time=10 --topdown --verbose",
	"stat -j -p1 --json-output --pid=1 --per-thread",
	"stat -t1 --tid=1",
	"stat -Gx --cgroup=x --for-each-cgroup=x",
	"list -d -j -ox -v --cputype=core --debug --deprecated --desc --details --json --long-desc --no-desc --output=x --raw-dump --unit=cpu",
};

TEST_LOOP(perfs_other_flags_are_accepted, "", ARRAY_SIZE(perfs_and_ours))
{
	assert_contains(RUN_OK("sh", "-c", format("\"$0\" %s --help", perfs_and_ours[_i]),
			       tool_path())
				.out,
			"Usage:");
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
