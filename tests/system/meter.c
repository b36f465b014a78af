// SPDX-License-Identifier: GPL-2.0
/* Measuring small things. tests/unit/header.c looks at the brackets under other compilers. */
#include <errno.h>
#include <unistd.h>

#include "actors.h"
#include "lib_helpers.h"
#include "probes.h"

#define REPEATS 101
#define RDPMC_SETTING "/sys/bus/event_source/devices/cpu/rdpmc"

#ifdef __clang__
#define UNOPTIMIZED __attribute__((optnone, noinline))
#else
#define UNOPTIMIZED __attribute__((optimize("O0"), noinline))
#endif

#define MEASURE_NOPS(count)                                   \
	({                                                    \
		perfctr_begin(meter);                         \
		asm volatile(".rept " #count "; nop; .endr"); \
		perfctr_end(meter, cost);                     \
	})

static int empty(struct perfctr_meter *meter, struct perfctr_snapshot *cost)
{
	return MEASURE_NOPS(0);
}

static int ten(struct perfctr_meter *meter, struct perfctr_snapshot *cost)
{
	return MEASURE_NOPS(10);
}

static int thirty(struct perfctr_meter *meter, struct perfctr_snapshot *cost)
{
	return MEASURE_NOPS(30);
}

static UNOPTIMIZED int empty_unoptimized(struct perfctr_meter *meter, struct perfctr_snapshot *cost)
{
	return MEASURE_NOPS(0);
}

static UNOPTIMIZED int ten_unoptimized(struct perfctr_meter *meter, struct perfctr_snapshot *cost)
{
	return MEASURE_NOPS(10);
}

static const struct block {
	int (*measure)(struct perfctr_meter *meter, struct perfctr_snapshot *cost);
	uint64_t instructions;
} blocks[] = { { empty, 0 }, { ten, 10 }, { empty_unoptimized, 0 }, { ten_unoptimized, 10 } };

static struct perfctr *set;

static struct perfctr_meter *start_meter(const char *events)
{
	need_pmu();
	set = lib_open(events, NULL);
	return perfctr_meter_new(set);
}

static void assert_measures_exactly(struct perfctr_meter *meter, const struct block *block)
{
	struct perfctr_snapshot minimum, median;

	for (int i = 0; i < REPEATS; i++)
		ck_assert_int_eq(block->measure(meter, NULL), 0);
	ck_assert_int_eq(perfctr_meter_summary(meter, &minimum, &median), REPEATS);
	ck_assert_uint_eq(minimum.value[0], block->instructions);
	ck_assert_uint_eq(median.value[0], block->instructions);
	ck_assert_uint_eq(median.value[1], 0);
}

TEST_LOOP(a_block_measures_as_its_own_instructions, "cpu", ARRAY_SIZE(blocks))
{
	assert_measures_exactly(start_meter("instructions:u,branches:u"), &blocks[_i]);
}

TEST(a_block_measures_as_exactly_through_the_kernel, "")
{
	if (access(RDPMC_SETTING, F_OK))
		skip("the kernel has no " RDPMC_SETTING);
	set_setting(RDPMC_SETTING, "0");
	assert_measures_exactly(start_meter("instructions:u,branches:u"), &blocks[1]);
}

TEST_LOOP(the_very_first_bracket_is_exact, "", ARRAY_SIZE(blocks))
{
	struct perfctr_snapshot cost;
	int exact = 0;

	/* A context switch inside one of the reads spoils a lone bracket, but not most of them. */
	for (int i = 0; i < 5; i++) {
		struct perfctr_meter *meter = start_meter("instructions:u");

		ck_assert_int_eq(blocks[_i].measure(meter, &cost), 0);
		exact += cost.value[0] == blocks[_i].instructions;
		perfctr_meter_free(meter);
		perfctr_close(set);
	}
	ck_assert_int_ge(exact, 3);
}

TEST(the_minimum_and_the_median_differ_when_the_repeats_do, "")
{
	struct perfctr_meter *meter = start_meter("instructions:u");
	struct perfctr_snapshot minimum, median;

	for (int i = 0; i < 1000; i++)
		ck_assert_int_eq((i % 10 == 3 ? empty : i % 10 < 7 ? ten : thirty)(meter, NULL), 0);
	ck_assert_int_eq(perfctr_meter_summary(meter, &minimum, &median), 1000);
	ck_assert_uint_eq(minimum.value[0], 0);
	ck_assert_uint_eq(median.value[0], 10);
	ck_assert_int_eq(perfctr_meter_summary(meter, &minimum, NULL), -ENODATA);
}

TEST(a_bracket_that_is_broken_gives_an_error_and_no_repeat, "")
{
	struct perfctr_meter *meter = start_meter("instructions:u");
	int ret;

	ret = perfctr_end(meter, NULL);
	ck_assert_int_eq(ret, -EINVAL);

	perfctr_begin(meter);
	perfctr_reset(set);
	ret = perfctr_end(meter, NULL);
	ck_assert_int_eq(ret, -ESTALE);

	ck_assert_int_eq(ten(meter, NULL), 0);
	ret = perfctr_end(meter, NULL);
	ck_assert_int_eq(ret, -EINVAL);
	ck_assert_int_eq(perfctr_meter_summary(meter, NULL, NULL), 1);
}

TEST(serialized_reads_bracket_a_loop, "")
{
	struct perfctr_snapshot before, after;
	int ret;

	start_meter("instructions:u");
	ret = perfctr_read_serialized(set, &before);
	spin(1000000);
	ret |= perfctr_read_serialized(set, &after);
	ck_assert_int_eq(ret, 0);
	assert_count_between(after.value[0] - before.value[0], 1000000, 1000000 + CALL_SLACK);
}

/* Instructions move in every bracket, which shows that the set runs. Faults need not. */
static const char *const moving_and_still[] = { "instructions:u", "page-faults:u" };

static int measure_call(struct perfctr_meter *meter, int (*call)(struct perfctr *set))
{
	perfctr_begin(meter);
	call(set);
	return perfctr_end(meter, NULL);
}

TEST_LOOP(a_meter_fails_unless_its_set_is_started_at_both_ends_of_the_block, "", 2)
{
	struct perfctr_meter *meter = start_meter(moving_and_still[_i]);

	ck_assert_int_eq(measure_call(meter, perfctr_stop), -ENODATA);
	ck_assert_int_eq(ten(meter, NULL), -ENODATA);
	ck_assert_int_eq(measure_call(meter, perfctr_start), -ENODATA);
	ck_assert_int_eq(perfctr_meter_summary(meter, NULL, NULL), -ENODATA);

	perfctr_stop(set);
	ck_assert_int_eq(perfctr_configure(set, moving_and_still[!_i], NULL, NULL), 0);
	ck_assert_int_eq(ten(meter, NULL), -ENODATA);
	perfctr_start(set);
	ck_assert_int_eq(ten(meter, NULL), 0);
	ck_assert_int_eq(perfctr_meter_summary(meter, NULL, NULL), 1);
}

TEST(a_begin_with_no_end_does_not_vouch_for_the_next_repeat, "")
{
	struct perfctr_meter *meter = start_meter("instructions:u");

	perfctr_begin(meter);
	perfctr_stop(set);
	ck_assert_int_eq(measure_call(meter, perfctr_start), -ENODATA);
}

TEST(a_true_zero_is_not_marked, "")
{
	struct perfctr_meter *meter = start_meter("major-faults:u");
	struct perfctr_snapshot cost;

	ck_assert_int_eq(ten(meter, NULL), 0);
	ck_assert_int_eq(ten(meter, &cost), 0);
	ck_assert(!cost.value[0] && !cost.stamp.marks);
}

static void fail_to_measure(void *meter)
{
	ck_assert_int_eq(ten(meter, NULL), -ESRCH);
	ck_assert_int_eq(ten(perfctr_meter_new(set), NULL), -ESRCH);
}

TEST_LOOP(a_meter_fails_in_another_thread_and_in_a_forked_child, "", 2)
{
	struct perfctr_meter *meter = start_meter(moving_and_still[_i]);

	run_in_thread(fail_to_measure, meter);
	run_in_child(fail_to_measure, meter);
	ck_assert_int_eq(ten(meter, NULL), 0);
	ck_assert_int_eq(perfctr_meter_summary(meter, NULL, NULL), 1);
}

TEST(a_bracket_that_a_child_ends_fails_there, "")
{
	struct perfctr_meter *meter = start_meter("instructions:u");
	pid_t child;
	int ret;

	perfctr_begin(meter);
	child = fork();
	ret = perfctr_end(meter, NULL);
	if (!child)
		_exit(-ret);
	ck_assert_int_eq(ret, 0);
	ck_assert_int_eq(wait_status(child), ESRCH);
}

/* The thread that waits for this one may still run for a moment, and is counted too. */
static void measure_a_loop(void *meter)
{
	struct perfctr_snapshot cost;
	int ret;

	perfctr_begin(meter);
	spin(10000000);
	ret = perfctr_end(meter, &cost);
	ck_assert(!ret && !cost.stamp.marks);
	assert_count_between(cost.value[0], 9900000, 10100000);
}

TEST(a_meter_works_in_each_task_that_inherits_its_set, "")
{
	struct perfctr_meter *meter;

	need_pmu();
	meter = perfctr_meter_new(
		lib_open("instructions:u", OPTIONS(.flags = PERFCTR_SET_INHERIT)));
	run_in_thread(measure_a_loop, meter);
	run_in_child(measure_a_loop, meter);
}

TEST(a_meter_on_another_task_gives_that_tasks_work_and_marks_it, "")
{
	struct puppet *worker = puppet_thread();
	struct perfctr_snapshot cost;
	struct perfctr_meter *meter;

	need_pmu();
	meter = perfctr_meter_new(
		lib_open("instructions:u",
			 OPTIONS(.target = PERFCTR_TARGET_THREAD, .pid = worker->tid)));
	perfctr_begin(meter);
	puppet_run(worker, 1000);
	ck_assert_int_eq(perfctr_end(meter, &cost), 0);
	assert_count(cost.value[0], 1000);
	ck_assert_uint_eq(cost.stamp.marks, PERFCTR_MARK_PARTIAL);
}

TEST(one_repeats_mark_stays_until_the_summary, "")
{
	struct perfctr_snapshot cost, minimum, median;
	struct perfctr_meter *meter;

	need_root();
	need_cpus(2);
	meter = perfctr_meter_new(
		lib_open("tsc", OPTIONS(.target = PERFCTR_TARGET_CPUS, .cpus = "0")));
	for (int repeat = 0; repeat < 3; repeat++) {
		pin_to_cpu(repeat == 1);
		ck_assert_int_eq(ten(meter, &cost), 0);
		ck_assert_uint_eq(cost.stamp.marks, repeat ? PERFCTR_MARK_PARTIAL : 0);
	}
	ck_assert_int_eq(perfctr_meter_summary(meter, &minimum, &median), 3);
	ck_assert_uint_eq(minimum.stamp.marks, PERFCTR_MARK_PARTIAL);
	ck_assert_uint_eq(median.stamp.marks, PERFCTR_MARK_PARTIAL);
	ck_assert_int_eq(ten(meter, &cost), 0);
	ck_assert_uint_eq(cost.stamp.marks, 0);
}

TEST(a_meter_passes_on_the_marks_of_a_multiplexed_set, "")
{
	struct perfctr_snapshot cost, median;
	struct perfctr_meter *meter;
	char *list = "branches:u";

	for (unsigned int i = 0; i < general_counters(); i++)
		list = format("%s,branches:u", list);
	set = lib_open(list, OPTIONS(.flags = PERFCTR_SET_MULTIPLEX));
	meter = perfctr_meter_new(set);
	do {
		ck_assert_int_eq(perfctr_read(set, &cost), 0);
	} while (cost.stamp.marks != PERFCTR_MARK_ESTIMATED);
	ck_assert_int_eq(ten(meter, &cost), 0);
	ck_assert_int_eq(perfctr_meter_summary(meter, NULL, &median), 1);
	ck_assert_uint_eq(cost.stamp.marks, PERFCTR_MARK_ESTIMATED);
	ck_assert_uint_eq(median.stamp.marks, PERFCTR_MARK_ESTIMATED);
}

TEST(a_repeat_needs_no_system_call, "")
{
	struct perfctr_meter *meter = start_meter("instructions:u,branches:u");

	need_direct("RDPMC");
	lib_first_value(set);
	close(perfctr_fd(set)); /* the state page keeps the set alive */
	assert_measures_exactly(meter, &blocks[1]);
}
