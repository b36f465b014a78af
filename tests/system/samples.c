// SPDX-License-Identifier: GPL-2.0
/* When samples are taken, and for whom: periods, frequencies, sources and targets. */
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "sampler.h"

#define INSTRUCTIONS every(PERIOD, USER_INSTRUCTIONS)

TEST(a_period_of_100000_over_100_million_instructions_gives_1000_samples, "cpu")
{
	struct sampler sampler;
	size_t inside = 0;

	need_pmu();
	sampler = sampler_open(SAMPLING(INSTRUCTIONS), RING_PAGES);
	ck_assert_uint_eq(sampler.nr_rings, 1);
	raw_count_loop(sampler.fd, 100000000);
	sampler_drain(&sampler);
	assert_between(sampler.nr_samples, 999, 1001);
	assert_count(raw_value(sampler.fd, 0), 100000000);
	assert_accounted(&sampler, 0, PERIOD);

	sampler.nr_samples = 0;
	sample_spin(&sampler, 100 * PERIOD);
	for (size_t i = 0; i < sampler.nr_samples; i++)
		inside += in_spin_here(sampler.sample[i].ip);
	assert_between(inside, 98, 101);
}

TEST(the_period_carries_over_from_cpu_to_cpu, "cpu")
{
	struct sampler sampler;
	size_t on_cpu_1 = 0;

	need_pmu();
	need_cpus(2);
	sampler = sampler_open(SAMPLING(INSTRUCTIONS), RING_PAGES);
	/* Each stay ends within a period, whose rest would show if it were dropped. */
	for (int i = 0; i < 400; i++) {
		pin_to_cpu(i % 2);
		raw_count_loop(sampler.fd, 250000);
	}
	sampler_drain(&sampler);
	assert_between(sampler.nr_samples, 999, 1001);
	for (size_t i = 0; i < sampler.nr_samples; i++)
		on_cpu_1 += sampler.sample[i].cpu == 1;
	assert_between(on_cpu_1, 399, 601);
}

TEST(a_running_set_keeps_its_period_through_migrations, "cpu")
{
	struct sampler sampler;

	need_pmu();
	need_cpus(2);
	sampler = sampler_open(SAMPLING(INSTRUCTIONS), RING_PAGES);
	raw_start(sampler.fd);
	for (int i = 0; i < 80; i++) {
		pin_to_cpu(i % 2);
		spin_here(1250000);
	}
	sampler_finish(&sampler);
	assert_between(sampler.nr_samples, 999, 1001);
	assert_accounted(&sampler, 0, PERIOD);
}

TEST(several_events_sample_beside_one_that_counts, "cpu")
{
	struct sampler sampler;

	need_pmu();
	sampler = sampler_open(SAMPLING(INSTRUCTIONS, USER_EVENT(PERFCTR_CYCLES),
					every(PERIOD / 4, USER_BRANCHES)),
			       RING_PAGES);
	raw_count_loop(sampler.fd, 20000000);
	sampler_drain(&sampler);
	assert_between(samples_of_event(&sampler, 0), 199, 201);
	ck_assert_uint_eq(samples_of_event(&sampler, 1), 0);
	assert_between(samples_of_event(&sampler, 2), 399, 401);
	assert_count(raw_value(sampler.fd, 0), 20000000);
	ck_assert_uint_gt(raw_value(sampler.fd, 1), 0);
}

TEST(two_sets_on_a_thread_get_their_own_samples, "cpu")
{
	struct sampler first, second;

	need_pmu();
	first = sampler_open(SAMPLING(INSTRUCTIONS), RING_PAGES);
	second = sampler_open(SAMPLING(every(PERIOD, USER_BRANCHES)), RING_PAGES);
	raw_start(second.fd);
	sample_spin(&first, 100 * PERIOD);
	sampler_finish(&second);
	assert_between(first.nr_samples, 99, 101);
	assert_between(second.nr_samples, 49, 51);
}

TEST(a_frequency_gives_about_that_rate_and_periods_that_add_up, "cpu")
{
	struct perfctr_event event = flagged(PERFCTR_EVENT_FREQUENCY,
					     every(500, USER_INSTRUCTIONS));
	uint64_t sum = 0, on_time = 0, count;
	struct sampler sampler;

	need_pmu();
	sampler = sampler_open(SAMPLING(event), RING_PAGES);
	raw_start(sampler.fd);
	spin_for_ms(600);
	sampler_finish(&sampler);
	for (size_t i = 0; i < sampler.nr_samples; i++) {
		const struct record *sample = &sampler.sample[i];

		sum += sample->period;
		on_time += i && sample->time - sample[-1].time - 1000000 < 3000000;
	}
	/* A host that holds a virtual CPU up stretches some of the gaps of 2 ms. */
	assert_between(sampler.nr_samples, 20, 450);
	ck_assert_uint_ge(on_time, sampler.nr_samples / 5);
	count = raw_value(sampler.fd, 0);
	/* perf steers a shared set's period, and cuts some short without saying so. */
	assert_between(sum, count - count / 20,
		       count + (raw_is_shared(sampler.fd) ? count / 20 : 0));
}

/* The first periods are shorter than the handler, which a kernel-mode event counts too. */
TEST(a_frequency_is_not_throttled_while_it_finds_its_period, "cpu")
{
	struct perfctr_event event = flagged(PERFCTR_EVENT_FREQUENCY | PERFCTR_EVENT_KERNEL,
					     every(500, USER_INSTRUCTIONS));
	struct sampler sampler;

	need_pmu();
	need_root();
	sampler = sampler_open(with_fields(PERFCTR_SAMPLE_CALLCHAIN, SAMPLING(event)), RING_PAGES);
	raw_start(sampler.fd);
	spin_for_ms(100);
	ck_assert_uint_eq(totals(&sampler, 0).throttled, 0);
	ck_assert_uint_gt(totals(&sampler, 0).samples, 2);
}

TEST(a_new_period_applies_to_a_running_set, "cpu")
{
	struct perfctr_period period = { .size = sizeof(period), .period = 4 * PERIOD };
	struct sampler sampler;

	need_pmu();
	sampler = sampler_open(SAMPLING(INSTRUCTIONS), RING_PAGES);
	raw_start(sampler.fd);
	spin_here(100 * PERIOD);
	ck_assert_int_eq(raw_ioctl(sampler.fd, PERFCTR_SET_PERIOD, &period), 0);
	spin_here(100 * PERIOD);
	sampler_finish(&sampler);
	assert_between(sampler.nr_samples, 124, 126);
	ck_assert_uint_eq(sampler.sample[98].period, PERIOD);
	ck_assert_uint_eq(sampler.sample[102].period, 4 * PERIOD);
	assert_between(raw_value(sampler.fd, 0), 200 * PERIOD, 201 * PERIOD);
}

static void spin_50_periods(void)
{
	spin_here(50 * PERIOD);
}

static void *thread_of_30_periods(void *tid)
{
	*(pid_t *)tid = gettid();
	spin_here(30 * PERIOD);
	return NULL;
}

static pid_t run_thread(void)
{
	pthread_t thread;
	pid_t tid;

	pthread_create(&thread, NULL, thread_of_30_periods, &tid);
	pthread_join(thread, NULL);
	return tid;
}

TEST(inherited_threads_and_children_sample_into_their_cpus_rings, "cpu")
{
	struct perfctr_config config = SAMPLING(INSTRUCTIONS);
	struct sampler sampler;
	pid_t child, thread;

	need_pmu();
	config.flags = PERFCTR_SET_INHERIT;
	sampler = sampler_open(config, RING_PAGES);
	raw_start(sampler.fd);
	child = fork_waiting(spin_50_periods);
	thread = run_thread();
	release_child(child);
	sampler_finish(&sampler);
	assert_between(samples_of_thread(&sampler, child), 49, 51);
	assert_between(samples_of_thread(&sampler, thread), 29, 31);
	ck_assert_uint_eq(totals(&sampler, 0).samples, sampler.nr_samples);
	for (size_t i = 0; i < sampler.nr_samples; i++)
		if (sampler.sample[i].cpu != sampler.sample[i].ring)
			ck_abort_msg("CPU %u wrote to another's ring", sampler.sample[i].cpu);
}

static void spin_and_run_a_thread(void)
{
	spin_50_periods();
	run_thread();
}

TEST_LOOP(an_attached_thread_or_process_is_sampled_and_its_neighbour_is_not, "cpu", 2)
{
	struct perfctr_config config = SAMPLING(INSTRUCTIONS);
	struct sampler sampler;

	need_pmu();
	need_root();
	pin_to_cpu(0);
	config.target = _i ? PERFCTR_TARGET_PROCESS : PERFCTR_TARGET_THREAD;
	config.pid = fork_waiting(spin_and_run_a_thread);
	sampler = sampler_open(config, RING_PAGES);
	raw_start(sampler.fd);
	spin_50_periods();
	release_child(config.pid);
	sampler_finish(&sampler);
	assert_between(samples_of_thread(&sampler, config.pid), 49, 51);
	assert_between(sampler.nr_samples, _i ? 78 : 49, _i ? 82 : 51);
}

TEST(a_cpu_target_samples_what_runs_on_its_cpus_alone, "cpu")
{
	struct perfctr_config config = SAMPLING(INSTRUCTIONS);
	const uint64_t cpu_1 = 2;
	struct sampler sampler;

	need_pmu();
	need_root();
	need_cpus(2);
	config.target = PERFCTR_TARGET_CPUS;
	config.cpus = (uintptr_t)&cpu_1;
	config.cpus_size = sizeof(cpu_1);
	sampler = sampler_open(config, RING_PAGES);
	raw_start(sampler.fd);
	pin_to_cpu(0);
	spin_here(30 * PERIOD);
	pin_to_cpu(1);
	spin_here(50 * PERIOD);
	sampler_finish(&sampler);
	assert_between(samples_of_thread(&sampler, gettid()), 48, 52);
	assert_accounted(&sampler, 0, PERIOD);
}

TEST_LOOP(the_clocks_sample_by_timer_with_no_lease, "cpu", 3)
{
	enum perfctr_software clock = _i == 1 ? PERFCTR_TASK_CLOCK : PERFCTR_CPU_CLOCK;
	struct perfctr_config config = SAMPLING(every(2000000, SOFTWARE_EVENT(clock)));
	struct sampler sampler;
	size_t inside = 0;

	need_root();
	if (_i == 2)
		config.target = PERFCTR_TARGET_CPUS;
	sampler = sampler_open(config, RING_PAGES);
	ck_assert(!(raw_info(0).features & PERFCTR_HAS_LEASE));
	raw_start(sampler.fd);
	spin_for_ms(200);
	usleep(300000);
	sampler_finish(&sampler);
	for (size_t i = 0; i < sampler.nr_samples; i++)
		inside += in_spin_here(sampler.sample[i].ip);
	/* A virtual CPU that its host holds up misses ticks. Sleep must add none. */
	assert_between(inside, 5, 120);
	assert_between(samples_of_thread(&sampler, gettid()), inside, 130);
	if (_i != 2)
		assert_accounted(&sampler, 0, 2000000);
}

TEST(a_clock_takes_a_frequency_and_a_new_one, "")
{
	struct perfctr_event clock = RAW_EVENT(PERFCTR_TYPE_SOFTWARE, PERFCTR_CPU_CLOCK,
					       PERFCTR_EVENT_USER | PERFCTR_EVENT_FREQUENCY);
	struct perfctr_period period = { .size = sizeof(period), .period = 100 };
	struct sampler sampler = sampler_open(SAMPLING(every(500, clock)), RING_PAGES);

	raw_start(sampler.fd);
	spin_for_ms(100);
	ck_assert_int_eq(raw_ioctl(sampler.fd, PERFCTR_SET_PERIOD, &period), 0);
	spin_for_ms(200);
	sampler_finish(&sampler);
	assert_between(sampler.nr_samples, 5, 85);
	ck_assert_uint_eq(sampler.sample[0].period, 2000000);
	ck_assert_uint_eq(sampler.sample[sampler.nr_samples - 1].period, 10000000);
}

TEST_LOOP(page_faults_sample_with_their_address, "cpu", 2)
{
	const uint64_t period = _i ? 10 : 1, pages = 200;
	struct perfctr_event faults = RAW_EVENT(PERFCTR_TYPE_SOFTWARE, PERFCTR_PAGE_FAULTS,
						PERFCTR_EVENT_USER);
	struct sampler sampler =
		sampler_open(with_fields(PERFCTR_SAMPLE_ADDR, SAMPLING(every(period, faults))),
			     RING_PAGES);
	volatile char *area = mmap(NULL, pages * PAGE, PROT_READ | PROT_WRITE,
				   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	size_t inside = 0;

	madvise((void *)area, pages * PAGE, MADV_NOHUGEPAGE);
	raw_start(sampler.fd);
	for (size_t i = 0; i < pages; i++)
		area[i * PAGE + 24] = 1;
	sampler_finish(&sampler);
	for (size_t i = 0; i < sampler.nr_samples; i++) {
		uint64_t offset = sampler.sample[i].addr - (uintptr_t)area;

		inside += offset < pages * PAGE && offset % PAGE == 24;
	}
	ck_assert_uint_eq(inside, pages / period);
	assert_accounted(&sampler, 0, period);
}
