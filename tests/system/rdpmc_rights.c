// SPDX-License-Identifier: GPL-2.0
/* RDPMC reads any counter of a CPU. A member must still see only what it has the right to count. */
#include <sys/mman.h>
#include <unistd.h>

#include "actors.h"
#include "lib_helpers.h"
#include "probes.h"

#define SECRET (100 * LOOP) /* more instructions than a member's own counter reaches */
#define KERNEL_INSTRUCTIONS \
	RAW_EVENT(PERFCTR_TYPE_GENERIC, PERFCTR_INSTRUCTIONS, PERFCTR_EVENT_KERNEL)

/* A process that counts its own branches. It does all of its work when the test calls on it. */
static struct puppet *member;
static struct perfctr *members_set;

/* A read of a started set turns RDPMC on. The set is left stopped, so that it loads no counter. */
static void open_as_member(void *unused __attribute__((unused)))
{
	members_set = lib_open("branches:u", NULL);
	perfctr_start(members_set);
	lib_first_value(members_set);
	perfctr_stop(members_set);
}

static void join_the_group(void *unused __attribute__((unused)))
{
	become_member();
}

static void start_member(void)
{
	need_root();
	need_direct("RDPMC");
	if (rdpmc_is_allowed())
		skip("RDPMC is on for everybody");
	pin_to_cpu(0);
	member = puppet_process();
	puppet_call(member, join_the_group, NULL);
}

static uint64_t sum_of_counters(unsigned int nr)
{
	uint64_t sum = 0;

	while (nr--)
		sum += read_counter(nr);
	return sum;
}

/* In a thread that has had RDPMC and lost it, the instruction gives 0 instead of a fault. */
static bool rdpmc_shows_anything(void)
{
	return rdpmc_is_allowed() && sum_of_counters(general_counters());
}

static void count_with_rdpmc_as_given(void *allowed)
{
	uint64_t before;

	perfctr_start(members_set);
	before = lib_first_value(members_set);
	spin(2 * LOOP);
	assert_count_between(lib_first_value(members_set) - before, LOOP, LOOP + CALL_SLACK);
	ck_assert_int_eq(rdpmc_shows_anything(), !!allowed);
}

static void assert_member_counts(bool with_rdpmc)
{
	puppet_call(member, count_with_rdpmc_as_given, with_rdpmc ? "allowed" : NULL);
}

/* Each counts, while the member runs, what the member may not count. */
static int open_secret_set(int kind)
{
	if (kind == 0)
		return raw_create(on_cpus(1, RAW_CONFIG(KERNEL_INSTRUCTIONS)));
	if (kind == 1)
		return raw_create(on_cpus(1, RAW_CONFIG(USER_INSTRUCTIONS)));
	return raw_create(on_thread(member->tid, 0, RAW_CONFIG(KERNEL_INSTRUCTIONS)));
}

TEST_LOOP(a_member_gets_no_rdpmc_while_root_counts_cpus_or_kernel_mode, "", 3)
{
	int secret;

	start_member();
	secret = open_secret_set(_i);
	raw_start(secret);
	puppet_call(member, open_as_member, NULL);
	assert_member_counts(false);
	close(secret);
	assert_member_counts(true);
}

TEST_LOOP(a_member_loses_rdpmc_until_the_last_such_set_is_closed, "", 3)
{
	int first, second;

	start_member();
	puppet_call(member, open_as_member, NULL);
	assert_member_counts(true);
	first = open_secret_set(_i);
	second = open_secret_set(_i);
	assert_member_counts(false);
	close(first);
	assert_member_counts(false);
	close(second);
	assert_member_counts(true);
}

static void assert_no_rdpmc(void *unused __attribute__((unused)))
{
	ck_assert(!rdpmc_is_allowed());
}

static void fork_and_try_rdpmc(void *unused)
{
	run_in_child(assert_no_rdpmc, unused);
}

TEST(a_forked_child_does_not_inherit_rdpmc, "")
{
	start_member();
	puppet_call(member, open_as_member, NULL);
	puppet_call(member, fork_and_try_rdpmc, NULL);
	assert_member_counts(true);
}

struct counters {
	unsigned int nr;
	uint32_t index[2];
};

/* A counter starts from 0 or from a multiple of 2^31, give or take a little. */
static void assert_values_are_gone(void *argument)
{
	struct counters *left = argument;

	for (unsigned int i = 0; i < left->nr; i++)
		assert_between((read_counter(left->index[i]) + LOOP) % (1U << 31), 0, SECRET / 4);
}

static void open_and_assert_values_are_gone(void *left)
{
	/* Counting on CPU 0 would replace the values by itself. */
	pin_to_cpu(1);
	open_as_member(NULL);
	pin_to_cpu(0);
	assert_values_are_gone(left);
}

/* The member gets RDPMC after root has counted; or before; or before, and root closes its set. */
TEST_LOOP(a_member_does_not_see_the_values_that_another_thread_left_stopped, "cpu", 3)
{
	struct counters *left = shared_memory(sizeof(*left));
	const volatile struct perfctr_state *state;
	int fd, lease;

	need_cpus(2);
	start_member();
	lease = RAW_SELF(USER_EVENT(PERFCTR_CYCLES));
	if (_i)
		puppet_call(member, open_as_member, NULL);
	fd = RAW_SELF(USER_INSTRUCTIONS, USER_BRANCHES);
	state = raw_map_state(fd);
	raw_start(fd);
	raw_read(fd);
	ck_assert_uint_eq(state->mode, PERFCTR_MODE_RDPMC);
	for (left->nr = 0; left->nr < 2; left->nr++)
		left->index[left->nr] = state->counter[left->nr].index;
	spin(SECRET);
	raw_stop(fd);
	if (_i == 2) {
		munmap((void *)state, getpagesize());
		close(fd);
	}
	puppet_call(member, _i ? assert_values_are_gone : open_and_assert_values_are_gone, left);
	if (_i != 2)
		assert_count_between(raw_value(fd, 0), SECRET, SECRET + LOOP);
	close(lease);
}
