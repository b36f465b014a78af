// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The way of a record from its ring to the file. A mapping is tied to its file and a sample is
 * trimmed. Then a sample may wait for its turn in group_reads.c, or for the file's end in backlog.c.
 */
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "cgroup_names.h"
#include "recording.h"
#include "reshape.h"
#include "rings.h"

/* Longer than a record takes from its timestamp to its ring, even on a preempted virtual CPU. */
#define ROUND_INTERVAL (250 * NSEC_PER_MSEC)

/* Whether later samples depend on the record for their names. */
static bool gives_names(const struct perf_event_header *record)
{
	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
	case PERF_RECORD_KSYMBOL:
	case PERF_RECORD_CGROUP:
	case PERF_RECORD_NAMESPACES:
		return true;
	default:
		return false;
	}
}

static void write_to_current(void *context, const struct perf_event_header *record)
{
	struct recording *recording = context;

	perf_file_append(recording->current.file, record);
}

static void deliver(void *context, const struct perf_event_header *record)
{
	struct recording *recording = context;

	if (recording->backlog.bytes && !gives_names(record)) {
		backlog_add(&recording->backlog, record);
		return;
	}
	perf_file_append(recording->current.file, record);
	if (recording->next.file && gives_names(record))
		perf_file_append(recording->next.file, record);
}

/*
 * The kernel tells of each new cgroup or of none: that takes CAP_PERFMON, and a root cgroup that has
 * enabled some controller. If it does, no sample has to wait for a search of the tree.
 */
static void take_news(void *context, const struct perf_event_header *record)
{
	struct recording *recording = context;

	if (record->type == PERF_RECORD_CGROUP)
		recording->named_cgroups = MAX(recording->named_cgroups,
					       *(const uint64_t *)(record + 1));
	deliver(recording, record);
}

struct record_sink route_sink(struct recording *recording)
{
	return (struct record_sink){ deliver, recording };
}

const struct perf_event_header *route_identify(struct recording *recording,
					       const struct perf_event_header *record)
{
	if (record->type != PERF_RECORD_MMAP2 || !recording->binaries)
		return record;
	return binaries_identify(recording->binaries, (const void *)record);
}

static const struct perf_event_header *examine_sample(struct recording *recording,
						      struct perfctr_reader *reader,
						      const struct perf_event_header *record)
{
	const uint64_t examined = PERFCTR_SAMPLE_REGS_USER | PERFCTR_SAMPLE_CGROUP;
	bool note_addresses = recording->binaries && binaries_await_samples(recording->binaries);
	const struct record_sink sink = route_sink(recording);
	const struct perfctr_sample *sample;

	if (!note_addresses && !(recording->plan.sample_types & examined))
		return record;
	sample = perfctr_reader_decode(reader, record);
	if (!sample)
		return record;
	if (note_addresses)
		binaries_note_sample(recording->binaries, sample);
	describe_cgroups_up_to(&sink, &recording->named_cgroups, sample->cgroup);
	return trim_sample(record, sample, recording->plan.user_regs, recording->scratch);
}

static void route_record(struct recording *recording, struct source source,
			 const struct perf_event_header *record)
{
	const struct record_sink sink = route_sink(recording);
	unsigned int first_event = source.first_event;

	if (record->type == PERF_RECORD_READ) {
		split_read_record(record, first_event, &sink);
		return;
	}
	if (record->type == PERF_RECORD_SAMPLE) {
		if (recording->muted >>
			    (first_event + ((const struct sample_start *)record)->id - 1) &
		    1)
			return;
		record = examine_sample(recording, source.reader, record);
	}
	record = renumber_record(route_identify(recording, record), first_event,
				 recording->scratch);
	if (!recording->group_reads || !group_reads_take(recording->group_reads, record))
		deliver(recording, record);
}

/* Sends on what is due by this time, so that perf has it before it processes the samples. */
static void catch_up(struct recording *recording, uint64_t time)
{
	const struct record_sink sink = route_sink(recording);

	if (recording->group_reads)
		group_reads_release(recording->group_reads, time);
	if (recording->kernel)
		kernel_code_update(recording->kernel, &sink);
}

static void end_round(struct recording *recording)
{
	static const struct perf_event_header round_end = { PERF_RECORD_FINISHED_ROUND, 0,
							    sizeof(round_end) };

	catch_up(recording, recording->round_time);
	if (recording->has_rounds)
		perf_file_append(recording->current.file, &round_end);
	recording->round_time = clock_now(recording->request->clock);
	recording->round_ns = now_ns();
}

void route_drain(struct recording *recording)
{
	const struct record_sink sink = { take_news, recording };
	bool round_is_due, any;

	recording->drain_ns = now_ns();
	round_is_due = recording->drain_ns >= recording->round_ns + ROUND_INTERVAL;
	any = recording->task_reader &&
	      intake_drain(recording, task_source(recording), route_record);
	if (recording->news)
		recording->summary.lost_kernel_records += kernel_news_drain(recording->news, &sink);
	for (unsigned int i = 0; i < recording->run.nr_sets; i++)
		any |= intake_drain(recording, set_source(recording, i), route_record);
	if (round_is_due && any)
		end_round(recording);
	else if (round_is_due && recording->group_reads)
		group_reads_release(recording->group_reads, recording->round_time);
}

void route_complete(struct recording *recording)
{
	catch_up(recording, UINT64_MAX);
	if (recording->group_reads)
		group_reads_restart(recording->group_reads);
	backlog_empty(&recording->backlog, &(struct record_sink){ write_to_current, recording });
	recording->summary.overwritten = recording->backlog.overwritten;
}

void route_open(struct recording *recording)
{
	const struct record_request *request = recording->request;
	const struct record_sink sink = route_sink(recording);
	uint64_t ring_size = (uint64_t)(request->pages ?: rings_usual_pages(&recording->plan)) *
			     getpagesize();

	if (recording->plan.sample_types & PERFCTR_SAMPLE_READ)
		recording->group_reads =
			group_reads_new(&recording->plan,
					request->target.kind == PERFCTR_TARGET_CPUS, &sink);
	if (request->overwrite)
		backlog_init(&recording->backlog,
			     MIN(ring_size * recording->info.cpus_online, SIZE_MAX / 2));
	recording->round_time = clock_now(request->clock);
	recording->round_ns = now_ns();
}

void route_close(struct recording *recording)
{
	group_reads_free(recording->group_reads);
	free(recording->backlog.bytes);
}
