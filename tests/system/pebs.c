// SPDX-License-Identifier: GPL-2.0
/* PEBS through the ABI. The rig's kernels run with KPTI on every model that has it. */
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include <perfctr.h>

#include "actors.h"
#include "probes.h"
#include "sampler.h"

#define MEMORY_FIELDS (PERFCTR_SAMPLE_ADDR | PERFCTR_SAMPLE_WEIGHT | PERFCTR_SAMPLE_DATA_SRC)
#define MEMORY_SAMPLING(...) with_fields(MEMORY_FIELDS, SAMPLING(__VA_ARGS__))
#define STEP 10000UL
#define LOADS memory_event(PERFCTR_MEM_LOADS, 3, STEP)
#define STORES memory_event(PERFCTR_MEM_STORES, 0, STEP)
#define LARGE (8UL << 20)
#define MSR_PEBS_DATA_CFG 0x3f2
#define MSR_DS_AREA 0x600

static uint64_t load_address, store_address; /* of the instructions */

/* Each touches `count` cache lines, round and round an area whose size is a power of two. */
#define WALK(access, label, area, size, count)                         \
	({                                                             \
		uint64_t offset = 0, left = (count);                   \
		asm volatile("lea 1f(%%rip), %0\n1: " access "\n"      \
			     "add $64, %1; and %4, %1; dec %2; jnz 1b" \
			     : "=&r"(label), "+r"(offset), "+r"(left)  \
			     : "r"(area), "r"((size)-1)                \
			     : "rax", "cc", "memory");                 \
	})

static __attribute__((noinline)) void load(const char *area, uint64_t size, uint64_t count)
{
	WALK("mov (%3,%1), %%rax", load_address, area, size, count);
}

static __attribute__((noinline)) void store(char *area, uint64_t size, uint64_t count)
{
	WALK("mov %%rax, (%3,%1)", store_address, area, size, count);
}

static char *new_area(size_t size)
{
	return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE,
		    -1, 0);
}

static size_t samples_in(const struct sampler *sampler, const char *area, size_t size, pid_t tid)
{
	size_t nr = 0;

	for (size_t i = 0; i < sampler->nr_samples; i++) {
		const struct record *sample = &sampler->sample[i];

		if (sample->addr - (uintptr_t)area >= size)
			continue;
		if (sample->tid != (uint32_t)tid)
			ck_abort_msg("a sample of thread %d was given to %u", tid, sample->tid);
		nr++;
	}
	return nr;
}

/* A real CPU picks the loads whose latency it measures at random, and counts only those. */
static void need_every_load(void)
{
	need_pebs(PERFCTR_MEM_LOADS);
	need_rig("counts on every load being a candidate");

	/* perf begins a PEBS period anew at each switch, so keep other tasks off the CPU. */
	if (in_shared_mode() || raw_info(0).features & PERFCTR_HAS_GUARD)
		sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 1 });
}

/* Format 1 gives the instruction after, and must not call it exact. */
static void assert_ip(const struct record *sample, uint64_t instruction, uint64_t length)
{
	bool exact = raw_info(0).core[PERFCTR_CORE_MAIN].pebs_format > 1;

	ck_assert_uint_eq(sample->ip, exact ? instruction : instruction + length);
	ck_assert_uint_eq(sample->header.misc,
			  PERF_RECORD_MISC_USER | (exact ? PERF_RECORD_MISC_EXACT_IP : 0));
}

/* From perfmon v6 on, PEBS is perf's to drive even while other events are counted directly. */
static void need_direct_pebs(const char *lack)
{
	need_direct(lack);
	if (raw_info(0).features & PERFCTR_HAS_GUARD)
		skip("this CPU's PEBS needs shared mode, which has no %s", lack);
}

TEST(a_load_has_its_instruction_address_latency_and_source, "cpu")
{
	char *small = new_area(PAGE), *large = new_area(LARGE);
	uint64_t time = clock_ns(CLOCK_MONOTONIC);
	const struct record *hit, *miss;
	struct sampler sampler;

	need_every_load();
	sampler = sampler_open(MEMORY_SAMPLING(LOADS), RING_PAGES);
	raw_start(sampler.fd);
	load(small, PAGE, 40 * STEP + STEP / 2);
	load(large, LARGE, 40 * STEP);
	sampler_finish(&sampler);
	ck_assert_uint_eq(samples_in(&sampler, small, PAGE, gettid()), 40);
	ck_assert_uint_eq(samples_in(&sampler, large, LARGE, gettid()), 40);
	ck_assert_uint_eq(totals(&sampler, 0).samples, 80);
	assert_between(raw_value(sampler.fd, 0), 80 * STEP, 81 * STEP);

	hit = &sampler.sample[20];
	miss = &sampler.sample[70];
	assert_ip(hit, load_address, 4);
	ck_assert_uint_eq(hit->period, STEP);
	ck_assert_uint_eq(hit->source.mem_op, PERF_MEM_OP_LOAD);
	ck_assert_uint_eq(hit->source.mem_lvl, PERF_MEM_LVL_HIT | PERF_MEM_LVL_L1);
	ck_assert_uint_eq(miss->source.mem_lvl, PERF_MEM_LVL_HIT | PERF_MEM_LVL_LOC_RAM);
	assert_between(hit->weight, 4, 10);
	assert_between(miss->weight, 100, 1000);

	for (size_t i = 0; i < sampler.nr_samples; i++) {
		assert_between(sampler.sample[i].time, time, clock_ns(CLOCK_MONOTONIC));
		time = sampler.sample[i].time;
	}
	if (raw_info(0).core[PERFCTR_CORE_MAIN].pebs_format >= 3)
		ck_assert(hit[-1].time < hit->time && hit->time < hit[1].time);
}

TEST(a_store_has_its_instruction_and_address, "cpu")
{
	char *area = new_area(PAGE);
	struct sampler sampler;

	need_pebs(PERFCTR_MEM_STORES);
	sampler = sampler_open(MEMORY_SAMPLING(STORES), RING_PAGES);
	raw_start(sampler.fd);
	store(area, PAGE, 40 * STEP + STEP / 2);
	sampler_finish(&sampler);
	assert_between(samples_in(&sampler, area, PAGE, gettid()), 39, 40);
	assert_ip(&sampler.sample[20], store_address, 4);
	ck_assert_uint_eq(sampler.sample[20].source.mem_op, PERF_MEM_OP_STORE);
}

TEST(loads_stores_and_an_ordinary_event_sample_side_by_side, "cpu")
{
	char *read = new_area(PAGE), *written = new_area(PAGE);
	struct sampler sampler;

	need_every_load();
	need_pebs(PERFCTR_MEM_STORES);
	sampler = sampler_open(MEMORY_SAMPLING(LOADS, every(PERIOD, USER_INSTRUCTIONS), STORES),
			       RING_PAGES);
	raw_start(sampler.fd);
	for (int i = 0; i < 41; i++) {
		load(read, PAGE, STEP);
		store(written, PAGE, STEP / 2);
	}
	sampler_finish(&sampler);
	assert_between(samples_of_event(&sampler, 0), 40, 41);
	ck_assert_uint_eq(samples_of_event(&sampler, 2), 20);
	assert_between(samples_in(&sampler, written, PAGE, gettid()), 19, 20);
	assert_accounted(&sampler, 1, PERIOD);
}

/* In PEBS_ENABLE, the first counter's latency bit lies where later CPUs have the fixed counter's. */
TEST(a_fixed_counter_samples_beside_loads_on_the_first_counter, "")
{
	struct sampler sampler;

	need_every_load();
	if (raw_info(0).core[PERFCTR_CORE_MAIN].pebs_format != 3 || general_counters() != 4)
		skip("needs four counters that can all sample loads");
	sampler = sampler_open(MEMORY_SAMPLING(every(PERIOD, USER_INSTRUCTIONS), LOADS, LOADS,
					       LOADS, LOADS),
			       RING_PAGES);
	sample_spin(&sampler, 10 * PERIOD);
	assert_between(samples_of_event(&sampler, 0), 10, 11);
}

TEST(precise_gives_the_very_instruction_of_another_event, "cpu")
{
	struct sampler sampler;

	need_pebs(PERFCTR_MEM_LOADS);
	if (raw_info(0).core[PERFCTR_CORE_MAIN].pebs_format < 2)
		skip("this PEBS format has no exact IP");
	sampler = sampler_open(SAMPLING(flagged(PERFCTR_EVENT_PRECISE, every(STEP, USER_BRANCHES))),
			       RING_PAGES);
	sample_spin(&sampler, 2 * 40 * STEP + STEP);
	assert_between(sampler.nr_samples, 39, 40);
	/* The loop's jump, after a push, a move and a subtraction. */
	for (size_t i = 0; i < sampler.nr_samples; i++)
		assert_ip(&sampler.sample[i], (uintptr_t)spin_here + 8, 0);
}

TEST(records_wait_for_their_batch_and_a_stop_delivers_them, "cpu")
{
	char *area = new_area(PAGE);
	struct sampler sampler;
	size_t early = 0;

	need_direct_pebs("batches of PEBS records");
	need_every_load();
	if (raw_info(0).core[PERFCTR_CORE_MAIN].pebs_format < 3)
		skip("this CPU's records hold no time, so each is delivered at once");
	sampler = sampler_open(MEMORY_SAMPLING(LOADS), RING_PAGES);
	for (size_t round = 1; round <= 20; round++) {
		uint64_t head = sampler.ring[0]->head;

		raw_start(sampler.fd);
		load(area, PAGE, round == 1 ? 3 * STEP + STEP / 4 : 3 * STEP);
		early += sampler.ring[0]->head != head;
		sampler_finish(&sampler);
		ck_assert_uint_eq(sampler.nr_samples, 3 * round);
	}
	/* Only a context switch delivers them sooner. */
	ck_assert_uint_lt(early, 10);
}

struct walker {
	pthread_t thread;
	char *area;
	pid_t tid;
};

/* Three samples in each turn on the CPU: never a whole batch. */
static void *walk_and_yield(void *argument)
{
	struct walker *walker = argument;

	walker->tid = gettid();
	for (int i = 0; i < 30; i++) {
		load(walker->area, PAGE, 3 * STEP + 100);
		sched_yield();
	}
	return NULL;
}

TEST_LOOP(no_record_is_lost_or_given_to_another_thread_at_a_switch, "cpu", 2)
{
	struct perfctr_config config = MEMORY_SAMPLING(LOADS);
	struct walker walkers[3];
	struct sampler sampler;
	size_t total = 0;

	need_every_load();
	pin_to_cpu(0);
	if (_i)
		config.target = PERFCTR_TARGET_CPUS;
	else
		config.flags = PERFCTR_SET_INHERIT;
	sampler = sampler_open(config, RING_PAGES);
	raw_start(sampler.fd);
	for (size_t i = 0; i < ARRAY_SIZE(walkers); i++) {
		walkers[i].area = new_area(PAGE);
		pthread_create(&walkers[i].thread, NULL, walk_and_yield, &walkers[i]);
	}
	for (size_t i = 0; i < ARRAY_SIZE(walkers); i++)
		pthread_join(walkers[i].thread, NULL);
	sampler_finish(&sampler);
	for (size_t i = 0; i < ARRAY_SIZE(walkers); i++) {
		size_t nr = samples_in(&sampler, walkers[i].area, PAGE, walkers[i].tid);

		/* The threads of a CPU share one period, and perf passes one from thread to thread. */
		if (_i || raw_is_shared(sampler.fd))
			assert_between(nr, 60, 120);
		else
			assert_between(nr, 89, 91);
		total += nr;
	}
	assert_between(total, 265, 273);
	ck_assert_uint_eq(totals(&sampler, 0).samples, sampler.nr_samples);
}

static char *shared_area;

static void load_seven_periods(void)
{
	load(shared_area, PAGE, 7 * STEP + STEP / 2);
}

TEST(an_attached_process_delivers_its_last_records_when_it_exits, "cpu")
{
	struct perfctr_config config = MEMORY_SAMPLING(LOADS);
	struct sampler sampler;

	need_every_load();
	shared_area = new_area(PAGE);
	config.target = PERFCTR_TARGET_PROCESS;
	config.pid = fork_waiting(load_seven_periods);
	sampler = sampler_open(config, RING_PAGES);
	raw_start(sampler.fd);
	release_child(config.pid);
	sampler_drain(&sampler);
	ck_assert_uint_eq(samples_in(&sampler, shared_area, PAGE, config.pid), 7);
}

static void replug_cpu_1(void)
{
	pin_to_cpu(0);
	set_cpu_online(1, false);
	set_cpu_online(1, true);
}

static void suspend(void)
{
	RUN_OK("rtcwake", "-m", "mem", "-s", "60");
}

static void assert_sampling_survives(void (*upset)(void), bool whole_cpus)
{
	struct perfctr_config config = MEMORY_SAMPLING(LOADS);
	char *area = new_area(PAGE);
	struct sampler sampler;

	need_every_load();
	need_cpus(2);
	config.target = whole_cpus ? PERFCTR_TARGET_CPUS : PERFCTR_TARGET_SELF;
	sampler = sampler_open(config, RING_PAGES);
	raw_start(sampler.fd);
	for (int round = 0; round < 2; round++) {
		if (round)
			upset();
		for (int cpu = 0; cpu < 2; cpu++) {
			pin_to_cpu(cpu);
			load(area, PAGE, 25 * STEP);
		}
	}
	sampler_finish(&sampler);
	assert_between(samples_in(&sampler, area, PAGE, gettid()), 96, 104);
}

TEST_LOOP(sampling_resumes_on_a_cpu_that_comes_back, "cpu", 2)
{
	assert_sampling_survives(replug_cpu_1, _i);
}

TEST_LOOP(sampling_resumes_after_a_suspend, "suspend", 2)
{
	assert_sampling_survives(suspend, _i);
}

static void clear_msr(void *msr)
{
	msr_write(0, *(uint32_t *)msr, 0);
}

/* On Linux 6.1, any guest's exit loads perf's values into these, which are 0 during the lease. */
TEST_LOOP(sampling_resumes_after_its_registers_were_overwritten_while_it_paused, "cpu", 2)
{
	uint32_t msr = _i ? MSR_PEBS_DATA_CFG : MSR_DS_AREA;
	char *area = new_area(PAGE);
	struct sampler sampler;
	struct puppet *other;

	need_direct_pebs("registers of its own");
	need_every_load();
	if (_i && raw_info(0).core[PERFCTR_CORE_MAIN].pebs_format < 4)
		skip("needs adaptive PEBS");
	need_msr_driver();
	pin_to_cpu(0);
	other = puppet_thread();
	puppet_pin(other, 0);
	sampler = sampler_open(MEMORY_SAMPLING(LOADS), RING_PAGES);
	raw_start(sampler.fd);
	load(area, PAGE, 20 * STEP + STEP / 4);
	sampler_finish(&sampler);

	clear_msr(&msr); /* while the set is stopped */
	raw_start(sampler.fd);
	load(area, PAGE, 20 * STEP);
	puppet_call(other, clear_msr, &msr); /* while its thread is switched out */
	load(area, PAGE, 20 * STEP);
	sampler_finish(&sampler);
	ck_assert_uint_eq(samples_in(&sampler, area, PAGE, gettid()), 60);
}

TEST(the_least_period_is_throttled, "cpu")
{
	char *area = new_area(PAGE);
	struct perfctr_value value;
	struct sampler sampler;

	need_every_load();
	set_sample_rate(LOW_SAMPLE_RATE);
	sampler = sampler_open(MEMORY_SAMPLING(memory_event(PERFCTR_MEM_LOADS, 3, 128)), 1);
	raw_start(sampler.fd);
	load(area, PAGE, 20000000);
	sampler_finish(&sampler);
	value = totals(&sampler, 0);
	ck_assert(value.samples == sampler.nr_samples && value.lost);
	if (raw_is_shared(sampler.fd) && value.marks & PERFCTR_MARK_PARTIAL)
		return; /* perf's own throttle came first, and that stops the counter */
	ck_assert_uint_gt(value.throttled, 0);
	assert_between(value.count, 19800000, 20200000);
	assert_between(value.samples + value.lost + value.throttled, value.count / 130,
		       value.count / 128 + 1);
}

static int count_counters(const struct perfctr_entry *entry, void *unused)
{
	(void)unused;
	return __builtin_popcount(entry->encoding[PERFCTR_CORE_MAIN]->general);
}

TEST(what_pebs_cannot_do_is_refused, "cpu")
{
	struct perfctr_event clock = RAW_EVENT(PERFCTR_TYPE_SOFTWARE, PERFCTR_CPU_CLOCK,
					       PERFCTR_EVENT_USER | PERFCTR_EVENT_PRECISE);
	struct perfctr_event precise = flagged(PERFCTR_EVENT_PRECISE, every(STEP, USER_BRANCHES));

	need_pmu();
	assert_refused(SAMPLING(every(1000000, clock)), EOPNOTSUPP, PERFCTR_NOT_PRECISE);
	if (!raw_info(0).core[PERFCTR_CORE_MAIN].pebs_format) {
		if (is_amd())
			return; /* see ibs.c */
		assert_refused(SAMPLING(LOADS), EOPNOTSUPP, PERFCTR_NO_PEBS);
		assert_refused(SAMPLING(precise), EOPNOTSUPP, PERFCTR_NO_PEBS);
		return;
	}
	need_pebs(PERFCTR_MEM_LOADS);
	assert_refused(SAMPLING(memory_event(PERFCTR_MEM_LOADS, 65536, STEP)), EINVAL,
		       PERFCTR_RESERVED_BITS);
	assert_refused(SAMPLING(LOADS, memory_event(PERFCTR_MEM_LOADS, 50, STEP)), ENOSPC,
		       perfctr_list("mem-loads", NULL, count_counters, NULL, NULL) > 1 ?
			       PERFCTR_EXTRA_CONFLICT :
			       PERFCTR_NO_COUNTER);
}

TEST(from_perfmon_v6_on_a_precise_set_is_shared_or_says_why_it_cannot_be, "cpu")
{
	struct perfctr_config config = MEMORY_SAMPLING(LOADS);
	int fd;

	need_direct("choice of mode");
	need_pebs(PERFCTR_MEM_LOADS);
	fd = raw_create(config);
	ck_assert_int_eq(raw_is_shared(fd), !!(raw_info(0).features & PERFCTR_HAS_GUARD));
	if (!raw_is_shared(fd))
		return;
	close(fd);
	RAW_SELF(USER_INSTRUCTIONS);
	assert_refused(config, EBUSY, PERFCTR_MODE_TAKEN);
	config.flags = PERFCTR_SET_DIRECT;
	assert_refused(config, EOPNOTSUPP, PERFCTR_NO_PEBS);
}

/* perf gets the size of its records wrong then, unless the module has it worked out anew. */
TEST(records_stay_whole_after_a_cpu_has_been_offline, "cpu")
{
	char *area = new_area(PAGE);

	need_every_load();
	need_root();
	need_cpus(2);
	for (int round = 0; round < 2; round++) {
		struct sampler sampler;

		set_cpu_online(1, false);
		set_cpu_online(1, true);
		pin_to_cpu(1);
		sampler = sampler_open(MEMORY_SAMPLING(LOADS), RING_PAGES);
		raw_start(sampler.fd);
		load(area, PAGE, 50 * STEP + STEP / 2);
		sampler_finish(&sampler);
		ck_assert_uint_eq(sampler.nr_samples, 50);
		ck_assert_uint_eq(samples_in(&sampler, area, PAGE, gettid()), 50);
		sampler_close(&sampler);
		unpin();
	}
}
