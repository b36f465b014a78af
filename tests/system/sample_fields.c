// SPDX-License-Identifier: GPL-2.0
/* What a sample holds, and what it must not. */
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "sampler.h"

#define ALL_FIELDS                                                                      \
	(BASIC_FIELDS | PERFCTR_SAMPLE_ADDR | PERFCTR_SAMPLE_ID | PERFCTR_SAMPLE_READ | \
	 PERFCTR_SAMPLE_CALLCHAIN | PERFCTR_SAMPLE_WEIGHT | PERFCTR_SAMPLE_DATA_SRC)
#define INSTRUCTIONS every(PERIOD, USER_INSTRUCTIONS)
#define WITH_CHAINS(event) with_fields(PERFCTR_SAMPLE_CALLCHAIN, SAMPLING(event))

TEST(each_field_holds_what_it_says, "cpu")
{
	struct perfctr_config config = with_fields(ALL_FIELDS,
						   RAW_CONFIG(USER_BRANCHES, INSTRUCTIONS));
	uint64_t time = clock_ns(CLOCK_MONOTONIC);
	int cpu = sched_getcpu();
	struct sampler sampler;

	need_pmu();
	pin_to_cpu(cpu);
	config.flags = PERFCTR_SET_TIMES;
	sampler = sampler_open(config, RING_PAGES);
	sample_spin(&sampler, 20 * PERIOD + PERIOD / 2);
	ck_assert_uint_eq(sampler.nr_samples, 20);

	for (size_t i = 0; i < sampler.nr_samples; i++) {
		const struct record *sample = &sampler.sample[i];
		const uint64_t *read = sample->read, count = (i + 1) * PERIOD;

		ck_assert_uint_eq(sample->identifier, 2);
		ck_assert_uint_eq(sample->id, 2);
		ck_assert_uint_eq(sample->header.misc, PERF_RECORD_MISC_USER);
		ck_assert(in_spin_here(sample->ip));
		ck_assert_int_eq(sample->pid, getpid());
		ck_assert_int_eq(sample->tid, gettid());
		ck_assert_int_eq(sample->cpu, cpu);
		ck_assert_uint_eq(sample->period, PERIOD);
		ck_assert_uint_eq(sample->addr | sample->weight, 0);
		assert_between(sample->time, time + 1, clock_ns(CLOCK_MONOTONIC));
		time = sample->time;

		/* The number of values, the times enabled and running, then each value and id. */
		ck_assert_uint_eq(read[0], 2);
		assert_between(read[2], 1, read[1]);
		assert_between(read[3], count / 2 - PERIOD / 20, count / 2 + PERIOD / 20);
		ck_assert_uint_eq(read[4], 1);
		assert_between(read[5], count, count + PERIOD / 10);
		ck_assert_uint_eq(read[6], 2);
	}
}

TEST(any_one_field_can_be_had_alone_or_left_out, "")
{
	need_pmu();
	for (uint64_t field = 1; field <= ALL_FIELDS; field *= 2) {
		for (int alone = 0; alone < 2 && field & ALL_FIELDS; alone++) {
			uint64_t fields = alone ? field : ALL_FIELDS & ~field;
			struct sampler sampler =
				sampler_open(with_fields(fields, RAW_CONFIG(INSTRUCTIONS)),
					     RING_PAGES);

			/* Draining checks that the fields fill each record. */
			sample_spin(&sampler, 3 * PERIOD + PERIOD / 2);
			ck_assert_uint_eq(sampler.nr_samples, 3);
			ck_assert_int_eq(in_spin_here(sampler.sample[0].ip),
					 !!(fields & PERFCTR_SAMPLE_IP));
			sampler_close(&sampler);
		}
	}
}

struct frame {
	const struct frame *next;
	uint64_t return_address;
};

/* Samples spin_here() as if `frame` were its caller's. Returns a sample from within its loop. */
static struct record sample_below(const struct frame *frame)
{
	struct sampler sampler;

	need_pmu();
	sampler = sampler_open(WITH_CHAINS(INSTRUCTIONS), RING_PAGES);
	raw_start(sampler.fd);
	/* The stack pointer steps over the red zone. */
	asm volatile("sub $128, %%rsp; push %%rbp; mov %0, %%rbp; mov %1, %%rdi; call spin_here\n"
		     "pop %%rbp; add $128, %%rsp"
		     :
		     : "a"(frame), "i"(5 * PERIOD)
		     : "rdi", "cc", "memory");
	sampler_finish(&sampler);
	assert_between(sampler.nr_samples, 4, 6);
	ck_assert_uint_ge(sampler.sample[2].nr_frames, 3);
	ck_assert_uint_eq(sampler.sample[2].frames[0], PERF_CONTEXT_USER);
	ck_assert_uint_eq(sampler.sample[2].frames[1], sampler.sample[2].ip);
	return sampler.sample[2];
}

static void link_frames(struct frame *frames, size_t nr)
{
	for (size_t i = 0; i < nr; i++)
		frames[i] = (struct frame){ i + 1 < nr ? &frames[i + 1] : NULL, 0x1000 + i };
}

TEST(a_user_call_chain_follows_the_frame_pointers, "cpu")
{
	struct frame frames[5];
	struct record sample;

	link_frames(frames, ARRAY_SIZE(frames));
	sample = sample_below(frames);
	ck_assert_uint_eq(sample.nr_frames, 3 + ARRAY_SIZE(frames));
	for (size_t i = 0; i < ARRAY_SIZE(frames); i++)
		ck_assert_uint_eq(sample.frames[3 + i], 0x1000 + i);
}

TEST(a_deep_or_circular_call_chain_ends_at_the_limit, "")
{
	struct frame frames[300];

	link_frames(frames, ARRAY_SIZE(frames));
	assert_between(sample_below(frames).nr_frames, PERFCTR_MAX_STACK, PERFCTR_MAX_STACK + 1);
	frames[2].next = frames;
	assert_between(sample_below(frames).nr_frames, 6, PERFCTR_MAX_STACK + 1);
}

TEST(a_call_chain_ends_at_a_frame_that_the_program_could_not_read, "")
{
	const uint64_t bad[] = {
		(uintptr_t)mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
		0xfffffe0000000000, /* the IDT, which every kernel maps here */
		1ULL << 62,
	};

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		ck_assert_uint_eq(sample_below((const void *)bad[i]).nr_frames, 3);
}

static void work_in_both_modes(void)
{
	int zero = open("/dev/zero", O_RDONLY);
	static char buffer[PAGE];

	for (int i = 0; i < 20000; i++) {
		if (read(zero, buffer, sizeof(buffer)) < 0)
			ck_abort_msg("cannot read /dev/zero");
		spin_here(2 + i % 50 * 2);
	}
}

static struct perfctr_event source(int which, uint32_t modes, uint64_t instructions)
{
	if (which)
		return every(100000, RAW_EVENT(PERFCTR_TYPE_SOFTWARE, PERFCTR_CPU_CLOCK, modes));
	need_pmu();
	return every(instructions, RAW_EVENT(PERFCTR_TYPE_GENERIC, PERFCTR_INSTRUCTIONS, modes));
}

TEST_LOOP(a_kernel_sample_has_the_kernel_frames_and_then_the_user_frames, "cpu", 2)
{
	struct sampler sampler;
	size_t whole = 0, deep = 0;

	need_root();
	sampler = sampler_open(WITH_CHAINS(source(_i, PERFCTR_EVENT_KERNEL, 50021)),
			       8 * RING_PAGES);
	raw_start(sampler.fd);
	work_in_both_modes();
	sampler_finish(&sampler);
	for (size_t i = 0; i < sampler.nr_samples; i++) {
		const struct record *sample = &sampler.sample[i];
		size_t n = 1;

		if (sample->header.misc != PERF_RECORD_MISC_KERNEL)
			continue;
		if (sample->frames[0] != PERF_CONTEXT_KERNEL || sample->frames[1] != sample->ip)
			ck_abort_msg("a chain starts with %#lx, %#lx", sample->frames[0],
				     sample->frames[1]);
		while (n < sample->nr_frames && sample->frames[n] != PERF_CONTEXT_USER)
			n++;
		whole += n + 1 < sample->nr_frames && sample->frames[n + 1] < KERNEL_SPACE;
		deep += n >= 4;
	}
	ck_assert_uint_ge(sampler.nr_samples, 50);
	ck_assert_uint_ge(whole, sampler.nr_samples * 9 / 10);
	/* A timer that expires in the entry code fires in do_syscall_64(), two frames deep. */
	ck_assert_uint_ge(deep, sampler.nr_samples / 5);
}

/* An overflow just before a system call interrupts the kernel: a short period meets many. */
TEST_LOOP(no_kernel_address_reaches_an_unprivileged_user, "cpu", 2)
{
	struct perfctr_config config = WITH_CHAINS(source(_i, PERFCTR_EVENT_USER, 997));
	struct sampler sampler;

	become_member();
	sampler = sampler_open(with_fields(PERFCTR_SAMPLE_ADDR, config), 8 * RING_PAGES);
	raw_start(sampler.fd);
	work_in_both_modes();
	spin_for_ms(20);
	sampler_finish(&sampler);
	ck_assert_uint_ge(sampler.nr_samples, 20);
	for (size_t i = 0; i < sampler.nr_samples; i++) {
		const struct record *sample = &sampler.sample[i];

		if ((sample->ip | sample->addr) >= KERNEL_SPACE ||
		    sample->header.misc != PERF_RECORD_MISC_USER)
			ck_abort_msg("a sample at %#lx, misc %#x", sample->ip, sample->header.misc);
		/* Deeper frames are whatever the program's own stack held. */
		if (sample->frames[0] != PERF_CONTEXT_USER || sample->frames[1] != sample->ip)
			ck_abort_msg("a chain starts with %#lx, %#lx", sample->frames[0],
				     sample->frames[1]);
	}
}
