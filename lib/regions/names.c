// SPDX-License-Identifier: LGPL-2.1-or-later
/* A thread's regions, by name. */
#include <stdlib.h>

#include "names.h"

#define FIRST_TABLE_SIZE 32

/* FNV-1a, with its high half folded into the bits that choose a slot. */
static uint32_t hash(const char *name)
{
	uint32_t sum = 2166136261U;

	for (; *name; name++)
		sum = (sum ^ (unsigned char)*name) * 16777619U;
	return sum ^ sum >> 16;
}

/* The slot that holds the name, or the empty one where it belongs. */
static struct regions_region **find_slot(const struct thread *thread, const char *name)
{
	for (size_t i = hash(name);; i++) {
		struct regions_region **slot = &thread->table[i & (thread->table_size - 1)];

		if (!*slot || !strcmp(name_of(thread, *slot), name))
			return slot;
	}
}

static bool grow_table(struct thread *thread)
{
	size_t old_size = thread->table_size, size = old_size * 2 ?: FIRST_TABLE_SIZE;
	struct regions_region **old = thread->table, **table = calloc(size, sizeof(*table));

	if (!table) {
		pfr_process_fail("out of memory");
		return false;
	}
	thread->table = table;
	thread->table_size = size;
	for (size_t i = 0; i < old_size; i++)
		if (old[i])
			*find_slot(thread, name_of(thread, old[i])) = old[i];
	free(old);
	return true;
}

static struct regions_region *add_region(struct thread *thread, const char *name)
{
	struct regions_region *region;

	PROTECT_CALLER;

	if (thread->nr_regions >= thread->table_size / 2 && !grow_table(thread))
		return NULL;
	region = pfr_process_add_region(thread->record, thread->reader.nr_events, name);
	*find_slot(thread, name) = region;
	thread->nr_regions++;
	return region;
}

struct regions_region *pfr_look_up(struct thread *thread, const char *name, struct recent *recent)
{
	struct regions_region *region = thread->table ? *find_slot(thread, name) : NULL;

	region = region ?: add_region(thread, name);
	*recent = (struct recent){ region, region && pfr_is_constant(name) ? name : NULL };
	return region;
}
