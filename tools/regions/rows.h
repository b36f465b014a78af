/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A summary as rows, and the three ways to print them. */
#ifndef REGIONS_ROWS_H
#define REGIONS_ROWS_H

#include <stdio.h>

#include "summary.h"

enum statistic {
	SUM,
	LEAST,
	MEAN,
	MOST,
	NR_STATISTICS
};

extern const char *const statistic_names[NR_STATISTICS];

struct row {
	const struct region *region;
	const char *quantity; /* "calls", an event or a metric */
	const char *scope;    /* NULL for the calls */
	bool is_exclusive, is_metric, in_nanoseconds;
	unsigned int nr; /* the threads or processes that have a value */

	long double value[NR_STATISTICS]; /* NaN if unknown */
	const char *marks;		  /* empty if the values are exact */
};

/* Visits each region's calls, and then each event and metric, inclusive and exclusive. */
void visit_rows(const struct summary *summary, void (*visit)(const struct row *row, void *context),
		void *context);

/*
 * A copy of the text that is valid UTF-8, with \xNN for each other byte. For a terminal, control
 * characters are written so too.
 */
char *printable_copy(const char *text, bool for_terminal);

void print_region_table(const struct summary *summary, FILE *out);
void print_region_csv(const struct summary *summary, const char *separator, FILE *out);
void print_region_json(const struct summary *summary, FILE *out);

#endif
