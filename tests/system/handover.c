// SPDX-License-Identifier: GPL-2.0
/* Switches between tasks of one inherited set, at which the counters run on. */
#include <linux/futex.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "actors.h"
#include "sampler.h"
#include "shortcut_probes.h"

#define SIBLINGS 2
#define TURNS 200

/* Each sibling sleeps at `start`, takes its turns, sleeps at `finish`, and exits. */
struct family {
	uint32_t start, finish;
	struct sibling {
		struct family *family;
		pid_t tid;
		uint64_t work;		/* instructions in each turn */
		uint32_t writes[TURNS]; /* the CPU's writes of PMU registers up to each turn */
	} sibling[SIBLINGS];
};

#define INSTRUCTIONS_TO_FINISH(sibling) (TURNS * ((sibling)->work + 9) + 6)
#define BRANCHES_TO_FINISH(sibling) (TURNS * ((sibling)->work / 2 + 1))
#define INSTRUCTIONS_TO_EXIT 3

static void take_turns(void *argument)
{
	struct sibling *self = argument;

	self->tid = gettid();
	asm volatile("mov %[start], %%rdi; xor %%edx, %%edx; xor %%r10d, %%r10d\n\t"
		     "mov %[wait], %%esi; mov %[futex], %%eax; syscall\n\t"
		     "mov %[writes], %%rdi; mov %[turns], %%r8d\n"
		     "1:\tmov %[work], %%rcx\n"
		     "2:\tsub $2, %%rcx; jnz 2b\n\t"
		     "mov %[leaf], %%eax; mov %[subleaf], %%ecx; cpuid; stosl\n\t"
		     "mov %[yield], %%eax; syscall\n\t"
		     "dec %%r8d; jnz 1b\n\t"
		     "lea 4(%[start]), %%rdi; xor %%edx, %%edx; mov %[futex], %%eax; syscall\n\t"
		     "xor %%edi, %%edi; mov %[exit], %%eax; syscall"
		     :
		     : [start] "r"(&self->family->start), [writes] "r"(self->writes),
		       [work] "r"(self->work), [turns] "i"(TURNS), [leaf] "i"(TRUTH_LEAF),
		       [subleaf] "i"(TRUTH_WRITES), [wait] "i"(FUTEX_WAIT), [futex] "i"(SYS_futex),
		       [yield] "i"(SYS_sched_yield), [exit] "i"(SYS_exit)
		     : "rax", "rbx", "rcx", "rdx", "rsi", "rdi", "r8", "r10", "r11", "cc",
		       "memory");
}

static void *take_turns_as_thread(void *sibling)
{
	take_turns(sibling);
	return NULL;
}

/* Among real-time tasks of one priority on one CPU, every yield is a switch to the next. */
static void share_one_cpu(void)
{
	need_rig("it needs counts that no interrupt adds to, and the truth leaf");
	need_pmu();
	pin_to_cpu(0);
	run_at_priority(0, 1);
}

/* Starts the set, and returns once the siblings sleep at `finish`. */
static struct family *run_family(int fd, bool processes)
{
	struct family *family = shared_memory(sizeof(*family));

	for (int i = 0; i < SIBLINGS; i++) {
		struct sibling *sibling = &family->sibling[i];
		pthread_t thread;

		sibling->family = family;
		sibling->work = 3000 + 4000 * i;
		if (processes)
			fork_call(take_turns, sibling);
		else
			ck_assert(!pthread_create(&thread, NULL, take_turns_as_thread, sibling));
	}
	await_sleepers(&family->start, SIBLINGS);
	raw_start(fd);
	wake_sleepers(&family->start);
	await_sleepers(&family->finish, SIBLINGS);
	return family;
}

static const struct perfctr_value *values_of(int fd, const struct sibling *sibling)
{
	struct raw_rows rows = raw_read_rows(fd, PERFCTR_SPLIT_TARGETS);

	return &rows.value[row_of(rows, sibling->tid) * rows.nr_events];
}

static unsigned int turns_with_writes(const struct sibling *sibling)
{
	unsigned int count = 0;

	for (int turn = 1; turn < TURNS; turn++)
		count += sibling->writes[turn] != sibling->writes[turn - 1];
	return count;
}

static uint64_t first_value_at_exit(const struct sampler *sampler, pid_t tid)
{
	for (size_t i = 0; i < sampler->nr_others; i++) {
		const struct {
			uint32_t pid, tid;
			uint64_t nr, time_enabled, time_running, value;
		} *body = sampler->other[i].body;

		if (sampler->other[i].header.type == PERF_RECORD_READ && body->tid == (uint32_t)tid)
			return body->value;
	}
	ck_abort_msg("task %d left no READ record", tid);
}

/* Threads and processes, each without and with software events. */
TEST_LOOP(a_switch_between_siblings_writes_no_msr_and_each_keeps_its_counts, "cpu", 4)
{
	const unsigned int most_turns_lost_to_strangers = TURNS / 4;
	struct perfctr_config config = RAW_CONFIG(USER_INSTRUCTIONS, USER_BRANCHES,
						  SOFTWARE_EVENT(PERFCTR_CONTEXT_SWITCHES),
						  SOFTWARE_EVENT(PERFCTR_TASK_CLOCK));
	bool has_software = _i & 2;
	uint64_t began, clocks = 0;
	struct sampler sampler;
	struct family *family;

	need_direct("handover of the counters");
	share_one_cpu();
	config.flags = PERFCTR_SET_INHERIT;
	config.records = PERFCTR_RECORD_READS;
	config.nr_events = has_software ? 4 : 2;
	sampler = sampler_open(config, 1);
	began = monotonic_ns();
	family = run_family(sampler.fd, _i & 1);

	for (struct sibling *one = family->sibling; one < family->sibling + SIBLINGS; one++) {
		const struct perfctr_value *value = values_of(sampler.fd, one);

		assert_between(turns_with_writes(one), 0, most_turns_lost_to_strangers);
		assert_count(value[0].value, INSTRUCTIONS_TO_FINISH(one));
		assert_count(value[1].value, BRANCHES_TO_FINISH(one));
		if (has_software) {
			assert_between(value[2].value, TURNS, TURNS + most_turns_lost_to_strangers);
			ck_assert_uint_gt(value[3].value, 0);
			clocks += value[3].value;
		}
	}
	assert_between(clocks, 0, monotonic_ns() - began);
	ck_assert_uint_eq(raw_read(sampler.fd).stamp.marks, 0);

	wake_sleepers(&family->finish);
	for (; sampler.nr_others < SIBLINGS; sampler_drain(&sampler))
		usleep(1000);
	for (struct sibling *one = family->sibling; one < family->sibling + SIBLINGS; one++)
		assert_count(first_value_at_exit(&sampler, one->tid),
			     INSTRUCTIONS_TO_FINISH(one) + INSTRUCTIONS_TO_EXIT);
}

/* A period spans many turns, so one that went on in the next thread would move samples there. */
TEST(a_fixed_period_stays_exact_for_each_sibling, "cpu")
{
	const uint64_t period = 47000;
	struct sampler sampler;
	struct family *family;

	share_one_cpu();
	sampler = sampler_open(with_flags(PERFCTR_SET_INHERIT,
					  with_fields(PERFCTR_SAMPLE_READ,
						      SAMPLING(every(period, USER_INSTRUCTIONS)))),
			       RING_PAGES);
	family = run_family(sampler.fd, false);
	sampler_finish(&sampler);

	for (struct sibling *one = family->sibling; one < family->sibling + SIBLINGS; one++) {
		const uint64_t most_skid = 1000;
		uint64_t due = 0;

		assert_count(values_of(sampler.fd, one)->value, INSTRUCTIONS_TO_FINISH(one));
		ck_assert_uint_eq(samples_of_thread(&sampler, one->tid),
				  INSTRUCTIONS_TO_FINISH(one) / period);
		for (size_t i = 0; i < sampler.nr_samples; i++) {
			if (sampler.sample[i].tid != (uint32_t)one->tid)
				continue;
			due += period;
			assert_between(sampler.sample[i].read[3], due, due + most_skid);
		}
	}
}

#define CHILDREN 40
#define AT_ONCE 4
#define CODE_BYTES 64 /* each child runs a copy of yielding_loop() at an address of its own */

typedef void loop_fn(uint64_t turns, uint64_t rounds_in_each);

static void run_loop(void *code)
{
	((loop_fn *)code)(20, 10000);
}

static char *copies_of_loop(void)
{
	char *code = mmap(NULL, CHILDREN * CODE_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	ck_assert_ptr_ne(code, MAP_FAILED);
	for (int i = 0; i < CHILDREN; i++)
		memcpy(code + i * CODE_BYTES, yielding_loop, yielding_loop_end - yielding_loop);
	return code;
}

/* In the second round kernel mode counts too, so that periods also end in the middle of a switch. */
TEST_LOOP(samples_by_frequency_name_the_task_that_ran_and_none_is_throttled, "", 2)
{
	uint32_t flags = PERFCTR_EVENT_FREQUENCY | (_i ? PERFCTR_EVENT_KERNEL : 0);
	char *code = copies_of_loop();
	struct sampler sampler;
	pid_t child[CHILDREN];
	size_t in_loops = 0;

	share_one_cpu();
	sampler = sampler_open(with_flags(PERFCTR_SET_INHERIT,
					  SAMPLING(every(4000, flagged(flags, USER_INSTRUCTIONS)))),
			       RING_PAGES);
	raw_start(sampler.fd);
	for (int i = 0; i < CHILDREN + AT_ONCE; i++) {
		if (i >= AT_ONCE)
			ck_assert_int_eq(wait_status(child[i - AT_ONCE]), 0);
		if (i < CHILDREN)
			child[i] = fork_call(run_loop, code + i * CODE_BYTES);
		sampler_drain(&sampler);
	}
	sampler_finish(&sampler);

	for (size_t i = 0; i < sampler.nr_samples; i++) {
		const struct record *sample = &sampler.sample[i];
		uint64_t owner = (sample->ip - (uintptr_t)code) / CODE_BYTES;

		if (owner < CHILDREN && sample->tid != (uint32_t)child[owner])
			ck_abort_msg("a sample in the code of %d names %u", child[owner],
				     sample->tid);
		in_loops += owner < CHILDREN;
	}
	ck_assert_uint_ge(in_loops, 10);
	ck_assert_uint_eq(count_others(&sampler, PERF_RECORD_THROTTLE), 0);
	ck_assert_uint_eq(totals(&sampler, 0).samples, sampler.nr_samples);

	/* A period may end in the kernel just as its task exits, too late for a sample. */
	assert_between(totals(&sampler, 0).throttled, 0, _i ? CHILDREN / 10 : 0);
}
