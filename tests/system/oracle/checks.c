// SPDX-License-Identifier: GPL-2.0
/*
 * A mark excuses nothing here. A value may only carry the marks that the model expects of it, and
 * what it has counted is checked all the same.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "checks.h"
#include "journal.h"
#include "probes.h"
#include "requests.h"
#include "script.h"

#define MOST_TO_READ 50000   /* instructions, with the dynamic linker's for a first call */
#define CLOCK_SKEW_NS 100000 /* between two CPUs' readings of the kernel's fast clock */

const volatile struct perfctr_state *mapped_page[NR_SETS];

static struct {
	unsigned long values, exact, marked;
	unsigned long pages, by_rdpmc;
	unsigned long disturbable, disturbed;
} seen;

/* One value as it was read. */
struct reading {
	const char *how;
	struct set *set;
	unsigned int event;
	int row; /* its id, or -1 */
	uint64_t count;
	uint32_t marks;
};

static void __attribute__((noreturn)) reject(const struct reading *reading, const char *why)
{
	const struct set *set = reading->set;

	walk_fail("%s gives %" PRIu64 " with marks %#x for event %u, row %d of set %d (%s): %s",
		  reading->how, reading->count, reading->marks, reading->event, reading->row,
		  set->index, describe_request(&set->request), why);
}

static const struct event *event_of(const struct reading *reading)
{
	return reading->set->request.event[reading->event];
}

static bool takes_turns(const struct set *set, const struct event *event)
{
	return set->request.flags & PERFCTR_SET_MULTIPLEX && event->kind < NR_HARDWARE_KINDS;
}

static bool is_partial(const struct set *set, const struct event *event)
{
	return event->p_cores_only && set->ran_on_e_core;
}

static uint32_t allowed_marks(const struct set *set, const struct event *event)
{
	if (takes_turns(set, event))
		return PERFCTR_MARK_ESTIMATED | PERFCTR_MARK_NOT_COUNTED;
	return is_partial(set, event) ? PERFCTR_MARK_PARTIAL | PERFCTR_MARK_NOT_COUNTED : 0;
}

static bool has_missed_turns(const struct reading *reading)
{
	return reading->marks && takes_turns(reading->set, event_of(reading));
}

/*
 * Any process may run on a counted CPU, and a kernel that preempts may let a task finish going to
 * sleep later. So these values may now and then be higher than the model's.
 */
static bool may_be_disturbed(const struct reading *reading)
{
	enum kind kind = event_of(reading)->kind;

	if (kind >= NR_HARDWARE_KINDS)
		return kind != MIGRATIONS && reading->set->started;
	return counts_cpus(reading->set);
}

/* Returns the count in occurrences. */
static uint64_t compare(const struct reading *reading, const struct expected *expected)
{
	const struct event *event = event_of(reading);
	uint64_t count = reading->count / event->rate;
	bool high = count > expected->least + expected->slack;

	if (reading->marks & ~allowed_marks(reading->set, event))
		reject(reading, "nothing calls for these marks");
	if (reading->count % event->rate)
		reject(reading, "it is no multiple of the event's rate");
	if (!expected->slack && may_be_disturbed(reading)) {
		seen.disturbable++;
		seen.disturbed += high;
	}
	if ((high && !may_be_disturbed(reading)) || count > expected->least + ANY_AMOUNT ||
	    (count < expected->least && !has_missed_turns(reading)))
		reject(reading,
		       format("the model has %" PRIu64 ", and up to %" PRIu64 " more",
			      expected->least * event->rate, expected->slack * event->rate));
	if (event->kind < NR_HARDWARE_KINDS && count) {
		seen.values++;
		seen.marked += !!reading->marks;
		seen.exact += !expected->slack && !has_missed_turns(reading);
	}
	return count;
}

/* Each total is also at least the one before it, which pins a fast read between its neighbours. */
static void compare_total(const struct reading *reading)
{
	struct set *set = reading->set;
	struct expected sum = { 0 };

	for_each_unit(unit, set) {
		sum.least += unit->value[reading->event].least;
		sum.slack += unit->value[reading->event].slack;
	}
	compare(reading, &sum);
	if (is_partial(set, event_of(reading)) && !(reading->marks & PERFCTR_MARK_PARTIAL))
		reject(reading, "it lacks the work on an E-core, and is not marked partial");
	if (reading->count < set->floor[reading->event])
		reject(reading,
		       format("the reading before it gave %" PRIu64, set->floor[reading->event]));
	set->floor[reading->event] = reading->count;
}

static void compare_epoch(const char *how, struct set *set, uint32_t epoch)
{
	if ((epoch != set->epoch) != set->epoch_is_new)
		walk_fail("%s gives set %d the epoch %u, after %u", how, set->index, epoch,
			  set->epoch);
	set->epoch = epoch;
	set->epoch_is_new = false;
}

static void compare_snapshot(const char *how, struct set *set,
			     const struct perfctr_snapshot *snapshot)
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

static void demand_success(const char *how, const struct set *set, long result)
{
	if (result < 0)
		walk_fail("%s of set %d: %s", how, set->index, strerror(-result));
}

/* PERFCTR_READ */

static void snapshot_was_read(const struct op *op)
{
	demand_success("PERFCTR_READ", op->set, op->result);
	compare_snapshot("PERFCTR_READ", op->set, op->data);
}

static void read_snapshot(struct set *set)
{
	void *snapshot = script_buffer(sizeof(struct perfctr_snapshot));
	struct op *op = SCRIPT_SYSCALL(SYS_ioctl, set->fd, PERFCTR_READ, (long)snapshot);

	op->effect = snapshot_was_read;
	op->set = set;
	op->data = snapshot;
}

/* The inline read and the page */

struct fast_read {
	struct set *set; /* NULL ends the list */
	struct perfctr *handle;
	int fd;
	const volatile struct perfctr_state *page; /* or NULL */
	int result;
	bool by_rdpmc;
	struct perfctr_snapshot from_library, from_page;
};

/* In the actor. */
static long read_fast(void *list)
{
	for (struct fast_read *read = list; read->set; read++) {
		if (read->page)
			read->by_rdpmc = read_state(read->fd, read->page, &read->from_page) &&
					 read->page->counter[0].index < PERFCTR_INDEX_TSC;
		read->result = perfctr_read(read->handle, &read->from_library);
	}
	return 0;
}

static void fast_reads_were_made(const struct op *op)
{
	for (struct fast_read *read = op->data; read->set; read++) {
		if (read->page) {
			compare_snapshot("the state page", read->set, &read->from_page);
			seen.pages++;
			seen.by_rdpmc += read->by_rdpmc;
		}
		demand_success("perfctr_read()", read->set, read->result);
		compare_snapshot("perfctr_read()", read->set, &read->from_library);
	}
}

static void add_fast_reads(struct actor *actor)
{
	struct fast_read *list = script_buffer((NR_SETS + 1) * sizeof(*list)), *read = list;

	for_each_set(set) {
		bool is_own = set->request.target == PERFCTR_TARGET_SELF &&
			      set->request.actor == actor;

		if (actor->is_process && set->serial > actor->born)
			continue;
		if (!is_own && !one_in(4)) /* the library then makes the ioctl */
			continue;
		read->set = set;
		read->handle = set->handle;
		read->fd = set->fd;
		read->page = is_own ? mapped_page[set->index] : NULL;
		read++;
	}
	read->set = NULL;
	if (read != list)
		script_call(read_fast, list, MOST_TO_READ)->effect = fast_reads_were_made;
}

/* PERFCTR_READ_ROWS */

struct table {
	struct perfctr_rows request;
	struct perfctr_row row[MOST_UNITS];
	struct perfctr_value value[];
};

/* A call of compiled code costs what it costs, but the same in every set that counts it. */
static void compare_call(const struct reading *reading, uint64_t call, uint64_t cost)
{
	static struct {
		uint64_t call, cost;
	} last[NR_HARDWARE_KINDS];
	enum kind kind = event_of(reading)->kind;

	if (last[kind].call == call && last[kind].cost != cost)
		reject(reading,
		       format("it has %" PRIu64 " for the last call, and another value %" PRIu64,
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
		reject(reading, format("it was %" PRIu64 " at most %" PRIu64 " ns ago",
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
		reject(&reading, format("time_running is %llu", value->time_running));
	if (reading.event)
		return;
	if (reading.count < time->least ||
	    (reading.count > time->least + time->slack && !reading.set->started))
		reject(&reading, format("the model has %" PRIu64, time->least));
	if (!time->slack && reading.set->started) {
		seen.disturbable++;
		seen.disturbed += reading.count > time->least;
	}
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

	if (periods > due || (periods < due && !unit->started && unit->id >= 0))
		reject(reading, format("%" PRIu64 " periods are accounted for", periods));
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
		uint64_t count = compare(&reading, expected);

		compare_periods(&reading, unit, value);
		if (set->request.flags & (PERFCTR_SET_TIMES | PERFCTR_SET_MULTIPLEX))
			compare_times(reading, unit, value, row->time);
		if (has_missed_turns(&reading))
			continue;
		if (value->value != value->count)
			reject(&reading, format("its value is %llu", value->value));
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

/* The rows of any split add up to the total. */
static void compare_sums(struct set *set, const struct table *table)
{
	for (unsigned int i = 0; i < set->request.nr_events; i++) {
		struct reading sum = { "the sum of the rows", set, i, -1, 0, 0 };
		const struct event *event = event_of(&sum);

		for (unsigned int r = 0; r < table->request.nr_rows; r++) {
			const struct perfctr_value *value =
				&table->value[r * set->request.nr_events + i];
			int id = table->row[r].id;
			struct reading share = { "a core type's row", set,	   i, id,
						 value->count,	      value->marks };

			if (table->request.split == PERFCTR_SPLIT_CORE_TYPES) {
				if (event->p_cores_only && id != PERFCTR_CORE_MAIN)
					share.marks &= ~PERFCTR_MARK_NOT_COUNTED;
				else if (event->kind < NR_HARDWARE_KINDS &&
					 !has_missed_turns(&share) &&
					 share.count / event->rate <
						 set->on_core_type[id].of[event->kind])
					reject(&share, "that core type has done more");
			}
			sum.count += share.count;
			sum.marks |= share.marks;
		}
		compare_total(&sum);
	}
}

static void rows_were_read(const struct op *op)
{
	const struct table *table = op->data;
	struct set *set = op->set;

	demand_success("PERFCTR_READ_ROWS", set, op->result);
	model_drift(set);
	compare_epoch("PERFCTR_READ_ROWS", set, table->request.epoch);
	if (table->request.split == PERFCTR_SPLIT_TARGETS)
		compare_targets(set, table);
	compare_sums(set, table);
	if (table->row[0].time > model.time)
		model.time = table->row[0].time;
}

static void read_rows(struct set *set, enum perfctr_split split)
{
	struct table *table = script_buffer(sizeof(*table) + MOST_UNITS * set->request.nr_events *
								     sizeof(*table->value));
	struct op *op = SCRIPT_SYSCALL(SYS_ioctl, set->fd, PERFCTR_READ_ROWS, (long)table);

	table->request = (struct perfctr_rows){
		.size = sizeof(table->request),
		.split = split,
		.rows = (uintptr_t)table->row,
		.values = (uintptr_t)table->value,
		.row_size = sizeof(*table->row),
		.value_size = sizeof(*table->value),
		.nr_rows = MOST_UNITS,
	};
	op->effect = rows_were_read;
	op->set = set;
	op->data = table;
}

/* getrusage() */

/* The model knows the least that a task has switched and faulted; the kernel knows the most. */
static void compare_usage(struct set *set, struct unit *unit, enum kind kind, uint64_t growth)
{
	for (unsigned int i = 0; i < set->request.nr_events; i++) {
		struct expected *value = &unit->value[i];

		if (set->request.event[i]->kind != kind)
			continue;
		value->budget += unit->was_started ? growth : 0;
		if (value->least > value->budget)
			reject(&(struct reading){ "a row", set, i, unit->id, value->least, 0 },
			       format("getrusage() allows %" PRIu64, value->budget));
	}
}

static void usage_was_read(const struct op *op)
{
	const struct rusage *usage = op->data;
	uint64_t switches = usage->ru_nvcsw + usage->ru_nivcsw;
	uint64_t faults = usage->ru_minflt + usage->ru_majflt;
	struct actor *actor = op->actor;

	for_each_set(set) {
		for_each_unit(unit, set) {
			if (unit->actor != actor)
				continue;
			compare_usage(set, unit, SWITCHES, switches - actor->switches);
			compare_usage(set, unit, FAULTS, faults - actor->faults);
			unit->was_started = unit->started;
		}
	}
	actor->switches = switches;
	actor->faults = faults;
}

static void read_usage(void)
{
	void *usage = script_buffer(sizeof(struct rusage));
	struct op *op = SCRIPT_SYSCALL(SYS_getrusage, RUSAGE_THREAD, (long)usage);

	op->effect = usage_was_read;
	op->data = usage;
}

/*
 * The rows come after the fast reads, to take away the slack of that compiled code. PERFCTR_READ
 * mostly comes before them, where the model is exact; but not always, since it may rewrite the page.
 */
void check_sets(void)
{
	struct actor *actor = script_actor();
	bool ioctl_first = !one_in(3);

	for_each_set(set)
		if (ioctl_first)
			read_snapshot(set);
	if (actor->can_call)
		add_fast_reads(actor);
	for_each_set(set) {
		read_rows(set, PERFCTR_SPLIT_TARGETS);
		if (!ioctl_first)
			read_snapshot(set);
		if (one_in(8))
			read_rows(set, one_in(2) ? PERFCTR_SPLIT_NONE : PERFCTR_SPLIT_CORE_TYPES);
	}
	if (one_in(2))
		read_usage();
}

void check_strictness(void)
{
	char *summary = format("%lu hardware values above 0: %lu had no slack and %lu a mark; "
			       "%lu of %lu reads of a page used RDPMC; "
			       "%lu of %lu values that others can raise were raised",
			       seen.values, seen.exact, seen.marked, seen.by_rdpmc, seen.pages,
			       seen.disturbed, seen.disturbable);

	if (getenv("PERFCTR_TEST_STEPS"))
		dprintf(1, "     %s\n", summary);
	if (seen.exact <= seen.values / 2 || seen.marked > seen.values / 3 ||
	    seen.by_rdpmc <= seen.pages / 10 || seen.disturbed > seen.disturbable / 20)
		walk_fail("the walk proves too little: %s", summary);
}
