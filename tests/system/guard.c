// SPDX-License-Identifier: GPL-2.0
/* Perfmon v6, where a perf event of the module's own guards the PMU. */
#include <cpuid.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "versus_perf.h"

static void need_guard(void)
{
	struct perfctr_info info = raw_info(0);

	need_root();
	need_pmu();
	if (is_amd() || info.core[0].version < 6) {
		ck_assert(!(info.features & PERFCTR_HAS_GUARD));
		skip("needs perfmon v6");
	}
	need_direct("guard");
	ck_assert(info.features & PERFCTR_HAS_GUARD);
	pin_to_cpu(0);
}

static int perf_pinned_on_cpu_0(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
		.pinned = true,
	};
	int fd = perf_open_attr(&attr, -1, 0);

	ck_assert_int_ge(fd, 0);
	return fd;
}

TEST(the_guard_takes_the_highest_counter, "cpu")
{
	unsigned int offered, ebx, ecx, edx, highest;

	need_guard();
	if (strstr(raw_info(0).cpu_type, "unlisted"))
		skip("perf may not know the highest counter of an unlisted model");
	RAW_SELF(USER_INSTRUCTIONS);
	__cpuid_count(0x23, 1, offered, ebx, ecx, edx);
	highest = 1U << (31 - __builtin_clz(offered));
	ck_assert_uint_eq(raw_info(0).core[this_core_type()].general, offered & ~highest);
}

TEST(every_other_counter_counts_whatever_perf_opens, "cpu")
{
	unsigned int all;
	int fd;

	need_guard();
	assert_module_counts();
	all = general_counters();
	fd = raw_create(copies_of(USER_BRANCHES, all));
	raw_count_loop(fd, LOOP);
	perf_pinned_on_cpu_0();
	ck_assert_int_ge(perf_open(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, true), 0);
	usleep(20000);
	raw_count_loop(fd, LOOP);
	for (unsigned int i = 0; i < all; i++)
		assert_count(raw_value(fd, i), 2 * RAW_LOOP_BRANCHES(LOOP));
	ck_assert_uint_eq(raw_read(fd).stamp.marks, 0);
}

TEST(a_pinned_perf_event_keeps_the_guard_out, "cpu")
{
	uint64_t before;
	int perf;

	need_guard();
	perf = perf_pinned_on_cpu_0();
	assert_refused(direct(RAW_CONFIG(USER_INSTRUCTIONS)), EBUSY, PERFCTR_PMU_BUSY);
	before = perf_value(perf);
	spin(LOOP);
	ck_assert_uint_ge(perf_value(perf) - before, LOOP / 2);
	close(perf);
	assert_module_counts();
}

TEST(a_perf_event_that_is_opened_during_the_lease_counts_after_it, "cpu")
{
	int perf, fd;

	need_guard();
	fd = RAW_SELF(USER_INSTRUCTIONS);
	perf = perf_open(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, true);
	raw_count_loop(fd, LOOP);
	assert_count(raw_value(fd, 0), LOOP);
	ck_assert_uint_eq(perf_value(perf), 0);
	close(fd);
	usleep(20000);
	spin(LOOP);
	ck_assert_uint_ge(perf_value(perf), LOOP);
}
