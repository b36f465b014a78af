/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How plan.c changes the plan when the module refuses it. An `index` is the refused event's, or -1. */
#ifndef STAT_REFUSALS_H
#define STAT_REFUSALS_H

#include "stat.h"

/* Changes the plan so that the next try gets further. Returns false if only the user can do that. */
bool adapt_to_refusal(struct plan *plan, int index, const struct stat_options *options,
		      struct perfctr_error *error);

/* Replaces the library's advice to split the list, take turns or choose a period, where it fails. */
void correct_advice(const struct plan *plan, int index, const struct stat_options *options,
		    struct perfctr_error *error);

/* Pins the events with the modifier D, and with `only_detail` all but those of -d. */
void start_taking_turns(struct plan *plan, bool only_detail);

void move_to_next_pass(struct plan *plan, unsigned int group);

/* For want of counters. `cause` goes to standard error; with NULL the caller has said it. */
void leave_out_group(struct plan *plan, unsigned int group, const char *cause);

#endif
