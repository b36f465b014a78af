/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds cgroups in the cgroup v2 file system. */
#ifndef CGROUPS_H
#define CGROUPS_H

#include <limits.h>

#include "tool.h"

#define CGROUP_ANY_DEPTH UINT_MAX

/* The folder of the root cgroup, or NULL if cgroup v2 is not mounted. */
const char *cgroup_mount(void);

/* Whether that root is the machine's. In a container it may be the container's own cgroup. */
bool cgroup_mount_is_whole(void);

/*
 * The folder of a cgroup, for the caller to free. As in perf, `name` is a path from the root, with
 * or without a first slash. The folder's whole path works too. Exits if there is no such cgroup.
 */
char *cgroup_path(const char *name);

/* The id that samples carry, which no later cgroup gets. 0 if the cgroup is gone. */
uint64_t cgroup_id(const char *path);

/* Whether this errno from a cgroup's folder says that the cgroup has been removed. */
bool cgroup_error_means_gone(int code);

struct cgroup_entry {
	const char *path;   /* its folder */
	const char *name;   /* from the root, such as "/a/b"; the root's is "/" */
	unsigned int depth; /* the root's is 0 */
};

typedef void cgroup_visitor(const struct cgroup_entry *entry, void *context);

/*
 * Visits the root and the cgroups down to `max_depth`, each before its children. An entry lasts for
 * its visit. Returns 0, or the negative errno of a folder that couldn't be listed; the walk then
 * leaves out only what is below that one. Exits if cgroup v2 is not mounted.
 */
int cgroup_walk(unsigned int max_depth, cgroup_visitor *visit, void *context);

#endif
