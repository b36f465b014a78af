/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which events to count for some measures, and which of them must be on the counters together. */
#ifndef METRICS_SCHEDULE_H
#define METRICS_SCHEDULE_H

#include "measure.h"

struct schedule {
	char **lists; /* each is one event or one group; an input's place counts through them all */
	unsigned int nr_lists;
	bool fits; /* all the events fit on the counters at once */
};

/* Whether the events of a list can be on the counters at once. */
typedef bool fit_test(const char *list);

/*
 * Gives each measure's inputs one group, which measures share as far as the counters allow. The
 * inputs of a measure that fits in no group stand alone, and so do all if the groups would add up
 * to more than `most_events`.
 */
void schedule_make(struct schedule *schedule, struct measure *measures, unsigned int nr,
		   unsigned int most_events, fit_test *fits);
void schedule_free(struct schedule *schedule);

#endif
