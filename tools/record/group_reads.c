// SPDX-License-Identifier: LGPL-2.1-or-later
/* Samples that hold their group's counts. */
#include <search.h>
#include <stdlib.h>

#include "group_reads.h"

#define ANY_THREAD UINT32_MAX

/* A thread or a CPU, and its counts at its last sample. */
struct source {
	uint32_t pid, tid;
	uint64_t counts[];
};

struct held {
	uint64_t time;
	struct perf_event_header *record;
};

struct group_reads {
	const struct plan *plan;
	struct record_sink sink;
	bool by_cpu;
	void *sources; /* for tsearch() */
	uint64_t sums[PERFCTR_MAX_EVENTS];
	struct held *held;
	size_t nr_held, room;
};

struct group_reads *group_reads_new(const struct plan *plan, bool by_cpu,
				    const struct record_sink *sink)
{
	struct group_reads *reads = must(calloc(1, sizeof(*reads)));

	*reads = (struct group_reads){ .plan = plan, .sink = *sink, .by_cpu = by_cpu };
	return reads;
}

static int compare_numbers(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static int compare_sources(const void *left, const void *right)
{
	const struct source *a = left, *b = right;

	if (a->pid != b->pid || a->tid == ANY_THREAD)
		return compare_numbers(a->pid, b->pid);
	return compare_numbers(a->tid, b->tid);
}

static struct source *find_source(struct group_reads *reads, uint32_t pid, uint32_t tid)
{
	struct source **found = tfind(&(struct source){ pid, tid }, &reads->sources,
				      compare_sources);

	return found ? *found : NULL;
}

static struct source *find_or_add_source(struct group_reads *reads, uint32_t pid, uint32_t tid)
{
	struct source *source = find_source(reads, pid, tid);

	if (source)
		return source;
	source = must(calloc(1, sizeof(*source) + reads->plan->nr_events * sizeof(uint64_t)));
	source->pid = pid;
	source->tid = tid;
	must(tsearch(source, &reads->sources, compare_sources));
	return source;
}

/* An exit ends a thread. After an exec the process has one thread, with the id of the process. */
static void follow_thread(struct group_reads *reads, const struct perf_event_header *record)
{
	const struct record_trailer *task = record_trailer(record);
	bool exits = record->type == PERF_RECORD_EXIT;
	struct source *source = find_source(reads, task->pid, exits ? task->tid : ANY_THREAD);

	if (source && exits) {
		tdelete(source, &reads->sources, compare_sources);
		free(source);
	} else if (source) {
		source->tid = task->pid;
	}
}

/* Leaves the counts of the event's own group in `counts`, and returns their end. */
static void *put_sums(struct group_reads *reads, struct source *source,
		      const struct planned_event *event, struct group_counts *counts)
{
	unsigned int first_of_set = reads->plan->first_event[event->part], nr = 0;

	for (unsigned int i = 0; i < counts->nr; i++) {
		unsigned int index = first_of_set + i;
		uint64_t value = counts->event[i].value;

		if (reads->plan->events[index].leader != event->leader)
			continue;
		if (value > source->counts[index]) {
			reads->sums[index] += value - source->counts[index];
			source->counts[index] = value;
		}
		counts->event[nr].value = reads->sums[index];
		counts->event[nr++].id = index + 1;
	}
	counts->nr = nr;
	return &counts->event[nr];
}

static void send_sample(struct group_reads *reads, struct sample_start *sample)
{
	const struct planned_event *event = &reads->plan->events[sample->id - 1];
	uint64_t *cpu = (uint64_t *)(sample + 1) + !!(reads->plan->sample_types & PERF_SAMPLE_ADDR);
	struct group_counts *counts = (void *)(cpu + 2); /* after the CPU and the period */
	char *rest = (char *)&counts->event[counts->nr], *to = (char *)counts;
	char *end = (char *)sample + sample->header.size;

	if (event->reads_group)
		to = put_sums(reads,
			      reads->by_cpu ? find_or_add_source(reads, *cpu, 0) :
					      find_or_add_source(reads, sample->pid, sample->tid),
			      event, counts);
	memmove(to, rest, end - rest);
	sample->header.size -= rest - to;
	sink_take(&reads->sink, sample);
}

static void hold(struct group_reads *reads, const struct perf_event_header *record)
{
	if (reads->nr_held == reads->room) {
		reads->room = 2 * reads->room + 1;
		reads->held = must(reallocarray(reads->held, reads->room, sizeof(*reads->held)));
	}
	reads->held[reads->nr_held++] = (struct held){
		record_time(record),
		memcpy(must(malloc(record->size)), record, record->size),
	};
}

bool group_reads_take(struct group_reads *reads, const struct perf_event_header *record)
{
	const struct plan *plan = reads->plan;
	bool is_exec = record->type == PERF_RECORD_COMM &&
		       record->misc & PERF_RECORD_MISC_COMM_EXEC;
	unsigned int part;

	if (!reads->by_cpu && (is_exec || record->type == PERF_RECORD_EXIT))
		hold(reads, record);
	if (record->type != PERF_RECORD_SAMPLE)
		return false;
	part = plan->events[((const struct sample_start *)record)->id - 1].part;
	if (!(plan->parts[part].options.sample_type & PERF_SAMPLE_READ))
		return false;
	hold(reads, record);
	return true;
}

static int compare_times(const void *a, const void *b)
{
	return compare_numbers(((const struct held *)a)->time, ((const struct held *)b)->time);
}

void group_reads_release(struct group_reads *reads, uint64_t time)
{
	size_t done;

	if (!reads->nr_held)
		return;
	qsort(reads->held, reads->nr_held, sizeof(*reads->held), compare_times);
	for (done = 0; done < reads->nr_held && reads->held[done].time <= time; done++) {
		struct perf_event_header *record = reads->held[done].record;

		if (record->type == PERF_RECORD_SAMPLE)
			send_sample(reads, (struct sample_start *)record);
		else
			follow_thread(reads, record);
		free(record);
	}
	reads->nr_held -= done;
	memmove(reads->held, reads->held + done, reads->nr_held * sizeof(*reads->held));
}

void group_reads_restart(struct group_reads *reads)
{
	memset(reads->sums, 0, sizeof(reads->sums));
}

void group_reads_free(struct group_reads *reads)
{
	if (!reads)
		return;
	while (reads->nr_held)
		free(reads->held[--reads->nr_held].record);
	tdestroy(reads->sources, free);
	free(reads->held);
	free(reads);
}
