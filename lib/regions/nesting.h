/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Opens and closes regions on a thread's stack. Each returns false after reporting a failure. */
#ifndef REGIONS_NESTING_H
#define REGIONS_NESTING_H

#include "names.h"

/* For an end that isn't the innermost region's. */
bool pfr_end_out_of_order(struct thread *thread, const char *name);

/* A kill may come between any two stores. A reader goes by `covered`, so that changes last. */
static inline void cover(const struct thread *thread, struct regions_region *region)
{
	const __u64 *total = thread->record->total;

	for (size_t i = 0, nr = thread->reader.nr_events; i < nr; i++)
		region->value[i].offset = region->value[i].inner - total[i];
	__atomic_store_n(&region->covered, true, __ATOMIC_RELEASE);
}

static inline void uncover(const struct thread *thread, struct regions_region *region)
{
	const __u64 *total = thread->record->total;

	for (size_t i = 0, nr = thread->reader.nr_events; i < nr; i++)
		region->value[i].inner = region->value[i].offset + total[i];
	__atomic_store_n(&region->covered, false, __ATOMIC_RELEASE);
}

/* However often a region is open, it is either covered or the innermost. So recursion counts once. */
static inline void make_innermost(struct thread *thread, struct regions_region *region)
{
	struct regions_region *last = thread->innermost;

	thread->innermost = region;
	if (!last || !region || last == region)
		return;
	if (last->open)
		cover(thread, last);
	if (region->covered)
		uncover(thread, region);
}

static inline bool begin_region(struct thread *thread, const char *name)
{
	struct regions_region *region = find_region(thread, name);

	if (unlikely(!region))
		return false;
	if (unlikely(thread->depth == thread->stack_room) && !pfr_thread_grow_stack(thread))
		return false;
	thread->stack[thread->depth++] = region;
	region->open++;
	region->calls++;
	make_innermost(thread, region);
	return true;
}

static inline void close_innermost(struct thread *thread)
{
	size_t depth = --thread->depth;

	thread->innermost->open--;
	make_innermost(thread, depth > thread->inherited ? thread->stack[depth - 1] : NULL);
}

static inline bool end_region(struct thread *thread, const char *name)
{
	if (unlikely(!thread->innermost || !is_named(thread, thread->innermost, name)))
		return pfr_end_out_of_order(thread, name);
	close_innermost(thread);
	return true;
}

#endif
