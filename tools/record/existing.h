/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Records for the tasks and mappings that existed before a recording began, made from /proc. */
#ifndef EXISTING_H
#define EXISTING_H

#include "perf_format.h"

/* Where the records go. */
struct record_sink {
	void (*take)(void *context, const struct perf_event_header *record);
	void *context;
	bool data_maps; /* it also wants the mappings that hold no code */
};

/* `pid` may name any thread of the process. */
void describe_process(const struct record_sink *sink, pid_t pid);
void describe_all_processes(const struct record_sink *sink);

/* Returns false if the kernel hides its addresses from this user. */
bool describe_kernel(const struct record_sink *sink);

#endif
