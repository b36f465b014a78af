// SPDX-License-Identifier: GPL-2.0
/* Precise and memory samples on AMD, through IBS. */
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "actors.h"
#include "lib_sampler.h"

#define FIELDS                                                                                  \
	(BASIC_FIELDS | PERFCTR_SAMPLE_ADDR | PERFCTR_SAMPLE_WEIGHT | PERFCTR_SAMPLE_DATA_SRC | \
	 PERFCTR_SAMPLE_CALLCHAIN)
#define TAG_PERIOD 100001
#define OPCODE_LOAD 0x8a
#define OPCODE_STORE 0x88
#define LINE 64
#define LINES 65536
#define MEMORY_EVENTS "cpu/mem-loads,ldlat=3/P,cpu/mem-stores/P"

static void need_ibs(void)
{
	need_pmu();
	if (!(raw_info(0).features & PERFCTR_HAS_IBS))
		skip("no IBS");
}

/* Loads the first byte of each line, and stores to its second. */
static __attribute__((noinline, noclone)) void walk(char *lines)
{
	char *end = lines + LINES * LINE;

	asm volatile("1: movb (%0), %%al\n"
		     "movb %%al, 1(%0)\n"
		     "nop; nop; add $64, %0; cmp %0, %1; jne 1b"
		     : "+D"(lines)
		     : "r"(end)
		     : "eax", "cc", "memory");
}

static char *map_lines(void)
{
	return mmap(NULL, LINES * LINE, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
}

static void assert_nothing_of_the_kernel(const struct perfctr_sample *sample)
{
	ck_assert(sample->ip < KERNEL_SPACE && sample->addr < KERNEL_SPACE);
	ck_assert_uint_eq(sample->frames[0], PERF_CONTEXT_USER);
	for (unsigned int i = 1; i < sample->nr_frames; i++)
		ck_assert_uint_lt(sample->frames[i], KERNEL_SPACE);
}

/* Alone, during a lease, and beside a set in shared mode. */
TEST_LOOP(a_walks_loads_and_stores_have_their_instructions_and_addresses, "cpu", 3)
{
	unsigned int seen[2] = {}, weighed = 0;
	const struct perfctr_sample *sample;
	char *lines = map_lines();
	struct lib_sampler sampler;

	need_ibs();
	if (_i == 1)
		need_direct("lease");
	become_member();
	if (_i)
		lib_open("instructions:u",
			 OPTIONS(.flags = _i == 1 ? PERFCTR_SET_DIRECT : PERFCTR_SET_SHARED));
	sampler = lib_sampler_open(MEMORY_EVENTS,
				   OPTIONS(.sample_type = FIELDS, .period = TAG_PERIOD));
	perfctr_start(sampler.set);
	while (seen[0] < 10 || seen[1] < 10) {
		walk(lines);
		while ((sample = next_sample(&sampler))) {
			union perf_mem_data_src source = { .val = sample->data_src };
			uint64_t offset = sample->addr - (uintptr_t)lines;

			assert_nothing_of_the_kernel(sample);
			ck_assert_uint_eq(source.mem_op,
					  sample->event ? PERF_MEM_OP_STORE : PERF_MEM_OP_LOAD);
			if (offset >= LINES * LINE)
				continue;
			ck_assert_uint_eq(offset % LINE, sample->event);
			ck_assert_uint_lt(sample->ip - (uintptr_t)walk, 64);
			ck_assert_uint_eq(*(uint8_t *)(uintptr_t)sample->ip,
					  sample->event ? OPCODE_STORE : OPCODE_LOAD);
			weighed += sample->weight > 0;
			seen[sample->event]++;
		}
	}
	ck_assert_uint_gt(weighed, 0);
}

static void spin_for_ever(void *unused __attribute__((unused)))
{
	for (;;)
		spin(1000);
}

TEST(a_user_gets_only_their_own_user_mode_and_an_estimate_of_it, "cpu")
{
	const struct perfctr_sample *sample;
	struct lib_sampler sampler;
	struct perfctr_value value;
	uint64_t seen = 0, in_loop = 0;

	need_ibs();
	pin_to_cpu(0);
	fork_call(spin_for_ever, NULL);
	become_member();
	sampler = lib_sampler_open("cycles:p",
				   OPTIONS(.sample_type = FIELDS, .period = TAG_PERIOD));
	perfctr_start(sampler.set);
	for (int i = 0; i < 100; i++) {
		spin_here(TAG_PERIOD - 1);
		usleep(1);
	}
	perfctr_stop(sampler.set);
	for (; (sample = next_sample(&sampler)); seen++) {
		assert_nothing_of_the_kernel(sample);
		ck_assert_int_eq(sample->tid, gettid());
		in_loop += in_spin_here(sample->ip);
	}
	value = lib_totals(sampler.set, 0);
	ck_assert_uint_ge(in_loop, 30);
	ck_assert_uint_le(seen - in_loop, 5);
	ck_assert_uint_eq(value.samples, seen);
	ck_assert_uint_eq(value.count, (seen + value.throttled) * TAG_PERIOD);
	ck_assert_uint_eq(value.marks, PERFCTR_MARK_ESTIMATED);
}

TEST(a_storm_of_tags_is_throttled_although_none_is_a_sample, "cpu")
{
	struct lib_sampler sampler;

	need_ibs();
	need_root();
	set_sample_rate(1); /* a throttle then lasts for minutes */
	sampler = lib_sampler_open("cpu/mem-stores/Pu",
				   OPTIONS(.sample_type = FIELDS, .period = 20000));
	lib_count_loop(sampler.set, 40000000);
	ck_assert_uint_lt(lib_totals(sampler.set, 0).samples, 5);
	ck_assert(lib_totals(sampler.set, 0).marks & PERFCTR_MARK_PARTIAL);
	ck_assert_uint_lt(lib_totals(sampler.set, 0).count, 1000000);
}

TEST(a_second_set_on_the_same_cpu_is_marked, "cpu")
{
	struct perfctr *first, *second;

	need_ibs();
	first = lib_open("cycles:pu", OPTIONS(.period = TAG_PERIOD));
	second = lib_open("cycles:pu", OPTIONS(.period = TAG_PERIOD));
	perfctr_start(first);
	lib_count_loop(second, 20 * TAG_PERIOD);
	ck_assert_uint_eq(lib_totals(first, 0).marks, PERFCTR_MARK_ESTIMATED);
	ck_assert(lib_totals(second, 0).marks & PERFCTR_MARK_NOT_COUNTED);
}

TEST(perf_has_ibs_while_our_target_is_not_running, "cpu")
{
	struct perf_event_attr attr = { .size = sizeof(attr),
					.sample_period = 16 * TAG_PERIOD,
					.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
						       PERF_FORMAT_TOTAL_TIME_RUNNING };
	struct puppet *puppet = puppet_process();
	uint64_t value[3];
	int fd;

	need_ibs();
	need_root();
	perfctr_start(lib_open("cycles:pu", OPTIONS(.target = PERFCTR_TARGET_THREAD,
						    .pid = puppet->tid, .period = TAG_PERIOD)));
	attr.type = atoi(read_file("/sys/bus/event_source/devices/ibs_op/type"));
	fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	if (fd < 0 && errno == EINVAL)
		skip("before Linux 6.2, perf has no IBS for a task");
	spin(100 * (TAG_PERIOD - 1));
	ck_assert_int_eq(read(fd, value, sizeof(value)), sizeof(value));
	ck_assert(value[0] && value[1] == value[2]);
}

TEST(a_cpu_that_comes_online_is_sampled, "cpu")
{
	struct perfctr *set;

	need_ibs();
	need_root();
	need_cpus(2);
	set_cpu_online(1, false);
	set = lib_open("cycles:pu",
		       OPTIONS(.target = PERFCTR_TARGET_CPUS, .cpus = "1", .period = TAG_PERIOD));
	perfctr_start(set);
	set_cpu_online(1, true);
	pin_to_cpu(1);
	spin(40 * TAG_PERIOD);
	ck_assert_uint_ge(lib_totals(set, 0).samples, 10);
	ck_assert_uint_eq(lib_totals(set, 0).marks, PERFCTR_MARK_ESTIMATED);
}

TEST(what_ibs_cannot_do_is_refused, "cpu")
{
	struct perfctr_error error;

	need_pmu();
	if (!is_amd())
		skip("not an AMD CPU");
	ck_assert(!perfctr_open("instructions:pu", OPTIONS(.period = TAG_PERIOD), &error));
	if (!(raw_info(0).features & PERFCTR_HAS_IBS)) {
		ck_assert(!perfctr_open("cpu/mem-stores/P", OPTIONS(.period = TAG_PERIOD), &error));
		assert_contains(error.message, "need IBS, and this machine has none");
		return;
	}
	ck_assert_uint_eq(error.refusal.reason, PERFCTR_NOT_PRECISE);
	ck_assert(!perfctr_open("cycles:pu", OPTIONS(.period = 143), &error));
	assert_contains(error.message, "from 144");
	ck_assert(
		!perfctr_open("cycles:p,cpu/mem-stores/P", OPTIONS(.period = TAG_PERIOD), &error));
	ck_assert_uint_eq(error.refusal.reason, PERFCTR_NO_COUNTER);
}
