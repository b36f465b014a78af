// SPDX-License-Identifier: LGPL-2.1-or-later
/* The memory of --overwrite. A record that starts near its end runs on into some spare room. */
#include <stdlib.h>

#include "backlog.h"

void backlog_init(struct backlog *backlog, size_t size)
{
	*backlog = (struct backlog){ .bytes = must(malloc(size + UINT16_MAX)), .size = size };
}

static const struct perf_event_header *take_oldest(struct backlog *backlog)
{
	const struct perf_event_header *record =
		(const void *)(backlog->bytes + backlog->tail % backlog->size);

	backlog->tail += record->size;
	return record;
}

void backlog_add(struct backlog *backlog, const struct perf_event_header *record)
{
	while (backlog->tail < backlog->head &&
	       backlog->head + record->size > backlog->tail + backlog->size)
		backlog->overwritten += take_oldest(backlog)->type == PERF_RECORD_SAMPLE;
	memcpy(backlog->bytes + backlog->head % backlog->size, record, record->size);
	backlog->head += record->size;
}

void backlog_empty(struct backlog *backlog, const struct record_sink *sink)
{
	while (backlog->tail < backlog->head)
		sink_take(sink, take_oldest(backlog));
}
