/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a report says beside its numbers. */
#ifndef REGIONS_PROBLEMS_H
#define REGIONS_PROBLEMS_H

#include "process_file.h"

enum problem_kind {
	BAD_FILE,
	FAILED_THREAD,
	MISSING_RANKS,
	SEVERAL_RUNS,
	NO_EXIT,
	STILL_RUNNING,
	DROPPED_CALLS,
	LEFT_OPEN,
	STRAY_END,
	NO_REGIONS,
	NR_PROBLEM_KINDS
};

struct problem {
	struct problem *next;
	const char *region; /* or NULL */
	char *text;
};

/* A process that a launcher started. */
struct launched {
	int rank;
	char *program;
};

/* Start with zeros. */
struct problems {
	struct problem *first[NR_PROBLEM_KINDS], *last[NR_PROBLEM_KINDS];

	char *run; /* of the first file */
	struct launched *launched;
	size_t nr_launched;
	int nr_ranks;
};

/* Such as "left-open", for programs. */
const char *problem_keyword(enum problem_kind kind);

void problems_add(struct problems *problems, enum problem_kind kind, const char *region,
		  const char *format, ...) __attribute__((format(printf, 4, 5)));

/* Adds what one file shows about itself and its process. */
void problems_check_file(struct problems *problems, const struct process_file *file);

/* Adds what the files show together. With `whole_job`, every rank should have had one. */
void problems_check_ranks(struct problems *problems, bool whole_job);

/* Whether perfctr has failed to count or to read something. */
bool problems_are_ours(const struct problems *problems);

/* Whether any sum may lack some thread's share. */
bool problems_leave_gaps(const struct problems *problems);

#endif
