// SPDX-License-Identifier: GPL-2.0
/* `perfctr stat -G` and --for-each-cgroup. */
#include <fcntl.h>
#include <json.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "stat_cgroup_tree.h"

static char *interrupt(struct command *stat)
{
	kill(stat->pid, SIGINT);
	finish_command(stat);
	return assert_status(*stat, 0).err;
}

/* What is left of the output after a shell's filter. `program` is perfctr or perf. */
static char *filtered(const char *program, const char *arguments, const char *script,
		      const char *filter)
{
	return RUN_OK("sh", "-c",
		      format("\"$0\" stat --log-fd 1 %s -- sh -c \"$1\" | %s", arguments, filter),
		      program, script)
		.out;
}

#define CUT(arguments, script, columns) \
	filtered(tool_path(), "-x, " arguments, script, "cut -d, -f" columns)

/* LOOPS(1) in a, and LOOPS(2) in b. */
static char *two_cgroups(void)
{
	need_pmu();
	tree_make("a b");
	return format("%s; %s; %s", tree_script("a"), tree_script("b"), tree_script("b"));
}

static void assert_line(const char *csv, uint64_t value, const char *event, const char *cgroup)
{
	assert_contains(format("\n%s", csv), format("\n%llu,,%s," TREE "/%s,",
						    (unsigned long long)value, event, cgroup));
}

TEST(twenty_cgroups_each_get_their_count_of_four_events, "")
{
	struct command stat;
	char *names = "", *csv;

	need_pmu();
	tree_make("");
	for (int i = 1; i <= 20; i++) {
		tree_add(format("%d", i));
		names = format("%s%s" TREE "/%d", names, *names ? "," : "", i);
	}
	stat = stat_start(STAT_ARGV("-a", "-e",
				    "instructions:u,cycles:u,branches:u,branch-misses:u",
				    "--for-each-cgroup", names));
	for (int i = 1; i <= 20; i++)
		tree_run(format("%d", i), i);
	csv = interrupt(&stat);

	for (int i = 1; i <= 20; i++) {
		assert_line(csv, LOOPS(i), "instructions:u", format("%d", i));
		assert_line(csv, LOOPS(i), "cycles:u", format("%d", i));
		assert_line(csv, CGROUP_LOOP_BRANCHES(i), "branches:u", format("%d", i));
		/* In the rig this event adds a constant for each instruction. */
		assert_line(csv, stat_value(csv, "branch-misses:u") * i, "branch-misses:u",
			    format("%d", i));
	}
	ck_assert_uint_eq(stat_occurrences(csv, ",100.00,"), 80);
	ck_assert_uint_eq(stat_occurrences(csv, "\n"), 80);
	ck_assert_ptr_null(strchr(csv, '('));
}

#define MANY 1000
#define SPIN_OF(i) (2000 + 2 * (i))

/* From one move to the next, the caller executes `instructions` and a constant number more. */
static __attribute__((noinline)) bool move_and_spin(const char *procs, unsigned int instructions)
{
	int fd = open(procs, O_WRONLY);
	bool moved = write(fd, "0", 1) == 1;

	close(fd);
	spin(instructions);
	return moved;
}

TEST(a_thousand_cgroups_each_get_their_count, "slow")
{
	const char *procs[MANY + 2];
	uint64_t total, sum = 0, constant;
	struct command stat;
	int moves = 0;
	char *rest;

	need_pmu();
	tree_make("all");
	procs[0] = procs[MANY + 1] = "/sys/fs/cgroup/cgroup.procs";
	for (int i = 1; i <= MANY; i++) {
		tree_add(format("all/%d", i));
		procs[i] = format(TREE_FOLDER "/all/%d/cgroup.procs", i);
	}
	stat = stat_start(STAT_ARGV("-e", "instructions:u", "--for-each-cgroup", "^" TREE "/all"));
	for (int i = 0; i < MANY + 2; i++)
		moves += move_and_spin(procs[i], SPIN_OF(i));
	ck_assert_int_eq(moves, MANY + 2);
	rest = interrupt(&stat);

	ck_assert_ptr_null(strchr(rest, '('));
	total = atoll(strsep(&rest, "\n"));
	constant = atoll(rest) - SPIN_OF(1);
	assert_between(constant, 1, 1000);
	for (int i = 1; i <= MANY; i++) {
		assert_line(strsep(&rest, "\n"), SPIN_OF(i) + constant, "instructions:u",
			    format("all/%d", i));
		sum += SPIN_OF(i) + constant;
	}
	ck_assert_uint_eq(total, sum);
}

TEST(more_cgroups_than_a_set_holds_are_refused, "slow")
{
	tree_make("");
	for (int i = 0; i < 4096; i++)
		tree_add(format("%d", i));
	ck_assert_uint_eq(stat_occurrences(STAT_CSV("-e", "cs", "--for-each-cgroup", "^" TREE "/",
						    "true"),
					   "\n"),
			  4096);
	assert_contains(assert_status(RUN_TOOL("stat", "--for-each-cgroup", "^" TREE, "true"), 125)
				.err,
			"at most 4096 cgroups");
}

TEST(each_name_of_G_goes_to_its_event_and_repeated_events_take_one_counter, "")
{
	char *script = two_cgroups();

	/* Nine events would not fit. The last has no cgroup, and so counts the whole machine. */
	ck_assert_str_eq(
		CUT("--strict -e $(yes branches:u | head -8 | xargs | tr ' ' ,) -e cs "
		    "-G 'pfc/a, pfc/b,pfc,/pfc/a,/sys/fs/cgroup/pfc/b,pfc/a,pfc/a,pfc/b'",
		    script, "1,3,4 | sed '$s/^[1-9][0-9]*/N/'"),
		"49998,branches:u,pfc/a\n99996,branches:u,pfc/b\n149994,branches:u,pfc\n"
		"49998,branches:u,/pfc/a\n99996,branches:u,/sys/fs/cgroup/pfc/b\n"
		"49998,branches:u,pfc/a\n49998,branches:u,pfc/a\n99996,branches:u,pfc/b\nN,cs,\n");
}

TEST(a_lone_name_goes_to_all_events_and_a_ratio_stays_within_a_cgroup, "slow")
{
	char *script = two_cgroups();

	ck_assert_str_eq(CUT("-e instructions:u -e cycles:u -G pfc/b", script, "1,4,7"),
			 "200000,pfc/b,1.00\n200000,pfc/b,\n");
	ck_assert_str_eq(CUT("-e instructions:u,cycles:u -G pfc/a,pfc/b", script, "1,4,7"),
			 "100000,pfc/a,\n200000,pfc/b,\n");
	ck_assert_str_eq(CUT("-G pfc/a --all-user -M IPC", script, "4,7 | tail -1"),
			 "pfc/a,1.00\n");
}

TEST(patterns_match_anywhere_in_a_name_and_each_cgroup_comes_once, "slow")
{
	tree_make("x10 x9 x9/in y");
	ck_assert_str_eq(CUT("-e cs --for-each-cgroup 'c/x.*,x9$,'", "true", "4"),
			 "/\npfc/x9\npfc/x9/in\npfc/x10\n");
	assert_contains(assert_status(RUN_TOOL("stat", "--for-each-cgroup", "^no", "true"), 125)
				.err,
			"no cgroup matches '^no'");
	assert_contains(assert_status(RUN_TOOL("stat", "--for-each-cgroup", "[", "true"), 125).err,
			"not a regular expression");
	assert_contains(assert_status(RUN_TOOL("stat", "-G", "pfc/z", "true"), 125).err,
			"no cgroup 'pfc/z' in /sys/fs/cgroup");
}

TEST(each_cpu_has_its_part_of_each_cgroup, "slow")
{
	struct command stat;
	char *csv;

	need_pmu();
	need_cpus(2);
	tree_make("a b");
	set_cpu_online(1, false);
	stat = stat_start(
		STAT_ARGV("-A", "-e", "instructions:u", "--for-each-cgroup", "pfc/a,pfc/b"));
	tree_run("a", 1);
	set_cpu_online(1, true);
	pin_to_cpu(1);
	tree_run("a", 2);
	tree_run("b", 3);
	pin_to_cpu(0);
	set_cpu_online(1, false);
	csv = interrupt(&stat);
	assert_contains(csv, "CPU1,200000,,instructions:u,pfc/a,");
	assert_contains(csv, "CPU0,0,,instructions:u,pfc/b,");
	assert_contains(csv, "CPU1,300000,,instructions:u,pfc/b,");
	if (online_cpus() == 1)
		assert_contains(csv, "CPU0,100000,,instructions:u,pfc/a,");
}

TEST(intervals_add_up_and_repeats_give_the_mean, "slow")
{
	char *script = two_cgroups();

	ck_assert_str_eq(
		CUT("-I 20 --summary -e instructions:u --for-each-cgroup pfc/a,pfc/b", script,
		    "1,2,5 | awk -F, '/^summary/ { print $2, sum[$3] } { sum[$3] += $2 }'"),
		"100000 100000\n200000 200000\n");
	ck_assert_str_eq(CUT("-r 2 -e instructions:u --for-each-cgroup pfc/a,pfc/b", script,
			     "1,4,5"),
			 "100000,pfc/a,0.00%\n200000,pfc/b,0.00%\n");
}

TEST(a_removed_cgroup_keeps_its_count_and_one_that_is_made_again_is_partial, "")
{
	char *script = format("%s; cd " TREE_FOLDER "; rmdir a b; mkdir b; %s", two_cgroups(),
			      tree_script("b"));

	ck_assert_str_eq(CUT("-e instructions:u --for-each-cgroup pfc/a,pfc/b", script, "1,4,8"),
			 "100000,pfc/a,\n200000,pfc/b,(partial)\n");
}

TEST(a_cgroups_name_stays_text_in_each_format, "")
{
	static const char pattern[] = "^" TREE "/";
	struct json_object *line;

	tree_make("a,\"b\xff\033");
	assert_contains(STAT_CSV("-e", "cs", "--for-each-cgroup", pattern, "true"),
			"0,,cs,\"pfc/a,\"\"b??\",0,100.00,");
	line = json_tokener_parse(
		RUN_OK(tool_path(), "stat", "-j", "-e", "cs", "--for-each-cgroup", pattern, "true")
			.err);
	ck_assert_str_eq(json_object_get_string(json_object_object_get(line, "cgroup")),
			 "pfc/a,\"b??");
	assert_contains(RUN_OK(tool_path(), "stat", "-e", "cs", "--for-each-cgroup", pattern,
			       "true")
				.err,
			" cs                       pfc/a,\"b??\n");
}

static const struct {
	const char *arguments, *columns, *output;
} other_flags[] = {
	{ "--per-socket -e instructions:u", "1,3,6", "S0,100000,pfc/a\nS0,200000,pfc/b\n" },
	{ "-C 0-1 -e cpu/event=0xc0,cpu=0-1,name=i/u", "1,3,4",
	  "100000,i,pfc/a\n200000,i,pfc/b\n" },
	{ "--metric-only -e instructions:u,cycles:u", "1,2",
	  "cgroup,insn per cycle\npfc/a,1.00\npfc/b,1.00\n" },
	{ "--passes -e r1c4:u,r2c4:u,r3c4:u,r4c4:u,r5c4:u,r81d0:u,instructions:u",
	  "1,3,4,8 | grep instr", "100000,instructions:u,pfc/a,\n200000,instructions:u,pfc/b,\n" },
	{ "-e r1c4:u,r2c4:u,r3c4:u,r4c4:u,r5c4:u,instructions:uD", "1,3,4,8 | grep instr",
	  "100000,instructions:uD,pfc/a,\n200000,instructions:uD,pfc/b,\n" },
	{ "-D -1 -e instructions:u", "1,4", "<not counted>,pfc/a\n<not counted>,pfc/b\n" },
	{ "-e user_time,cgroup-switches,duration_time", "1,3,4 | sed 's/^[1-9][0-9]*/N/' | tail -3",
	  "<not supported>,user_time,pfc/b\nN,cgroup-switches,pfc/b\nN,duration_time,pfc/b\n" },
};

TEST_LOOP(the_other_flags_and_events_work_for_each_cgroup, "slow", ARRAY_SIZE(other_flags))
{
	char *script = two_cgroups();

	ck_assert_str_eq(filtered(tool_path(),
				  format("-x, --for-each-cgroup pfc/a,pfc/b %s",
					 other_flags[_i].arguments),
				  script, format("cut -d, -f%s", other_flags[_i].columns)),
			 other_flags[_i].output);
}

static const char *const like_perf[] = {
	"-e instructions:u,branches:u --for-each-cgroup pfc/b,pfc/a",
	"-e instructions:u,branches:u --for-each-cgroup 'pfc/[b]'",
	"-e instructions:u,branches:u,instructions:u -G pfc/b,pfc/a,pfc/a",
	"-e instructions:u,branches:u -G pfc/a -r 2",
	"-e instructions:u,branches:u --for-each-cgroup pfc/a,pfc/b -A -C 0",
	"-e instructions:u,branches:u --for-each-cgroup pfc/a,pfc/b --per-core -C 0",
	"-e instructions:u,branches:u -G pfc/b,pfc/a --per-socket -C 0",
	"-e instructions:u,branches:u --for-each-cgroup pfc/a,pfc/b -I 100000",
};

/* All but the times and the metrics, which stand at the end. Of the table, the lines with counts. */
TEST_LOOP(counts_columns_and_order_are_those_of_perf, "slow", ARRAY_SIZE(like_perf))
{
	static const char *const formats[][2] = {
		{ "-x,", "sed -E 's/^ *[0-9]+[.][0-9]+,/T,/; s/[0-9]+,100[.]00,/N,/'" },
		{ "-j",
		  "sed -E 's/ //g; s/(interval|runtime)\":[0-9.]+/\\1/g; s/,\"metric-value.*//'" },
		{ "--no-big-num",
		  "sed -En 's/^ *[0-9]+[.][0-9]+//; s/[#(].*//; /pfc.[ab] *$/p' | xargs" },
	};
	char *script = two_cgroups();

	need_program("perf");
	pin_to_cpu(0);
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		char *arguments = format("-a %s %s", formats[i][0], like_perf[_i]);
		char *ours = filtered(tool_path(), arguments, script, formats[i][1]);

		assert_contains(ours, "00000");
		ck_assert_str_eq(ours, filtered("perf", arguments, script, formats[i][1]));
	}
}
