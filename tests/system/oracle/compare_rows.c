// SPDX-License-Identifier: GPL-2.0
/* Rows, with their times and sample totals. A row that agrees with the model takes its slack away. */
#include <inttypes.h>

#include "compare.h"
#include "journal.h"

#define CLOCK_SKEW_NS 100000 /* between two CPUs' readings of the kernel's fast clock */

/* A call of compiled code costs what it costs, but the same in every set that counts it. */
static void compare_call(const struct reading *reading, uint64_t call, uint64_t cost)
{
	static struct {
		uint64_t call, cost;
	} last[NR_HARDWARE_KINDS];
	enum kind kind = event_of(reading)->kind;

	if (last[kind].call == call && last[kind].cost != cost)
		reject_reading(reading, format("it has %" PRIu64
					       " for the last call, and another value %" PRIu64,
					       cost, last[kind].cost));
	last[kind].call = call;
	last[kind].cost = cost;
}

static void settle(struct expected *expected, uint64_t count)
{
	expected->least = count;
	expected->slack = 0;
	expected->call = 0;
}

static void compare_clock(const struct reading *reading, const struct unit *unit,
			  const struct expected *expected, uint64_t now)
{
	if (unit->id >= 0 &&
	    reading->count - expected->least > now - unit->read_after + CLOCK_SKEW_NS)
		reject_reading(reading, format("it was %" PRIu64 " at most %" PRIu64 " ns ago",
					       expected->least, now - unit->read_after));
}

static void compare_times(struct reading reading, struct unit *unit,
			  const struct perfctr_value *value, uint64_t now)
{
	bool had_counter_throughout = value->time_running == value->time_enabled;
	struct expected *time = &unit->time;

	reading.how = "time_enabled";
	reading.count = value->time_enabled;
	if (value->time_running > value->time_enabled ||
	    (had_counter_throughout ? has_missed_turns(&reading) :
				      !reading.marks && !reading.set->slept))
		reject_reading(&reading, format("time_running is %llu", value->time_running));
	if (reading.event)
		return;
	compare_time(&reading, time);
	compare_clock(&reading, unit, time, now);
	settle(time, reading.count);
}

/* A period whose interrupt is still to come is accounted for when the set stops. */
static void compare_periods(const struct reading *reading, const struct unit *unit,
			    const struct perfctr_value *value)
{
	uint64_t period = reading->event ? 0 : reading->set->request.period;
	uint64_t periods = value->samples + value->lost + value->throttled;
	uint64_t due = period ? value->count / period : 0;

	if (!reading->event && reading->set->request.frequency)
		return; /* its periods follow the clock */
	if (periods > due || (periods < due && !unit->started && unit->id >= 0))
		reject_reading(reading, format("%" PRIu64 " periods are accounted for", periods));
}

static void compare_estimate(const struct reading *reading, const struct perfctr_value *value)
{
	uint64_t scaled = value->count;

	if (has_missed_turns(reading) && value->time_running)
		scaled = (__uint128_t)value->count * value->time_enabled / value->time_running;
	if (value->value != scaled)
		reject_reading(reading,
			       format("its value is %llu, not %" PRIu64, value->value, scaled));
}

static void compare_row(struct set *set, struct unit *unit, const struct perfctr_row *row,
			const struct perfctr_value *value)
{
	bool gone = counts_cpus(set) ? model.offline >> unit->id & 1 : !unit->actor;

	if (gone != !!(row->flags & PERFCTR_ROW_GONE))
		walk_fail("row %d of set %d has the flags %#x", row->id, set->index, row->flags);
	for (unsigned int i = 0; i < set->request.nr_events; i++, value++) {
		struct reading reading = { "a row", set, i, row->id, value->count, value->marks };
		struct expected *expected = &unit->value[i];
		uint64_t count = compare_value(&reading, expected);

		compare_periods(&reading, unit, value);
		if (set->request.flags & (PERFCTR_SET_TIMES | PERFCTR_SET_MULTIPLEX))
			compare_times(reading, unit, value, row->time);
		compare_estimate(&reading, value);
		if (has_missed_turns(&reading))
			continue;
		if (event_of(&reading)->kind == CLOCK)
			compare_clock(&reading, unit, expected, row->time);
		if (expected->call)
			compare_call(&reading, expected->call, count - expected->least);
		settle(expected, count);
	}
	unit->read_after = model.time;
}

static void compare_targets(struct set *set, const struct table *table)
{
	unsigned int nr_rows = table->request.nr_rows, matched = 0;

	for_each_unit(unit, set) {
		unsigned int r = 0;

		while (r < nr_rows && table->row[r].id != unit->id)
			r++;
		if (r < nr_rows) {
			compare_row(set, unit, &table->row[r],
				    &table->value[r * set->request.nr_events]);
			matched++;
		} else if (unit->id >= 0 || set->request.flags & PERFCTR_SET_INHERIT) {
			walk_fail("set %d has no row for %d", set->index, unit->id);
		}
	}
	if (matched != nr_rows)
		walk_fail("set %d has %u rows, not %u", set->index, nr_rows, matched);
}

/* Returns the marks that bear on the total. */
static uint32_t compare_share(const struct reading *share)
{
	const struct event *event = event_of(share);

	if (skips_e_cores(share->set, event) && share->row != PERFCTR_CORE_MAIN)
		return share->marks & ~PERFCTR_MARK_NOT_COUNTED;
	if (event->kind < NR_HARDWARE_KINDS && !has_missed_turns(share) &&
	    share->count / event->rate < share->set->on_core_type[share->row].of[event->kind])
		reject_reading(share, "that core type has done more");
	return share->marks;
}

/* The rows of any split add up to the total. */
static void compare_sum(struct set *set, const struct table *table, unsigned int event)
{
	bool by_core_type = table->request.split == PERFCTR_SPLIT_CORE_TYPES;
	struct reading sum = { "the sum of the rows", set, event, -1, 0, 0 };

	for (unsigned int r = 0; r < table->request.nr_rows; r++) {
		const struct perfctr_value *value =
			&table->value[r * set->request.nr_events + event];
		struct reading share = { "a row",	   set,		 event,
					 table->row[r].id, value->count, value->marks };

		sum.count += share.count;
		sum.marks |= by_core_type ? compare_share(&share) : share.marks;
	}
	compare_total(&sum);
}

void compare_table(struct set *set, const struct table *table)
{
	model_drift(set);
	compare_epoch("PERFCTR_READ_ROWS", set, table->request.epoch);
	if (table->request.split == PERFCTR_SPLIT_TARGETS)
		compare_targets(set, table);
	for (unsigned int i = 0; i < set->request.nr_events; i++)
		compare_sum(set, table, i);
	if (table->row[0].time > model.time)
		model.time = table->row[0].time;
}

/* The model knows the least that a task has switched and faulted; the kernel knows the most. */
static void compare_budget(struct set *set, struct unit *unit, enum kind kind, uint64_t growth)
{
	for (unsigned int i = 0; i < set->request.nr_events; i++) {
		struct expected *value = &unit->value[i];

		if (set->request.event[i]->kind != kind)
			continue;
		value->budget += unit->was_started ? growth : 0;
		if (value->least > value->budget)
			reject_reading(&(struct reading){ "a row", set, i, unit->id, value->least,
							  0 },
				       format("getrusage() allows %" PRIu64, value->budget));
	}
}

void compare_usage(struct actor *actor, const struct rusage *usage)
{
	uint64_t switches = usage->ru_nvcsw + usage->ru_nivcsw;
	uint64_t faults = usage->ru_minflt + usage->ru_majflt;

	for_each_set(set) {
		for_each_unit(unit, set) {
			if (unit->actor != actor)
				continue;
			compare_budget(set, unit, SWITCHES, switches - actor->switches);
			compare_budget(set, unit, FAULTS, faults - actor->faults);
			unit->was_started = unit->started;
		}
	}
	actor->switches = switches;
	actor->faults = faults;
}
