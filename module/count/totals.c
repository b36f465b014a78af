// SPDX-License-Identifier: GPL-2.0
/* All that a read can tell of one unit. */
#include "core/values.h"
#include "count/totals.h"
#include "count/unit.h"

static __always_inline void put_figure(u64 *to, u64 figure, bool adding)
{
	*to = (adding ? *to : 0) + figure;
}

static noinline void put_core_shares(const struct unit *unit, const u64 *values,
				     struct total *totals, bool adding)
{
	for (unsigned int event = 0; event < unit->set->nr_events; event++) {
		u64 *shares = totals[event].by_core, rest = values[event];

		for (unsigned int type = 0; type < PERFCTR_MAX_CORE_TYPES; type++) {
			put_figure(&shares[type], unit->by_core[event][type], adding);
			rest -= unit->by_core[event][type];
		}
		shares[unit->core_type] += rest;
	}
}

static __always_inline void put_times(const struct unit *unit, struct total *totals, bool adding)
{
	u64 now = unit->live ? unit_clock() : 0, enabled = unit_time(unit, now);
	unsigned int event, nr = unit->set->nr_events;

	for (event = 0; event < nr; event++) {
		put_figure(&totals[event].enabled, enabled, adding);
		put_figure(&totals[event].running, enabled - unit->idle[event], adding);
	}
	for_each_bit(event, unit->live ? unit->idle_events : 0)
		totals[event].running -= now - unit->since;
}

/* On i386 the NMI handler may add to it between the loads of its two halves. */
static __always_inline u64 read_tally(const u64 *tally)
{
	u64 value;

	do {
		value = READ_ONCE(*tally);
	} while (BITS_PER_LONG < 64 && value != READ_ONCE(*tally));
	return value;
}

static __always_inline void put_totals(struct local_cpu *cpu, struct unit *unit,
				       struct total *totals, bool adding)
{
	u64 values[PERFCTR_MAX_EVENTS] __uninitialized;
	const struct set *set = unit->set;
	unsigned int event, nr = set->nr_events;
	u64 counted, partial;

	if (likely(cpu && unit_is_all_in_counters(unit))) {
		pmu_peek(cpu->pmu, &unit->hw, values);
	} else {
		unit_sync(cpu, unit);
		unit_peek(cpu, unit, values);
	}
	counted = unit->counted | ~(set->hardware | set->tagged);
	partial = unit->partial;
	for (event = 0; event < nr; event++, counted >>= 1, partial >>= 1) {
		put_figure(&totals[event].count, values[event], adding);
		totals[event].counted = (adding ? totals[event].counted : 0) | (counted & 1);
		totals[event].partial = (adding ? totals[event].partial : 0) | (partial & 1);
	}
	for_each_bit(event, set->sampling) {
		const struct tally *tally = &unit->tally[event];

		put_figure(&totals[event].samples, read_tally(&tally->samples), adding);
		put_figure(&totals[event].lost, read_tally(&tally->lost), adding);
		put_figure(&totals[event].throttled, read_tally(&tally->throttled), adding);
	}
	if (set->timed)
		put_times(unit, totals, adding);
	if (pmu_has_several_core_types())
		put_core_shares(unit, values, totals, adding);
}

void unit_get_totals(struct local_cpu *cpu, struct unit *unit, struct total *totals)
{
	put_totals(cpu, unit, totals, false);
}

void unit_add_totals(struct unit *unit, struct total *sums)
{
	put_totals(NULL, unit, sums, true);
}
