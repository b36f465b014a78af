/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_SHARED_OVERFLOW_H
#define PERFCTR_SHARED_OVERFLOW_H

#include "shared/shared_set.h"

#define THROTTLED_PERIOD PERFCTR_MAX_PERIOD

/* What perf calls for a sample, mostly in its NMI handler. */
void shared_overflow(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs);

/*
 * Whether perf decides when an event is sampled, as it does for a frequency and with PEBS. If not,
 * its perf event is aimed at the unit's next sample, and the periods are exact for each thread.
 */
static inline bool perf_keeps_period(const struct set *set, unsigned int index)
{
	return set->precise & BIT_ULL(index) || set->event[index].flags & PERFCTR_EVENT_FREQUENCY;
}

/* Fills in this CPU's perf event for each of the unit's hardware events, or NULL. Safe in an NMI. */
void shared_find_events(struct shared_set *shared, const struct unit *unit,
			struct perf_event **found);

static inline bool perf_event_counts_here(const struct perf_event *event)
{
	return event && READ_ONCE(event->state) == PERF_EVENT_STATE_ACTIVE &&
	       event->oncpu == smp_processor_id();
}

/*
 * Brings the count of an event that is on this CPU up to date. perf notices an NMI during the read
 * by a change of prev_count. But if the NMI reloads the counter as it was last loaded, perf sees no
 * change, and counts that period twice. So first change a bit that is beyond the counter's width.
 */
static inline void perf_event_update_here(struct perf_event *event)
{
	s64 top_bit = S64_MIN;

	/* local64_add() would make it an immediate, which is too wide. */
	OPTIMIZER_HIDE_VAR(top_bit);
	local64_add(top_bit, &event->hw.prev_count);
	event->pmu->read(event);
}

/* The time for which perf has kept the event off the CPU. */
static inline u64 perf_event_gap(const struct perf_event *event)
{
	return event->total_time_enabled - event->total_time_running;
}

/* perf stops the counter of an event that interrupts too often, until its next tick. */
static inline bool perf_event_is_throttled(const struct perf_event *event)
{
	return READ_ONCE(event->hw.interrupts) == U64_MAX;
}

#endif
