// SPDX-License-Identifier: GPL-2.0
/* What keeps sampling harmless: least periods, the throttle, full rings and locked memory. */
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "probes.h"
#include "sampler.h"

#define INSTRUCTIONS every(PERIOD, USER_INSTRUCTIONS)
#define USER_CLOCK RAW_EVENT(PERFCTR_TYPE_SOFTWARE, PERFCTR_CPU_CLOCK, PERFCTR_EVENT_USER)

static int least_period(struct perfctr_event event)
{
	return assert_refused(SAMPLING(every(1, event)), ERANGE, PERFCTR_BAD_PERIOD).detail;
}

TEST(a_period_or_frequency_out_of_range_is_refused_with_the_limit, "cpu")
{
	struct perfctr_event by_frequency = flagged(PERFCTR_EVENT_FREQUENCY, USER_INSTRUCTIONS);
	uint32_t rate = raw_info(0).max_sample_rate;
	struct perfctr_refusal refusal;
	int least;

	ck_assert_int_eq(least_period(USER_CLOCK), PERFCTR_MIN_CLOCK_PERIOD);
	need_pmu();
	least = least_period(USER_INSTRUCTIONS);
	ck_assert_int_ge(least, PERFCTR_MIN_PERIOD);
	assert_refused(SAMPLING(every(least - 1, USER_INSTRUCTIONS)), ERANGE, PERFCTR_BAD_PERIOD);
	close(raw_create(SAMPLING(every(least, USER_INSTRUCTIONS))));
	assert_refused(SAMPLING(every(PERFCTR_MAX_PERIOD + 1, USER_INSTRUCTIONS)), ERANGE,
		       PERFCTR_BAD_PERIOD);

	close(raw_create(SAMPLING(every(rate, by_frequency))));
	refusal = assert_refused(SAMPLING(every(rate + 1, by_frequency)), ERANGE,
				 PERFCTR_BAD_PERIOD);
	ck_assert_int_eq(refusal.detail, rate);
}

TEST(a_new_period_has_the_same_limits, "")
{
	struct perfctr_period period = { .size = sizeof(period), .period = 1 };
	int fd;

	need_pmu();
	fd = raw_create(SAMPLING(INSTRUCTIONS, USER_BRANCHES));
	ck_assert_int_eq(raw_ioctl(fd, PERFCTR_SET_PERIOD, &period), -ERANGE);
	period.period = PERIOD;
	for (period.event = 1; period.event < 3; period.event++)
		ck_assert_int_lt(raw_ioctl(fd, PERFCTR_SET_PERIOD, &period), 0);
}

TEST(a_period_wider_than_the_counter_gives_no_early_sample, "cpu")
{
	struct sampler sampler;

	need_pmu();
	sampler = sampler_open(SAMPLING(every((1ULL << 48) + PERIOD, USER_INSTRUCTIONS)), 1);
	raw_count_loop(sampler.fd, 10 * PERIOD);
	sampler_drain(&sampler);
	ck_assert_uint_eq(sampler.nr_samples, 0);
	assert_count(raw_value(sampler.fd, 0), 10 * PERIOD);
}

TEST(events_that_only_count_refuse_a_period, "")
{
	need_root();
	assert_refused(SAMPLING(every(PERIOD, SOFTWARE_EVENT(PERFCTR_TSC))), EOPNOTSUPP,
		       PERFCTR_CANNOT_SAMPLE);
	assert_refused(SAMPLING(every(1, SOFTWARE_EVENT(PERFCTR_CPU_MIGRATIONS))), EOPNOTSUPP,
		       PERFCTR_CANNOT_SAMPLE);
}

TEST(the_least_period_is_throttled_and_the_count_stays_exact, "cpu")
{
	uint64_t start, allowed;
	struct sampler sampler;
	int least;

	need_pmu();
	set_sample_rate(LOW_SAMPLE_RATE);
	least = least_period(USER_INSTRUCTIONS);
	sampler = sampler_open(SAMPLING(every(least, USER_INSTRUCTIONS)), 16 * RING_PAGES);
	start = clock_ns(CLOCK_MONOTONIC);
	raw_count_loop(sampler.fd, 400000000);
	/* The rate holds on average, after a first burst on each CPU. */
	allowed = (clock_ns(CLOCK_MONOTONIC) - start) * LOW_SAMPLE_RATE / 1000000000 + 1024;
	sampler_drain(&sampler);

	assert_count(raw_value(sampler.fd, 0), 400000000);
	assert_accounted(&sampler, 0, least);
	ck_assert_uint_gt(totals(&sampler, 0).throttled, 0);
	assert_between(sampler.nr_samples, 1, allowed);
	ck_assert_uint_gt(count_others(&sampler, PERF_RECORD_THROTTLE), 0);
	ck_assert_uint_gt(count_others(&sampler, PERF_RECORD_UNTHROTTLE), 0);
}

/* Leaves this CPU with its budget spent, and the sampler with no samples. */
static struct sampler throttled_sampler(void)
{
	struct sampler sampler;

	need_pmu();
	pin_to_cpu(0);
	set_sample_rate(1); /* a throttle then lasts for minutes */
	sampler = sampler_open(SAMPLING(every(PERIOD, USER_INSTRUCTIONS)), RING_PAGES);
	raw_count_loop(sampler.fd, 1000 * PERIOD);
	ck_assert_uint_lt(totals(&sampler, 0).samples, 500);
	raw_reset(sampler.fd);
	return sampler;
}

TEST(a_new_rate_ends_the_throttle, "")
{
	struct sampler sampler = throttled_sampler();

	set_sample_rate(50000);
	raw_count_loop(sampler.fd, 100 * PERIOD);
	assert_between(totals(&sampler, 0).samples, 99, 100);
}

TEST(a_refused_request_for_kernel_samples_does_not_end_the_throttle, "")
{
	struct sampler sampler = throttled_sampler();

	become_member();
	assert_refused(SAMPLING(flagged(BOTH_MODES, INSTRUCTIONS)), EACCES, PERFCTR_KERNEL_DENIED);
	raw_count_loop(sampler.fd, 100 * PERIOD);
	ck_assert_uint_eq(totals(&sampler, 0).samples, 0);
}

TEST(a_burst_that_nearly_spent_the_budget_is_forgotten, "")
{
	struct sampler sampler = throttled_sampler();

	set_sample_rate(200);
	raw_count_loop(sampler.fd, 240 * PERIOD);
	sleep(2); /* 256 samples at that rate, and some more */
	raw_count_loop(sampler.fd, 200 * PERIOD);
	assert_between(totals(&sampler, 0).samples, 439, 440);
}

/*
 * perf's handler restarts the counters before it unmasks their interrupt. With KASAN the least period
 * ends in between, and no interrupt follows.
 */
static int storm_period(struct perfctr_event event)
{
	return least_period(event) * (in_shared_mode() && on_debug_kernel() ? 10 : 1);
}

/* The handlers' own work overflows these again, and they would never return unthrottled. */
TEST_LOOP(the_least_period_in_kernel_mode_on_every_cpu_stalls_nothing, "cpu", 2)
{
	struct perfctr_event event = flagged(BOTH_MODES, _i ? USER_CLOCK : USER_INSTRUCTIONS);
	struct perfctr_config config;
	struct sampler sampler;

	need_root();
	if (!_i)
		need_pmu();
	event.period = _i ? least_period(event) : storm_period(event);
	config = with_fields(BASIC_FIELDS | PERFCTR_SAMPLE_CALLCHAIN, raw_config(&event, 1));
	config.target = PERFCTR_TARGET_CPUS;
	sampler = sampler_open(config, RING_PAGES);
	raw_start(sampler.fd);
	/* A slow machine is throttled for most of the time. */
	for (int i = 0; i < 20; i++) {
		RUN_OK(workload_path("loop"));
		if (totals(&sampler, 0).samples > 100)
			break;
	}
	sampler_finish(&sampler);
	ck_assert_uint_gt(sampler.nr_samples, 100);
}

/* The rate allows more samples than the CPU can take, as it may with a hypervisor's slow PMU. */
TEST(samples_that_crowd_out_the_kernel_get_less_than_half_of_the_time, "icount")
{
	struct perfctr_event event = flagged(BOTH_MODES, USER_INSTRUCTIONS);
	uint64_t first = 0, last = 0, throttled = 0, deadline;
	struct sampler sampler;

	need_pmu();
	need_root();
	pin_to_cpu(0);
	set_sample_rate(TOP_SAMPLE_RATE);
	event.period = storm_period(event);
	sampler = sampler_open(with_fields(BASIC_FIELDS | PERFCTR_SAMPLE_CALLCHAIN,
					   raw_config(&event, 1)),
			       16 * RING_PAGES);
	raw_start(sampler.fd);
	deadline = monotonic_ns() + 20 * 1000000000ULL;
	while (count_others(&sampler, PERF_RECORD_UNTHROTTLE) < 8) {
		if (monotonic_ns() > deadline)
			ck_abort_msg("sampling stopped after %zu samples", sampler.nr_samples);
		sampler_drain(&sampler);
	}
	raw_stop(sampler.fd);

	for (const struct record *at = sampler.other; at < sampler.other + sampler.nr_others;
	     at++) {
		if (at->header.type == PERF_RECORD_UNTHROTTLE)
			throttled += at->time - last;
		last = at->time;
		first = first ?: last;
	}
	ck_assert_uint_gt(throttled, (last - first) / 2);
}

/* Over this range of periods, the next overflow falls on every part of the last one's handler. */
TEST(sampling_goes_on_after_an_overflow_inside_the_handler, "cpu")
{
	need_direct("counting inside the handler, which is perf's");
	need_root();
	for (uint64_t period = 200; period < 2000; period += 97) {
		struct perfctr_event event = flagged(PERFCTR_EVENT_KERNEL, USER_INSTRUCTIONS);
		struct sampler sampler = sampler_open(SAMPLING(every(period, event)), RING_PAGES);

		sample_spin(&sampler, 300 * period);
		ck_assert_uint_gt(sampler.nr_samples, 100);
		sampler_close(&sampler);
	}
}

TEST_LOOP(a_stalled_reader_of_one_page_can_account_for_every_period, "cpu", 2)
{
	const uint64_t period = _i ? 500 : PERIOD;
	struct sampler sampler;
	uint64_t reported = 0;

	need_pmu();
	sampler = sampler_open(SAMPLING(every(period, USER_INSTRUCTIONS)), 1);
	raw_start(sampler.fd);
	spin_here(20000000);
	ck_assert_uint_gt(totals(&sampler, 0).lost, 0);
	sampler_finish(&sampler);
	assert_between(sampler.nr_samples, 1, PAGE / sampler.sample[0].header.size);
	assert_accounted(&sampler, 0, period);
	if (_i)
		return;

	/* With room again, the next sample follows a record of the loss: an id and a number. */
	sample_spin(&sampler, 2 * period);
	for (size_t i = 0; i < sampler.nr_others; i++)
		if (sampler.other[i].header.type == PERF_RECORD_LOST)
			reported += ((const uint64_t *)sampler.other[i].body)[1];
	ck_assert_uint_eq(reported, totals(&sampler, 0).lost);
	assert_accounted(&sampler, 0, period);
}

TEST(samples_for_a_ring_that_was_never_mapped_count_as_lost, "")
{
	struct sampler sampler = { 0 };

	need_pmu();
	sampler.fd = raw_create(SAMPLING(INSTRUCTIONS));
	raw_count_loop(sampler.fd, 10 * PERIOD + PERIOD / 2);
	ck_assert_uint_eq(totals(&sampler, 0).lost, 10);
}

TEST(garbage_in_the_control_page_harms_only_that_reader, "cpu")
{
	static const uint64_t garbage[] = { 1, 7, PAGE + 3, -1ULL, -PAGE, 1ULL << 63, 1ULL << 32 };
	struct sampler spoilt, witness;
	struct perfctr_value value;

	need_pmu();
	spoilt = sampler_open(SAMPLING(every(PERIOD / 10, USER_BRANCHES)), 1);
	witness = sampler_open(SAMPLING(INSTRUCTIONS), RING_PAGES);
	raw_start(spoilt.fd);
	for (size_t i = 0; i < 2 * ARRAY_SIZE(garbage); i++) {
		struct perfctr_ring_control *ring = spoilt.ring[0];
		uint64_t word = garbage[i / 2];

		ring->tail = i % 2 ? word : ring->head + word;
		ring->head = ~word;
		ring->data_offset = word;
		ring->data_size = word;
		raw_count_loop(witness.fd, 20 * PERIOD);
	}
	raw_stop(spoilt.fd);
	sampler_drain(&witness);
	assert_count(raw_value(witness.fd, 0), 2 * ARRAY_SIZE(garbage) * 20 * PERIOD);
	assert_accounted(&witness, 0, PERIOD);
	ck_assert_uint_eq(totals(&witness, 0).lost, 0);
	value = totals(&spoilt, 0);
	assert_between(value.count / (PERIOD / 10) - value.samples - value.lost - value.throttled,
		       0, 1);
}

static int map_error(int fd, unsigned int ring, size_t pages)
{
	return map_ring(fd, ring, pages) == MAP_FAILED ? errno : 0;
}

TEST(a_ring_of_a_bad_size_or_number_is_refused, "")
{
	int fd = raw_create(SAMPLING(every(1000000, USER_CLOCK)));

	ck_assert_int_eq(map_error(fd, 0, 0), EINVAL);
	ck_assert_int_eq(map_error(fd, 0, 3), EINVAL);
	ck_assert_int_eq(map_error(fd, 0, 2 * PERFCTR_MAX_RING_PAGES), EINVAL);
	ck_assert_int_eq(map_error(fd, 1, 1), EINVAL);
	ck_assert_int_eq(map_error(fd, 0, 2), 0);
	ck_assert_int_eq(map_error(fd, 0, 4), EINVAL);
	ck_assert_int_ne(map_error(RAW_SELF(USER_CLOCK), 0, 1), 0);
}

TEST(rings_count_against_the_limit_on_locked_memory_until_they_are_closed, "")
{
	struct perfctr_config config = SAMPLING(every(1000000, USER_CLOCK));
	struct sampler first;
	int second;

	setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ 20 * PAGE, 20 * PAGE });
	become_member();
	second = raw_create(config);
	ck_assert_int_eq(map_error(second, 0, 32), EPERM);
	first = sampler_open(config, 16);
	ck_assert_int_eq(map_error(second, 0, 16), EPERM);
	sampler_close(&first);
	ck_assert_int_eq(map_error(second, 0, 16), 0);
}

static void *churn(void *total)
{
	uint64_t end = clock_ns(CLOCK_MONOTONIC) + 1000000000;

	for (int i = 0; clock_ns(CLOCK_MONOTONIC) < end || i < 50; i++) {
		struct perfctr_event event = flagged(BOTH_MODES, USER_INSTRUCTIONS);
		struct sampler sampler = sampler_open(SAMPLING(every(128 + i % 300, event)), 1);

		for (int round = 0; round < 10; round++) {
			ioctl(sampler.fd, PERFCTR_START);
			spin_here(2 + 2 * round * (i % 17));
			ioctl(sampler.fd, PERFCTR_STOP);
		}
		*(uint64_t *)total += totals(&sampler, 0).samples;
		ioctl(sampler.fd, PERFCTR_START);
		sampler_close(&sampler);
	}
	return NULL;
}

static const char *unclaimed_nmis(void)
{
	return RUN("sh", "-c", "dmesg | grep -c 'NMI received for unknown reason'").out;
}

TEST(no_nmi_goes_unclaimed_while_sets_start_stop_and_close, "cpu parallel")
{
	uint64_t samples[2] = { 0 };
	const char *before;
	pthread_t thread;

	need_pmu();
	need_root();
	before = unclaimed_nmis();
	pthread_create(&thread, NULL, churn, &samples[1]);
	churn(&samples[0]);
	pthread_join(thread, NULL);
	ck_assert(samples[0] && samples[1]);
	ck_assert_str_eq(unclaimed_nmis(), before);
}

TEST(one_fault_takes_a_bounded_number_of_samples, "")
{
	struct perfctr_event faults =
		every(1, RAW_EVENT(PERFCTR_TYPE_SOFTWARE, PERFCTR_PAGE_FAULTS, PERFCTR_EVENT_USER));
	struct sampler first =
		sampler_open(with_fields(BASIC_FIELDS, copies_of(faults, PERFCTR_MAX_EVENTS)),
			     RING_PAGES);
	struct sampler second = sampler_open(SAMPLING(faults), RING_PAGES);
	char *page = mmap(NULL, PAGE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	raw_start(first.fd);
	raw_start(second.fd);
	*(volatile char *)page = 1;
	sampler_finish(&second);
	sampler_finish(&first);
	ck_assert_uint_gt(totals(&second, 0).throttled, 0);
	ck_assert_uint_eq(totals(&first, PERFCTR_MAX_EVENTS - 1).throttled, 0);
	assert_accounted(&second, 0, 1);
}
