/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Records for the tasks and mappings that existed before a recording began, made from /proc. */
#ifndef EXISTING_H
#define EXISTING_H

#include "perf_format.h"

/* Where the records go, and which are wanted beside the threads' names. */
struct task_sink {
	struct record_sink to;
	bool code_maps, data_maps, namespaces;
};

/* `pid` may name any thread of the process. */
void describe_process(const struct task_sink *sink, pid_t pid);
void describe_all_processes(const struct task_sink *sink);

#endif
