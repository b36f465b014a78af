// SPDX-License-Identifier: GPL-2.0
/* The counting examples, run as an ordinary member. */
#include <stdio.h>

#include "harness.h"

static char *run_example(const char *name)
{
	need_pmu();
	become_member();
	return RUN_OK(example_path(name)).out;
}

TEST(count_shows_the_cost_of_a_call, "")
{
	unsigned long cycles, instructions;

	ck_assert(sscanf(run_example("count"), "hello\n%lu cycles, %lu instructions", &cycles,
			 &instructions) == 2);
	ck_assert_uint_gt(cycles, 100);
	assert_between(instructions, 100, 1000000);
}

TEST(ioctls_counts_its_loop_both_ways, "cpu")
{
	unsigned long by_ioctl, by_rdpmc;
	char *out = run_example("ioctls");

	need_direct("RDPMC");
	ck_assert(sscanf(out, "%lu instructions by ioctl\n%lu", &by_ioctl, &by_rdpmc) == 2);
	assert_contains(out, "by RDPMC");
	assert_count_between(by_ioctl, 1000000, 1000200);
	assert_count_between(by_rdpmc, 1000000, 1000200);
}

TEST(microbench_measures_nothing_as_0_and_ten_instructions_as_10, "")
{
	char *out = run_example("microbench");

	assert_contains(out, "nothing         0 instructions");
	assert_contains(out, "10 multiplies  10 instructions");
}
