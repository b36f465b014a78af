// SPDX-License-Identifier: GPL-2.0
/* Where threads wait: switch records, samples at switches, and the clocks that time them. */
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "actors.h"
#include "lib_sampler.h"

#define FIELDS (PERFCTR_SAMPLE_TID | PERFCTR_SAMPLE_TIME)
#define NAPS 10
#define NAP_NS 2000000

/* With FIELDS. A thread's records lack the first two words. */
struct cpu_switch {
	struct perf_event_header header;
	uint32_t other_pid, other_tid, pid, tid;
	uint64_t time;
};

static bool next_switch(struct lib_sampler *sampler, struct cpu_switch *next)
{
	const struct perf_event_header *record;

	if (perfctr_reader_next(sampler->reader, &record) <= 0)
		return false;
	*next = (struct cpu_switch){ .header = *record };
	ck_assert_uint_eq(record->size, record->type == PERF_RECORD_SWITCH ? 24 : 32);
	memcpy(record->type == PERF_RECORD_SWITCH ? &next->pid : &next->other_pid, record + 1,
	       record->size - sizeof(*record));
	return true;
}

static bool is_out(const struct cpu_switch *record)
{
	return record->header.misc & PERF_RECORD_MISC_SWITCH_OUT;
}

static bool is_preempted(const struct cpu_switch *record)
{
	return record->header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
}

static void take_naps(void)
{
	for (int i = 0; i < NAPS; i++)
		usleep(NAP_NS / 1000);
}

TEST_LOOP(a_threads_records_go_out_and_in_by_turns_around_its_naps, "cpu", 2)
{
	uint64_t outs = 0, naps = 0, slept = 0;
	struct lib_sampler sampler;
	struct cpu_switch out, in;

	if (_i)
		need_pmu();
	become_member();
	sampler = lib_sampler_open(_i ? "context-switches,instructions" : "context-switches",
				   OPTIONS(.sample_type = FIELDS,
					   .records = PERFCTR_RECORD_SWITCHES));
	take_naps();
	perfctr_start(sampler.set);
	take_naps();
	perfctr_stop(sampler.set);
	take_naps();
	for (; next_switch(&sampler, &out); outs++) {
		ck_assert(next_switch(&sampler, &in));
		ck_assert(out.header.type == PERF_RECORD_SWITCH && is_out(&out) && !is_out(&in));
		ck_assert(out.tid == (uint32_t)gettid() && in.tid == out.tid);
		ck_assert_uint_gt(in.time, out.time);
		naps += !is_preempted(&out);
		slept += in.time - out.time;
	}
	ck_assert_uint_eq(outs, lib_first_value(sampler.set));
	assert_between(naps, NAPS / 2, NAPS);
	ck_assert_uint_ge(slept, naps * NAP_NS / 4);
}

TEST(a_thread_that_loses_its_cpu_to_another_is_preempted, "")
{
	struct pest *neighbour = start_neighbour();
	struct lib_sampler sampler = lib_sampler_open("task-clock",
						      OPTIONS(.sample_type = FIELDS,
							      .records = PERFCTR_RECORD_SWITCHES));
	unsigned int rounds = neighbour->rounds;
	struct cpu_switch record;
	int preempted = 0;

	perfctr_start(sampler.set);
	while (neighbour->rounds < rounds + 5)
		spin(1000);
	perfctr_stop(sampler.set);
	while (next_switch(&sampler, &record)) {
		ck_assert_int_eq(is_preempted(&record), is_out(&record));
		preempted += is_out(&record);
	}
	ck_assert_int_ge(preempted, 3);
}

TEST(a_child_comes_in_before_it_first_goes_out, "")
{
	struct lib_sampler sampler;
	struct cpu_switch record;
	int seen = 0;
	pid_t child;

	pin_to_cpu(0);
	sampler = lib_sampler_open("task-clock",
				   OPTIONS(.flags = PERFCTR_SET_INHERIT, .sample_type = FIELDS,
					   .records = PERFCTR_RECORD_SWITCHES));
	perfctr_start(sampler.set);
	child = fork_waiting(take_naps);
	release_child(child);
	while (next_switch(&sampler, &record)) {
		if (record.pid == (uint32_t)child)
			ck_assert_int_eq(is_out(&record), seen++ % 2);
	}
	ck_assert_int_ge(seen, NAPS);
}

TEST(a_cpus_records_name_both_tasks_of_each_switch, "")
{
	uint64_t switches = 0, own = 0;
	struct lib_sampler sampler;
	struct cpu_switch out, in;

	need_root();
	pin_to_cpu(0);
	sampler = lib_sampler_open("context-switches", OPTIONS(.target = PERFCTR_TARGET_CPUS,
							       .cpus = "0", .sample_type = FIELDS,
							       .records = PERFCTR_RECORD_SWITCHES));
	perfctr_start(sampler.set);
	take_naps();
	perfctr_stop(sampler.set);
	for (; next_switch(&sampler, &out); switches++) {
		ck_assert(next_switch(&sampler, &in));
		ck_assert(out.header.type == PERF_RECORD_SWITCH_CPU_WIDE && is_out(&out) &&
			  !is_out(&in));
		ck_assert(out.other_tid == in.tid && in.other_tid == out.tid && in.tid != out.tid);
		own += out.tid == (uint32_t)gettid();
	}
	ck_assert_uint_eq(switches, lib_first_value(sampler.set));
	ck_assert_uint_ge(own, NAPS / 2);
}

/* The kernel's function that holds an address. */
static char *kernel_symbol(uint64_t address)
{
	FILE *symbols = fopen("/proc/kallsyms", "r");
	char line[512], name[256], *found = "";
	unsigned long long start, best = 0;

	while (fgets(line, sizeof(line), symbols)) {
		if (sscanf(line, "%llx %*c %255s", &start, name) == 2 && start <= address &&
		    start > best) {
			best = start;
			found = address - start < 0x2000 ? format("%s", name) : "";
		}
	}
	fclose(symbols);
	return found;
}

TEST_LOOP(each_switch_can_be_a_sample_with_its_call_chain, "", 2)
{
	const struct perfctr_sample *sample;
	uint64_t seen = 0, caller = 0;
	struct lib_sampler sampler;

	need_root();
	pin_to_cpu(0);
	sampler = lib_sampler_open("context-switches",
				   OPTIONS(.target = _i ? PERFCTR_TARGET_CPUS : PERFCTR_TARGET_SELF,
					   .period = 1,
					   .sample_type = FIELDS | PERFCTR_SAMPLE_IP |
							  PERFCTR_SAMPLE_CALLCHAIN));
	perfctr_start(sampler.set);
	take_naps();
	perfctr_stop(sampler.set);
	for (; (sample = next_sample(&sampler)); seen++) {
		ck_assert(sample->frames[0] == (uint64_t)PERF_CONTEXT_KERNEL &&
			  sample->frames[1] == sample->ip);
		if (sample->tid == gettid()) {
			ck_assert_uint_ge(sample->nr_frames, 7);
			caller = sample->frames[2];
		}
	}
	ck_assert_uint_eq(seen, lib_first_value(sampler.set));
	assert_contains(kernel_symbol(caller), "sched");
}

TEST_LOOP(samples_and_records_have_the_sets_clock, "", 5)
{
	static const clockid_t clocks[] = { CLOCK_MONOTONIC, CLOCK_MONOTONIC_RAW, CLOCK_REALTIME,
					    CLOCK_BOOTTIME, CLOCK_TAI };
	const struct perf_event_header *record;
	uint64_t before, after, samples = 0;
	struct lib_sampler sampler;

	need_pmu();
	sampler = lib_sampler_open("instructions:u",
				   OPTIONS(.sample_type = PERFCTR_SAMPLE_TIME, .period = PERIOD,
					   .records = PERFCTR_RECORD_SWITCHES, .clock = _i));
	before = clock_ns(clocks[_i]);
	perfctr_start(sampler.set);
	spin(3 * PERIOD);
	usleep(1000);
	perfctr_stop(sampler.set);
	after = clock_ns(clocks[_i]);
	while (perfctr_reader_next(sampler.reader, &record) > 0) {
		assert_between(*(const uint64_t *)(record + 1), before, after);
		samples += record->type == PERF_RECORD_SAMPLE;
	}
	ck_assert_uint_eq(samples, 3);
}
