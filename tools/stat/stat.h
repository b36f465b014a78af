/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The parts of `perfctr stat`: options, a plan of events, a sheet of results, and the report. */
#ifndef STAT_H
#define STAT_H

#include <stdio.h>

#include "metrics/selection.h"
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
	char *metrics;		    /* the arguments of -M, or NULL */
	unsigned int topdown_level; /* 0 unless --td-level gives it */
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
	NOT_SUPPORTED, /* left out: the machine can't count it */
	NO_ROOM,       /* left out: no counter was free */
};

struct stat_event {
	struct perfctr_event event;
	char *name, *spec; /* as in struct perfctr_events */
	bool optional;	   /* the user did not name it, so it may be left out */
	enum fate fate;
	unsigned int pass;
	struct needs *needs; /* needs.c looks them up at first use */
};

struct plan {
	struct stat_event *events;
	unsigned int nr_events, nr_passes;
	unsigned int first_topdown, nr_topdown;
	struct selection selection;  /* the metrics of -M, and of top-down with level 2 */
	unsigned int first_selected; /* the first of their events */
	bool multiplex;		     /* on request, or since those events don't fit at once */
	char *no_hardware;	     /* why every hardware event was left out, or NULL */
	bool smt_unsafe;	     /* an event was left out for the sake of the sibling thread */
	bool settled; /* every pass was accepted, so no event may move or drop out any more */
};

static inline bool in_pass(const struct stat_event *event, unsigned int pass)
{
	return event->fate == PLANNED && event->pass == pass;
}

/* An event outside braces is a group of one. A group is known by the index of its first event. */
unsigned int first_of_group(const struct plan *plan, unsigned int index);
unsigned int group_size(const struct plan *plan, unsigned int group);

/* Whether a pass that has no room for the event `refused` has none for this later group either. */
bool needs_as_much(struct plan *plan, unsigned int group, unsigned int refused,
		   enum perfctr_reason reason);

/* Exits, with the reason, if an event that the user named is unknown or fits into no pass. */
void plan_make(struct plan *plan, const struct stat_options *options);

/* Calls run_open() for the events of one pass. Returns 0, or a negative errno with its reason. */
int plan_open(struct plan *plan, unsigned int pass, const struct stat_options *options,
	      struct run *run, struct perfctr_error *error);

/* sheet.c */

/* One event on one CPU, thread or core type, or in all. */
struct cell {
	long double value;   /* the mean of the runs; this type holds any 64-bit count exactly */
	long double squares; /* the sum of the squared distances from it */
	uint64_t count, enabled, running; /* as in struct perfctr_value, summed over the runs */
	unsigned int runs;		  /* that gave a value */
	unsigned int unknown_runs;	  /* in which a multiplexed event never had a counter */
	uint32_t marks;
};

struct sheet_row {
	int id;		    /* as in struct perfctr_row */
	char *label;	    /* NULL for the total */
	struct cell *cells; /* one for each event of the plan */
};

/* Initialise nr_events and zero the rest. The rows are in order of id, with -1 last. */
struct sheet {
	unsigned int nr_events, nr_rows;
	struct sheet_row *rows;
	struct cell elapsed, user, system; /* in ns; the last two only for a counted command */
};

void cell_add_run(struct cell *cell, long double value);

/* The standard error of the mean, which is the spread that perf shows. */
double cell_spread(const struct cell *cell);

/* Adds a table of the events in `pass` to a sheet of running totals. */
void sheet_add_table(struct sheet *sheet, const struct perfctr_table *table,
		     const struct plan *plan, unsigned int pass,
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

/* Returns false if one of the top-down events has no value. */
bool topdown_metrics(const struct plan *plan, const struct sheet_row *row,
		     struct metric metrics[NR_TOPDOWN_METRICS]);

/* One of the plan's selection. Its value is NaN if an input has none, or it divides by zero. */
struct metric selected_metric(const struct plan *plan, const struct sheet *sheet,
			      const struct sheet_row *row, const struct measure *measure);

/* report.c */

/* What perfctr itself knows to be missing from the results. The table explains each. */
#define FLAW_OUTLIVED (1U << 0)	    /* the command ended before some of its descendants */
#define FLAW_CUT_SHORT (1U << 1)    /* one of several runs was killed, interrupted, or failed */
#define FLAW_PASS_NOT_RUN (1U << 2) /* the runs ended before every pass had one */

struct report {
	FILE *out;
	const struct stat_options *options;
	const struct plan *plan;
	const struct sheet *sheet;
	uint64_t time_ns;   /* with -I, the end of the interval since the start */
	bool continued;	    /* an earlier interval was printed */
	unsigned int flaws; /* FLAW_* */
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
	const char *marks;     /* "", "estimated", "partial" or both */
	bool metric_estimated; /* the value is no estimate, but another input of its metric is */
};

/* table.c */
void table_begin(const struct report *report);
void table_print_line(const struct report *report, const struct line *line);
void table_end(const struct report *report);

/* csv.c and json.c */
void csv_print_line(const struct report *report, const struct line *line);
void json_print_line(const struct report *report, const struct line *line);

#endif
