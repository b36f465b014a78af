// SPDX-License-Identifier: GPL-2.0
/* What all records have in common: the header, the trailer, and the account of lost ones. */
#include "core/local_cpu.h"
#include "core/values.h"
#include "output/record.h"
#include "output/ring.h"

#define TRAILER_WORDS 5

struct scratch __percpu *record_scratch;

u64 record_other_time(enum perfctr_clock clock)
{
	switch (clock) {
	case PERFCTR_CLOCK_MONOTONIC_RAW:
		return ktime_get_raw_fast_ns();
	case PERFCTR_CLOCK_REALTIME:
		return ktime_get_real_fast_ns();
	case PERFCTR_CLOCK_BOOTTIME:
		return ktime_get_boot_fast_ns();
	default:
		return ktime_get_tai_fast_ns();
	}
}

u64 *record_add_values(struct local_cpu *cpu, const struct unit *unit, u64 *end)
{
	const struct set *set = unit->set;
	u64 now = set->timed ? unit_clock() : 0;
	u64 *values = end + 3;

	end[0] = set->nr_events;
	end[1] = set->timed ? unit_time(unit, now) : 0;
	end[2] = end[1];
	for (unsigned int event = 0; set->timed && event < set->nr_events; event++)
		end[2] = min(end[2], unit_running(unit, event, now));

	/* Spread from the back, to make room for the ids. */
	unit_peek(cpu, unit, values);
	for (int event = set->nr_events - 1; event >= 0; event--) {
		values[2 * event] = values[event];
		values[2 * event + 1] = event + 1;
	}
	return values + 2 * set->nr_events;
}

/* Pads with zeros up to a whole word. The string may already lie in the record, further on. */
u64 *record_add_string(u64 *end, const char *string, size_t length)
{
	size_t words = length / sizeof(*end) + 1;

	memmove(end, string, length);
	memset((char *)end + length, 0, words * sizeof(*end) - length);
	return end + words;
}

u64 *record_add_trailer(const struct set *set, u64 *end, u64 ids, u64 time, unsigned int event)
{
	u64 type = set->sample_type;

	if (type & PERFCTR_SAMPLE_TID)
		*end++ = ids;
	if (type & PERFCTR_SAMPLE_TIME)
		*end++ = time;
	if (type & PERFCTR_SAMPLE_ID)
		*end++ = event + 1;
	if (type & PERFCTR_SAMPLE_CPU)
		*end++ = smp_processor_id();
	if (type & PERFCTR_SAMPLE_IDENTIFIER)
		*end++ = event + 1;
	return end;
}

static __always_inline bool put_in_ring(struct set *set, struct ring *ring, u64 *record,
					const u64 *end, u32 type, u16 misc)
{
	unsigned int size = (end - record) * sizeof(*record);

	record[0] = record_header(type, misc, size);
	return ring_write(set, ring, record, size);
}

static noinline bool report_lost(const struct unit *unit, struct ring *ring, unsigned int event)
{
	u64 record[3 + TRAILER_WORDS] = { [1] = event + 1, [2] = local_xchg(&ring->lost, 0) };
	u64 *end = record_add_trailer(unit->set, record + 3, record_ids(unit),
				      record_time(unit->set), event);

	if (!record[2] || put_in_ring(unit->set, ring, record, end, PERF_RECORD_LOST, 0))
		return true;
	local_add(record[2], &ring->lost);
	return false;
}

void record_write_late(struct set *set, u64 *record, const u64 *end, u32 type, u16 misc)
{
	struct ring *ring = ring_here(set);

	lockdep_assert_irqs_disabled();
	if (ring && put_in_ring(set, ring, record, end, type, misc))
		return;
	if (ring)
		local_inc(&ring->lost);
	atomic64_inc(&set->lost_records);
}

bool record_write(const struct unit *unit, u64 *record, const u64 *end, u32 type, u16 misc,
		  unsigned int event)
{
	struct set *set = unit->set;
	struct ring *ring = ring_here(set);

	lockdep_assert_irqs_disabled();
	if (likely(ring)) {
		if ((likely(!local_read(&ring->lost)) || report_lost(unit, ring, event)) &&
		    likely(put_in_ring(set, ring, record, end, type, misc)))
			return true;
		local_inc(&ring->lost);
	}
	if (type != PERF_RECORD_SAMPLE)
		atomic64_inc(&set->lost_records);
	return false;
}

bool record_write_with_stack(const struct unit *unit, u64 *record, const u64 *end, u16 misc,
			     unsigned int event, const struct ring_insert *stack)
{
	unsigned int size = (end - record) * sizeof(*record) + stack->room;
	struct ring *ring = ring_here(unit->set);

	lockdep_assert_irqs_disabled();
	if (unlikely(!ring))
		return false;
	record[0] = record_header(PERF_RECORD_SAMPLE, misc, size);
	if ((likely(!local_read(&ring->lost)) || report_lost(unit, ring, event)) &&
	    likely(ring_write_inserting(unit->set, ring, record, size, stack)))
		return true;
	local_inc(&ring->lost);
	return false;
}

void record_finish(const struct unit *unit, u64 *record, u64 *end, u32 type, u16 misc,
		   unsigned int event)
{
	end = record_add_trailer(unit->set, end, record_ids(unit), record_time(unit->set), event);
	record_write(unit, record, end, type, misc, event);
}

int records_init(void)
{
	record_scratch = alloc_percpu(struct scratch);
	return record_scratch ? 0 : -ENOMEM;
}

void records_exit(void)
{
	free_percpu(record_scratch);
}
