/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The last line of a recording, which says what the file holds and what it lacks. */
#ifndef SUMMARY_H
#define SUMMARY_H

#include "binaries.h"
#include "run.h"

struct summary {
	uint64_t samples, lost, throttled, overwritten;
	uint64_t lost_records;	      /* of tasks and mappings */
	uint64_t lost_kernel_records; /* of those in kernel_news.h */
	bool missed_work;	      /* the module could not follow the whole target */
	bool left_running;	      /* the command ended before its children */
	bool write_failed;
	struct binaries_result binaries;
};

/* Adds what the sets know. `task_set` may be NULL. */
void summary_add_sets(struct summary *summary, const struct run *run, struct perfctr *task_set);
uint64_t lost_records_of_sets(const struct run *run, struct perfctr *task_set);

/* `viewer` is the command that shows the file at `path`, which is NULL for a stream. */
void summary_print(const struct summary *summary, const char *viewer, const char *path);

#endif
