/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Adds a finished stretch to the innermost region, less the cost of measuring it. */
#ifndef REGIONS_STRETCH_H
#define REGIONS_STRETCH_H

#include "thread.h"

/* Gives every open region of the thread these marks, on all its events. */
void pfr_mark_open_regions(struct thread *thread, uint32_t marks);

/*
 * For any but the usual stretch. With an `empty` of NULL it takes nothing off. Returns false after
 * it has reported a failure.
 */
bool pfr_add_unusual_stretch(struct thread *thread, void (*empty)(void));

static inline struct overhead **overhead_list(struct thread *thread, void (*empty)(void))
{
	return &thread->overheads[(uintptr_t)empty / 16 % NR_OVERHEAD_LISTS];
}

static inline struct overhead *find_overhead(struct thread *thread, void (*empty)(void))
{
	struct overhead *it = *overhead_list(thread, empty);

	while (it && (it->empty != empty || it->path != thread->stop.path ||
		      it->retries != thread->stop.retries))
		it = it->next;
	return it;
}

static inline void add_counts(struct thread *thread, const uint64_t *overhead)
{
	struct regions_value *value = thread->innermost->value;
	const __u64 *start = thread->start.snapshot.value, *stop = thread->stop.snapshot.value;
	__u64 *total = thread->record->total;

	for (size_t i = 0, nr = thread->reader.nr_events; i < nr; i++) {
		int64_t count = stop[i] - start[i] - overhead[i];

		if (likely(count >= 0)) {
			total[i] += count;
			value[i].exclusive += count;
		}
	}
}

/* The usual stretch lies between two reads from the state page, and its overhead is known. */
static inline bool add_stretch(struct thread *thread, void (*empty)(void))
{
	const struct overhead *overhead = find_overhead(thread, empty);
	enum read_path path = thread->stop.path;

	if (unlikely(!overhead || path != thread->start.path || path >= BY_SYSTEM_CALL))
		return pfr_add_unusual_stretch(thread, empty);
	add_counts(thread, overhead->value);
	return true;
}

#endif
