/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The metrics of -M, which are computed from a region's counts. */
#ifndef REGIONS_DERIVED_H
#define REGIONS_DERIVED_H

#include "metrics/selection.h"
#include "process_file.h"

/* Set `names`, which may be NULL, and zero the rest. */
struct derived {
	const char *names;
	struct selection selection; /* each input's place is its index among the files' events */
	unsigned int clock;	    /* the event that stands in for duration_time */
	char *cpu_type;
};

/* Before a run: appends to the list those of the metrics' events that it lacks. */
void derived_add_events(struct derived *derived, char **list);

/* Finds the metrics' inputs among the events of the first file. Exits if one is missing. */
void derived_find_inputs(struct derived *derived, const struct process_file *file);

/* Exits if a formula would be wrong for the machine that wrote this file. */
void derived_check_machine(const struct derived *derived, const struct regions_header *header);

/* Both arrays have an element for each event. The value is NaN if it is unknown. */
double derived_value(const struct derived *derived, unsigned int metric, const long double *counts,
		     const uint32_t *marks);
uint32_t derived_marks(const struct derived *derived, unsigned int metric, const uint32_t *marks);

bool counts_nanoseconds(const struct perfctr_event *event);

#endif
