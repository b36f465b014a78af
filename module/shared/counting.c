// SPDX-License-Identifier: GPL-2.0
/*
 * A live unit's time is cut into stretches, from a resume or a read to the next read or the halt.
 * A stretch is whole if perf never took the event's counter away during it. Any other makes the
 * value partial; in a multiplexed set it is left out instead, with the rest of its group, and its
 * time counts as idle.
 */
#include "core/local_cpu.h"
#include "shared/counting.h"
#include "shared/events.h"
#include "shared/overflow.h"

static __always_inline void follow_event(struct unit *unit, unsigned int index,
					 struct perf_event *event, struct shared_reading *reading)
{
	reading->offset = unit->hw.count[index].base - local64_read(&event->count);
	reading->gap = perf_event_gap(event);
	barrier(); /* with perf's NMI handler, which uses the offset if the id is the event's */
	WRITE_ONCE(reading->id, event->id);
}

/* The PMU has to be off, since some of its registers are only written when it is switched on. */
static void restart_event(struct unit *unit, unsigned int index, struct perf_event *event,
			  struct shared_reading *reading, u64 period)
{
	const struct pmu_count *count = &unit->hw.count[index];
	struct pmu *pmu = event->pmu;
	u64 left = period;

	if (period && !perf_keeps_period(unit->set, index)) {
		period = THROTTLED_PERIOD;
		left = THROTTLED_PERIOD;
		if (!pmu_is_throttled(this_local_cpu()->pmu)) {
			period = count->period;
			left = max_t(s64, count->next - count->base, 1);
		}
	}
	pmu->pmu_disable(pmu);
	pmu->stop(event, PERF_EF_UPDATE);
	follow_event(unit, index, event, reading);
	if (period) {
		event->hw.sample_period = period;
		local64_set(&event->hw.period_left, left);
	}
	pmu->start(event, PERF_EF_RELOAD);
	pmu->pmu_enable(pmu);
}

/* Has the perf event sample as the unit's event does, and follows its count. */
static void begin_stretch(struct unit *unit, unsigned int index, struct perf_event *event,
			  struct shared_reading *reading)
{
	u64 period = READ_ONCE(unit->set->event[index].period);

	WRITE_ONCE(reading->id, 0);
	if (!perf_event_counts_here(event) || perf_event_is_throttled(event))
		return;
	if (event->attr.freq) {
		event->attr.sample_freq = period;
		period = 0;
	}

	/* perf doesn't program a CPU's counters again when the machine wakes up. */
	if (unit->cpu >= 0 || (period && (!perf_keeps_period(unit->set, index) ||
					  period != event->hw.sample_period))) {
		restart_event(unit, index, event, reading, period);
	} else {
		perf_event_update_here(event);
		follow_event(unit, index, event, reading);
	}
}

static bool is_followed(const struct perf_event *event, const struct shared_reading *reading)
{
	return event && event->id == reading->id;
}

/* Brings the event's count up to date, and returns whether the stretch was whole. */
static bool end_stretch(struct perf_event *event, const struct shared_reading *reading)
{
	if (!is_followed(event, reading) || !perf_event_counts_here(event))
		return false;
	perf_event_update_here(event);
	return perf_event_gap(event) == reading->gap && !perf_event_is_throttled(event);
}

static u64 events_here(const struct unit *unit)
{
	return unit->set->hardware & ~unit->set->plans->absent[unit->core_type];
}

static u64 with_their_groups(const struct set *set, u64 events)
{
	unsigned int index;

	for (index = set->nr_events - 1; index > 0; index--) {
		if (set->event[index].flags & PERFCTR_EVENT_GROUPED && events & BIT_ULL(index))
			events |= BIT_ULL(index - 1);
	}
	for (index = 1; index < set->nr_events; index++) {
		if (set->event[index].flags & PERFCTR_EVENT_GROUPED && events & BIT_ULL(index - 1))
			events |= BIT_ULL(index);
	}
	return events;
}

/*
 * The `broken` events were idle from `from` until now, and are taken to stay so; the others run.
 * An event in idle_events is idle from unit->since on, and its idle time is offset to suit that.
 */
static void note_idle(struct unit *unit, u64 broken, u64 from)
{
	u64 were_idle = unit->idle_events & events_here(unit);
	unsigned int index;

	for_each_bit(index, unit->timed ? broken & ~were_idle : 0)
		unit->idle[index] -= from - unit->since;
	for_each_bit(index, unit->timed ? were_idle & ~broken : 0)
		unit->idle[index] += from - unit->since;
	unit->idle_events = (unit->idle_events & ~were_idle) | broken;
}

static void shared_resume(struct local_cpu *cpu, struct unit *unit)
{
	struct shared_set *shared =
		smp_load_acquire(&unit->set->shared_set); /* see shared_open() */
	struct perf_event *found[PERFCTR_MAX_EVENTS] __uninitialized;
	const struct set *set = unit->set;
	struct shared_cpu *here;
	unsigned int index;

	for_each_bit(index, set->sampling & set->hardware) {
		if (perf_keeps_period(set, index))
			unit->hw.count[index].next = S64_MAX;
	}
	if (!shared)
		unit_mark_partial(unit,
				  set->hardware); /* an exec has started it in mid-CONFIGURE */
	if (!shared || cpu->asleep)
		return;

	here = this_cpu_ptr(shared->cpus);
	here->since = unit->since;
	unit->idle_events = set->plans->absent[unit->core_type];
	shared_find_events(shared, unit, found);
	for_each_bit(index, events_here(unit))
		WRITE_ONCE(here->reading[index].id, 0);
	WRITE_ONCE(here->live, unit);
	for_each_bit(index, events_here(unit))
		begin_stretch(unit, index, found[index], &here->reading[index]);
}

static noinline u64 handle_broken(struct unit *unit, u64 broken)
{
	if (unit->set->multiplexed)
		return with_their_groups(unit->set, broken) & events_here(unit);
	unit_mark_partial(unit, broken);
	return broken;
}

static void end_stretches(struct unit *unit, bool goes_on)
{
	struct perf_event *found[PERFCTR_MAX_EVENTS] __uninitialized;
	struct shared_set *shared = unit->set->shared_set;
	struct shared_cpu *here = shared ? this_cpu_ptr(shared->cpus) : NULL;
	u64 broken = 0;
	unsigned int index;

	if (!here || here->live != unit)
		return;
	shared_find_events(shared, unit, found);
	for_each_bit(index, events_here(unit)) {
		if (!end_stretch(found[index], &here->reading[index]))
			broken |= BIT_ULL(index);
	}

	/* Only now, so that an interrupt that was on its way still gives its sample. */
	if (!goes_on)
		WRITE_ONCE(here->live, NULL);
	if (unlikely(broken))
		broken = handle_broken(unit, broken);
	if (unlikely(broken | unit->idle_events))
		note_idle(unit, broken, here->since);
	for_each_bit(index, events_here(unit) & ~(unit->set->multiplexed ? broken : 0)) {
		if (!is_followed(found[index], &here->reading[index]))
			continue;
		unit->hw.count[index].base = here->reading[index].offset +
					     local64_read(&found[index]->count);
		unit->counted |= BIT_ULL(index);
	}
	if (!goes_on)
		return;
	for_each_bit(index, broken)
		begin_stretch(unit, index, found[index], &here->reading[index]);
	here->since = unit->timed ? unit_clock() : 0;
}

static void shared_halt(struct local_cpu *cpu, struct unit *unit)
{
	end_stretches(unit, false);
}

static void shared_sync(struct local_cpu *cpu, struct unit *unit)
{
	end_stretches(unit, true);
}

const struct shared_ops shared_operations = {
	.resume = shared_resume,
	.halt = shared_halt,
	.sync = shared_sync,
	.came_online = shared_cpu_online,
};
