/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Describes the events as perf would have opened them. */
#ifndef ATTRS_H
#define ATTRS_H

#include "encode.h"
#include "perf_format.h"
#include "plan.h"

/* What a file says of its recording. */
struct perf_description {
	const struct record_request *request;
	const struct plan *plan;
	const struct perfctr_info *info;
	bool kernel_build_ids; /* list the ids of the kernel and its modules */
};

/* perf refuses an attribute that is longer than its own. This is the oldest size with our fields. */
#define ATTR_SIZE PERF_ATTR_SIZE_VER3

/* Writes an event's struct perf_event_attr in `size` bytes, which are at least ATTR_SIZE. */
void put_attr(FILE *out, const struct perf_description *description, unsigned int index,
	      size_t size);

/* FEATURE_EVENT_DESC, and FEATURE_GROUP_DESC, which is empty if there is no group. */
void put_event_names(FILE *out, const struct perf_description *description);
void put_groups(FILE *out, const struct perf_description *description);

#endif
