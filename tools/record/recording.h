/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * One recording, as its parts share it.
 *
 *	sources.c	opens the sets and rings, and starts and stops them
 *	intake.c	takes the records out of the rings
 *	route.c		takes each record on to the file
 *	describe.c	makes the records of what exists already
 *	files.c		begins, switches and ends files
 *	steering.c	follows -D and --control
 *	recording.c	runs them all
 */
#ifndef RECORD_RECORDING_H
#define RECORD_RECORDING_H

#include "backlog.h"
#include "control.h"
#include "group_reads.h"
#include "kernel_code.h"
#include "kernel_news.h"
#include "perf_file.h"
#include "summary.h"

#define DEFAULT_FREQUENCY 4000
#define ALL_EVENTS UINT64_MAX

/* What run_wait() watches beside the sets. */
enum {
	WATCH_TASK_SET,
	WATCH_NEWS,
	WATCH_CONTROL,
};

struct output {
	struct destination *destination;
	struct perf_file *file;
};

struct recording {
	const struct record_request *request;
	struct perfctr_info info;
	struct plan plan;
	struct summary summary;

	struct run run;
	struct perfctr_reader **readers; /* one for each set */
	struct perfctr *task_set;	 /* or NULL: see plan.needs_task_set */
	struct perfctr_reader *task_reader;
	struct kernel_news *news;   /* or NULL */
	bool samples_kernel;	    /* some event samples kernel mode */
	bool has_rounds;	    /* records reach the file soon after their time */
	uint64_t lost_before_rings; /* records that were written before there were rings */

	struct binaries *binaries;	 /* NULL with -B */
	struct kernel_code *kernel;	 /* NULL unless the file can name the kernel's code */
	struct group_reads *group_reads; /* or NULL */
	struct backlog backlog;		 /* has no bytes without --overwrite */
	uint64_t named_cgroups;		 /* see cgroup_names.h */
	uint64_t drain_ns;		 /* when route_drain() last began */
	uint64_t round_ns;		 /* when the last round ended */
	uint64_t round_time;		 /* the same on the records' clock */
	uint64_t scratch[MAX_RECORD_WORDS];

	struct output current;
	struct output next;	   /* only in the middle of a switch */
	struct word_list finished; /* the files that --switch-max-files has kept */
	uint64_t switch_ns;	   /* when --switch-output's time is next up, or 0 */
	bool cannot_switch;

	struct control control;
	unsigned int delays_done;
	uint64_t muted; /* a bit for each event that is disabled, or ALL_EVENTS */
	bool must_end;	/* before the target does */
};

/* sources.c */

/* Makes the plan, opens everything, and forks the command. Exits on failure. */
void sources_open(struct recording *recording);

/* Adds what the sets know to the summary, and closes them. */
void sources_close(struct recording *recording);

/* Disables the events in `muted`, and enables the others. */
void sources_mute(struct recording *recording, uint64_t muted);

/* intake.c */

/* The rings of one set, and the place of its first event among the recording's. */
struct source {
	struct perfctr_reader *reader;
	unsigned int first_event;
};

static inline struct source task_source(const struct recording *recording)
{
	return (struct source){ recording->task_reader, 0 };
}

static inline struct source set_source(const struct recording *recording, unsigned int set)
{
	return (struct source){ recording->readers[set],
				recording->plan.first_event[recording->run.part_of[set]] };
}

typedef void record_taker(struct recording *recording, struct source source,
			  const struct perf_event_header *record);

/* Passes on all that the source holds, and perhaps others' records. False if it held none. */
bool intake_drain(struct recording *recording, struct source source, record_taker *take);

/* route.c */

void route_open(struct recording *recording);
void route_close(struct recording *recording);

/* One pass over all the rings. */
void route_drain(struct recording *recording);

/* Writes what was held back, for the end of the current file. */
void route_complete(struct recording *recording);

/* Takes a record that we have made. It goes to the current file and, during a switch, to the next. */
struct record_sink route_sink(struct recording *recording);

/* Ties a mapping's record to its file, and returns any other record as it is. */
const struct perf_event_header *route_identify(struct recording *recording,
					       const struct perf_event_header *record);

/* describe.c */

void describe_kernel(struct recording *recording, struct perf_file *file);

/* Tasks, their mappings, and cgroups. */
void describe_tasks(struct recording *recording, struct perf_file *file);

/* files.c */

/* Writes the start of the first file. Returns false if that fails. */
bool files_begin(struct recording *recording);

/* Goes on in a new file if --switch-output says so. */
void files_switch_if_due(struct recording *recording);

/* The last records of the current file, which need the sets, and then the rest. */
void files_complete(struct recording *recording);
void files_close(struct recording *recording);

/* steering.c */

/* Call it once the run has started, and after each run_wait(). */
void steering_follow(struct recording *recording);

/* When steering_follow() next has something to do by itself, or UINT64_MAX. */
uint64_t steering_deadline(const struct recording *recording);

#endif
