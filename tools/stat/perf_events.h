/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Counts the plan's events that are perf_event's: those of the other PMUs. */
#ifndef STAT_PERF_EVENTS_H
#define STAT_PERF_EVENTS_H

#include "stat.h"

struct perf_events {
	struct perf_counter *counters; /* one for each event, PMU, and CPU or thread */
	unsigned int nr;
};

/*
 * Opens those of one pass, stopped, for a run that is open. An event that the kernel lacks is left
 * out of the plan. Returns 0, or a negative errno with its reason and nothing left open.
 */
int perf_events_open(struct perf_events *events, struct plan *plan, unsigned int pass,
		     const struct stat_options *options, const struct run *run,
		     struct perfctr_error *error);

/* With `before_exec`, it passes over those that the command's exec will start. */
void perf_events_start(const struct perf_events *events, bool before_exec);
void perf_events_stop(const struct perf_events *events);

/* Adds the counts so far to a sheet of running totals. */
void perf_events_read(const struct perf_events *events, struct sheet *sheet,
		      const struct plan *plan, const struct stat_options *options);

void perf_events_close(struct perf_events *events);

#endif
