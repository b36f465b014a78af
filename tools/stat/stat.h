/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The parts of `perfctr stat`: the report, and through its includes the options, plan and sheet. */
#ifndef STAT_H
#define STAT_H

#include <stdio.h>

#include "sheet.h"

/* metrics.c */

struct metric {
	const char *unit; /* NULL if there is no metric */
	double value;
	int decimals;
	bool percent;
	uint32_t marks; /* of the values that went into it */
};

#define NR_TOPDOWN_METRICS 4
extern const char *const topdown_names[NR_TOPDOWN_METRICS];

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
#define FLAW_OUTLIVED (1U << 0)	     /* the command ended before some of its descendants */
#define FLAW_CUT_SHORT (1U << 1)     /* one of several runs was killed, interrupted, or failed */
#define FLAW_PASS_NOT_RUN (1U << 2)  /* the runs ended before every pass had one */
#define FLAW_NEVER_ENABLED (1U << 3) /* -D kept the counters stopped to the end */

struct report {
	FILE *out;
	const struct stat_options *options;
	const struct plan *plan;
	const struct sheet *sheet;
	uint64_t time_ns;    /* with -I, the end of the interval since the start */
	bool continued;	     /* an earlier interval was printed */
	unsigned int flaws;  /* FLAW_* */
	uint64_t *run_times; /* with --table, the ns of each run */
};

void report_print(const struct report *report);

static inline bool needs_heading(const struct report *report)
{
	return !report->continued || report->options->clear_screen;
}

/* Whether perfctr chose to multiplex, and that has made an estimate. The words say so. */
bool report_took_turns(const struct report *report);
#define TURNS_NOTE "estimated: the events took turns; --passes counts them exactly"

const char *mark_words(uint32_t marks);

/* What one line says, in any format. One with no event holds a metric alone. */
struct line {
	long double value;
	const char *label, *event, *unit;
	const char *cgroup;  /* NULL if there is no column for it */
	const char *missing; /* what stands in place of the value, or NULL */
	int id, decimals;
	enum grouping grouping; /* what the label names */
	unsigned int cpus;	/* that a place's count sums; a column of its own if shows_cpus */
	bool shows_cpus;
	double spread_percent, running_percent;
	uint64_t running_ns;
	struct metric metric;
	const char *marks;     /* "", "estimated", "partial" or both */
	bool metric_estimated; /* the value is no estimate, but another input of its metric is */
};

/* A line with the row's label and cgroup, and nothing else. */
struct line row_line(const struct report *report, const struct sheet_row *row);

/* metric_only.c */

struct metric_column {
	char *title;
	struct metric metric;
};

struct metric_line {
	struct line row; /* with the marks of all the metrics */
	struct metric_column *columns;
	unsigned int nr;
	uint32_t marks;
};

void print_metrics_only(const struct report *report);

/* legend.c. Each returns whether it printed a line. */
bool explain_left_out_events(const struct report *report, const char *prefix);
bool explain_flaws(const struct report *report, const char *prefix);
bool explain_marks(const struct report *report, bool lacks_work);

/* table.c */
void table_begin(const struct report *report);
void table_print_line(const struct report *report, const struct line *line);
void table_print_metrics(const struct report *report, const struct metric_line *line, bool heading);
void table_end(const struct report *report);

/* csv.c and json.c */
void csv_print_line(const struct report *report, const struct line *line);
void csv_print_metrics(const struct report *report, const struct metric_line *line, bool heading);
void json_print_line(const struct report *report, const struct line *line);
void json_print_metrics(const struct report *report, const struct metric_line *line, bool heading);

#endif
