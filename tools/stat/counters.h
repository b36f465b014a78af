/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* All that counts during one run: the module's sets, perf_event's counters, and the times. */
#ifndef STAT_COUNTERS_H
#define STAT_COUNTERS_H

#include "cgroup_sets.h"
#include "cpu_times.h"
#include "perf_events.h"

struct counters {
	struct plan *plan;
	const struct stat_options *options;
	unsigned int pass;
	struct run run;
	struct cgroup_sets cgroup_sets;
	struct perf_events perf_events;
	bool enabled;
	struct cpu_times *first_times,
		*last_times; /* for each CPU or task, if an event needs them */
};

/* Returns 0, or a negative errno with its reason and nothing left open. */
int counters_open(struct counters *counters, struct plan *plan, unsigned int pass,
		  const struct stat_options *options, struct perfctr_error *error);

/* Starts the command, and counts unless -D says to wait. Returns what run_start() does. */
int counters_start(struct counters *counters);

void counters_enable(struct counters *counters, bool enable);

/* For the end of a run, whose own sets have stopped. */
void counters_stop_the_rest(struct counters *counters);

/* Makes the times count from this moment, at the end of -D's wait. */
void counters_restart_times(struct counters *counters);

/* The running totals. `time_ns`, from now_ns(), is the end of duration_time. */
struct sheet counters_read(struct counters *counters, uint64_t time_ns);

void counters_close(struct counters *counters);

#endif
