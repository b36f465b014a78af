// SPDX-License-Identifier: GPL-2.0
/* The rows on sampling: what a loop costs with samples, less what it costs without, per sample. */
#include <linux/perf_event.h>

#include "bench.h"

#define SAMPLE_PERIOD 100000
#define SAMPLE_FIELDS (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME)

/* A period of loads lasts 22,000 instructions, which stays clear of both sides' throttles. */
#define LOAD_PERIOD 1000
#define MEMORY_FIELDS (SAMPLE_FIELDS | PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC)

#define SHORT_BATCH 12	/* below either side's interrupt threshold */
#define LONG_BATCH 1300 /* four times perf's buffer */

static const struct side *current;
static operation *loop;
static unsigned long samples, periods;

/* Both rings have perf's control page and records. */
static void take_samples(void)
{
	struct perf_event_mmap_page *control = current->ring();
	uint64_t head = __atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE);
	const char *data = (char *)control + PAGE_BYTES;
	const struct perf_event_header *record;

	for (uint64_t at = control->data_tail; at != head; at += record->size) {
		record = (const void *)(data + at % (RING_PAGES * PAGE_BYTES));
		require(record->type == PERF_RECORD_SAMPLE, "%s lost or throttled samples",
			current->name);
		samples++;
	}
	__atomic_store_n(&control->data_tail, head, __ATOMIC_RELEASE);
}

/* On either side a read by system call drains the PEBS buffer. */
static void loop_and_drain(void)
{
	loop();
	current->read_syscall();
}

/* `loop` passes through `periods` periods. What a read costs with nothing to drain is left out. */
static struct cost per_sample(const struct side *side, struct request request, bool drain, int runs)
{
	unsigned long expected = periods * runs;
	struct cost bare = measure_runs(loop, NULL, runs), cost;

	current = side;
	samples = 0;
	request.nr_events = 1;
	if (!side->open(&request))
		return skipped("this CPU can't sample the event");
	side->start();
	cost = measure_runs(drain ? loop_and_drain : loop, take_samples, runs);
	if (drain)
		cost = cost_less(cost, measure(side->read_syscall));
	side->stop();
	take_samples();
	side->close();

	/* The benchmark's own code adds a few. */
	require(samples >= expected * 98 / 100 && samples <= expected * 3 / 2,
		"%s gave %lu samples for %lu periods", side->name, samples, expected);
	return cost_per(cost_less(cost, bare), periods);
}

static void run_period(void)
{
	spin(SAMPLE_PERIOD);
}

struct cost row_sample(const struct side *side)
{
	struct request request = {
		.events = usual_events,
		.period = SAMPLE_PERIOD,
		.sample_type = SAMPLE_FIELDS,
	};

	periods = 1;
	loop = run_period;
	return per_sample(side, request, false, RUNS);
}

/* The stack is deep enough for either side to copy all that it asks for. */
struct cost row_sample_dwarf(const struct side *side)
{
	char depth[PERFCTR_DEFAULT_STACK_SIZE] = {};
	struct cost cost;
	struct request request = {
		.events = usual_events,
		.period = SAMPLE_PERIOD,
		.sample_type = SAMPLE_FIELDS | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
	};

	periods = 1;
	loop = run_period;
	cost = per_sample(side, request, false, RUNS);
	asm volatile("" : : "m"(depth));
	return cost;
}

/* PEBS takes a record one event after each overflow. */
static void load(void)
{
	unsigned long turns = periods * (LOAD_PERIOD + 1);

	asm volatile("1: mov %1, %%rax; .rept 19; nop; .endr; dec %0; jnz 1b"
		     : "+r"(turns)
		     : "m"(periods)
		     : "rax");
}

static int note_encoding(const struct perfctr_entry *entry, void *event)
{
	const struct perfctr_encoding *encoding = entry->encoding[PERFCTR_CORE_MAIN];

	if (entry->reason || !encoding)
		return 0;
	*(struct event *)event = (struct event){ PERF_TYPE_RAW, encoding->select, encoding->extra };
	return 1;
}

static struct cost per_load_sample(const struct side *side, uint64_t fields, bool drain,
				   unsigned long batch)
{
	struct event event;
	struct request request = {
		.events = &event,
		.precise = true,
		.period = LOAD_PERIOD,
		.sample_type = fields,
	};

	if (perfctr_list("cpu/mem-loads,ldlat=3/P", NULL, note_encoding, &event, NULL) != 1)
		return skipped("this CPU can't sample loads");
	if (side == &perfctr_side)
		event = (struct event){ PERFCTR_TYPE_MEMORY, PERFCTR_MEM_LOADS, event.extra };
	periods = batch;
	loop = load;
	return per_sample(side, request, drain, batch == LONG_BATCH ? 5 : RUNS);
}

struct cost row_mem_sample(const struct side *side)
{
	return per_load_sample(side, MEMORY_FIELDS, true, SHORT_BATCH);
}

/* A call chain must be taken at once, so either side interrupts for each record. */
struct cost row_mem_sample_single(const struct side *side)
{
	return per_load_sample(side, MEMORY_FIELDS | PERF_SAMPLE_CALLCHAIN, false, 1);
}

struct cost row_mem_sample_own(const struct side *side)
{
	return per_load_sample(side, MEMORY_FIELDS, false, LONG_BATCH);
}
