// SPDX-License-Identifier: GPL-2.0
/* Where perf stat goes on, so does `perfctr stat`: without an event, in turns, or late. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "stat_helpers.h"

#define EVENT "instructions:u"
#define LOOP workload_path("loop")

TEST_LOOP(an_event_that_the_machine_lacks_is_shown_with_its_cause, "", 2)
{
	static const char *const lacking[] = { "L1-icache-stores", "r2000c0", "cycles:G",
					       "mem-stores" };
	char *csv;

	need_root();
	need_pmu();
	csv = STAT_CSV(_i ? "--passes" : "--scale", "-e",
		       "{L1-icache-stores," EVENT ",r2000c0},cycles:G,mem-stores/name=mem-stores/",
		       LOOP);
	assert_count(stat_value(csv, EVENT), LOOP_INSTRUCTIONS);
	for (size_t i = 0; i < ARRAY_SIZE(lacking); i++) {
		assert_contains(csv, format("# perfctr: cannot count '%s': ", lacking[i]));
		assert_contains(csv, format("\n<not supported>,,%s,0,100.00,,\n", lacking[i]));
	}
}

TEST(the_command_runs_though_no_event_is_left, "")
{
	struct command run = RUN_TOOL("stat", "-e", "L1-icache-stores", "sh", "-c", "exit 3");

	assert_contains(assert_status(run, 3).err, "<not supported>      L1-icache-stores");
}

TEST(events_that_do_not_fit_take_turns_but_a_pinned_one_stays_exact, "")
{
	char *csv;

	need_direct("say in which events take turns");
	csv = STAT_CSV("-e", stat_many_events(0, 12), "-e", "branches:uD",
		       workload_path("loop_long"));
	ck_assert_uint_eq(stat_occurrences(csv, "(estimated)"), 12);
	ck_assert_uint_eq(stat_occurrences(csv, "--passes"), 1);
	assert_between(stat_value(csv, "i11"), LOOP_LONG_INSTRUCTIONS * 0.7,
		       LOOP_LONG_INSTRUCTIONS * 1.3);
	assert_between(stat_value(csv, "branches:uD"), LOOP_LONG_INSTRUCTIONS / 2 - 10,
		       LOOP_LONG_INSTRUCTIONS / 2 * 1.001);
	ck_assert_str_eq(stat_field(csv, "branches:uD", STAT_PERCENT), "100.00");
}

TEST(the_events_of_detail_take_turns_and_the_named_stay_exact, "slow")
{
	char *csv;

	need_pmu();
	csv = STAT_CSV("-ddd", "-e", "r00c0:u", workload_path("loop_long"));
	assert_count(stat_value(csv, "r00c0:u"), LOOP_LONG_INSTRUCTIONS);
	assert_contains(csv, "(estimated)");
	ck_assert_ptr_null(strstr(csv, "<not counted>"));
}

TEST(a_group_that_is_too_large_is_not_counted_unless_it_is_weak, "slow")
{
	char *csv;

	need_pmu();
	csv = STAT_CSV("-e", format("{%s}," EVENT, stat_many_events(0, 12)), LOOP);
	assert_contains(csv, "fewer events between the braces");
	ck_assert_uint_eq(stat_occurrences(csv, "<not counted>"), 12);
	assert_count(stat_value(csv, EVENT), LOOP_INSTRUCTIONS);

	csv = STAT_CSV("-e", format("{%s}:W", stat_many_events(0, 12)), workload_path("loop_long"));
	ck_assert_uint_eq(stat_occurrences(csv, "(estimated)"), 12);
}

TEST(events_past_the_limit_of_a_run_are_not_counted, "slow")
{
	char *list = "", *csv;

	for (int i = 0; i < 66; i++)
		list = format("%sfaults/name=f%d/u,", list, i);
	csv = STAT_CSV("-e", list, "true");
	assert_contains(csv, "--passes counts the rest");
	ck_assert_uint_gt(stat_value(csv, "f63"), 0);
	ck_assert_uint_eq(stat_occurrences(csv, "<not counted>"), 2);
}

TEST(modifiers_and_terms_that_change_no_count_keep_the_typed_name, "slow")
{
	static const char *const events[] = { "instructions:uppp", "instructions:uISe", "r00c0:uGH",
					      "instructions/period=1000/u" };
	char *csv;

	need_pmu();
	csv = STAT_CSV("-e", events[0], "-e", events[1], "-e", events[2], "-e", events[3], LOOP);
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		assert_count(stat_value(csv, events[i]), LOOP_INSTRUCTIONS);
}

TEST(all_user_and_all_kernel_override_the_modifiers, "slow")
{
	char *csv;

	need_root();
	need_pmu();
	csv = STAT_CSV("--all-user", "-e", "instructions,r00c0:k,tsc", LOOP);
	assert_count(stat_value(csv, "instructions"), LOOP_INSTRUCTIONS);
	assert_count(stat_value(csv, "r00c0:k"), LOOP_INSTRUCTIONS);
	csv = STAT_CSV("--all-kernel", "-e", EVENT ",r00c0", LOOP);
	ck_assert_uint_gt(stat_value(csv, EVENT), 0);
	ck_assert_uint_ne(stat_value(csv, EVENT), LOOP_INSTRUCTIONS);
}

TEST_LOOP(control_counts_only_between_enable_and_disable_for_root_and_member, "", 2)
{
	static const char script[] =
		"tell() { echo $1 >&3; read -r ack <&4; }; \"$0\"; tell enable; \"$0\"; tell disable; \"$0\"";
	char *csv;

	need_pmu();
	if (_i)
		become_member();
	stat_open_fifo("ctl");
	stat_open_fifo("ack");
	csv = RUN_OK("sh", "-c",
		     "exec 3<>\"$1\" 4<>\"$2\"; exec \"$0\" stat -x, -D -1 --control fd:3,4 -e " EVENT
		     " sh -c \"$3\" \"$4\"",
		     tool_path(), temp_path("ctl"), temp_path("ack"), script, LOOP)
		      .err;
	assert_between(stat_value(csv, EVENT), LOOP_INSTRUCTIONS, LOOP_INSTRUCTIONS * 1.2);
}

TEST(a_delay_that_outlasts_the_command_counts_nothing, "")
{
	ck_assert_str_eq(stat_field(STAT_CSV("-D", "1000000", "-e", "faults:u", "true"), "faults:u",
				    STAT_VALUE),
			 "<not counted>");
}

TEST(a_pid_wins_over_all_cpus_and_all_cpus_can_be_split_by_thread, "slow")
{
	char *csv;

	need_root();
	assert_contains(RUN_OK(tool_path(), "stat", "-a", "-p", format("%d", getpid()), "-e", "cs",
			       "true")
				.err,
			"stats for process id");
	csv = STAT_CSV("-a", "--per-thread", "-e", "faults,duration_time", "true");
	ck_assert_uint_gt(stat_value_at(csv, "exited", "faults"), 0);
	ck_assert_uint_gt(stat_value_at(csv, "all", "duration_time"), 0);
	ck_assert_ptr_null(strstr(csv, ",0,,faults"));
}

TEST(the_sockets_hold_what_the_cpus_counted, "slow")
{
	char *csv;

	need_root();
	need_pmu();
	csv = STAT_CSV("-a", "--per-socket", "-e", EVENT, LOOP);
	assert_between(stat_sum(csv, EVENT), LOOP_INSTRUCTIONS, UINT64_MAX);
	if (in_rig())
		assert_contains(csv, format("S0,%d,", online_cpus()));
}

TEST(cputype_counts_on_one_core_type, "cpu")
{
	char *csv;

	need_pmu();
	if (!strstr(RUN_OK(tool_path(), "list", "cycles").out, "cpu_atom/"))
		skip("needs a hybrid CPU");
	pin_to_cpu(0);
	csv = format("%s%s", STAT_CSV("--cputype", "core", "-e", "r00c0/name=core/u", LOOP),
		     STAT_CSV("--cputype", "atom", "-e", "instructions/name=atom/u", LOOP));
	ck_assert_uint_eq(stat_occurrences(csv, "<not counted>"), 1);
	assert_count(stat_value(csv, *stat_field(csv, "core", STAT_VALUE) == '<' ? "atom" : "core"),
		     LOOP_INSTRUCTIONS);
}
