/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The regions of many files, merged by name. */
#ifndef REGIONS_SUMMARY_H
#define REGIONS_SUMMARY_H

#include "derived.h"
#include "problems.h"

enum scope {
	INCLUSIVE,
	EXCLUSIVE,
	NR_SCOPES
};

/* Over the threads or processes that have a value. A long double holds any 64-bit count exactly. */
struct spread {
	long double sum, least, most;
	unsigned int nr;
};

/* What one thread or process has counted in a region. Each array has an element for each event. */
struct share {
	long double *counts[NR_SCOPES];
	uint32_t *marks;
	uint64_t calls;
};

/* Calls that went wrong in one way, and the first thread that made one. */
struct misuse {
	uint64_t nr;
	char *first;
};

struct region {
	char *name;
	struct spread calls;
	struct spread *spreads[NR_SCOPES]; /* of each event, then of each metric */
	uint32_t *marks;		   /* of each event; none is PERFCTR_MARK_NOT_COUNTED */
	struct misuse left_open, stray_ends;

	struct share share; /* while it is being added up */
	struct region *next_unfinished;
};

/* Set per_process and derived.names, and zero the rest. */
struct summary {
	bool per_process;
	struct derived derived;
	struct problems problems;

	unsigned int nr_processes, nr_threads, nr_events;
	char *event_names[PERFCTR_MAX_EVENTS];
	struct perfctr_event events[PERFCTR_MAX_EVENTS];
	char *first_path; /* the file that the events are from */

	struct region **regions; /* once finished, the costliest first */
	size_t nr_regions;
	void *by_name, *files; /* for tsearch() */
	struct region *unfinished;
};

void summary_add_file(struct summary *summary, const char *path);

/* Adds the files in the folder whose names start with `prefix`, and returns their number. */
unsigned int summary_add_folder(struct summary *summary, const char *folder, const char *prefix);

/* With `whole_job`, every rank should have had a file. */
void summary_finish(struct summary *summary, bool whole_job);

#endif
