// SPDX-License-Identifier: LGPL-2.1-or-later
/* Takes a SAMPLE record apart, in the order that linux/perf_event.h gives its fields. */
#include "ring.h"

struct cursor {
	const uint64_t *next, *end;
	uint64_t sample_type;
	bool overrun;
};

static const uint64_t *take_words(struct cursor *cursor, uint64_t nr_words)
{
	const uint64_t *words = cursor->next;

	if (nr_words > (uint64_t)(cursor->end - words)) {
		cursor->overrun = true;
		return NULL;
	}
	cursor->next += nr_words;
	return words;
}

/* The next word if samples hold this field, else 0. */
static uint64_t take_field(struct cursor *cursor, uint64_t bit)
{
	const uint64_t *word = cursor->sample_type & bit ? take_words(cursor, 1) : NULL;

	return word ? *word : 0;
}

static void decode_values(struct cursor *cursor, struct decoded_sample *decoded)
{
	struct perfctr_sample *sample = &decoded->sample;
	uint64_t nr = take_field(cursor, PERFCTR_SAMPLE_READ);

	sample->time_enabled = take_field(cursor, PERFCTR_SAMPLE_READ);
	sample->time_running = take_field(cursor, PERFCTR_SAMPLE_READ);
	if (nr > PERFCTR_MAX_EVENTS) {
		cursor->overrun = true;
		nr = 0;
	}
	for (unsigned int i = 0; i < nr; i++) {
		decoded->values[i] = take_field(cursor, PERFCTR_SAMPLE_READ);
		take_words(cursor, 1); /* skips the event's id, which is just i + 1 */
	}
	sample->nr_values = nr;
	sample->values = decoded->values;
}

static void decode_registers(struct cursor *cursor, struct perfctr_sample *sample)
{
	sample->regs_abi = take_field(cursor, PERFCTR_SAMPLE_REGS_USER);
	sample->regs = sample->regs_abi ? take_words(cursor, PERFCTR_NR_USER_REGS) : NULL;
}

/* The field is its room, the bytes, and how many of them were copied. With no room it ends early. */
static void decode_stack(struct cursor *cursor, struct perfctr_sample *sample)
{
	uint64_t room = take_field(cursor, PERFCTR_SAMPLE_STACK_USER);

	sample->stack = room ? take_words(cursor, room / sizeof(uint64_t)) : NULL;
	sample->stack_size = room ? take_field(cursor, PERFCTR_SAMPLE_STACK_USER) : 0;
	if (room % sizeof(uint64_t) || sample->stack_size > room)
		cursor->overrun = true;
}

bool pfc_decode_sample(const struct perf_event_header *record, uint64_t sample_type,
		       struct decoded_sample *decoded)
{
	struct perfctr_sample *sample = &decoded->sample;
	uint64_t id, task, nr_frames;
	struct cursor cursor;

	if (record->type != PERF_RECORD_SAMPLE || record->size < sizeof(*record))
		return false;
	cursor = (struct cursor){
		.next = (const uint64_t *)(record + 1),
		.end = (const uint64_t *)record + record->size / sizeof(uint64_t),
		.sample_type = sample_type,
	};

	id = take_field(&cursor, PERFCTR_SAMPLE_IDENTIFIER);
	sample->ip = take_field(&cursor, PERFCTR_SAMPLE_IP);
	task = take_field(&cursor, PERFCTR_SAMPLE_TID);
	sample->pid = (pid_t)(uint32_t)task;
	sample->tid = (pid_t)(task >> 32);
	sample->time = take_field(&cursor, PERFCTR_SAMPLE_TIME);
	sample->addr = take_field(&cursor, PERFCTR_SAMPLE_ADDR);
	id |= take_field(&cursor, PERFCTR_SAMPLE_ID);
	sample->event = id ? id - 1 : 0;
	sample->cpu = (uint32_t)take_field(&cursor, PERFCTR_SAMPLE_CPU);
	sample->period = take_field(&cursor, PERFCTR_SAMPLE_PERIOD);
	decode_values(&cursor, decoded);
	nr_frames = take_field(&cursor, PERFCTR_SAMPLE_CALLCHAIN);
	sample->frames = take_words(&cursor, nr_frames);
	sample->nr_frames = nr_frames;
	decode_registers(&cursor, sample);
	decode_stack(&cursor, sample);
	sample->weight = take_field(&cursor, PERFCTR_SAMPLE_WEIGHT);
	sample->data_src = take_field(&cursor, PERFCTR_SAMPLE_DATA_SRC);
	sample->cgroup = take_field(&cursor, PERFCTR_SAMPLE_CGROUP);

	return !cursor.overrun && cursor.next == cursor.end && id <= PERFCTR_MAX_EVENTS;
}
