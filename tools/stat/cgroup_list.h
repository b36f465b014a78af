/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The cgroups that -G and --for-each-cgroup name. */
#ifndef STAT_CGROUP_LIST_H
#define STAT_CGROUP_LIST_H

#include "tool.h"

struct listed_cgroup {
	char *name; /* to show; empty for the whole machine */
	char *path;
	uint64_t id;
	unsigned int first; /* the first entry for this cgroup, which may have several spellings */
};

/* Start it zeroed. */
struct cgroup_list {
	struct listed_cgroup *entry;
	unsigned int nr, nr_distinct;
	int name_width; /* of the longest name */
};

/* Takes the next item off a list with commas, for the caller to free. NULL after the last. */
char *take_list_item(const char **rest);

/* Returns the index of the entry with this name, which it adds if need be. Exits if it can't. */
unsigned int cgroup_list_add(struct cgroup_list *list, const char *name);

/* Adds what the argument of --for-each-cgroup names or matches. Exits if that is nothing. */
void cgroup_list_expand(struct cgroup_list *list, const char *argument);

#endif
