// SPDX-License-Identifier: LGPL-2.1-or-later
/* Where a record in the file differs from the one in the ring. */
#include <sys/param.h>

#include "reshape.h"

static uint64_t *copy_words(uint64_t *to, const uint64_t *from, const uint64_t *end)
{
	return mempcpy(to, from, (end - from) * sizeof(*from));
}

static uint64_t *copy_registers(uint64_t *to, const uint64_t *regs, uint64_t kept)
{
	for (uint64_t rest = PERFCTR_USER_REGS; rest; rest &= rest - 1, regs++)
		if (kept & rest & -rest)
			*to++ = *regs;
	return to;
}

/* The field is its room, the bytes, and how many of them were copied. With no room it ends early. */
static uint64_t *copy_stack(uint64_t *to, const struct perfctr_sample *sample)
{
	size_t room = roundup(sample->stack_size, sizeof(*to));

	*to++ = room;
	if (!room)
		return to;
	to = mempcpy(to, sample->stack, room);
	*to = sample->stack_size;
	return to + 1;
}

const struct perf_event_header *trim_sample(const struct perf_event_header *record,
					    const struct perfctr_sample *sample, uint64_t kept_regs,
					    uint64_t scratch[MAX_RECORD_WORDS])
{
	const uint64_t *from = (const uint64_t *)record, *end = from + record->size / sizeof(*from);
	const uint64_t *stack = sample->stack;
	struct perf_event_header header = *record;
	uint64_t *to = scratch;

	if (sample->regs && kept_regs != PERFCTR_USER_REGS) {
		to = copy_registers(copy_words(to, from, sample->regs), sample->regs, kept_regs);
		from = sample->regs + PERFCTR_NR_USER_REGS;
	}
	if (stack && sample->stack_size < stack[-1]) {
		to = copy_stack(copy_words(to, from, stack - 1), sample);
		from = stack + stack[-1] / sizeof(*stack) + 1;
	}
	if (to == scratch)
		return record;
	header.size = (copy_words(to, from, end) - scratch) * sizeof(*to);
	return memcpy(scratch, &header, sizeof(header));
}

const struct perf_event_header *renumber_record(const struct perf_event_header *record,
						unsigned int first_event,
						uint64_t scratch[MAX_RECORD_WORDS])
{
	struct perf_event_header header;

	if (!first_event)
		return record;
	memcpy(&header, record, sizeof(header));
	memmove(scratch, record, header.size);
	if (header.type == PERF_RECORD_SAMPLE || header.type == PERF_RECORD_LOST)
		scratch[1] += first_event;
	if (header.type == PERF_RECORD_THROTTLE || header.type == PERF_RECORD_UNTHROTTLE) {
		scratch[2] += first_event;
		scratch[3] += first_event;
	}
	if (header.type != PERF_RECORD_SAMPLE)
		scratch[header.size / sizeof(*scratch) - 1] += first_event;
	return (const struct perf_event_header *)scratch;
}

void split_read_record(const struct perf_event_header *record, unsigned int first_event,
		       const struct record_sink *sink)
{
	const struct {
		struct perf_event_header header;
		uint64_t task;
		struct group_counts counts;
	} *all = (const void *)record;
	struct {
		struct perf_event_header header;
		uint64_t task, value, time_enabled, time_running, id;
		struct record_trailer trailer;
	} one = {
		.header = { PERF_RECORD_READ, 0, sizeof(one) },
		.task = all->task,
		.time_enabled = all->counts.time_enabled,
		.time_running = all->counts.time_running,
		.trailer = *record_trailer(record),
	};

	for (unsigned int i = 0; i < all->counts.nr; i++) {
		one.value = all->counts.event[i].value;
		one.id = first_event + i + 1;
		one.trailer.id = one.id;
		sink_take(sink, &one);
	}
}
