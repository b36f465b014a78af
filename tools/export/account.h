/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The totals of the machine, or of one cgroup's name. None of them ever falls. */
#ifndef EXPORT_ACCOUNT_H
#define EXPORT_ACCOUNT_H

#include "tool.h"

#define NO_ROW (-1)

/* A large machine's counts pass 2^64 within months, so a total is a sum of differences. */
struct total {
	long double sum;
	uint64_t last; /* the row's value at the last read */
};

struct event_account {
	struct total count;
	uint64_t marked_intervals;

	/* Of the row, at the last read. */
	uint64_t uncounted_ns; /* its time without a counter */
	bool has_marks;
};

struct account {
	char *name; /* from the root, such as "/a/b" */
	unsigned int depth;
	int row_id;	      /* NO_ROW once the cgroup is gone */
	uint64_t writes_left; /* until a gone cgroup is forgotten */
	struct total time_ns;
	unsigned int nr_events;
	struct event_account event[];
};

struct account *account_new(const char *name, unsigned int depth, unsigned int nr_events);
void account_free(struct account *account);

/* Adds one interval. `values` are the row's totals, from a set that keeps times. */
void account_update(struct account *account, const struct perfctr_value *values, bool shared);

/* Goes on with the row of a new cgroup of the same name, whose first work has been missed. */
void account_resume(struct account *account, int row_id);

#endif
