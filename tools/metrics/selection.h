/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The measures that a command line asks for, and the events to count for them on this machine. */
#ifndef METRICS_SELECTION_H
#define METRICS_SELECTION_H

#include "schedule.h"

/* Start with zeros. */
struct selection {
	const char *recorded_on; /* for counts that exist: their CPU type. No module is asked */
	struct measure *measures;
	unsigned int nr;
	struct schedule schedule;
};

/* The functions below try events on a set, which gets this flag of --mode. Call it before them. */
void selection_demand_mode(uint32_t mode);

/*
 * Adds the metrics and the groups in a list of names. Exits if a name is unknown, or if nothing of
 * that name can be counted. A group's other members that can't be are left out, with a warning.
 */
void select_metrics(struct selection *selection, const char *names);

/* Adds top-down's levels 1 and 2. Exits if the CPU lacks the events. */
void select_topdown(struct selection *selection);

/* Whether those levels cover every core, and their events fit on the counters at once. */
bool topdown_level_2_is_exact(void);

/* Makes the schedule. With passes it may hold more events than one set does. */
void selection_finish(struct selection *selection, bool passes);

#endif
