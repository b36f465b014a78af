// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Takes the records out of the rings. A mapping's record needs its file opened, which is slow on a
 * cold disk or a network, and meanwhile the rings fill. So after a slow one, what the rings hold
 * moves to a queue in memory. Each ring's records keep their order.
 */
#include <stdlib.h>
#include <sys/queue.h>

#include "recording.h"

/* How long mappings may keep us from the rings. */
#define PATIENCE NSEC_PER_MSEC

/* No more is fetched after either. They bound memory, and how long signals and flushes wait. */
#define MAX_QUEUED_BYTES (64 * 1024 * 1024)
#define MAX_FETCHING_NS (2 * NSEC_PER_SEC)

struct queued {
	STAILQ_ENTRY(queued) link;
	struct source source;
	uint64_t record[];
};

struct queue {
	STAILQ_HEAD(, queued) records;
	uint64_t bytes; /* only grows */
	uint64_t fetched_ns;
};

/* NULL at the end of a pass over the source's rings. */
static const struct perf_event_header *next_record(struct source source)
{
	const struct perf_event_header *record;
	int ret;

	while ((ret = perfctr_reader_next(source.reader, &record)) < 0)
		warnx("skipped part of a ring: %s", strerror(-ret));
	return ret ? record : NULL;
}

static void fetch(struct queue *queue, struct source source)
{
	const struct perf_event_header *record;

	while ((record = next_record(source))) {
		struct queued *queued = must(malloc(sizeof(*queued) + record->size));

		queued->source = source;
		memcpy(queued->record, record, record->size);
		STAILQ_INSERT_TAIL(&queue->records, queued, link);
		queue->bytes += sizeof(*queued) + record->size;
	}
}

static void fetch_from_all(struct queue *queue, const struct recording *recording)
{
	if (recording->task_reader)
		fetch(queue, task_source(recording));
	for (unsigned int i = 0; i < recording->run.nr_sets; i++)
		fetch(queue, set_source(recording, i));
	queue->fetched_ns = now_ns();
}

static bool took_long(uint32_t record_type, uint64_t since_ns)
{
	return record_type == PERF_RECORD_MMAP2 && now_ns() - since_ns > PATIENCE;
}

static bool may_fetch(const struct queue *queue, const struct recording *recording)
{
	return queue->bytes < MAX_QUEUED_BYTES &&
	       queue->fetched_ns - recording->drain_ns < MAX_FETCHING_NS;
}

static void finish_through_queue(struct recording *recording, struct source source,
				 record_taker *take)
{
	struct queue queue = { .records = STAILQ_HEAD_INITIALIZER(queue.records) };
	struct queued *queued;

	/* The rest of the pass that is under way, and then what has come since it began. */
	fetch(&queue, source);
	fetch_from_all(&queue, recording);
	while ((queued = STAILQ_FIRST(&queue.records))) {
		const struct perf_event_header *record = (const void *)queued->record;

		STAILQ_REMOVE_HEAD(&queue.records, link);
		take(recording, queued->source, record);
		if (may_fetch(&queue, recording) && took_long(record->type, queue.fetched_ns))
			fetch_from_all(&queue, recording);
		free(queued);
	}
}

bool intake_drain(struct recording *recording, struct source source, record_taker *take)
{
	const struct perf_event_header *record;
	uint64_t began_ns = now_ns();
	bool any = false;

	while ((record = next_record(source))) {
		any = true;
		take(recording, source, record);
		if (recording->binaries && took_long(record->type, began_ns)) {
			finish_through_queue(recording, source, take);
			break;
		}
	}
	return any;
}
