/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The parts of `perfctr stat`: options, a plan of events, a sheet of results, and the report. */
#ifndef STAT_H
#define STAT_H

#include <stdio.h>

#include "run.h"

/* options.c */

enum format {
	FORMAT_TABLE,
	FORMAT_CSV,
	FORMAT_JSON
};
enum grouping {
	BY_NOTHING,
	BY_CPU,
	BY_THREAD,
	BY_CORE_TYPE
};

struct stat_options {
	struct target target;
	const char **lists; /* the argument of each -e */
	unsigned int nr_lists;
	unsigned int detail;  /* the number of -d */
	unsigned int repeats; /* 0 goes on until Ctrl-C */
	uint64_t interval_ns;
	enum grouping grouping;
	enum format format;
	const char *separator, *output;
	bool append, topdown, passes, multiplex;
};

/* Exits after --help or a mistake. */
void stat_parse_options(struct stat_options *options, int argc, char **argv);

/* plan.c */

enum fate {
	PLANNED,
	NOT_SUPPORTED,
	NO_ROOM
};

struct stat_event {
	struct perfctr_event event;
	char *name, *spec;
	bool optional; /* we chose it, so the rest go on without it */
	enum fate fate;
	unsigned int pass;
};

struct plan {
	struct stat_event *events;
	unsigned int nr_events, nr_passes;
	unsigned int first_topdown, nr_topdown;
	char *no_hardware; /* why every hardware event was left out, or NULL */
	bool settled;	   /* a run has begun, so no event may move or drop out any more */
};

static inline bool in_pass(const struct stat_event *event, unsigned int pass)
{
	return event->fate == PLANNED && event->pass == pass;
}

/* Both exit, with the reason, if an event that the user named can't be counted. */
void plan_make(struct plan *plan, const struct stat_options *options);
void plan_open(struct plan *plan, unsigned int pass, const struct stat_options *options,
	       struct run *run);

/* sheet.c */

/* One event on one CPU, thread or core type, or in all. */
struct cell {
	long double value;   /* the mean of the runs; this type holds any 64-bit count exactly */
	long double squares; /* the sum of the squared distances from it */
	uint64_t count, enabled, running; /* as in struct perfctr_value, summed over the runs */
	unsigned int runs;		  /* that gave a value */
	uint32_t marks;
};

struct sheet_row {
	int id;		    /* as in struct perfctr_row */
	char *label;	    /* NULL for the total */
	struct cell *cells; /* one for each event of the plan */
};

/* Start it with nr_events alone. The rows are in order of id, with -1 last. */
struct sheet {
	unsigned int nr_events, nr_rows;
	struct sheet_row *rows;
	struct cell elapsed, user, system; /* in ns; no runs of user and system without a command */
};

void cell_add_run(struct cell *cell, long double value);

/* The standard error of the mean, which is the spread that perf shows. */
double cell_spread(const struct cell *cell);

/* Finds or adds a row. The pointer lasts until the next call. */
struct sheet_row *sheet_row(struct sheet *sheet, int id);

/* Adds a table of the events in `pass` to a sheet of running totals. */
void sheet_add_table(struct sheet *sheet, const struct perfctr_table *table,
		     const struct plan *plan, unsigned int pass,
		     const struct stat_options *options);

/* Adds what happened between two such sheets to `results`, as one more run. */
void sheet_add_difference(struct sheet *results, const struct sheet *before,
			  const struct sheet *after, uint32_t marks);

/* A thread keeps the name that it was first seen with, since /proc forgets it at exit. */
void sheet_keep_labels(struct sheet *sheet, const struct sheet *earlier);

void sheet_clear(struct sheet *sheet);

/* metrics.c */

struct metric {
	const char *unit; /* NULL if there is no metric */
	double value;
	int decimals;
	bool percent;
	uint32_t marks; /* of the values that went into it */
};

#define NR_TOPDOWN_METRICS 4

bool is_clock(const struct perfctr_event *event);
struct metric event_metric(const struct plan *plan, const struct sheet *sheet,
			   const struct sheet_row *row, unsigned int event);

/* False if an input has no value. */
bool topdown_metrics(const struct plan *plan, const struct sheet_row *row,
		     struct metric metrics[NR_TOPDOWN_METRICS]);

/* report.c */

struct report {
	FILE *out;
	const struct stat_options *options;
	const struct plan *plan;
	const struct sheet *sheet;
	uint64_t time_ns; /* with -I, the end of the interval since the start */
	bool continued;	  /* an earlier interval was printed */
};

void report_print(const struct report *report);

/* What one line says, in any format. One with no event holds a metric alone. */
struct line {
	long double value;
	const char *label, *event, *unit;
	const char *missing; /* what stands in place of the value, or NULL */
	int id;
	double spread_percent, running_percent;
	uint64_t running_ns;
	struct metric metric;
	const char *marks; /* "", "estimated", "partial" or both */
};

/* table.c */
void table_begin(const struct report *report);
void table_line(const struct report *report, const struct line *line);
void table_end(const struct report *report);

/* csv.c and json.c */
void csv_line(const struct report *report, const struct line *line);
void json_line(const struct report *report, const struct line *line);

#endif
