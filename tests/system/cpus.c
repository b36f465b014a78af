// SPDX-License-Identifier: GPL-2.0
/*
 * Sets on CPUs. Other programs may run there at any time, so where a count must be exact, a
 * real-time thread takes the CPU for itself.
 */
#include <errno.h>
#include <sched.h>
#include <unistd.h>

#include "actors.h"
#include "probes.h"

static void take_cpu(int cpu)
{
	pin_to_cpu(cpu);
	ck_assert_int_eq(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }), 0);
}

static int count_cpus(uint64_t mask)
{
	need_root();
	need_pmu();
	need_cpus(2);
	return raw_create(on_cpus(mask, RAW_CONFIG(USER_INSTRUCTIONS)));
}

static uint64_t value_on(int fd, int cpu)
{
	struct raw_rows rows = raw_read_rows(fd, PERFCTR_SPLIT_TARGETS);

	return rows.value[row_of(rows, cpu) * rows.nr_events].value;
}

static bool is_gone(int fd, int cpu)
{
	struct raw_rows rows = raw_read_rows(fd, PERFCTR_SPLIT_TARGETS);

	return rows.row[row_of(rows, cpu)].flags & PERFCTR_ROW_GONE;
}

/* The started set sees a loop on that CPU, and little else: reading the rows takes a few. */
static void assert_counts_on(int fd, int cpu)
{
	uint64_t before;

	take_cpu(cpu);
	value_on(fd, cpu);
	before = value_on(fd, cpu);
	spin(10 * LOOP);
	assert_count_between(value_on(fd, cpu) - before, 10 * LOOP, 10 * LOOP + 5000);
}

TEST(a_cpu_set_counts_a_loop_exactly_on_each_cpu, "cpu")
{
	for (int cpu = 0; cpu < 2; cpu++) {
		int fd = count_cpus(1 << cpu);

		take_cpu(cpu);
		raw_count_loop(fd, LOOP);
		raw_count_loop(fd, LOOP);
		assert_count(raw_value(fd, 0), 2 * LOOP);
		raw_reset(fd);
		ck_assert_uint_eq(raw_value(fd, 0), 0);
		close(fd);
	}
}

TEST(one_read_gives_every_cpu_with_a_time, "smp4")
{
	int fd = count_cpus(0);
	uint64_t before, after, sum = 0;
	struct raw_rows rows;

	need_cpus(online_cpus());
	raw_start(fd);
	for (int cpu = 0; cpu < online_cpus(); cpu++)
		assert_counts_on(fd, cpu);
	raw_stop(fd);

	before = monotonic_ns();
	rows = raw_read_rows(fd, PERFCTR_SPLIT_TARGETS);
	after = monotonic_ns();
	ck_assert_uint_eq(rows.nr_rows, raw_info(0).cpus_available);
	for (unsigned int i = 0; i < rows.nr_rows; i++) {
		ck_assert_int_eq(rows.row[i].id, i);
		ck_assert_int_eq(rows.row[i].pid, -1);
		assert_between(rows.row[i].time, before, after);
		sum += rows.value[i].value;
	}
	ck_assert_uint_eq(raw_value(fd, 0), sum);
}

TEST(a_cpu_outside_the_mask_is_not_counted, "")
{
	int fd = count_cpus(1 << 1);

	take_cpu(0);
	raw_count_loop(fd, 1000 * LOOP);
	ck_assert_uint_lt(raw_value(fd, 0), 1000 * LOOP);
	ck_assert_uint_eq(raw_read_rows(fd, PERFCTR_SPLIT_TARGETS).nr_rows, 1);
}

TEST(a_cpu_set_extends_its_counters_past_their_width, "")
{
	const uint64_t rate = rig_fast_rate();
	int fd;

	need_root();
	fd = raw_create(on_cpus(1, RAW_CONFIG(RIG_FAST_EVENT, USER_INSTRUCTIONS)));
	take_cpu(0);
	raw_count_loop(fd, RIG_WRAP + LOOP);
	ck_assert_uint_ge(raw_value(fd, 1), RIG_WRAP + LOOP);
	assert_count(raw_value(fd, 0), raw_value(fd, 1) * rate);
}

TEST(cpu_sets_and_thread_sets_take_different_counters, "cpu")
{
	struct perfctr_config full = copies_of(USER_BRANCHES, general_counters());
	struct perfctr_config one = RAW_CONFIG(USER_BRANCH_MISSES);
	int fd;

	need_root();
	fd = raw_create(on_cpus(0, full));
	ck_assert_int_eq(assert_refused(one, ENOSPC, PERFCTR_NO_COUNTER).detail, getpid());
	close(fd);
	raw_create(full);
	assert_refused(on_cpus(0, one), ENOSPC, PERFCTR_NO_COUNTER);
}

static int toggled_set;

static void toggle_set(struct pest *pest)
{
	if (!pest->rounds)
		pin_to_cpu(0);
	for (int i = 0; i < 20; i++) {
		raw_start(toggled_set);
		raw_read(toggled_set);
		raw_stop(toggled_set);
	}
}

TEST(a_thread_set_stays_exact_while_a_cpu_set_starts_and_stops, "parallel")
{
	struct pest *pest;
	uint64_t executed = 0;
	int fd;

	toggled_set = count_cpus(0);
	pest = start_pest(toggle_set);
	pin_to_cpu(1);
	fd = RAW_SELF(USER_INSTRUCTIONS);
	for (; pest->rounds < 3; executed += 1000)
		raw_count_loop(fd, 1000);
	assert_count(raw_value(fd, 0), executed);
}

/* A second CPU set that nobody touches could lose the same counts, so the witness is the loop. */
TEST(a_cpu_set_stays_exact_while_a_thread_set_starts_and_stops, "parallel")
{
	int fd = count_cpus(1 << 1);
	unsigned int exact = 0, rounds = 0;
	struct pest *pest;

	toggled_set = RAW_SELF(USER_INSTRUCTIONS);
	pest = start_pest(toggle_set);
	take_cpu(1);
	for (; pest->rounds < 3; rounds++) {
		long switches = context_switches();

		raw_reset(fd);
		raw_count_loop(fd, LOOP);
		if (context_switches() != switches)
			continue;
		assert_count(raw_value(fd, 0), LOOP);
		exact++;
	}
	ck_assert_uint_gt(exact, rounds / 2);
	ck_assert_uint_gt(raw_value(toggled_set, 0), 0);
}

TEST(a_cpu_keeps_its_count_offline_and_resumes_online, "cpu")
{
	int fd = count_cpus(0);
	uint64_t kept;

	raw_start(fd);
	assert_counts_on(fd, 1);
	pin_to_cpu(0);
	set_cpu_online(1, false);
	kept = value_on(fd, 1);
	ck_assert_uint_ge(kept, 10 * LOOP);
	ck_assert(is_gone(fd, 1));
	assert_counts_on(fd, 0);
	ck_assert_uint_eq(value_on(fd, 1), kept);

	set_cpu_online(1, true);
	ck_assert(!is_gone(fd, 1));
	assert_between(value_on(fd, 1), kept, kept + 1000 * LOOP);
	assert_counts_on(fd, 1);
}

TEST(a_cpu_that_was_offline_at_configure_counts_once_it_is_up, "cpu")
{
	int cpus, thread;

	need_pmu();
	need_cpus(2);
	set_cpu_online(1, false);
	cpus = raw_create(on_cpus(1 << 1, RAW_CONFIG(USER_INSTRUCTIONS)));
	thread = RAW_SELF(USER_INSTRUCTIONS);
	raw_start(cpus);
	ck_assert(is_gone(cpus, 1));
	set_cpu_online(1, true);
	assert_counts_on(cpus, 1);
	raw_count_loop(thread, LOOP);

	/* perf gives a task no event for a core type that is wholly offline. */
	if (raw_is_shared(thread) && raw_info(0).features & PERFCTR_HAS_HYBRID &&
	    raw_read(thread).stamp.marks)
		ck_assert(raw_read(thread).stamp.marks & PERFCTR_MARK_PARTIAL);
	else
		assert_count(raw_value(thread, 0), LOOP);
}

TEST(a_set_that_is_stopped_and_reset_meanwhile_stays_so_on_a_returning_cpu, "")
{
	int fd = count_cpus(1 << 1);

	raw_start(fd);
	assert_counts_on(fd, 1);
	pin_to_cpu(0);
	set_cpu_online(1, false);
	raw_stop(fd);
	raw_reset(fd);
	set_cpu_online(1, true);
	pin_to_cpu(1);
	ck_assert_uint_eq(raw_value(fd, 0), 0);
	raw_count_loop(fd, LOOP);
	assert_count(raw_value(fd, 0), LOOP);
}

TEST(a_thread_stays_exact_when_its_cpu_goes_down_and_up, "")
{
	struct puppet *puppet;
	int fd;

	need_pmu();
	need_cpus(2);
	puppet = puppet_process();
	fd = raw_create(on_thread(puppet->tid, 0, RAW_CONFIG(USER_INSTRUCTIONS)));
	raw_start(fd);
	for (int round = 1; round <= 2; round++) {
		puppet_pin(puppet, 1);
		puppet_run(puppet, LOOP);
		set_cpu_online(1, false);
		if (round == 2)
			puppet_run(puppet, LOOP);
		set_cpu_online(1, true);
	}
	puppet_pin(puppet, 1);
	puppet_run(puppet, LOOP);
	assert_count(raw_value(fd, 0), 4 * LOOP);
}

TEST(gaps_in_the_online_mask_keep_each_cpu_in_its_row, "smp4")
{
	struct perfctr_info before = raw_info(0), after;
	int fd;

	need_cpus(4);
	set_cpu_online(1, false);
	set_cpu_online(2, false);
	after = raw_info(0);
	ck_assert_uint_eq(after.cpus_online, before.cpus_online - 2);
	ck_assert_uint_eq(after.cpus_available, before.cpus_available);
	ck_assert_uint_eq(after.cpu_ids, before.cpu_ids);

	need_pmu();
	fd = raw_create(on_cpus(0, RAW_CONFIG(USER_INSTRUCTIONS)));
	raw_start(fd);
	assert_counts_on(fd, 3);
	ck_assert(is_gone(fd, 1) && is_gone(fd, 2) && !is_gone(fd, 3));
	ck_assert_uint_eq(value_on(fd, 2), 0);
	set_cpu_online(2, true);
	assert_counts_on(fd, 2);
	assert_counts_on(fd, 3);
}

TEST(sibling_threads_keep_their_own_counts, "smt")
{
	struct puppet *puppets[2];
	int fds[2];

	need_root();
	need_pmu();
	if (!(raw_info(0).features & PERFCTR_HAS_SMT))
		skip("needs sibling threads");
	for (int i = 0; i < 2; i++) {
		puppets[i] = puppet_process();
		puppet_pin(puppets[i], i);
		fds[i] = raw_create(on_thread(puppets[i]->tid, 0, RAW_CONFIG(USER_INSTRUCTIONS)));
		raw_start(fds[i]);
	}
	for (int i = 0; i < 2; i++)
		puppet_run(puppets[i], LOOP << i);
	for (int i = 0; i < 2; i++)
		assert_count(raw_value(fds[i], 0), LOOP << i);
}

TEST(counting_goes_on_after_suspend, "suspend")
{
	int cpus = count_cpus(0), thread = RAW_SELF(USER_INSTRUCTIONS);
	int ticks = RAW_SELF(TICKS);
	uint64_t cpus_before, thread_before, ticks_before;
	const volatile struct perfctr_state *state = raw_map_state(thread);
	struct perfctr_snapshot page;

	need_program("rtcwake");
	raw_start(cpus);
	raw_start(thread);
	raw_start(ticks);
	assert_counts_on(cpus, 1);
	assert_counts_on(cpus, 0);
	cpus_before = raw_value(cpus, 0);
	thread_before = raw_value(thread, 0);
	ticks_before = raw_value(ticks, 0);

	/* The write comes from the counted thread, which is thus on a CPU as the machine sleeps. */
	RUN_OK("rtcwake", "-m", "no", "-s", "60");
	write_file("/sys/power/state", "mem");

	assert_count_between(raw_value(thread, 0) - thread_before, 1, LOOP);
	assert_between(raw_value(cpus, 0) - cpus_before, 1, 1ULL << 30);
	assert_between(raw_value(ticks, 0) - ticks_before, 1, 1ULL << 38);
	read_state(thread, state, &page);
	assert_count_between(raw_value(thread, 0) - page.value[0], 1, 1000);
	raw_stop(thread);
	for (int cpu = 0; cpu < 2; cpu++) {
		assert_counts_on(cpus, cpu);
		thread_before = raw_value(thread, 0);
		raw_count_loop(thread, LOOP);
		assert_count(raw_value(thread, 0) - thread_before, LOOP);
	}
}
