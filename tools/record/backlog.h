/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The memory of --overwrite, in which each new record displaces the oldest ones. */
#ifndef BACKLOG_H
#define BACKLOG_H

#include "perf_format.h"

struct backlog {
	char *bytes; /* the owner frees them */
	size_t size;
	uint64_t head, tail;  /* both only grow */
	uint64_t overwritten; /* samples */
};

void backlog_init(struct backlog *backlog, size_t size);
void backlog_add(struct backlog *backlog, const struct perf_event_header *record);

/* Sends the records from the oldest on, and forgets them. */
void backlog_empty(struct backlog *backlog, const struct record_sink *sink);

#endif
