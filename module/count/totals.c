// SPDX-License-Identifier: GPL-2.0
/* All that a read can tell of one unit. */
#include "core/values.h"
#include "count/totals.h"
#include "count/unit.h"

static noinline void get_times(const struct unit *unit, struct total *totals)
{
	u64 now = unit->live ? unit_clock() : 0;
	u64 enabled = unit_time(unit, now);
	unsigned int event;

	for (event = 0; event < unit->set->nr_events; event++) {
		totals[event].enabled = enabled;
		totals[event].running = enabled - unit->tally[event].idle;
	}
	for_each_bit(event, unit->live ? unit->idle_events : 0)
		totals[event].running = unit_running(unit, event, now);
}

static noinline void get_core_shares(const struct unit *unit, struct total *totals)
{
	for (unsigned int event = 0; event < unit->set->nr_events; event++) {
		struct total *total = &totals[event];
		u64 rest = total->count;

		for (unsigned int type = 0; type < PERFCTR_MAX_CORE_TYPES; type++) {
			total->by_core[type] = unit->by_core[event][type];
			rest -= total->by_core[type];
		}
		total->by_core[unit->core_type] += rest;
	}
}

void unit_get_totals(struct local_cpu *cpu, struct unit *unit, struct total *totals)
{
	u64 values[PERFCTR_MAX_EVENTS] __uninitialized;
	const struct set *set = unit->set;
	u64 counted, partial;
	unsigned int event;

	if (likely(unit_is_all_in_counters(unit))) {
		pmu_peek(cpu->pmu, &unit->hw, values);
	} else {
		unit_sync(cpu, unit);
		unit_peek(cpu, unit, values);
	}
	counted = unit->counted | ~set->hardware;
	partial = unit->partial;
	for (event = 0; event < set->nr_events; event++, counted >>= 1, partial >>= 1) {
		totals[event].count = values[event];
		totals[event].counted = counted & 1;
		totals[event].partial = partial & 1;
	}
	for_each_bit(event, set->sampling) {
		totals[event].samples = READ_ONCE(unit->tally[event].samples);
		totals[event].lost = READ_ONCE(unit->tally[event].lost);
		totals[event].throttled = READ_ONCE(unit->tally[event].throttled);
	}
	if (set->timed)
		get_times(unit, totals);
	if (pmu_has_several_core_types())
		get_core_shares(unit, totals);
}
