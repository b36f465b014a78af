// SPDX-License-Identifier: GPL-2.0
/* Which mode a set gets, and how shared sets and perf's other users count side by side. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "actors.h"
#include "lib_helpers.h"
#include "sampler.h"
#include "stat_helpers.h"
#include "versus_perf.h"

#define AROUND_THE_LOOP 5000 /* instructions between two reads of a perf event, beside the loop */

/* On a hybrid CPU a plain perf event counts on the P-cores alone, and CPU 0 is one. */
static void start_on_cpu_0(void)
{
	need_root();
	need_pmu();
	pin_to_cpu(0);
}

static int open_perf(uint64_t config, bool pinned, bool exclusive, pid_t pid, int cpu)
{
	struct perf_event_attr attr = {
		.config = config,
		.exclude_kernel = true,
		.pinned = pinned,
		.exclusive = exclusive,
	};
	int fd = perf_open_attr(&attr, pid, cpu);

	ck_assert_msg(fd >= 0, "perf_event_open: %s", strerror(-fd));
	return fd;
}

static int perf_instructions(bool pinned)
{
	return open_perf(PERF_COUNT_HW_INSTRUCTIONS, pinned, false, 0, -1);
}

static void assert_both_count_the_loop(int fd, int perf)
{
	uint64_t ours = raw_value(fd, 0), theirs;

	perf_value(perf);
	theirs = perf_value(perf);
	raw_count_loop(fd, 10 * LOOP);
	theirs = perf_value(perf) - theirs;
	assert_count_between(theirs, 10 * LOOP, 10 * LOOP + AROUND_THE_LOOP);
	assert_count(raw_value(fd, 0) - ours, 10 * LOOP);
	ck_assert_uint_eq(raw_read(fd).stamp.marks, 0);
}

static void assert_probe_says_shared(enum perfctr_reason why)
{
	struct perfctr_info info = raw_info(PERFCTR_INFO_PROBE);

	ck_assert(info.features & PERFCTR_HAS_SHARED);
	ck_assert_uint_eq(info.lease.reason, PERFCTR_OK);
	ck_assert_int_eq(info.lease.detail, why);
}

/* A task's pinned event, as KVM and rr have, would stay off for good after losing its counter. */
TEST_LOOP(with_perf_first_both_count_the_loop, "cpu", 2)
{
	int perf, fd;

	start_on_cpu_0();
	perf = perf_instructions(_i);
	fd = RAW_SELF(USER_INSTRUCTIONS);
	ck_assert(raw_is_shared(fd));
	usleep(20000);
	assert_both_count_the_loop(fd, perf);
	close(fd);
	ck_assert_uint_ge(perf_value(perf), 10 * LOOP);
}

TEST(a_sleeping_tasks_pinned_perf_event_survives_a_probe_and_a_set, "cpu")
{
	struct puppet *sleeper;
	int perf, fd;

	start_on_cpu_0();
	sleeper = puppet_process();
	perf = open_perf(PERF_COUNT_HW_INSTRUCTIONS, true, false, sleeper->tid, -1);
	raw_info(PERFCTR_INFO_PROBE);
	fd = RAW_SELF(USER_INSTRUCTIONS);
	raw_start(fd);
	puppet_run(sleeper, LOOP);
	close(fd);
	puppet_run(sleeper, LOOP);
	assert_count(perf_value(perf), 2 * LOOP);
}

TEST_LOOP(with_perfctr_first_and_no_lease_both_count_the_loop, "cpu", 2)
{
	int fd;

	start_on_cpu_0();
	if (_i)
		set_setting(LEASE_PARAMETER, "never");
	fd = raw_create(with_flags(_i ? 0 : PERFCTR_SET_SHARED, RAW_CONFIG(USER_INSTRUCTIONS)));
	ck_assert(raw_is_shared(fd));
	raw_count_loop(fd, LOOP);
	assert_both_count_the_loop(fd, perf_instructions(false));
}

/* perf serves a CPU's pinned events first, and an exclusive one leaves no counter to the others. */
TEST_LOOP(a_counter_that_perf_takes_away_for_a_while_is_marked, "cpu", 2)
{
	uint32_t flags = PERFCTR_SET_SHARED | (_i ? PERFCTR_SET_MULTIPLEX : 0);
	struct perfctr_value value;
	int fd, perf;

	start_on_cpu_0();
	fd = raw_create(with_flags(flags, RAW_CONFIG(USER_BRANCHES)));
	raw_count_loop(fd, LOOP);
	ck_assert_uint_eq(raw_read(fd).stamp.marks, 0);
	perf = open_perf(PERF_COUNT_HW_BRANCH_MISSES, true, true, -1, 0);
	raw_count_loop(fd, 100 * LOOP);
	close(perf);

	/* perf gives the counter back at the next switch. */
	usleep(20000);
	raw_count_loop(fd, LOOP);
	value = *raw_read_rows(fd, PERFCTR_SPLIT_NONE).value;
	assert_count(value.count, 2 * RAW_LOOP_BRANCHES(LOOP));
	ck_assert_uint_eq(value.marks, _i ? PERFCTR_MARK_ESTIMATED : PERFCTR_MARK_PARTIAL);
	ck_assert_uint_eq(raw_read(fd).stamp.marks, value.marks);

	raw_reset(fd);
	raw_count_loop(fd, LOOP);
	assert_count(raw_value(fd, 0), RAW_LOOP_BRANCHES(LOOP));
	ck_assert_uint_eq(raw_read(fd).stamp.marks, 0);
}

TEST(the_first_set_decides_the_mode_until_the_last_is_closed, "cpu")
{
	struct perfctr_config either = RAW_CONFIG(USER_INSTRUCTIONS);
	struct perfctr_config shared = with_flags(PERFCTR_SET_SHARED, either);
	int first, second;

	need_direct("lease");
	first = raw_create(shared);
	second = raw_create(either);
	ck_assert(raw_is_shared(first) && raw_is_shared(second));
	close(first);
	assert_refused(direct(either), EBUSY, PERFCTR_MODE_TAKEN);
	assert_probe_says_shared(PERFCTR_MODE_TAKEN);
	close(second);

	first = raw_create(either);
	ck_assert(!raw_is_shared(first));
	assert_refused(shared, EBUSY, PERFCTR_MODE_TAKEN);
	close(first);
	ck_assert(raw_is_shared(raw_create(shared)));
}

TEST(a_set_that_is_reconfigured_for_software_events_frees_the_mode, "")
{
	struct perfctr_config hardware = RAW_CONFIG(USER_INSTRUCTIONS),
			      software = RAW_CONFIG(TICKS);
	int fd;

	need_direct("lease");
	fd = raw_create(with_flags(PERFCTR_SET_SHARED, hardware));
	ck_assert_int_eq(raw_ioctl(fd, PERFCTR_CONFIGURE, &software), 0);
	ck_assert(!raw_is_shared(fd));
	hardware = direct(hardware);
	ck_assert_int_eq(raw_ioctl(fd, PERFCTR_CONFIGURE, &hardware), 0);
	raw_count_loop(fd, LOOP);
	assert_count(raw_value(fd, 0), LOOP);
}

TEST(the_parameter_applies_to_the_next_first_set, "")
{
	struct perfctr_config config = RAW_CONFIG(USER_INSTRUCTIONS);
	int fd;

	need_direct("lease");
	fd = raw_create(config);
	set_setting(LEASE_PARAMETER, "never\n");
	raw_count_loop(fd, LOOP);
	assert_count(raw_value(fd, 0), LOOP);
	ck_assert(!raw_is_shared(fd));
	close(fd);
	assert_refused(direct(config), EBUSY, PERFCTR_LEASE_FORBIDDEN);
	assert_probe_says_shared(PERFCTR_LEASE_FORBIDDEN);

	ck_assert_int_eq(try_write_file(LEASE_PARAMETER, "always"), -EINVAL);
	ck_assert_str_eq(read_file(LEASE_PARAMETER), "never\n");
	set_setting(LEASE_PARAMETER, "idle");
	ck_assert(!raw_is_shared(raw_create(config)));
}

TEST(a_shared_set_is_read_by_ioctl_and_gives_no_rdpmc, "cpu")
{
	const volatile struct perfctr_state *state;
	bool had_rdpmc = rdpmc_is_allowed();
	struct perfctr_snapshot snapshot;
	int fd;

	need_pmu();
	fd = raw_create(with_flags(PERFCTR_SET_SHARED, RAW_CONFIG(USER_INSTRUCTIONS)));
	state = raw_map_state(fd);
	raw_start(fd);
	raw_read(fd);
	spin(LOOP);
	ck_assert(!read_state(fd, state, &snapshot));
	assert_count_between(snapshot.value[0], LOOP, LOOP + CALL_SLACK);
	ck_assert_int_eq(rdpmc_is_allowed(), had_rdpmc);
}

TEST(the_library_tells_the_mode_and_explains_a_demand_that_fails, "")
{
	struct perfctr_error error;
	struct perfctr *set;

	need_direct("lease");
	set = lib_open("cycles:u", NULL);
	ck_assert_int_eq(perfctr_is_shared(set), 0);
	ck_assert(!perfctr_open("cycles:u", OPTIONS(.flags = PERFCTR_SET_SHARED), &error));
	assert_contains(error.message, "open sets count in direct mode");
	perfctr_close(set);

	ck_assert_int_eq(perfctr_is_shared(
				 lib_open("cycles:u", OPTIONS(.flags = PERFCTR_SET_SHARED))),
			 1);
	ck_assert(!perfctr_open("cycles:u", OPTIONS(.flags = PERFCTR_SET_DIRECT), &error));
	assert_contains(error.message, "open sets count in shared mode");
	ck_assert(!perfctr_open("cycles:u",
				OPTIONS(.flags = PERFCTR_SET_DIRECT | PERFCTR_SET_SHARED), &error));
	assert_contains(error.message, "a set counts in one mode");
}

/* The command that is measured asks which mode the machine is in. */
TEST_LOOP(stat_and_record_demand_the_mode_that_they_are_given, "", 2)
{
	const char *subcommand = _i ? "record" : "stat", *output = temp_path("output");

	need_direct("lease");
	assert_contains(RUN_OK(tool_path(), subcommand, "--mode", " Shared", "-o", output, "-e",
			       "instructions:u", tool_path(), "info")
				.out,
			"shared: without the lease");
	set_setting(LEASE_PARAMETER, "never");
	assert_contains(assert_status(RUN_TOOL(subcommand, "--mode=direct", "-o", output, "true"),
				      125)
				.err,
			"lease=never forbids direct mode");
}

TEST(stat_counts_the_loop_inside_perf_stat, "")
{
	char *csv;

	need_root();
	need_pmu();
	need_program("perf");
	if (raw_info(0).features & PERFCTR_HAS_HYBRID)
		skip("perf stat splits its count by core type");
	csv = RUN_OK("perf", "stat", "-x,", "-o", temp_path("perf"), "-e", "instructions:u",
		     tool_path(), "stat", "-x,", "-e", "instructions:u", workload_path("loop"))
		      .err;
	assert_count(stat_value(csv, "instructions:u"), LOOP_INSTRUCTIONS);
	ck_assert_uint_gt(stat_value(read_file(temp_path("perf")), "instructions:u"),
			  LOOP_INSTRUCTIONS);
}

/* The interrupt then comes in the middle of perf's read of the counter. */
TEST(a_shared_count_is_exact_when_a_period_ends_with_the_stop, "cpu")
{
	need_pmu();
	for (uint64_t period = LOOP - 2; period <= LOOP + 2; period++) {
		int fd = raw_create(
			with_flags(PERFCTR_SET_SHARED, SAMPLING(every(period, USER_INSTRUCTIONS))));

		raw_count_loop(fd, LOOP);
		assert_count(raw_value(fd, 0), LOOP);
		close(fd);
	}
}
