/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A measure is a metric made ready to count: its whole formula, and the events in that. */
#ifndef METRICS_MEASURE_H
#define METRICS_MEASURE_H

#include "catalog.h"
#include "formula.h"

struct measure_input {
	char *text;		    /* the event, as -e takes it */
	struct perfctr_event event; /* what that parses to */
	unsigned int number;	    /* among the formula's inputs */
	unsigned int place;	    /* among all the events to count; the schedule sets it */
};

struct measure {
	char *label;	  /* its unit and name, as perf shows them */
	const char *name; /* the end of the label */
	double scale;
	bool is_share;	   /* one of top-down's, which is shown as a percentage */
	bool uses_seconds; /* duration_time */
	bool uses_machine; /* a #constant, which is this machine's */
	struct measure_input *inputs;
	unsigned int nr_inputs;

	struct formula formula;
	int root;
	unsigned int nr_names; /* the formula's inputs, with those of its dead branches */
};

/*
 * Returns NULL, or else the reason why the CPU type can't count the metric, for the caller to free.
 * Either way the measure must be freed.
 */
char *measure_make(struct measure *measure, const struct catalog *catalog,
		   const struct perfctr_metric *metric);
void measure_free(struct measure *measure);

/* `counts` has a value for each of measure->inputs. NaN if the formula divides by zero. */
double measure_value(const struct measure *measure, const double *counts, double seconds);

#endif
