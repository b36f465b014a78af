/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A thread's regions, by name. */
#ifndef REGIONS_NAMES_H
#define REGIONS_NAMES_H

#include <string.h>

#include "thread.h"

/* Fills in `recent`, and adds the region if it is new. Returns NULL after reporting a failure. */
struct regions_region *pfr_look_up(struct thread *thread, const char *name, struct recent *recent);

static inline struct recent *recent_at(struct thread *thread, const char *name)
{
	uintptr_t address = (uintptr_t)name;

	return &thread->recent[(address ^ address >> 6) % NR_RECENT];
}

/* An address alone proves nothing unless it is a constant's, since a buffer may be reused. */
static inline bool is_named(struct thread *thread, const struct regions_region *region,
			    const char *name)
{
	const struct recent *recent = recent_at(thread, name);

	if (likely(recent->constant == name))
		return recent->region == region;
	return region && !strcmp(name_of(thread, region), name);
}

static inline struct regions_region *find_region(struct thread *thread, const char *name)
{
	struct recent *recent = recent_at(thread, name);

	if (likely(is_named(thread, recent->region, name)))
		return recent->region;
	return pfr_look_up(thread, name, recent);
}

#endif
