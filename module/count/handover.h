/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A switch between two threads of one set. The counters already count the right events, so they run
 * on, and only the bases change. It all happens when the first thread is switched out.
 */
#ifndef PERFCTR_COUNT_HANDOVER_H
#define PERFCTR_COUNT_HANDOVER_H

#include "count/unit.h"

/* A period that has ended unsampled, or a throttle, must be settled by the thread that had it. */
static __always_inline bool periods_can_be_swapped(struct local_cpu *cpu, const struct unit *from,
						   const struct unit *to)
{
	const struct pmu_count *count = &to->hw.count[from->set->swapped_event];

	return count->base + count->raw < count->next && !(from->throttling | to->throttling) &&
	       pmu_holds(cpu->pmu, &from->hw);
}

/* `from` is the only unit of this CPU's thread, and `to` that of the next, which this CPU owns. */
static __always_inline bool units_can_hand_over(struct local_cpu *cpu, const struct unit *from,
						const struct unit *to)
{
	return from->set == to->set && from->live && from->hands_over && to->started &&
	       (likely(!from->samples) || periods_can_be_swapped(cpu, from, to));
}

/*
 * A running counter will overflow where `from` was to be sampled. So `to` takes over that period,
 * with the time that has passed in it, and `from` gets the one that `to` had begun.
 */
static __always_inline void swap_periods(struct unit *from, struct unit *to)
{
	unsigned int event = from->set->swapped_event;
	struct pmu_count *given = &from->hw.count[event], *taken = &to->hw.count[event];
	u64 *given_at = &from->tally[event].last_sample, *taken_at = &to->tally[event].last_sample;
	u64 time_ahead = to->sums[SOURCE_CLOCK] - from->sums[SOURCE_CLOCK];
	u64 ahead = taken->base - given->base, next = given->next, at = *given_at;

	given->next = taken->next - ahead;
	taken->next = max_t(s64, next + ahead,
			    1); /* the period may be more overdue than `to` is old */
	*given_at = *taken_at - time_ahead;
	*taken_at = at + time_ahead;
	swap(given->period, taken->period);
}

/* Halts `from` and resumes `to`. */
static __always_inline void units_hand_over(struct local_cpu *cpu, struct unit *from,
					    struct unit *to)
{
	struct pmu_cpu *pc = cpu->pmu;
	unsigned int reloads;

	if (unlikely(to->hw.plan != from->hw.plan))
		unit_take_plan(cpu, to, from->hw.plan);
	if (unlikely(pmu_needs_sync(pc)))
		unit_sync(cpu, from);
	to->simple = from->simple;
	to->hw.shares =
		false; /* if the set has just begun to share, `to` is about to be reloaded */
	reloads = pmu_begin_handover(pc, &from->hw, &to->hw);
	if (from->timed) {
		to->since = unit_clock();
		from->sums[SOURCE_CLOCK] += to->since - from->since;
	}
	if (unlikely(from->samples))
		swap_periods(from, to);
	from->live = false;
	to->live = true;
	if (unlikely(!pmu_end_handover(pc, &to->hw, reloads)))
		unit_reload(cpu, to);
}

#endif
