// SPDX-License-Identifier: GPL-2.0
/* The state page and RDPMC, read as the ABI header prescribes. */
#include <errno.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include "actors.h"
#include "probes.h"

struct mapped {
	int fd;
	const volatile struct perfctr_state *state;
};

static const char *rdpmc_setting(void)
{
	const char *plain = "/sys/bus/event_source/devices/cpu/rdpmc";

	return access(plain, F_OK) ? "/sys/bus/event_source/devices/cpu_core/rdpmc" : plain;
}

static struct mapped map_and_start(struct perfctr_config config)
{
	struct mapped set = { .fd = raw_create(config) };

	set.state = raw_map_state(set.fd);
	raw_start(set.fd);
	raw_read(set.fd);
	return set;
}

/* The least of several tries, since a read that is interrupted repeats itself. */
static __attribute__((noinline)) uint64_t bracket(struct mapped set, uint64_t instructions)
{
	struct perfctr_snapshot before, after;
	uint64_t least = UINT64_MAX;

	for (int try = 0; try < 5; try++) {
		read_state(set.fd, set.state, &before);
		spin(instructions);
		read_state(set.fd, set.state, &after);
		if (after.value[0] - before.value[0] < least)
			least = after.value[0] - before.value[0];
	}
	return least;
}

static void assert_measures_exactly(struct mapped set)
{
	uint64_t empty = bracket(set, 2);

	assert_between(empty, 2, 1000);
	assert_count(bracket(set, LOOP + 2) - empty, LOOP);
}

TEST(rdpmc_measures_a_loop_exactly_on_every_cpu, "cpu")
{
	struct perfctr_snapshot fast;
	struct mapped set;

	need_direct("RDPMC");
	need_cpus(online_cpus());
	set = map_and_start(RAW_CONFIG(USER_INSTRUCTIONS, USER_BRANCHES));
	for (int cpu = 0; cpu < online_cpus(); cpu++) {
		pin_to_cpu(cpu);
		ck_assert_uint_eq(set.state->mode, PERFCTR_MODE_RDPMC);
		ck_assert_uint_eq(set.state->nr_rdpmc, 2);
		assert_measures_exactly(set);
		read_state(set.fd, set.state, &fast);
		assert_count_between(raw_value(set.fd, 0) - fast.value[0], 1, 1000);
	}
}

TEST(a_stopped_sets_page_holds_while_another_set_takes_new_events, "cpu")
{
	struct perfctr_snapshot fast;
	struct mapped set;
	int other;

	need_direct("RDPMC");
	pin_to_cpu(0);
	other = RAW_SELF(USER_EVENT(PERFCTR_BRANCH_MISSES));
	set = map_and_start(RAW_CONFIG(USER_BRANCHES));
	spin(LOOP);
	raw_stop(set.fd);
	raw_start(other);
	read_state(set.fd, set.state, &fast);
	ck_assert_uint_eq(fast.value[0], raw_value(set.fd, 0));
}

TEST(the_page_follows_stop_reset_and_reconfigure, "cpu")
{
	struct perfctr_config config = RAW_CONFIG(USER_BRANCHES, USER_INSTRUCTIONS);
	struct perfctr_snapshot page;
	struct mapped set;

	need_pmu();
	set = map_and_start(RAW_CONFIG(USER_INSTRUCTIONS));
	raw_stop(set.fd);
	raw_reset(set.fd);
	read_state(set.fd, set.state, &page);
	ck_assert_uint_eq(page.value[0], 0);

	raw_count_loop(set.fd, LOOP);
	usleep(1000);
	read_state(set.fd, set.state, &page);
	assert_count(page.value[0], LOOP);
	ck_assert_uint_eq(page.stamp.epoch, raw_read(set.fd).stamp.epoch);

	ck_assert_int_eq(raw_ioctl(set.fd, PERFCTR_CONFIGURE, &config), 0);
	raw_count_loop(set.fd, 2 * LOOP);
	read_state(set.fd, set.state, &page);
	ck_assert_uint_eq(page.stamp.nr_events, 2);
	ck_assert_uint_eq(page.stamp.epoch, raw_read(set.fd).stamp.epoch);
	assert_count(page.value[1], 2 * LOOP);
}

TEST(a_migration_changes_the_sequence, "")
{
	struct mapped set;
	uint32_t sequence;

	need_direct("RDPMC");
	need_cpus(2);
	pin_to_cpu(0);
	set = map_and_start(RAW_CONFIG(USER_INSTRUCTIONS));
	sequence = set.state->sequence;
	pin_to_cpu(1);
	ck_assert_uint_ne(set.state->sequence, sequence);
}

TEST(the_tsc_is_read_from_the_page_on_any_cpu, "cpu")
{
	struct mapped set = map_and_start(RAW_CONFIG(TICKS));
	uint64_t before = raw_value(set.fd, 0);
	struct perfctr_snapshot page;

	need_direct("RDPMC");
	usleep(1000);
	ck_assert(read_state(set.fd, set.state, &page));
	ck_assert_uint_eq(set.state->mode, PERFCTR_MODE_MIXED);
	ck_assert_uint_eq(set.state->nr_rdpmc, 0);
	assert_between(page.value[0], before + 1, raw_value(set.fd, 0));
}

/*
 * Both events count the same instructions, a few apart, so each checks the other: an error of a
 * power of two in the fast one could not hide.
 */
TEST_LOOP(fast_reads_never_jump_across_overflows_switches_and_resets, "cpu", 2)
{
	const uint64_t rate = rig_fast_rate(), apart = 200;
	struct pest *pest = _i ? start_mover() : start_neighbour();
	struct mapped set = map_and_start(RAW_CONFIG(USER_INSTRUCTIONS, RIG_FAST_EVENT));

	need_direct("RDPMC");
	for (unsigned int epoch = 1; epoch <= 3; epoch++) {
		struct perfctr_snapshot now;
		uint64_t last = 0;

		raw_reset(set.fd);
		do {
			spin(1000);
			if (!read_state(set.fd, set.state, &now))
				ck_abort_msg("the page asks for the ioctl");
			assert_between(now.value[0], last + 1000, last + 20000);
			assert_between(now.value[1], now.value[0] * rate,
				       (now.value[0] + apart) * rate);
			last = now.value[0];
		} while (last < 10 * LOOP || pest->rounds < 3 * epoch);
	}
}

TEST(fast_reads_are_right_across_a_wrap_of_the_whole_counter, "cpu")
{
	const uint64_t rate = rig_fast_rate();
	struct perfctr_snapshot now;
	struct mapped set;

	need_direct("RDPMC");
	if (raw_info(0).core[0].general_width > PERFCTR_RDPMC_BITS)
		skip("needs 40-bit counters");
	set = map_and_start(RAW_CONFIG(USER_INSTRUCTIONS, RIG_FAST_EVENT));
	do {
		spin(LOOP);
		read_state(set.fd, set.state, &now);
		assert_between(now.value[1], now.value[0] * rate, (now.value[0] + 200) * rate);
	} while (now.value[0] < RIG_WRAP + 10 * LOOP);
}

TEST_LOOP(counts_are_right_at_each_rdpmc_setting, "", 3)
{
	struct perfctr_snapshot snapshot;
	struct mapped set;

	need_direct("RDPMC");
	set_setting(rdpmc_setting(), format("%d", _i));
	set = map_and_start(RAW_CONFIG(USER_INSTRUCTIONS));
	assert_measures_exactly(set);
	usleep(1000);
	assert_measures_exactly(set);
	ck_assert_int_eq(read_state(set.fd, set.state, &snapshot), _i > 0);
}

static void forbid_rdpmc(void *unused)
{
	(void)unused;
	set_setting(rdpmc_setting(), "0");
}

TEST(a_thread_that_sleeps_while_rdpmc_is_forbidden_falls_back, "")
{
	struct mapped set;

	need_root();
	need_direct("RDPMC");
	pin_to_cpu(0);
	set = map_and_start(RAW_CONFIG(USER_INSTRUCTIONS));
	run_in_child(forbid_rdpmc, NULL);
	ck_assert_uint_eq(set.state->mode, PERFCTR_MODE_IOCTL);
	assert_measures_exactly(set);
}

TEST(rdpmc_is_on_from_the_first_read_until_the_file_is_closed, "")
{
	struct mapped set;

	need_direct("RDPMC");
	set_setting(rdpmc_setting(), "1");
	pin_to_cpu(0);
	ck_assert(!rdpmc_is_allowed());
	set = map_and_start(RAW_CONFIG(USER_INSTRUCTIONS));
	ck_assert(rdpmc_is_allowed());
	munmap((void *)set.state, getpagesize());
	close(set.fd);
	/* The kernel looks at the permission again when it switches address spaces. */
	puppet_process();
	ck_assert(!rdpmc_is_allowed());
}

TEST(a_real_time_thread_gets_rdpmc_without_giving_up_its_cpu, "")
{
	struct mapped set;

	need_root();
	need_direct("RDPMC");
	pin_to_cpu(0);
	ck_assert_int_eq(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 50 }), 0);
	set = map_and_start(RAW_CONFIG(USER_INSTRUCTIONS));
	ck_assert_uint_eq(set.state->mode, PERFCTR_MODE_RDPMC);
	assert_measures_exactly(set);
}

TEST(the_page_asks_for_the_ioctl_where_rdpmc_would_be_wrong, "")
{
	struct perfctr_config config = RAW_CONFIG(USER_INSTRUCTIONS);

	need_root();
	need_pmu();
	struct perfctr_config configs[] = {
		on_cpus(0, config),
		with_flags(PERFCTR_SET_INHERIT, config),
		on_process(getpid(), 0, config),
		on_thread(puppet_process()->tid, 0, config),
		with_flags(PERFCTR_SET_MULTIPLEX, copies_of(USER_BRANCHES, 12)),
	};

	for (size_t i = 0; i < ARRAY_SIZE(configs); i++) {
		struct mapped set = map_and_start(configs[i]);

		usleep(1000);
		ck_assert_msg(set.state->mode == PERFCTR_MODE_IOCTL, "request %zu", i);
		ck_assert_uint_eq(set.state->nr_rdpmc, 0);
		munmap((void *)set.state, getpagesize());
		close(set.fd);
	}
}

TEST(a_mapping_keeps_the_set_after_close, "")
{
	struct mapped set;

	need_direct("RDPMC");
	set = map_and_start(RAW_CONFIG(USER_INSTRUCTIONS));
	close(set.fd);
	assert_measures_exactly(set);
	munmap((void *)set.state, getpagesize());
	ck_assert(!(raw_info(0).features & PERFCTR_HAS_LEASE));
}
