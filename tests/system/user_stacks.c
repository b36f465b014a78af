// SPDX-License-Identifier: GPL-2.0
/* The user's registers and stack in samples, which a DWARF unwinder works from. */
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <ucontext.h>
#include <unistd.h>

#include "actors.h"
#include "lib_sampler.h"

#define FIELDS                                                               \
	(PERFCTR_SAMPLE_IP | PERFCTR_SAMPLE_TID | PERFCTR_SAMPLE_REGS_USER | \
	 PERFCTR_SAMPLE_STACK_USER)
#define PATTERN 0x5a
#define AREA_PAGES 8
#define OWN_ABI (sizeof(long) == 8 ? PERF_SAMPLE_REGS_ABI_64 : PERF_SAMPLE_REGS_ABI_32)

/* Places in a sample's registers. */
enum {
	AT_SP = 7,
	AT_IP = 8,
	AT_CS = 10
};

/* A stack of our own, in the lowest page of an area. The pages above it hold PATTERN. */
static char *area;

static char *above_stack(int page)
{
	return area + (AREA_PAGES / 2 + page) * PAGE;
}

static void map_area(void)
{
	area = mmap(NULL, AREA_PAGES * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
		    -1, 0);
	ck_assert(area != MAP_FAILED);
	memset(area, PATTERN, AREA_PAGES * PAGE);
}

static void run_in_area(void (*work)(void))
{
	ucontext_t there, back;

	getcontext(&there);
	there.uc_stack = (stack_t){ .ss_sp = area, .ss_size = above_stack(0) - area };
	there.uc_link = &back;
	makecontext(&there, work, 0);
	ck_assert_int_eq(swapcontext(&back, &there), 0);
}

static bool is_in_area(const struct perfctr_sample *sample)
{
	return sample->regs && sample->regs[AT_SP] - (uintptr_t)area < AREA_PAGES * PAGE;
}

static bool all_bytes_are(const char *bytes, size_t size, char value)
{
	return !size || (*bytes == value && !memcmp(bytes, bytes + 1, size - 1));
}

/* The sample's stack must be the area's up to `end`, and zeros from there to the end of its room. */
static void assert_stack_ends_at(const struct perfctr_sample *sample, const char *end, size_t room)
{
	size_t frames = (uintptr_t)above_stack(0) - sample->regs[AT_SP];
	size_t size = (uintptr_t)end - sample->regs[AT_SP];
	const char *stack = sample->stack;

	size = size < room ? size : room;
	ck_assert_uint_eq(sample->stack_size, size);
	ck_assert(all_bytes_are(stack + frames, size - frames, PATTERN));
	ck_assert(all_bytes_are(stack + size, room - size, 0));
}

static void spin_a_while(void)
{
	spin_here(20 * PERIOD);
}

static void spin_for_the_clock(void)
{
	spin_for_ms(10);
}

static void take_faults(void)
{
	volatile char *fresh = mmap(NULL, 10 * PAGE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
				    0);

	for (int page = 0; page < 10; page++)
		fresh[page * PAGE] = 1;
}

static void take_naps(void)
{
	for (int i = 0; i < 10; i++)
		usleep(100);
}

TEST_LOOP(any_kind_of_sample_has_the_registers_and_the_stack, "cpu", 4)
{
	static const struct {
		const char *event;
		void (*work)(void);
	} kinds[] = {
		{ "instructions/period=100000/u", spin_a_while },
		{ "task-clock/period=1000000/u", spin_for_the_clock },
		{ "page-faults/period=1/u", take_faults },
		{ "context-switches/period=1/", take_naps },
	};
	const struct perfctr_sample *sample;
	struct lib_sampler sampler;
	int seen = 0;

	if (!_i)
		need_pmu();
	become_member();
	map_area();
	sampler = lib_sampler_open(kinds[_i].event, OPTIONS(.sample_type = FIELDS));
	perfctr_start(sampler.set);
	while (seen < 5) {
		run_in_area(kinds[_i].work);
		while ((sample = next_sample(&sampler))) {
			if (!is_in_area(sample))
				continue;
			ck_assert_uint_eq(sample->regs_abi, OWN_ABI);
			ck_assert_uint_eq(sample->regs[AT_IP], sample->ip);
			ck_assert_uint_eq(sample->regs[AT_CS] & 3, 3);
			assert_stack_ends_at(sample, area + AREA_PAGES * PAGE,
					     PERFCTR_DEFAULT_STACK_SIZE);
			seen++;
		}
	}
}

/* A small ring that has gone round holds older stacks, and its records wrap at every place. */
TEST_LOOP(a_stack_ends_at_a_page_that_is_unmapped_forbidden_or_not_in_memory, "", 3)
{
	const size_t room = 3 * PAGE + 8;
	const struct perfctr_sample *sample;
	struct lib_sampler sampler = {};
	int seen = 0;

	need_pmu();
	map_area();
	sampler.set =
		lib_open("instructions:u",
			 OPTIONS(.sample_type = FIELDS, .period = 10 * PERIOD, .stack_size = room));
	sampler.reader = perfctr_reader_open(sampler.set, 16, NULL);
	perfctr_start(sampler.set);
	for (int round = 0; round < 20; round++) {
		if (round == 5 && _i == 0)
			munmap(above_stack(1), PAGE);
		else if (round == 5 && _i == 1)
			mprotect(above_stack(1), PAGE, PROT_NONE);
		else if (round == 5)
			madvise(above_stack(1), PAGE, MADV_DONTNEED);
		run_in_area(spin_a_while);
		while ((sample = next_sample(&sampler))) {
			if (is_in_area(sample))
				assert_stack_ends_at(sample, above_stack(round < 5 ? 4 : 1), room);
			seen += is_in_area(sample);
		}
	}
	ck_assert_int_ge(seen, 30);
}

static volatile bool done;

static void *keep_changing_the_area(void *unused)
{
	while (!done) {
		mprotect(above_stack(0), 2 * PAGE, PROT_NONE);
		mprotect(above_stack(0), 2 * PAGE, PROT_READ | PROT_WRITE);
		madvise(above_stack(0), 2 * PAGE, MADV_DONTNEED);
		memset(above_stack(0), PATTERN, 2 * PAGE);
		madvise(area, AREA_PAGES * PAGE, MADV_PAGEOUT);
	}
	return unused;
}

TEST_LOOP(a_stack_that_changes_under_the_copy_gives_only_its_own_bytes, "parallel", 2)
{
	const struct perfctr_sample *sample;
	struct lib_sampler sampler;
	pthread_t changer;

	need_cpus(2);
	need_pmu();
	map_area();
	sampler = lib_sampler_open(_i ? "cpu-clock:u" : "instructions:u",
				   OPTIONS(.sample_type = FIELDS, .period = 2 * PERIOD));
	ck_assert(!pthread_create(&changer, NULL, keep_changing_the_area, NULL));
	perfctr_start(sampler.set);
	for (int seen = 0; seen < 200;) {
		run_in_area(spin_a_while);
		while ((sample = next_sample(&sampler))) {
			const char *stack = sample->stack;
			size_t at;

			if (!is_in_area(sample))
				continue;
			at = (uintptr_t)above_stack(0) - sample->regs[AT_SP];
			while (at < PERFCTR_DEFAULT_STACK_SIZE &&
			       (!stack[at] || stack[at] == PATTERN))
				at++;
			ck_assert_uint_eq(at, PERFCTR_DEFAULT_STACK_SIZE);
			seen++;
		}
	}
	done = true;
	pthread_join(changer, NULL);
}

TEST(kernel_mode_samples_hold_the_users_registers_or_none, "cpu")
{
	int with_user_mode = 0, without = 0;
	const struct perfctr_sample *sample;
	struct lib_sampler sampler;

	need_root();
	need_pmu();
	pin_to_cpu(0);
	sampler = lib_sampler_open("instructions:k", OPTIONS(.target = PERFCTR_TARGET_CPUS,
							     .cpus = "0", .sample_type = FIELDS,
							     .period = 20011, .stack_size = 64));
	perfctr_start(sampler.set);
	while (with_user_mode < 50 || without < 5) {
		take_naps();
		while ((sample = next_sample(&sampler))) {
			if (!sample->pid)
				ck_assert(!sample->regs && !sample->stack);
			without += !sample->pid;
			if (!sample->regs)
				continue;
			ck_assert_uint_eq(sample->regs[AT_CS] & 3, 3);
			if (sample->regs[AT_IP] == sample->ip)
				continue; /* the interrupt came after the return to user mode */
			ck_assert_uint_lt(sample->regs[AT_IP], sample->ip);
			ck_assert_uint_lt(sample->regs[AT_SP], sample->ip);
			with_user_mode += sample->pid == getpid() && sample->stack_size == 64;
		}
	}
}

TEST(a_32_bit_programs_sample_says_so, "")
{
	const struct perfctr_sample *sample;
	struct lib_sampler sampler;
	int seen = 0;
	pid_t child;

	need_pmu();
	child = hold_program(workload_path("frames32"));
	sampler = lib_sampler_open("instructions:u",
				   OPTIONS(.target = PERFCTR_TARGET_THREAD, .pid = child,
					   .flags = PERFCTR_SET_START_ON_EXEC,
					   .sample_type = FIELDS, .period = 10 * PERIOD + 1000));
	finish_program(child);
	for (; (sample = next_sample(&sampler)); seen++) {
		const uint32_t *frame =
			sample->stack; /* of inner(): the caller's, then the return address */

		ck_assert_msg(sample->regs_abi == PERF_SAMPLE_REGS_ABI_32, "sample %d at %#llx",
			      seen, (unsigned long long)sample->ip);
		ck_assert_uint_ge(sample->stack_size, 24);
		ck_assert_uint_eq(frame[0], sample->regs[AT_SP] + 8);
		assert_between(frame[1], sample->ip - 100, sample->ip);
	}
	ck_assert_int_eq(seen, 19);
}

TEST(every_period_is_a_sample_lost_or_throttled_with_the_largest_stack, "")
{
	struct perfctr_options *options = OPTIONS(.sample_type = FIELDS | PERFCTR_SAMPLE_CALLCHAIN,
						  .period = PERIOD,
						  .stack_size = PERFCTR_MAX_STACK_SIZE);
	struct lib_sampler sampler = {};
	struct perfctr_error error;
	struct perfctr_value value;
	uint64_t seen = 0;

	need_pmu();
	sampler.set = lib_open("instructions:u", options);
	ck_assert(!perfctr_reader_open(sampler.set, 8, &error));
	assert_contains(error.message, "can't hold one sample");
	sampler.reader = perfctr_reader_open(sampler.set, 64, NULL);
	lib_count_loop(sampler.set, 10 * PERIOD);
	while (next_sample(&sampler))
		seen++;
	value = lib_totals(sampler.set, 0);
	ck_assert_uint_eq(seen, 4);
	ck_assert_uint_eq(value.samples, seen);
	ck_assert_uint_eq(value.samples + value.lost + value.throttled, value.count / PERIOD);

	options->stack_size = 100;
	ck_assert(!perfctr_open("instructions:u", options, &error));
	assert_contains(error.message, "multiple of 8");
}

TEST_LOOP(a_call_chain_can_be_cut_to_one_mode_or_to_a_length, "", 3)
{
	static const uint32_t flags[] = { PERFCTR_SET_NO_USER_FRAMES, PERFCTR_SET_NO_KERNEL_FRAMES,
					  0 };
	const struct perfctr_sample *sample;
	struct lib_sampler sampler;
	unsigned int marks = 0;

	need_root();
	sampler = lib_sampler_open("context-switches",
				   OPTIONS(.sample_type = PERFCTR_SAMPLE_CALLCHAIN, .period = 1,
					   .flags = flags[_i], .max_frames = flags[_i] ? 0 : 2));
	perfctr_start(sampler.set);
	take_naps();
	sample = next_sample(&sampler);
	ck_assert(sample);
	for (unsigned int i = 0; i < sample->nr_frames; i++)
		marks += sample->frames[i] >= (uint64_t)PERF_CONTEXT_MAX;
	ck_assert_uint_eq(marks, 1);
	ck_assert_uint_eq(sample->frames[0], _i == 1 ? PERF_CONTEXT_USER : PERF_CONTEXT_KERNEL);
	assert_between(sample->nr_frames, _i == 1 ? 2 : 3, _i == 2 ? 3 : PERFCTR_MAX_STACK);
}

TEST(rings_for_stacks_have_an_allowance_for_each_cpu_beyond_the_limit, "")
{
	struct perfctr_options *options = OPTIONS(.flags = PERFCTR_SET_INHERIT,
						  .sample_type = FIELDS, .period = 1);

	become_member();
	ck_assert(!setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ PAGE, PAGE }));
	ck_assert(!perfctr_reader_open(lib_open("page-faults", options), 256, NULL));
	ck_assert(perfctr_reader_open(lib_open("page-faults", options), 128, NULL));
}
