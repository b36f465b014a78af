// SPDX-License-Identifier: LGPL-2.1-or-later
/* An end that isn't the innermost region's. */
#include "nesting.h"

/* The regions inside this one have missed their ends, as after an early return or a longjmp. */
static void close_down_to(struct thread *thread, const struct regions_region *region)
{
	while (thread->innermost != region) {
		struct regions_region *inner = thread->innermost;

		inner->cut_short++;
		close_innermost(thread);
		/* The next one has no later stretch from which to get these. */
		for (unsigned int i = 0; i < thread->reader.nr_events; i++)
			thread->innermost->value[i].marks |= inner->value[i].marks;
	}
	close_innermost(thread);
}

/* Returns whether a region of this name was open at the fork, and has not been ended since. */
static bool forget_inherited(struct thread *thread, const char *name)
{
	for (unsigned int i = thread->inherited; i--;) {
		if (strcmp(name_of(thread, thread->stack[i]), name))
			continue;
		thread->depth--;
		thread->inherited--;
		memmove(&thread->stack[i], &thread->stack[i + 1],
			(thread->depth - i) * sizeof(*thread->stack));
		return true;
	}
	return false;
}

bool pfr_end_out_of_order(struct thread *thread, const char *name)
{
	struct regions_region *region = find_region(thread, name);

	if (!region)
		return false;
	if (region->open)
		close_down_to(thread, region);
	else if (!forget_inherited(thread, name))
		region->stray_ends++;
	return true;
}
