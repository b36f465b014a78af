/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The module's sets that count the plan's cgroups during one run. */
#ifndef STAT_CGROUP_SETS_H
#define STAT_CGROUP_SETS_H

#include "sheet.h"

/* Start it zeroed. */
struct cgroup_sets {
	struct cgroup_set *set;
	unsigned int nr;
};

/*
 * Adds stopped sets for the list of one source's events: one set, or one for each CPU if the results
 * are split so. Returns the first, or NULL with the reason; the caller then closes the rest.
 */
struct perfctr *cgroup_sets_open(struct cgroup_sets *sets, const struct plan *plan,
				 const struct stat_options *options, const char *list,
				 enum source source, struct perfctr_options request,
				 struct perfctr_error *error);

bool cgroup_sets_are_shared(const struct cgroup_sets *sets);
void cgroup_sets_enable(const struct cgroup_sets *sets, bool enable);

/* Adds the counts so far to a sheet of running totals. */
void cgroup_sets_read(const struct cgroup_sets *sets, struct sheet *sheet, const struct plan *plan,
		      unsigned int pass, const struct stat_options *options);

void cgroup_sets_close(struct cgroup_sets *sets);

#endif
