// SPDX-License-Identifier: GPL-2.0
/* A set's life: beside other sets, reconfigured, and in the hands of other tasks. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "actors.h"
#include "probes.h"

TEST(sets_on_one_thread_start_stop_reset_and_close_apart, "cpu")
{
	struct puppet *puppet;
	int first, second;

	need_pmu();
	puppet = puppet_process();
	first = raw_create(on_thread(puppet->tid, 0, RAW_CONFIG(USER_INSTRUCTIONS)));
	raw_start(first);
	puppet_run(puppet, LOOP);
	second = raw_create(on_thread(puppet->tid, 0, RAW_CONFIG(USER_INSTRUCTIONS)));
	raw_start(second);
	puppet_run(puppet, 2 * LOOP);
	raw_stop(first);
	puppet_run(puppet, 4 * LOOP);
	assert_count(raw_value(first, 0), 3 * LOOP);
	raw_reset(first);
	raw_start(first);
	puppet_run(puppet, 8 * LOOP);
	assert_count(raw_value(first, 0), 8 * LOOP);
	close(first);
	puppet_run(puppet, 16 * LOOP);
	assert_count(raw_value(second, 0), 30 * LOOP);
}

TEST(a_set_counts_inside_another, "cpu")
{
	int outer, inner;

	need_pmu();
	outer = RAW_SELF(USER_INSTRUCTIONS);
	inner = RAW_SELF(USER_INSTRUCTIONS);
	raw_start(outer);
	spin(LOOP);
	raw_count_loop(inner, LOOP);
	spin(LOOP);
	raw_stop(outer);
	assert_count(raw_value(inner, 0), LOOP);
	assert_count_between(raw_value(outer, 0), 3 * LOOP, 3 * LOOP + 200);
}

TEST(sets_on_one_thread_must_fit_together, "cpu")
{
	int fd = raw_create(copies_of(USER_BRANCHES, general_counters()));
	struct perfctr_refusal refusal;

	refusal = assert_refused(RAW_CONFIG(TICKS, USER_BRANCH_MISSES), ENOSPC, PERFCTR_NO_COUNTER);
	ck_assert_int_eq(refusal.event, 1);
	ck_assert_int_eq(refusal.detail, getpid());
	close(fd);
	raw_count_loop(fd = RAW_SELF(USER_BRANCHES), LOOP);
	assert_count(raw_value(fd, 0), RAW_LOOP_BRANCHES(LOOP));
}

TEST(reconfiguring_zeroes_the_set_and_reuses_its_counters, "cpu")
{
	unsigned int counters = general_counters();
	struct perfctr_config config = copies_of(RAW_INSTRUCTIONS, counters);
	int fd = raw_create(copies_of(USER_BRANCHES, counters));

	raw_count_loop(fd, LOOP);
	ck_assert_int_eq(raw_ioctl(fd, PERFCTR_CONFIGURE, &config), 0);
	ck_assert_uint_eq(raw_value(fd, 0), 0);
	raw_count_loop(fd, LOOP);
	for (unsigned int i = 0; i < counters; i++)
		assert_count(raw_value(fd, i), LOOP);
}

TEST(configure_and_reset_alone_begin_an_epoch, "")
{
	struct perfctr_config config = RAW_CONFIG(TICKS);
	int fd = raw_create(config), other = raw_create(config);
	uint32_t first = raw_read(fd).stamp.epoch, second, third;

	raw_count_loop(fd, LOOP);
	ck_assert_uint_eq(raw_read(fd).stamp.epoch, first);
	ck_assert_uint_ne(raw_read(other).stamp.epoch, first);
	raw_reset(fd);
	second = raw_read(fd).stamp.epoch;
	ck_assert_int_eq(raw_ioctl(fd, PERFCTR_CONFIGURE, &config), 0);
	third = raw_read(fd).stamp.epoch;
	ck_assert(first != second && second != third && third != first);
}

TEST(a_failed_reconfigure_leaves_the_set_as_it_was, "")
{
	unsigned int counters = general_counters();
	struct perfctr_config bad[] = {
		copies_of(USER_BRANCHES, counters + 1),
		RAW_CONFIG(USER_EVENT(1000)),
		on_thread(INT32_MAX, 0, RAW_CONFIG(USER_INSTRUCTIONS)),
		on_cpus(0, copies_of(USER_BRANCHES, counters + 1)),
		raw_config(NULL, 1),
	};
	int fd = raw_create(copies_of(USER_BRANCHES, counters));
	uint32_t epoch = raw_read(fd).stamp.epoch;

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		ck_assert_int_lt(raw_ioctl(fd, PERFCTR_CONFIGURE, &bad[i]), 0);
		raw_count_loop(fd, LOOP);
		assert_count(raw_value(fd, counters - 1), (i + 1) * RAW_LOOP_BRANCHES(LOOP));
		ck_assert_uint_eq(raw_read(fd).stamp.epoch, epoch);
		assert_refused(RAW_CONFIG(USER_BRANCH_MISSES), ENOSPC, PERFCTR_NO_COUNTER);
	}
}

TEST(a_set_can_be_reconfigured_for_each_kind_of_target, "")
{
	struct perfctr_config config = RAW_CONFIG(USER_INSTRUCTIONS), next;
	struct puppet *puppet;
	int fd;

	need_root();
	need_pmu();
	puppet = puppet_process();
	fd = raw_create(on_cpus(0, config));
	next = on_process(puppet->tid, 0, config);
	ck_assert_int_eq(raw_ioctl(fd, PERFCTR_CONFIGURE, &next), 0);
	raw_start(fd);
	puppet_run(puppet, LOOP);
	raw_stop(fd);
	assert_count(raw_value(fd, 0), LOOP);

	ck_assert_int_eq(raw_ioctl(fd, PERFCTR_CONFIGURE, &config), 0);
	raw_count_loop(fd, 2 * LOOP);
	puppet_run(puppet, LOOP);
	assert_count(raw_value(fd, 0), 2 * LOOP);
}

static void configure_self(void *fd)
{
	struct perfctr_config config = RAW_CONFIG(USER_INSTRUCTIONS);

	ck_assert_int_eq(raw_ioctl(*(int *)fd, PERFCTR_CONFIGURE, &config), 0);
}

TEST(another_thread_drives_and_reads_the_owners_count, "")
{
	struct puppet *owner;
	int fd, own;

	need_pmu();
	owner = puppet_thread();
	fd = raw_open();
	puppet_call(owner, configure_self, &fd);
	own = RAW_SELF(USER_INSTRUCTIONS);
	raw_start(own);
	raw_start(fd);
	puppet_run(owner, LOOP);
	spin(10 * LOOP);
	assert_count(raw_value(fd, 0), LOOP);
}

static void read_close_open_and_exec(void *argument)
{
	int fd = *(int *)argument;
	char *path = workload_path("loop");

	spin(100 * LOOP);
	ck_assert_uint_lt(raw_value(fd, 0), 50 * LOOP);
	close(fd);
	assert_module_counts();
	execl(path, path, NULL);
	ck_abort_msg("%s: %m", path);
}

TEST(the_parent_counts_on_whatever_a_forked_child_does, "")
{
	uint64_t before;
	int fd;

	need_pmu();
	fd = RAW_SELF(USER_INSTRUCTIONS);
	raw_map_state(fd);
	raw_start(fd);
	run_in_child(read_close_open_and_exec, &fd);
	before = raw_value(fd, 0);
	spin(LOOP);
	assert_count_between(raw_value(fd, 0) - before, LOOP, LOOP + 1000);
	ck_assert_uint_lt(before, 50 * LOOP);
}

TEST(a_set_lasts_until_its_last_descriptor_closes, "")
{
	int fd, copy;

	need_pmu();
	fd = RAW_SELF(USER_INSTRUCTIONS);
	copy = dup(fd);
	close(fd);
	raw_count_loop(copy, LOOP);
	assert_count(raw_value(copy, 0), LOOP);
	close(copy);
	ck_assert(!(raw_info(0).features & PERFCTR_HAS_LEASE));
}
