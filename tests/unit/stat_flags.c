// SPDX-License-Identifier: GPL-2.0
/* perf's flags for when to count and where to write, with events that need no module. */
#include <stdlib.h>
#include <string.h>

#include "harness.h"

/* The script runs in an empty directory, where `stat` is the subcommand with CSV. */
static struct command script(const char *text)
{
	return RUN("sh", "-c", format("cd \"$1\"; stat() { \"$0\" stat -x, \"$@\"; }; %s", text),
		   tool_path(), temp_path(""));
}

#define OUTPUT(text) (assert_status(script(text), 0).out)

TEST(log_fd_shares_a_file_with_the_command_and_quiet_writes_nothing, "")
{
	ck_assert_str_eq(OUTPUT("stat --log-fd=1 -e dummy echo said >log; cut -d, -f1-3 log"),
			 "said\n0,,dummy\n");
	ck_assert_str_eq(OUTPUT("stat --quiet -D1 -e dummy,cycles:G true 2>&1"), "");
	ck_assert_str_eq(OUTPUT("stat --append --hide-zero-events -e dummy true 2>&1"), "");
}

TEST(a_timeout_ends_the_command_and_is_no_failure, "")
{
	ck_assert_uint_ge(atoll(OUTPUT("stat --log-fd 1 --timeout 20 -e duration_time sleep 1000")),
			  20000000);
	ck_assert_str_eq(OUTPUT("stat --log-fd 1 -r2 --timeout 10 -e dummy | cut -d, -f1-4,8"),
			 "0,,dummy,0.00%,\n");
	assert_status(script("stat --timeout 1000000 -e dummy sh -c 'exit 3'"), 3);
}

TEST(the_summary_follows_so_many_intervals_and_is_their_sum, "")
{
	ck_assert_str_eq(
		OUTPUT("stat --log-fd 1 -I 5 --interval-count 3 --summary -e duration_time |"
		       "awk -F, '$1 == \"summary\" { print NR, $2 - sum } { sum += $2 }'"),
		"4 0\n");
}

TEST(the_command_runs_on_after_the_last_interval, "")
{
	struct command run = script("stat -o out -I 5 --interval-count 1 -e dummy sh -c "
				    "'until [ -s out ]; do sleep 0.01; done; sleep 0.05; exit 3';"
				    "echo $? $(wc -l <out)");

	ck_assert_str_eq(run.out, "3 1\n");
}

TEST(pre_and_post_surround_each_run_and_a_failure_ends_the_runs, "")
{
	ck_assert_str_eq(OUTPUT("stat -n -S -r2 --pre 'echo a' --post 'echo c' echo b"),
			 "a\nb\nc\na\nb\nc\n");
	ck_assert_str_eq(assert_status(script("stat -n --pre 'exit 4' echo b"), 4).out, "");
	ck_assert_str_eq(assert_status(script("stat -n -r2 --post 'exit 5' echo b"), 5).out, "b\n");
	ck_assert_str_eq(assert_status(script("stat -n --post 'echo c' false"), 1).out, "");
}

TEST(the_table_of_runs_has_a_line_for_each, "")
{
	ck_assert_str_eq(OUTPUT("\"$0\" stat -n -r4 --table true 2>&1 | grep -c ') #'"), "4\n");
}

TEST(each_command_is_acknowledged_with_five_bytes, "")
{
	struct command run = script(
		"mkfifo c k; stat -D -1 --control fifo:c,k -e dummy sh -c '"
		"printf \"enable\\r\\n\\n ping\\0bogus\\ndisable\" >c; head -c 20 k | tr \\\\0 .'");

	ck_assert_str_eq(assert_status(run, 0).out, "ack\n.ack\n.ack\n.ack\n.");
	assert_contains(run.err, "Events disabled\nEvents enabled\n# perfctr: --control: 'bogus'");
}

TEST(a_control_channel_that_closes_is_no_longer_watched, "")
{
	assert_contains(
		assert_status(script("echo enable | stat --control fd:0 -e dummy sleep 0.1"), 0)
			.err,
		"0,,dummy");
}

TEST(the_times_are_not_counted_if_counting_never_began, "")
{
	ck_assert_str_eq(
		OUTPUT("for flags in '-D 100000' '-D 100000 -I 10' '-D -1'; do "
		       "stat --log-fd 1 $flags -e duration_time,user_time true; done | grep -c '<not counted>'"),
		"6\n");
}

TEST(the_times_of_the_command_are_those_of_the_footer, "")
{
	ck_assert_str_eq(
		OUTPUT("\"$0\" stat --no-big-num -e tool/user_time/,system_time,duration_time sh -c "
		       "'i=0; while [ $i -lt 5000 ]; do i=$((i + 1)); done' 2>&1 | awk '"
		       "$2 == \"ns\" { n++; sum += $1 } $2 == \"seconds\" { sub(/\\./, \"\"); sum -= $1 }"
		       "END { print n, sum }'"),
		"3 0\n");
}

TEST(list_takes_several_words_and_writes_a_file_only_if_it_can_list, "")
{
	char *text = OUTPUT(
		"\"$0\" list --no-desc -o out hw tool; \"$0\" list -o out 'no*such'; cat out");

	assert_contains(text, "  ref-cycles");
	assert_contains(text, "  duration_time\n  user_time\n");
	ck_assert_ptr_null(strstr(text, "page-faults"));
	text = OUTPUT("\"$0\" list --cpu alderlake --cputype atom --raw-dump");
	assert_contains(text, "cycles cpu-cycles instructions ");
	ck_assert_ptr_null(strstr(text, "task-clock"));
}
