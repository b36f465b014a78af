// SPDX-License-Identifier: GPL-2.0
/* PERFCTR_DETACH, and PERFCTR_COUNTS_CALLER, which tells what a set is counting. */
#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "actors.h"
#include "probes.h"

enum {
	SELF,
	FAMILY,
	PROCESS,
	CPU,
	NR_TARGETS
};

/* A request that covers the calling thread. */
static struct perfctr_config aimed_at(int target, struct perfctr_config config)
{
	pin_to_cpu(0);
	if (target == FAMILY)
		return with_flags(PERFCTR_SET_INHERIT, config);
	if (target == PROCESS)
		return on_process(getpid(), 0, config);
	if (target == SELF)
		return config;
	need_root();
	return on_cpus(1, config);
}

static void detach(int fd)
{
	ck_assert_int_eq(raw_ioctl(fd, PERFCTR_DETACH, NULL), 0);
}

static int counts_caller(int fd)
{
	int answer = ioctl(fd, PERFCTR_COUNTS_CALLER);

	return answer < 0 ? -errno : answer;
}

TEST_LOOP(a_detached_set_keeps_its_values_and_nothing_else, "", NR_TARGETS)
{
	int fd = raw_create(aimed_at(_i, copies_of(USER_BRANCHES, general_counters())));
	uint64_t counted;

	raw_count_loop(fd, LOOP);
	counted = raw_value(fd, 0);
	ck_assert_uint_ge(counted, RAW_LOOP_BRANCHES(LOOP));
	detach(fd);
	detach(fd);
	ck_assert(!(raw_info(0).features & PERFCTR_HAS_LEASE));
	ck_assert(has_hung_up(fd, 0));
	ck_assert_int_eq(raw_ioctl(fd, PERFCTR_START, NULL), -ENODATA);
	ck_assert_int_eq(counts_caller(fd), -ENODATA);

	raw_count_loop(raw_create(copies_of(USER_BRANCHES, general_counters())), LOOP);
	ck_assert_uint_eq(raw_value(fd, 0), counted);
	ck_assert_uint_eq(raw_read_rows(fd, PERFCTR_SPLIT_NONE).value[0].value, counted);
	ck_assert_uint_eq(raw_read(fd).stamp.marks, 0);
}

TEST_LOOP(a_set_that_is_detached_while_started_is_marked_partial, "", NR_TARGETS)
{
	const volatile struct perfctr_state *state;
	struct perfctr_snapshot first, second;
	int fd;

	need_pmu();
	fd = raw_create(aimed_at(_i, RAW_CONFIG(USER_INSTRUCTIONS)));
	state = raw_map_state(fd);
	raw_start(fd);
	raw_read(fd);
	spin(LOOP);
	detach(fd);
	first = raw_read(fd);
	spin(LOOP);
	read_state(fd, state, &second);
	ck_assert_uint_ge(first.value[0], LOOP);
	ck_assert_uint_eq(second.value[0], first.value[0]);
	ck_assert_uint_eq(first.stamp.marks, PERFCTR_MARK_PARTIAL);
	ck_assert_uint_eq(second.stamp.marks, PERFCTR_MARK_PARTIAL);
}

TEST_LOOP(a_detached_set_can_be_configured_again, "", NR_TARGETS)
{
	struct perfctr_config config = RAW_CONFIG(USER_INSTRUCTIONS);
	int fd;

	need_pmu();
	fd = raw_create(aimed_at(_i, config));
	raw_start(fd);
	detach(fd);
	ck_assert_int_eq(raw_ioctl(fd, PERFCTR_CONFIGURE, &config), 0);
	raw_count_loop(fd, LOOP);
	assert_count(raw_value(fd, 0), LOOP);
	ck_assert_uint_eq(raw_read(fd).stamp.marks, 0);
}

TEST(a_detached_set_does_not_start_at_an_exec, "")
{
	int fd = raw_create(
		with_flags(PERFCTR_SET_INHERIT | PERFCTR_SET_START_ON_EXEC, RAW_CONFIG(TICKS)));
	pid_t child = hold_program(workload_path("loop"));

	detach(fd);
	finish_program(child);
	RUN_OK(workload_path("loop"));
	ck_assert_uint_eq(raw_value(fd, 0), 0);
}

struct question {
	int fd, answer;
};

static void ask(void *argument)
{
	struct question *question = argument;

	question->answer = counts_caller(question->fd);
}

static int answer_in(void (*run)(void (*)(void *), void *), int fd)
{
	struct question *question = shared_memory(sizeof(*question));

	question->fd = fd;
	run(ask, question);
	return question->answer;
}

TEST_LOOP(a_set_tells_each_caller_whether_it_is_counted, "", NR_TARGETS)
{
	int fd = raw_create(aimed_at(_i, RAW_CONFIG(TICKS)));

	ck_assert_int_eq(counts_caller(fd), -ENODATA);
	raw_start(fd);
	ck_assert_int_eq(counts_caller(fd), 1);
	ck_assert_int_eq(answer_in(run_in_thread, fd), _i != SELF);
	ck_assert_int_eq(answer_in(run_in_child, fd), _i == FAMILY || _i == CPU);
	raw_stop(fd);
	ck_assert_int_eq(counts_caller(fd), -ENODATA);
	ck_assert_int_eq(answer_in(run_in_thread, fd), -ENODATA);
}

TEST(a_cpu_set_counts_the_caller_only_on_its_cpus, "")
{
	int fd;

	need_cpus(2);
	fd = raw_create(aimed_at(CPU, RAW_CONFIG(TICKS)));
	raw_start(fd);
	pin_to_cpu(1);
	ck_assert_int_eq(counts_caller(fd), 0);
	pin_to_cpu(0);
	ck_assert_int_eq(counts_caller(fd), 1);
}
