/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The state of one `perfctr stat`, which stat.c keeps over the runs and progress.c during each. */
#ifndef STAT_COUNTING_H
#define STAT_COUNTING_H

#include "control.h"
#include "counters.h"

/* The runs of one pass that went into the results. */
struct pass_history {
	unsigned int runs;
	bool failed;	    /* the command's status was not 0 in one of them */
	unsigned int flaws; /* FLAW_* */
};

struct counting {
	struct stat_options options;
	struct plan plan;
	struct control control;
	struct report report;
	struct sheet results;	     /* of all runs so far */
	struct sheet totals;	     /* as they were last read in this run */
	struct pass_history *passes; /* one for each pass of the plan */
	bool ever_enabled;	     /* -D or --control has let something be counted */
	int last_status;	     /* of the last run that went into the results */
	bool statuses_differ;	     /* among those runs */
	int exit_status;	     /* the first failure, in the form that wait gives */
};

/*
 * Follows a run that has started to its end: its delay, commands, intervals and timeout. It leaves
 * the counters stopped, and their last values in counting->totals.
 */
void follow_run(struct counting *counting, struct counters *counters);

/* Returns false once the output has no reader. */
bool write_report(const struct report *report);

#endif
