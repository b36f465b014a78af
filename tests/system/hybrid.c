// SPDX-License-Identifier: GPL-2.0
/* P-cores and E-cores. */
#include <cpuid.h>
#include <errno.h>
#include <unistd.h>

#include "actors.h"
#include "versus_perf.h"

#define MAIN PERFCTR_CORE_MAIN
#define EFFICIENT PERFCTR_CORE_EFFICIENT

static int cpu_of[PERFCTR_MAX_CORE_TYPES];

static void need_hybrid(void)
{
	need_pmu();
	if (~raw_info(0).core_types & (1U << MAIN | 1U << EFFICIENT))
		skip("needs P-cores and E-cores");
	need_cpus(online_cpus());
	for (int cpu = online_cpus(); cpu--;) {
		pin_to_cpu(cpu);
		cpu_of[this_core_type()] = cpu;
	}
}

static void count_on(enum perfctr_core_type core, int fd, uint64_t instructions)
{
	pin_to_cpu(cpu_of[core]);
	raw_count_loop(fd, instructions);
}

TEST(the_loop_counts_the_same_on_either_core_and_moving_between_them, "cpu")
{
	uint64_t total;
	int fd;

	need_hybrid();
	fd = RAW_SELF(USER_INSTRUCTIONS, RAW_INSTRUCTIONS);
	for (int core = MAIN; core <= EFFICIENT; core++) {
		count_on(core, fd, LOOP);
		assert_count(raw_value(fd, 0), LOOP);
		assert_count(raw_value(fd, 1), LOOP);
		raw_reset(fd);
	}
	total = count_loops_beside(fd, start_mover(), 20);
	assert_count(raw_value(fd, 0), total);
	assert_count(raw_value(fd, 1), total);
	ck_assert_uint_eq(raw_read(fd).stamp.marks, 0);
}

TEST(the_total_splits_by_core_type, "cpu")
{
	struct raw_rows rows;
	int fd;

	need_hybrid();
	fd = RAW_SELF(USER_INSTRUCTIONS);
	count_on(MAIN, fd, LOOP);
	count_on(EFFICIENT, fd, 5 * LOOP);
	count_on(MAIN, fd, 2 * LOOP);
	rows = raw_read_rows(fd, PERFCTR_SPLIT_CORE_TYPES);
	ck_assert_uint_eq(rows.nr_rows, __builtin_popcount(raw_info(0).core_types));
	ck_assert_int_eq(rows.row[0].id, MAIN);
	ck_assert_int_eq(rows.row[1].id, EFFICIENT);
	assert_count(rows.value[0].value, 3 * LOOP);
	assert_count(rows.value[1].value, 5 * LOOP);
	assert_count(raw_value(fd, 0), 8 * LOOP);
}

TEST(a_p_only_event_is_marked_partial_once_it_meets_an_e_core, "cpu")
{
	struct perfctr_event p_only = USER_INSTRUCTIONS;
	struct raw_rows rows;
	int fd;

	need_hybrid();
	p_only.cores = 1U << MAIN;
	pin_to_cpu(cpu_of[MAIN]);
	fd = RAW_SELF(p_only, USER_INSTRUCTIONS);
	count_on(MAIN, fd, LOOP);
	ck_assert_uint_eq(raw_read(fd).stamp.marks, 0);
	count_on(EFFICIENT, fd, LOOP);
	rows = raw_read_rows(fd, PERFCTR_SPLIT_NONE);
	assert_count(rows.value[0].value, LOOP);
	ck_assert_uint_eq(rows.value[0].marks, PERFCTR_MARK_PARTIAL);
	assert_count(rows.value[1].value, 2 * LOOP);
	ck_assert_uint_eq(rows.value[1].marks, 0);
	ck_assert_uint_eq(raw_read(fd).stamp.marks, PERFCTR_MARK_PARTIAL);
}

TEST(a_p_only_event_stands_still_in_a_read_on_an_e_core, "cpu")
{
	struct perfctr_event p_only = USER_INSTRUCTIONS;
	int fd;

	need_hybrid();
	p_only.cores = 1U << MAIN;
	fd = RAW_SELF(p_only, USER_INSTRUCTIONS);
	count_on(MAIN, fd, LOOP);
	pin_to_cpu(cpu_of[EFFICIENT]);
	raw_start(fd);
	assert_count(raw_value(fd, 0), LOOP);
	assert_count(raw_read_rows(fd, PERFCTR_SPLIT_CORE_TYPES).value[0].value, LOOP);
}

TEST(an_event_for_every_core_is_refused_with_the_type_that_lacks_it, "cpu")
{
	uint64_t e_only = PERFCTR_CACHE_EVENT(PERFCTR_CACHE_L1I, 0, PERFCTR_CACHE_ACCESS);
	struct perfctr_refusal refusal;

	need_hybrid();
	refusal = assert_refused(RAW_CONFIG(USER_INSTRUCTIONS,
					    user_event(PERFCTR_TYPE_CACHE, e_only, 0)),
				 EOPNOTSUPP, PERFCTR_UNSUPPORTED_EVENT);
	ck_assert_int_eq(refusal.event, 1);
	ck_assert_int_eq(refusal.detail, MAIN);
}

TEST(one_event_has_an_encoding_for_each_core_type, "cpu")
{
	struct perfctr_event event = RAW_INSTRUCTIONS;
	int fd;

	need_hybrid();
	event.cores = 1U << MAIN | 1U << EFFICIENT;
	event.code[EFFICIENT].config = 0xc4;
	fd = RAW_SELF(event);
	count_on(MAIN, fd, LOOP);
	count_on(EFFICIENT, fd, LOOP);
	assert_count(raw_value(fd, 0), LOOP + RAW_LOOP_BRANCHES(LOOP));
	ck_assert_uint_eq(raw_read(fd).stamp.marks, 0);
}

TEST(a_p_core_has_more_counters_for_events_of_its_own, "cpu")
{
	struct perfctr_event p_only = USER_BRANCHES;
	unsigned int nr;
	int fd;

	need_hybrid();
	nr = general_counters() + 1;
	assert_refused(copies_of(USER_BRANCHES, nr), ENOSPC, PERFCTR_NO_COUNTER);
	p_only.cores = 1U << MAIN;
	fd = raw_create(copies_of(p_only, nr));
	count_on(MAIN, fd, LOOP);
	for (unsigned int i = 0; i < nr; i++)
		assert_count(raw_value(fd, i), RAW_LOOP_BRANCHES(LOOP));
}

TEST_LOOP(the_page_shows_only_counters_that_every_core_has, "cpu", 2)
{
	struct perfctr_event p_only = USER_BRANCHES;
	unsigned int all = __builtin_popcount(raw_info(0).core[MAIN].general);
	const volatile struct perfctr_state *state;
	int fd;

	need_direct("RDPMC");
	need_hybrid();
	pin_to_cpu(cpu_of[MAIN]);
	p_only.cores = 1U << MAIN;
	fd = raw_create(copies_of(p_only, _i ? all : general_counters()));
	state = raw_map_state(fd);
	raw_start(fd);
	raw_read(fd);
	ck_assert_uint_eq(state->mode, _i ? PERFCTR_MODE_IOCTL : PERFCTR_MODE_RDPMC);
}

/* As the module sees it, which also tells the low-power cores from the E-cores. */
static enum perfctr_core_type core_type_of(int cpu)
{
	int fd = RAW_SELF(USER_INSTRUCTIONS);
	struct raw_rows rows;

	pin_to_cpu(cpu);
	raw_count_loop(fd, LOOP);
	rows = raw_read_rows(fd, PERFCTR_SPLIT_CORE_TYPES);
	close(fd);
	for (unsigned int i = 0; i < rows.nr_rows; i++) {
		if (rows.value[i].value)
			return rows.row[i].id;
	}
	ck_abort_msg("no core type counted on CPU %d", cpu);
	return MAIN;
}

/* Arrow Lake-H has more counters than its perfmon version, 5, ever had before. */
TEST(without_a_guard_every_counter_of_the_extended_leaf_is_offered, "cpu")
{
	unsigned int general, fixed, ecx, edx;

	need_hybrid();
	if (!__get_cpuid_count(0x23, 1, &general, &fixed, &ecx, &edx) || !general ||
	    raw_info(0).core[MAIN].version >= 6)
		skip("needs perfmon v5 with CPUID leaf 0x23");
	ck_assert(!(raw_info(0).features & PERFCTR_HAS_GUARD));
	for (int cpu = 0; cpu < online_cpus(); cpu++) {
		enum perfctr_core_type core = core_type_of(cpu);
		struct perfctr_event branches = { .type = PERFCTR_TYPE_GENERIC,
						  .flags = PERFCTR_EVENT_USER,
						  .cores = 1U << core };
		int fd;

		__cpuid_count(0x23, 1, general, fixed, ecx, edx);
		ck_assert_uint_eq(raw_info(0).core[core].general, general);
		ck_assert_uint_eq(raw_info(0).core[core].fixed, fixed);
		branches.code[core].config = PERFCTR_BRANCHES;
		fd = raw_create(copies_of(branches, __builtin_popcount(general)));
		raw_count_loop(fd, LOOP);
		for (int i = 0; i < __builtin_popcount(general); i++)
			assert_count(raw_value(fd, i), RAW_LOOP_BRANCHES(LOOP));
		close(fd);
	}
}

static const uint32_t inherited_modes[] = { PERFCTR_SET_INHERIT,
					    PERFCTR_SET_INHERIT | PERFCTR_SET_SHARED };

/* Leaves the caller on a P-core. */
static uint64_t find_e_cores(void)
{
	uint64_t cpus = 0;

	need_root();
	need_hybrid();
	for (int cpu = 0; cpu < online_cpus() && cpu < 64; cpu++) {
		pin_to_cpu(cpu);
		cpus |= (uint64_t)(this_core_type() != MAIN) << cpu;
	}
	pin_to_cpu(cpu_of[MAIN]);
	return cpus;
}

static void plug(uint64_t cpus, bool online)
{
	for (int cpu = 0; cpu < 64; cpu++) {
		if (cpus >> cpu & 1)
			set_cpu_online(cpu, online);
	}
}

static void count_a_loop(void *fd)
{
	raw_count_loop(*(int *)fd, LOOP);
}

/* Returns the marks after a child has run the loop on that core type. */
static uint32_t count_a_child_on(enum perfctr_core_type core, int fd)
{
	struct puppet *child;

	pin_to_cpu(cpu_of[core]);
	child = puppet_process();
	pin_to_cpu(cpu_of[MAIN]);
	raw_reset(fd);
	raw_start(fd);
	puppet_run(child, LOOP);
	raw_stop(fd);
	puppet_kill(child);
	if (!raw_read(fd).stamp.marks)
		ck_assert_uint_ge(raw_value(fd, 0), LOOP);
	return raw_read(fd).stamp.marks;
}

TEST_LOOP(an_inherited_set_lets_its_tasks_fork_while_every_e_core_is_offline, "cpu", 2)
{
	uint64_t e_cores = find_e_cores();
	bool is_shared = _i || in_shared_mode();
	int fd = raw_create(with_flags(inherited_modes[_i], RAW_CONFIG(USER_INSTRUCTIONS)));

	plug(e_cores, false);
	run_in_thread(count_a_loop, &fd);
	ck_assert_uint_eq(count_a_child_on(MAIN, fd), 0);
	plug(e_cores, true);
	ck_assert_uint_eq(count_a_child_on(MAIN, fd), 0);
	ck_assert_uint_eq(count_a_child_on(EFFICIENT, fd), is_shared ? PERFCTR_MARK_PARTIAL : 0);
}

static void open_sets_and_fork(void *is_over)
{
	do {
		int fd = raw_create(with_flags(inherited_modes[1], RAW_CONFIG(USER_INSTRUCTIONS)));

		for (int i = 0; i < 20; i++)
			run_in_child(count_a_loop, &fd);
		close(fd);
	} while (!*(volatile bool *)is_over);
}

TEST(no_open_or_fork_fails_as_the_e_cores_come_and_go, "cpu")
{
	uint64_t e_cores = find_e_cores();
	bool *is_over = shared_memory(sizeof(*is_over));
	pid_t child = fork_call(open_sets_and_fork, is_over);

	for (int i = 0; i < 20; i++) {
		usleep(20000);
		plug(e_cores, i % 2);
	}
	*is_over = true;
	ck_assert_int_eq(wait_status(child), 0);
}

TEST_LOOP(an_inherited_set_counts_on_the_e_cores_after_a_suspend, "suspend", 2)
{
	int fd;

	find_e_cores();
	need_program("rtcwake");
	fd = raw_create(with_flags(inherited_modes[_i], RAW_CONFIG(USER_INSTRUCTIONS)));
	RUN_OK("rtcwake", "-m", "no", "-s", "60");
	write_file("/sys/power/state", "mem");
	ck_assert_uint_eq(count_a_child_on(EFFICIENT, fd), 0);
}
