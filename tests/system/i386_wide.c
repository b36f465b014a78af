// SPDX-License-Identifier: GPL-2.0
/*
 * 64-bit values in a 32-bit program. To find a torn one, most of these tests step through the
 * library with the trap flag, and play the module's part between two instructions.
 */
#include <linux/perf_event.h>
#include <signal.h>
#include <sys/mman.h>

#include "i386.h"

#define TRAP_FLAG 0x100
#define PAGE 4096
#define FOUR_GIB (1ULL << 32)

static volatile unsigned int steps;
static void (*volatile at_each_step)(void);

static void on_trap(int number __attribute__((unused)))
{
	at_each_step();
	steps++;
}

static void start_stepping(void (*action)(void))
{
	at_each_step = action;
	steps = 0;
	signal(SIGTRAP, on_trap);
	asm volatile("pushf; orl %0, (%%esp); popf" : : "i"(TRAP_FLAG) : "cc", "memory");
}

static void stop_stepping(void)
{
	asm volatile("pushf; andl %0, (%%esp); popf" : : "i"(~TRAP_FLAG) : "cc", "memory");
}

static volatile struct perfctr_state mock_page;
static volatile unsigned int step_of_carry;

static void carry_once(void)
{
	if (steps != step_of_carry)
		return;
	mock_page.counter[0].base++;
	mock_page.sequence += 2;
}

/* What a read gives if the base carries into its upper half at one step, less one with no carry. */
static int64_t effect_of_carry(struct perfctr *set)
{
	const volatile struct perfctr_state *real = STATE_PAGE(set);
	struct perfctr_snapshot plain, stepped;
	uint32_t sequence;

	/* If the real page changes, the module may have given the counter another value. */
	do {
		sequence = real->sequence;
		mock_page.counter[0].rdpmc = real->counter[0].rdpmc;
		mock_page.counter[0].index = mock_page.nr_rdpmc ? real->counter[0].rdpmc :
								  PERFCTR_INDEX_NONE;
		mock_page.counter[0].base = FOUR_GIB - 1;
		STATE_PAGE(set) = &mock_page;
		perfctr_read(set, &plain);
		start_stepping(carry_once);
		perfctr_read(set, &stepped);
		stop_stepping();
		STATE_PAGE(set) = real;
	} while (real->sequence != sequence);
	return stepped.value[0] - plain.value[0];
}

static void carry_at_every_step(struct perfctr *set, enum perfctr_mode mode, uint64_t most)
{
	mock_page.mode = mode;
	mock_page.nr_rdpmc = mode == PERFCTR_MODE_RDPMC;
	mock_page.stamp.nr_events = 1;
	do
		assert_between(effect_of_carry(set), 0, most);
	while (++step_of_carry < steps);
	ck_assert_uint_gt(step_of_carry, 20);
}

TEST(the_inline_read_tears_no_base, "cpu")
{
	struct perfctr *set;

	need_pmu();
	set = start_set("instructions:u");
	need_rdpmc(set);
	carry_at_every_step(set, PERFCTR_MODE_RDPMC, 1000000);
}

TEST(the_function_tears_no_base, "cpu")
{
	carry_at_every_step(start_set("page-faults"), PERFCTR_MODE_MIXED, 1);
}

/* Two records: a header alone, and one of two words that lies across 4 GiB and the ring's end. */
#define FIRST (FOUR_GIB - 16)
#define SECOND (FOUR_GIB - 8)
#define END (FOUR_GIB + 8)
#define PAYLOAD 0x0123456789abcdefULL

static volatile struct perfctr_ring_control *control;
static volatile unsigned int steps_between_flips;
static volatile bool tail_was_torn;

static void watch_tail(void)
{
	tail_was_torn |= control->tail != FIRST && control->tail != SECOND && control->tail != END;
}

static void flip_head(void)
{
	control->head = steps / steps_between_flips % 2 ? SECOND : END;
	watch_tail();
}

/* The set is never started, so the module leaves its ring to the test. */
static struct perfctr_reader *open_ring_below_4_gib(void)
{
	struct perfctr_options options = { .size = sizeof(options),
					   .sample_type = PERFCTR_SAMPLE_IP,
					   .period = 1 };
	struct perfctr *set = open_or_skip("page-faults", &options);
	char *base = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, perfctr_fd(set),
			  PERFCTR_RING_OFFSET(0));
	struct perf_event_header *headers = (void *)(base + PAGE + FIRST % PAGE);

	ck_assert_ptr_ne(base, MAP_FAILED);
	headers[0] = (struct perf_event_header){ .size = SECOND - FIRST };
	headers[1] = (struct perf_event_header){ .size = END - SECOND };
	*(uint64_t *)(base + PAGE) = PAYLOAD;
	control = (void *)base;
	control->tail = FIRST;
	control->head = SECOND;
	return perfctr_reader_open(set, 1, NULL);
}

/* Returns the bytes of one pass over the ring, or a negative errno. */
static int read_pass(struct perfctr_reader *reader, uint64_t *payload)
{
	const struct perf_event_header *record;
	int ret, bytes = 0;

	while ((ret = perfctr_reader_next(reader, &record)) > 0) {
		bytes += record->size;
		if (record->size > sizeof(*record))
			*payload = *(const uint64_t *)(record + 1);
	}
	return ret ?: bytes;
}

TEST_LOOP(the_reader_tears_neither_head_nor_tail_at_4_gib, "cpu", 2)
{
	struct perfctr_reader *reader = open_ring_below_4_gib();
	uint64_t payload = 0;
	int first, second;

	ck_assert_ptr_nonnull(reader);
	steps_between_flips = _i + 1;
	start_stepping(flip_head);
	first = read_pass(reader, &payload);
	at_each_step = watch_tail;
	control->head = END;
	second = read_pass(reader, &payload);
	stop_stepping();

	ck_assert_int_gt(first, 0);
	ck_assert_int_eq(first + second, END - FIRST);
	ck_assert_uint_eq(payload, PAYLOAD);
	ck_assert_uint_eq(control->tail, END);
	ck_assert(!tail_was_torn);
}

TEST(a_ring_carries_more_than_4_gib_of_samples, "slow")
{
	struct perfctr_options options = {
		.size = sizeof(options),
		.sample_type = PERFCTR_SAMPLE_ADDR | PERFCTR_SAMPLE_STACK_USER,
		.stack_size = PERFCTR_MAX_STACK_SIZE,
		.period = 1,
	};
	struct perfctr *set = open_or_skip("page-faults:u", &options);
	struct perfctr_reader *reader = perfctr_reader_open(set, 1024, NULL);
	char *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	unsigned int faults = 0, found = 0;
	const struct perf_event_header *record;
	uint64_t bytes = 0;
	int ret = 0;

	ck_assert_ptr_nonnull(reader);
	ck_assert_int_eq(perfctr_start(set), 0);
	while (bytes < FOUR_GIB + (16 << 20) && found == faults && !ret) {
		madvise(page, PAGE, MADV_DONTNEED);
		((volatile char *)page)[++faults % PAGE] = 1;
		while ((ret = perfctr_reader_next(reader, &record)) > 0) {
			const struct perfctr_sample *sample = perfctr_reader_decode(reader, record);

			bytes += record->size;
			found += sample && sample->addr == (uintptr_t)page + faults % PAGE;
		}
	}
	ck_assert_int_eq(ret, 0);
	ck_assert_uint_eq(found, faults);
}
