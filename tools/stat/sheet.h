/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The sheet of results, and the places that its rows may stand for. */
#ifndef STAT_SHEET_H
#define STAT_SHEET_H

#include "plan.h"

/* places.c */

/* Looks up the target's CPUs while they are online. */
void places_prepare(const struct stat_options *options);

/* An id for the CPU's place, or with -A for its core. SUM_ROW if sysfs never showed the CPU. */
int place_of_cpu(int cpu, const struct stat_options *options);

/* These two know only the CPUs that were looked up. */
bool cpu_is_in_place(int cpu, int place);
unsigned int cpus_in_place(int place);

/* Such as "S0-D0-C3", for the caller to free. */
char *place_label(int place, enum grouping grouping);

/* Such as "socket": what follows --per-, and the key in JSON. */
const char *grouping_name(enum grouping grouping);

/* sheet.c */

#define SUM_ROW (-1) /* the total, or the threads that have exited */
#define ALL_ROW (-2) /* among threads or core types, for the events that aren't split */

/* One event on one CPU, thread or core type, or in all. */
struct cell {
	long double value;   /* the mean of the runs; this type holds any 64-bit count exactly */
	long double squares; /* the sum of the squared distances from it */
	uint64_t count, enabled, running; /* as in struct perfctr_value, summed over the runs */
	unsigned int runs;		  /* that gave a value */
	unsigned int unknown_runs;	  /* in which a multiplexed event never had a counter */
	unsigned int parts;		  /* the CPUs or tasks whose counts it sums */
	uint32_t marks;
};

struct sheet_row {
	unsigned int cgroup; /* its index in the plan */
	int id;		     /* as in struct perfctr_row, or a place */
	char *label;	     /* NULL for the total */
	struct cell *cells;  /* one for each event of the plan */
};

/*
 * Initialise nr_events and zero the rest. The rows are in order of cgroup, and within each in order
 * of id, with SUM_ROW last.
 */
struct sheet {
	unsigned int nr_events, nr_rows;
	struct sheet_row *rows;
	struct cell elapsed, user, system; /* in ns; the last two only for a counted command */
};

/* Puts '?' for each control character, and each byte that is not UTF-8. */
void make_printable(char *text);

/* The part of a sheet that holds one cgroup's rows. It shares them, so it is never cleared. */
struct sheet sheet_of_cgroup(const struct sheet *sheet, unsigned int cgroup);

/* NULL if there is no such row. */
struct sheet_row *sheet_find_row(const struct sheet *sheet, unsigned int cgroup, int id);

void cell_add_run(struct cell *cell, long double value);

/* The standard error of the mean, which is the spread that perf shows. */
double cell_spread(const struct cell *cell);

/* Adds a table of the events that one set of `pass` counts to a sheet of running totals. */
void sheet_add_table(struct sheet *sheet, const struct perfctr_table *table,
		     const struct plan *plan, unsigned int pass, enum source source,
		     const struct stat_options *options);

/* The same for one value. `id` is its CPU, thread or core type, or ALL_ROW. */
void sheet_add_value(struct sheet *sheet, const struct plan *plan, unsigned int event,
		     unsigned int cgroup, int id, const struct perfctr_value *value,
		     const struct stat_options *options);

/* Makes sure that the row for such an id exists. The pointer is valid until the next is added. */
struct sheet_row *sheet_add_row(struct sheet *sheet, unsigned int cgroup, int id,
				const struct stat_options *options);

/* Adds what happened between two such sheets to `results`, as one more run. */
void sheet_add_difference(struct sheet *results, const struct sheet *before,
			  const struct sheet *after);

/*
 * Adds a 0 to the event's mean in each row, for those of the `runs` in which the row did no work: its
 * thread didn't exist, or its CPU was offline. The rows' means then add up to the mean of the total.
 */
void sheet_add_idle_runs(struct sheet *results, unsigned int event, unsigned int runs,
			 enum grouping grouping);

void sheet_mark_partial(struct sheet *results, unsigned int event);
bool sheet_has_mark(const struct sheet *sheet, uint32_t mark);

/*
 * For a span in which counting was disabled throughout: its counts are unknown, rather than 0.
 * `times_too` is for one that ended before the times began.
 */
void sheet_forget_counts(struct sheet *results, const struct plan *plan, bool times_too);

/* A thread keeps the name that it was first seen with, since /proc forgets it at exit. */
void sheet_keep_labels(struct sheet *sheet, const struct sheet *earlier);

void sheet_clear(struct sheet *sheet);

#endif
