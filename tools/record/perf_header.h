/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The part of a perf.data file that describes the events, the machine and the command line. */
#ifndef PERF_HEADER_H
#define PERF_HEADER_H

#include <stdio.h>

#include "perf_format.h"

#define PERF_MAX_FEATURES 32

struct perf_description {
	const struct perfctr_events *events;
	const struct perfctr_options *options;
	const struct perfctr_info *info;
	bool kernel_build_ids; /* list the ids of the kernel and its modules */
};

struct perf_preamble {
	struct perf_file_header header;
	char *bytes; /* the file up to its records, with zeros for the header; the caller frees it */
	size_t size;

	/* The table of feature sections, which the format places directly after the records. */
	struct perf_section features[PERF_MAX_FEATURES];
	unsigned int nr_features;
};

void perf_preamble_build(struct perf_preamble *preamble,
			 const struct perf_description *description);

/* The table's entry for a feature that the preamble has. */
struct perf_section *perf_preamble_feature(struct perf_preamble *preamble,
					   enum perf_feature feature);

static inline bool event_is_precise(const struct perfctr_event *event)
{
	return event->flags & PERFCTR_EVENT_PRECISE || event->type == PERFCTR_TYPE_MEMORY;
}

#endif
