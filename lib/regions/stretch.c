// SPDX-License-Identifier: LGPL-2.1-or-later
/* Measures the overhead of a stretch, and carries marks into the regions. */
#include <stdlib.h>
#include <string.h>

#include "stretch.h"

/* The overhead is the least of so many empty stretches, since the first ones find the caches cold. */
#define ROUNDS 8
#define MAX_ROUNDS 32
#define MAX_RETAKES 4

void pfr_mark_open_regions(struct thread *thread, uint32_t marks)
{
	for (unsigned int i = thread->inherited; i < thread->depth; i++)
		for (unsigned int event = 0; event < thread->reader.nr_events; event++)
			thread->stack[i]->value[event].marks |= marks;
}

/* Runs an empty stretch, and returns whether it was read in the way that the overhead is for. */
static bool run_empty_stretch(struct thread *thread, const struct overhead *overhead)
{
	thread->phase = PAUSED;
	overhead->empty();
	return thread->start.path == overhead->path && thread->stop.path == overhead->path &&
	       thread->stop.retries == overhead->retries;
}

/* Fills in the values that are still 0. Returns false if reads no longer go that way. */
static bool calibrate(struct thread *thread, struct overhead *overhead)
{
	struct reading start = thread->start, stop = thread->stop;
	uint64_t least[PERFCTR_MAX_EVENTS] = {};
	int good = 0;

	thread->calibrating = true;
	thread->reader.spoiler = (1U << overhead->retries) - 1;
	for (int round = 0; round < MAX_ROUNDS && good < ROUNDS; round++) {
		if (!run_empty_stretch(thread, overhead))
			continue;
		for (unsigned int i = 0; i < thread->reader.nr_events; i++) {
			uint64_t count = thread->stop.snapshot.value[i] -
					 thread->start.snapshot.value[i];

			if (!good || count < least[i])
				least[i] = count;
		}
		good++;
	}
	for (unsigned int i = 0; i < thread->reader.nr_events; i++)
		overhead->value[i] = overhead->value[i] ?: least[i];
	thread->phase = BUSY;
	thread->calibrating = false;
	thread->reader.spoiler = 0;
	thread->start = start;
	thread->stop = stop;
	return good;
}

/* The overhead of the stretch that has just ended, or NULL if it can't be measured. */
static struct overhead *measure_overhead(struct thread *thread, void (*empty)(void))
{
	struct overhead **list = overhead_list(thread, empty), *overhead;

	PROTECT_CALLER;

	overhead = calloc(1, sizeof(*overhead) + thread->reader.nr_events * sizeof(uint64_t));
	if (!overhead)
		return NULL;
	overhead->next = *list;
	overhead->empty = empty;
	overhead->path = thread->stop.path;
	overhead->retries = thread->stop.retries;
	if (!calibrate(thread, overhead)) {
		free(overhead);
		return NULL;
	}
	*list = overhead;
	return overhead;
}

/* An overhead of 0 may be from a core that lacks the event. If it counts now, measure again. */
static void retake_overhead(struct thread *thread, struct overhead *overhead)
{
	const __u64 *start = thread->start.snapshot.value, *stop = thread->stop.snapshot.value;

	for (unsigned int i = 0; i < thread->reader.nr_events; i++) {
		if (overhead->value[i] || stop[i] == start[i] || !thread->innermost->value[i].marks)
			continue;
		if (overhead->retakes < MAX_RETAKES) {
			overhead->retakes++;
			calibrate(thread, overhead);
		}
		return;
	}
}

/*
 * A set never loses a mark, so the outer regions get theirs from their own later stretches. Only a
 * table says which events have the snapshot's marks.
 */
static void carry_marks(struct thread *thread)
{
	struct regions_value *value = thread->innermost->value;
	struct perfctr_table *table;

	PROTECT_CALLER;

	perfctr_read_table(thread->reader.set, PERFCTR_SPLIT_NONE, &table);
	for (unsigned int i = 0; i < thread->reader.nr_events; i++)
		value[i].marks |= table ? table->values[i].marks :
					  thread->stop.snapshot.stamp.marks;
	perfctr_table_free(table);
}

bool pfr_add_unusual_stretch(struct thread *thread, void (*empty)(void))
{
	static const uint64_t nothing[PERFCTR_MAX_EVENTS];
	enum read_path path = thread->stop.path;
	struct overhead *overhead = NULL;

	if (path == READ_FAILED || thread->start.path == READ_FAILED) {
		pfr_process_fail("cannot read the counters; has the program closed " PERFCTR_DEVICE
				 "?");
		return false;
	}
	if (path >= BY_SYSTEM_CALL && thread->stop.snapshot.stamp.marks)
		carry_marks(thread);
	if (empty && path != UNSTEADY)
		overhead = find_overhead(thread, empty) ?: measure_overhead(thread, empty);
	if (overhead)
		retake_overhead(thread, overhead);

	/* If the two reads went different ways, the overhead is off by a part of one. */
	if (empty && (!overhead || path != thread->start.path))
		pfr_mark_open_regions(thread, PERFCTR_MARK_ESTIMATED);
	add_counts(thread, overhead ? overhead->value : nothing);
	return true;
}
