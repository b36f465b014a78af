// SPDX-License-Identifier: GPL-2.0
/*
 * Single values and totals. A mark excuses nothing: a value may only carry the marks that the model
 * expects of it, and what it has counted is checked all the same.
 */
#include <inttypes.h>

#include "compare.h"
#include "journal.h"
#include "requests.h"

/* Readings that may now and then be higher than the model's, but never lower. */
struct disturbances {
	unsigned long chances, raised;
};

static struct {
	unsigned long values, exact, marked; /* hardware values above 0 */
	struct disturbances on_cpus;	     /* any process may run on a counted CPU */
	struct disturbances
		asleep; /* a task that is preempted as it goes to sleep runs once more */
} seen;

void reject_reading(const struct reading *reading, const char *why)
{
	const struct set *set = reading->set;

	walk_fail("%s gives %" PRIu64 " with marks %#x for event %u, row %d of set %d (%s): %s",
		  reading->how, reading->count, reading->marks, reading->event, reading->row,
		  set->index, describe_request(&set->request), why);
}

static bool takes_turns(const struct set *set, const struct event *event)
{
	return set->request.flags & PERFCTR_SET_MULTIPLEX && event->kind < NR_HARDWARE_KINDS;
}

static bool is_partial(const struct set *set, const struct event *event)
{
	bool missed_work = event->p_cores_only ? set->ran_on_e_core : set->ran_uncounted;

	return missed_work && event->kind < NR_HARDWARE_KINDS && !takes_turns(set, event);
}

static uint32_t allowed_marks(const struct set *set, const struct event *event)
{
	if (takes_turns(set, event))
		return PERFCTR_MARK_ESTIMATED | PERFCTR_MARK_NOT_COUNTED;
	return is_partial(set, event) ? PERFCTR_MARK_PARTIAL | PERFCTR_MARK_NOT_COUNTED : 0;
}

bool has_missed_turns(const struct reading *reading)
{
	return reading->marks && takes_turns(reading->set, event_of(reading));
}

/* Where the value could have been raised unseen by the model, else NULL. */
static struct disturbances *disturbances_of(const struct reading *reading)
{
	enum kind kind = event_of(reading)->kind;

	if (kind >= NR_HARDWARE_KINDS)
		return kind != MIGRATIONS && reading->set->started ? &seen.asleep : NULL;
	return counts_cpus(reading->set) ? &seen.on_cpus : NULL;
}

static void compare_bounds(const struct reading *reading, uint64_t count, uint64_t rate,
			   const struct expected *expected, struct disturbances *disturbances)
{
	bool high = count > expected->least + expected->slack;

	if (disturbances && !expected->slack) {
		disturbances->chances++;
		disturbances->raised += high;
	}
	if ((high && !disturbances) || count > expected->least + ANY_AMOUNT ||
	    (count < expected->least && !has_missed_turns(reading)))
		reject_reading(reading,
			       format("the model has %" PRIu64 ", and up to %" PRIu64 " more",
				      expected->least * rate, expected->slack * rate));
}

void compare_time(const struct reading *reading, const struct expected *expected)
{
	struct reading unmarked = *reading;

	unmarked.marks = 0;
	compare_bounds(&unmarked, reading->count, 1, expected,
		       reading->set->started ? &seen.asleep : NULL);
}

uint64_t compare_value(const struct reading *reading, const struct expected *expected)
{
	const struct event *event = event_of(reading);
	uint64_t count = reading->count / event->rate;

	if (reading->marks & ~allowed_marks(reading->set, event))
		reject_reading(reading, "nothing calls for these marks");
	if (reading->count % event->rate)
		reject_reading(reading, "it is no multiple of the event's rate");
	compare_bounds(reading, count, event->rate, expected, disturbances_of(reading));
	if (event->kind < NR_HARDWARE_KINDS && count) {
		seen.values++;
		seen.marked += !!reading->marks;
		seen.exact += !expected->slack && !has_missed_turns(reading);
	}
	return count;
}

/* Each total is also at least the one before it, which pins a fast read between its neighbours. */
void compare_total(const struct reading *reading)
{
	struct set *set = reading->set;
	struct expected sum = { 0 };

	for_each_unit(unit, set) {
		sum.least += unit->value[reading->event].least;
		sum.slack += unit->value[reading->event].slack;
	}
	compare_value(reading, &sum);
	if (is_partial(set, event_of(reading)) && !(reading->marks & PERFCTR_MARK_PARTIAL))
		reject_reading(reading,
			       "it lacks the work on an E-core, and is not marked partial");
	if (reading->count < set->floor[reading->event])
		reject_reading(reading, format("the reading before it gave %" PRIu64,
					       set->floor[reading->event]));
	set->floor[reading->event] = reading->count;
}

void compare_epoch(const char *how, struct set *set, uint32_t epoch)
{
	if ((epoch != set->epoch) != set->epoch_is_new)
		walk_fail("%s gives set %d the epoch %u, after %u", how, set->index, epoch,
			  set->epoch);
	set->epoch = epoch;
	set->epoch_is_new = false;
}

void compare_snapshot(const char *how, struct set *set, const struct perfctr_snapshot *snapshot)
{
	uint32_t marks = snapshot->stamp.marks, allowed = 0;

	model_drift(set);
	compare_epoch(how, set, snapshot->stamp.epoch);
	if (snapshot->stamp.nr_events != set->request.nr_events)
		walk_fail("%s gives set %d %u events", how, set->index, snapshot->stamp.nr_events);
	for (unsigned int i = 0; i < set->request.nr_events; i++) {
		uint32_t own = allowed_marks(set, set->request.event[i]);
		struct reading reading = { how, set, i, -1, snapshot->value[i], marks & own };

		allowed |= own;
		if (!has_missed_turns(
			    &reading)) /* else it is scaled, and the rows have the count */
			compare_total(&reading);
	}
	if (marks & ~allowed)
		walk_fail("%s gives set %d (%s) the marks %#x, which nothing calls for", how,
			  set->index, describe_request(&set->request), marks);
}

static bool are_rare(const struct disturbances *disturbances, unsigned long one_in_so_many)
{
	const unsigned long few = 100; /* one disturbance shows in several readings */

	return disturbances->raised <= few + disturbances->chances / one_in_so_many;
}

char *compare_strictness(void)
{
	char *summary =
		format("of %lu hardware values, %lu had no slack and %lu a mark; others raised "
		       "%lu of %lu CPUs' values, and %lu of %lu sleepers' values",
		       seen.values, seen.exact, seen.marked, seen.on_cpus.raised,
		       seen.on_cpus.chances, seen.asleep.raised, seen.asleep.chances);

	if (seen.exact <= seen.values / 3 || seen.marked > seen.values / 2 ||
	    !are_rare(&seen.on_cpus, 20) || !are_rare(&seen.asleep, 1000))
		walk_fail("too few comparisons were strict: %s", summary);
	return summary;
}
