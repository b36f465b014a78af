// SPDX-License-Identifier: GPL-2.0
/* More events than counters. */
#include <errno.h>
#include <unistd.h>

#include "actors.h"
#include "loops.h"
#include "probes.h"

#define EVENTS 12

static struct perfctr_config taking_turns(struct perfctr_config config)
{
	return with_flags(PERFCTR_SET_MULTIPLEX, config);
}

static struct perfctr_value *values_of(int fd)
{
	return raw_read_rows(fd, PERFCTR_SPLIT_NONE).value;
}

static void run_until_all_are_counted(int fd)
{
	do
		raw_count_loop(fd, 200 * LOOP);
	while (raw_read(fd).stamp.marks & PERFCTR_MARK_NOT_COUNTED);
}

TEST(too_many_events_are_refused_at_the_first_that_does_not_fit, "cpu")
{
	unsigned int counters = general_counters();
	struct perfctr_refusal refusal;

	refusal = assert_refused(copies_of(USER_BRANCHES, EVENTS), ENOSPC, PERFCTR_NO_COUNTER);
	ck_assert_int_eq(refusal.event, counters);
}

TEST(multiplexed_values_are_scaled_and_marked, "cpu")
{
	struct perfctr_value *values;
	int fd;

	need_pmu();
	fd = raw_create(taking_turns(copies_of(USER_BRANCHES, EVENTS)));
	run_until_all_are_counted(fd);
	ck_assert_uint_eq(raw_read(fd).stamp.marks, PERFCTR_MARK_ESTIMATED);
	values = values_of(fd);
	for (int i = 0; i < EVENTS; i++) {
		double scaled = (double)values[i].count * values[i].time_enabled /
				values[i].time_running;

		assert_between(values[i].time_running, 1, values[i].time_enabled);
		if (values[i].time_running < values[i].time_enabled)
			ck_assert_uint_eq(values[i].marks, PERFCTR_MARK_ESTIMATED);
		assert_between(values[i].value, scaled * 0.999, scaled * 1.001 + 1);
		ck_assert_uint_eq(raw_value(fd, i), values[i].value);
	}
}

TEST(events_that_fit_stay_exact_although_they_may_take_turns, "")
{
	int fd;

	need_pmu();
	fd = raw_create(taking_turns(RAW_CONFIG(USER_INSTRUCTIONS, USER_BRANCHES)));
	raw_count_loop(fd, 200 * LOOP);
	assert_count(raw_value(fd, 0), 200 * LOOP);
	ck_assert_uint_eq(raw_read(fd).stamp.marks, 0);
}

TEST(an_event_that_never_ran_has_no_value, "")
{
	struct perfctr_value last;
	int fd;

	need_pmu();
	fd = raw_create(taking_turns(copies_of(USER_BRANCHES, PERFCTR_MAX_EVENTS)));
	raw_count_loop(fd, 100);
	last = values_of(fd)[PERFCTR_MAX_EVENTS - 1];
	ck_assert(raw_read(fd).stamp.marks & PERFCTR_MARK_NOT_COUNTED);
	ck_assert(last.marks & PERFCTR_MARK_NOT_COUNTED);
	ck_assert_uint_eq(last.time_running, 0);
	ck_assert_uint_eq(last.value, 0);
}

TEST(a_group_takes_its_turns_together, "")
{
	unsigned int counters = general_counters();
	struct perfctr_config config = taking_turns(copies_of(USER_BRANCHES, EVENTS));
	struct perfctr_event *events = (void *)(uintptr_t)config.events;
	struct perfctr_value *values;
	int fd;

	/* Ungrouped, these two would fall on either side of the first turn's end. */
	events[counters].flags |= PERFCTR_EVENT_GROUPED;
	fd = raw_create(config);
	run_until_all_are_counted(fd);
	values = values_of(fd);
	assert_count(values[counters].count, values[counters - 1].count);
	ck_assert_uint_eq(values[counters].time_running, values[counters - 1].time_running);
	close(fd);

	for (int i = 1; i < EVENTS; i++)
		events[i].flags |= PERFCTR_EVENT_GROUPED;
	assert_refused(config, ENOSPC, PERFCTR_NO_COUNTER);
}

TEST(software_events_take_no_turns, "")
{
	struct perfctr_config config = taking_turns(copies_of(USER_BRANCHES, EVENTS + 1));
	struct perfctr_value clock;
	int fd;

	need_pmu();
	((struct perfctr_event *)(uintptr_t)config.events)[EVENTS] = TICKS;
	fd = raw_create(config);
	run_until_all_are_counted(fd);
	clock = values_of(fd)[EVENTS];
	ck_assert_uint_eq(clock.marks, 0);
	ck_assert_uint_gt(clock.count, 0);
	ck_assert_uint_eq(clock.value, clock.count);
}

/*
 * An emulator that the host interrupts is not a steady workload, unless it keeps its own time.
 * Even then the guest's other CPUs use that time up while they work, so wait for them.
 */
static void need_steady_clock(void)
{
	int steady = 0;

	if (!in_rig())
		return;
	for (int try = 0; try < 100 && steady < 3; try++) {
		uint64_t ns = monotonic_ns();

		spin(10 * LOOP);
		ns = monotonic_ns() - ns;
		steady = ns >= 10 * LOOP && ns <= 11 * LOOP ? steady + 1 : 0;
	}
	if (steady < 3)
		skip("needs a clock that the host can't disturb: --icount");
}

TEST_LOOP(ten_multiplexed_events_are_within_two_percent, "icount", 3)
{
	struct perfctr_config config = taking_turns(
		RAW_CONFIG(USER_BRANCHES, RAW_INSTRUCTIONS, USER_BRANCHES, RAW_INSTRUCTIONS,
			   USER_BRANCHES, RAW_INSTRUCTIONS, USER_BRANCHES, RAW_INSTRUCTIONS,
			   USER_BRANCHES, RAW_INSTRUCTIONS));
	int fd;

	need_root();
	need_pmu();
	if (in_shared_mode() && on_debug_kernel())
		skip("with KASAN, perf's own turns take so long that the estimates are up to 4%% off");
	need_steady_clock();
	pin_to_cpu(0);
	if (_i == 2) {
		pid_t child = hold_program(workload_path("loop_long"));

		fd = raw_create(
			on_thread(child, PERFCTR_SET_INHERIT | PERFCTR_SET_START_ON_EXEC, config));
		finish_program(child);
	} else {
		fd = raw_create(_i ? on_cpus(1, config) : config);
		raw_count_loop(fd, LOOP_LONG_INSTRUCTIONS);
	}
	for (int i = 0; i < 10; i++) {
		uint64_t exact = LOOP_LONG_INSTRUCTIONS / (i % 2 ? 1 : 2);

		assert_between(raw_value(fd, i), exact - exact / 50, exact + exact / 50);
	}
}
