// SPDX-License-Identifier: GPL-2.0
/* What real CPUs ask of a driver. docs/rig.md says which of the rig's CPUs enforces what. */
#include <errno.h>
#include <unistd.h>

#include "actors.h"
#include "sampler.h"
#include "versus_perf.h"

#define MSR_GLOBAL_CTRL 0x38f
#define GLOBAL_METRICS (1ULL << 48)
#define INVERT (1ULL << 23)
#define CMASK(n) ((uint64_t)(n) << 24)
#define NEVER 1000000000

static unsigned int pebs_format(void)
{
	return raw_info(0).core[PERFCTR_CORE_MAIN].pebs_format;
}

static struct perfctr_event precise(uint64_t period, struct perfctr_event event)
{
	return flagged(PERFCTR_EVENT_PRECISE, every(period, event));
}

static struct perfctr_event user_raw(uint64_t config)
{
	return user_event(PERFCTR_TYPE_RAW, config, 0);
}

/* Between its overflow and its next event, a counter's status bit is in everyone's records. */
TEST(an_armed_counter_neither_takes_records_nor_loses_its_own, "cpu")
{
	const uint64_t period = 32, periods = 20;
	uint64_t stores = (period + 1) * periods, word, address;
	size_t right = 0;
	struct sampler sampler;

	need_pebs(PERFCTR_MEM_LOADS);
	need_rig("counts on a loop's exact stores");
	set_sample_rate(TOP_SAMPLE_RATE);
	sampler = sampler_open(SAMPLING(precise(1000, USER_BRANCHES),
					precise(period,
						user_raw(pebs_format() == 1 ? 0x020b : 0x82d0))),
			       RING_PAGES);
	raw_start(sampler.fd);
	asm volatile("lea 1f(%%rip), %2\n"
		     "1: mov %0, %1; mov $2500, %%eax\n"
		     "2: dec %%eax; jnz 2b; dec %0; jnz 1b"
		     : "+r"(stores), "=m"(word), "=&r"(address)
		     :
		     : "rax", "cc");
	sampler_finish(&sampler);
	for (size_t i = 0; i < sampler.nr_samples; i++) {
		/* Format 1 gives the next instruction. */
		right += sampler.sample[i].identifier == 2 && sampler.sample[i].ip - address <= 8;
	}
	assert_between(right, periods - 1, periods + 1);
	assert_between(samples_of_event(&sampler, 1), right, right + 1);
}

/* The spin moves the stop through the whole period, so some stops find the counter armed. */
TEST(a_record_in_flight_at_a_stop_stays_with_its_set, "cpu")
{
	struct sampler kernel, user;

	need_root();
	need_pebs(PERFCTR_MEM_LOADS);
	pin_to_cpu(0);
	kernel = sampler_open(SAMPLING(precise(499, flagged(BOTH_MODES, USER_BRANCHES))), 1);
	user = sampler_open(SAMPLING(precise(NEVER, USER_BRANCHES)), 1);
	for (int i = 0; i < 4000; i++) {
		raw_start(kernel.fd);
		spin(2 + 2 * (i % 500));
		raw_stop(kernel.fd);
		raw_start(user.fd);
		raw_stop(user.fd);
	}
	ck_assert_uint_eq(totals(&user, 0).samples + totals(&user, 0).lost, 0);
	ck_assert_uint_gt(totals(&kernel, 0).samples, 0);
}

TEST(a_precise_event_takes_a_counter_mask_only_where_pebs_allows_it, "cpu")
{
	struct perfctr_event branches = precise(PERIOD, user_raw(0x04c4 | INVERT | CMASK(1)));
	struct perfctr_event loads =
		user_event(PERFCTR_TYPE_RAW, (pebs_format() == 1 ? 0x100b : 0x01cd) | CMASK(1), 3);

	need_pebs(PERFCTR_MEM_LOADS);
	need_rig("the encodings are those of the rig's CPUs");
	assert_refused(SAMPLING(precise(PERIOD, loads)), EOPNOTSUPP, PERFCTR_NOT_PRECISE);
	if (pebs_format() < 4)
		assert_refused(SAMPLING(branches), EOPNOTSUPP, PERFCTR_NOT_PRECISE);
	else
		close(raw_create(SAMPLING(branches)));
	close(raw_create(SAMPLING(precise(PERIOD, USER_EVENT(PERFCTR_CYCLES)))));
}

TEST(a_pair_of_counters_interrupts_more_than_once, "cpu")
{
	struct sampler sampler;

	need_rig("a loop retires no FLOPs on a real CPU");
	if (!strstr(raw_info(0).cpu_type, "zen"))
		skip("only Zen pairs counters");
	sampler = sampler_open(SAMPLING(every(100 * PERIOD, user_raw(0xff03))), RING_PAGES);
	sample_spin(&sampler, 200 * PERIOD);
	ck_assert_uint_ge(sampler.nr_samples, 3);
	assert_accounted(&sampler, 0, 100 * PERIOD);
}

/* The stop moves through the whole period, so some interrupts come when their set has stopped. */
TEST(an_interrupt_just_after_a_stop_is_acknowledged, "cpu")
{
	struct sampler sampler;

	need_root();
	need_pmu();
	pin_to_cpu(0);
	sampler = sampler_open(SAMPLING(every(4999, flagged(BOTH_MODES, USER_INSTRUCTIONS))), 1);
	for (int i = 0; i < 5000; i++) {
		raw_start(sampler.fd);
		spin(2 + 2 * (i % 2500));
		raw_stop(sampler.fd);
	}
	ck_assert_uint_gt(totals(&sampler, 0).samples, 0);
}

static void count_a_loop(void *argument)
{
	int *fd = argument;

	if (!*fd)
		*fd = RAW_SELF(USER_BRANCHES);
	raw_count_loop(*fd, 20);
}

/* Each switch between two counted threads loads what is left of the period. */
TEST_LOOP(a_counter_is_never_loaded_too_near_its_overflow, "cpu", 2)
{
	struct sampler sampler;
	struct puppet *other;
	int fd = 0;

	need_pmu();
	if (_i && strcmp(raw_info(0).cpu_type, "haswell"))
		skip("needs erratum HSW11");
	pin_to_cpu(0);
	sampler = sampler_open(SAMPLING(every(1009, _i ? user_raw(0x01c0) : USER_BRANCHES)),
			       RING_PAGES);
	other = puppet_thread();
	puppet_pin(other, 0);
	for (int i = 0; i < 200; i++) {
		raw_count_loop(sampler.fd, 20);
		puppet_call(other, count_a_loop, &fd);
	}
	ck_assert_uint_ge(raw_value(sampler.fd, 0), 200 * RAW_LOOP_BRANCHES(20));
	ck_assert_uint_eq(totals(&sampler, 0).samples + totals(&sampler, 0).throttled,
			  raw_value(sampler.fd, 0) / 1009);
}

TEST(a_running_set_keeps_its_count_and_samples_when_another_takes_new_events, "cpu")
{
	struct sampler sampler;

	need_pmu();
	pin_to_cpu(0);
	sampler = sampler_open(SAMPLING(every(PERIOD, USER_BRANCHES)), RING_PAGES);
	raw_start(sampler.fd);
	for (int i = 0; i < 10; i++) {
		int fd = RAW_SELF(i % 2 ? USER_BRANCHES : USER_EVENT(PERFCTR_BRANCH_MISSES));

		raw_count_loop(fd, 5 * PERIOD);
		if (i % 2)
			assert_count(raw_value(fd, 0), RAW_LOOP_BRANCHES(5 * PERIOD));
		close(fd);
	}
	sampler_finish(&sampler);
	assert_between(raw_value(sampler.fd, 0), 25 * PERIOD, 26 * PERIOD);
	assert_accounted(&sampler, 0, PERIOD);
}

TEST(perf_metrics_are_off_during_the_lease, "cpu")
{
	int fd;

	need_direct("lease");
	if (is_amd() || raw_info(0).features & PERFCTR_HAS_GUARD)
		skip("needs an Intel global control that perf leaves alone");
	need_msr_driver();
	pin_to_cpu(0);
	perf_count(USER_INSTRUCTIONS);
	if (!(msr_read(0, MSR_GLOBAL_CTRL) & GLOBAL_METRICS))
		skip("needs PERF_METRICS");
	fd = RAW_SELF(USER_INSTRUCTIONS);
	raw_start(fd);
	ck_assert(!(msr_read(0, MSR_GLOBAL_CTRL) & GLOBAL_METRICS));
	close(fd);
	ck_assert(msr_read(0, MSR_GLOBAL_CTRL) & GLOBAL_METRICS);
}

TEST(a_sibling_that_goes_offline_leaves_a_shared_register_alone, "smt")
{
	struct perfctr_event reads = user_event(PERFCTR_TYPE_CACHE,
						PERFCTR_CACHE_EVENT(PERFCTR_CACHE_LL,
								    PERFCTR_CACHE_READ,
								    PERFCTR_CACHE_ACCESS),
						0);
	uint64_t before;
	int fd;

	need_root();
	need_pmu();
	need_rig("real offcore events differ from run to run");
	if (!(raw_info(0).features & PERFCTR_HAS_SMT))
		skip("needs SMT");
	pin_to_cpu(0);
	fd = RAW_SELF(reads);
	run_mixed_loop(fd, PERFCTR_START, PERFCTR_STOP);
	before = raw_value(fd, 0);
	set_cpu_online(1, false);
	run_mixed_loop(fd, PERFCTR_START, PERFCTR_STOP);
	ck_assert_uint_eq(raw_value(fd, 0), 2 * before);
}
