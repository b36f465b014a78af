// SPDX-License-Identifier: LGPL-2.1-or-later
/* One recording: copies the rings of a run into a perf.data file. */
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "destination.h"
#include "existing.h"
#include "perf_file.h"
#include "record.h"
#include "rings.h"
#include "summary.h"

#define DEFAULT_FREQUENCY 4000

/* The most that is missing from the file if we are killed. */
#define FLUSH_INTERVAL NSEC_PER_SEC

/* Longer than a record takes from its timestamp to its ring, even on a preempted virtual CPU. */
#define ROUND_INTERVAL (250 * NSEC_PER_MSEC)

struct recording {
	const struct record_request *request;
	const char *events;
	struct perfctr_options options;
	struct perfctr_info info;
	struct run run;
	struct perfctr_reader **readers; /* one for each set */
	struct perfctr *task_set;	 /* with -C: see open_task_set() */
	struct perfctr_reader *task_reader;
	struct binaries *binaries; /* NULL with -B */
	struct destination *output;
	struct perf_file *file;
	bool precise;		    /* some event uses PEBS */
	bool samples_kernel;	    /* some event samples kernel mode */
	bool kernel_described;	    /* the kernel showed us its addresses */
	uint64_t round_ns;	    /* when the last round ended */
	uint64_t lost_before_rings; /* records that were written before there were rings */
};

static void choose_options(struct recording *recording)
{
	const struct record_request *request = recording->request;
	struct perfctr_options *options = &recording->options;
	struct perfctr_error error;

	recording->info.size = sizeof(recording->info);
	if (perfctr_get_info(&recording->info, &error))
		die("%s", error.message);

	*options = (struct perfctr_options){
		.size = sizeof(*options),
		.records = PERFCTR_RECORD_TASKS | PERFCTR_RECORD_CODE_MAPS,
		.sample_type = BASE_SAMPLE_FIELDS | request->sample_type,
		.period = request->period,
		.frequency = request->frequency,
	};
	if (request->sample_type & PERFCTR_SAMPLE_ADDR)
		options->records |= PERFCTR_RECORD_DATA_MAPS;

	/* A file's build id must be read before the process, its container or the file is gone. */
	if (!request->no_build_ids)
		options->records |= PERFCTR_RECORD_WAKE_AT_CODE;
	if (!options->period && !options->frequency)
		options->frequency = MIN(DEFAULT_FREQUENCY, recording->info.max_sample_rate);
}

static void open_sets(struct recording *recording)
{
	const struct record_request *request = recording->request;
	struct perfctr_options options = recording->options;
	struct perfctr_error error;

	if (request->target.cpus)
		options.records = 0;
	while (run_open(&recording->run, &request->target, recording->events, &options, &error)) {
		bool may_fall_back = request->fall_back && recording->events == request->events;

		recording->events = may_fall_back ? request->fall_back(request, &error.refusal) :
						    NULL;
		if (!recording->events)
			die("%s", error.message);
	}
}

/* The command has been forked by now, and so keeps the limit that we were given. */
static void allow_more_open_files(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

static void open_sets_and_rings(struct recording *recording)
{
	const struct record_request *request = recording->request;
	unsigned int pages = request->pages ?:
					      rings_default_pages(&request->target, &recording->info);
	struct perfctr_error error;

	/*
	 * Only the module knows how much memory the user has locked elsewhere. A ring can't shrink, so
	 * if the last set finds no room, all of them start again with smaller rings.
	 */
	for (;; pages /= 2) {
		open_sets(recording);
		recording->readers = rings_open(&recording->run, pages, &error);
		if (recording->readers)
			return;
		if (error.code != EPERM || request->pages || pages <= 1)
			break;
		run_close(&recording->run);
	}
	if (error.code == EPERM && request->pages <= 1 && recording->run.nr_sets > 1)
		die("even the smallest rings for %u tasks need more locked memory than RLIMIT_MEMLOCK leaves: name fewer tasks, or raise the limit with 'ulimit -l'",
		    recording->run.nr_sets);
	die("%s", error.message);
}

/*
 * A task can exec on one CPU and be sampled on another. So with -C, the records of tasks and
 * mappings come from a set of their own that covers every CPU, and that never counts.
 */
static void open_task_set(struct recording *recording)
{
	const struct perfctr_options options = {
		.size = sizeof(options),
		.target = PERFCTR_TARGET_CPUS,
		.records = recording->options.records,
		.sample_type = BASE_SAMPLE_FIELDS,
	};
	struct perfctr_error error;

	recording->task_set = perfctr_open("task-clock:u", &options, &error);
	if (recording->task_set)
		recording->task_reader = perfctr_reader_open(recording->task_set,
							     recording->request->pages, &error);
	if (!recording->task_reader)
		die("%s", error.message);
	run_watch(&recording->run, perfctr_fd(recording->task_set));
}

static void start_file(struct recording *recording)
{
	struct perf_description description = {
		.events = perfctr_set_events(recording->run.sets[0]),
		.options = &recording->options,
		.info = &recording->info,
	};

	for (unsigned int i = 0; i < description.events->nr; i++) {
		const struct perfctr_event *event = &description.events->event[i];

		recording->precise |= event_is_precise(event);
		recording->samples_kernel |= event->flags & PERFCTR_EVENT_KERNEL;
	}
	description.kernel_build_ids = recording->samples_kernel && recording->binaries;
	recording->file = perf_file_start(recording->output->fd, recording->output->name,
					  &description);
}

static void write_record(void *context, const struct perf_event_header *record)
{
	struct recording *recording = context;

	if (record->type == PERF_RECORD_MMAP2 && recording->binaries)
		record = binaries_identify(recording->binaries, (const void *)record);
	perf_file_append(recording->file, record);
}

/* The rings exist by now, so the module reports whatever appears during or after this. */
static void describe_what_runs(struct recording *recording)
{
	const struct target *target = &recording->request->target;
	const struct record_sink sink = {
		.take = write_record,
		.context = recording,
		.data_maps = recording->options.records & PERFCTR_RECORD_DATA_MAPS,
	};

	recording->kernel_described = recording->samples_kernel && describe_kernel(&sink);
	if (recording->samples_kernel && !recording->kernel_described)
		warnx("/proc/kallsyms hides the kernel's addresses, so the file can't name kernel functions: that takes CAP_SYSLOG, and kernel.kptr_restrict below 2");
	if (target->kind == PERFCTR_TARGET_CPUS)
		describe_all_processes(&sink);
	for (unsigned int i = 0; i < target->nr_ids; i++)
		describe_process(&sink, target->ids[i]);
}

/*
 * At the end of a round, perf sorts and processes all records that are older than the round before.
 * A PEBS sample can wait in its batch for any length of time, so a precise recording is one round.
 */
static void end_round(struct recording *recording, uint64_t pass_start)
{
	static const struct perf_event_header round_end = { PERF_RECORD_FINISHED_ROUND, 0,
							    sizeof(round_end) };

	if (recording->precise || pass_start < recording->round_ns + ROUND_INTERVAL)
		return;
	perf_file_append(recording->file, &round_end);
	recording->round_ns = now_ns();
}

/* Returns whether the set's rings held any record. */
static bool drain_set(struct recording *recording, struct perfctr_reader *reader)
{
	bool note_samples = recording->binaries && binaries_await_samples(recording->binaries);
	const struct perf_event_header *record;
	const struct perfctr_sample *sample;
	bool any = false;
	int ret;

	while ((ret = perfctr_reader_next(reader, &record))) {
		if (ret < 0) {
			warnx("skipped part of a ring: %s", strerror(-ret));
			continue;
		}
		sample = note_samples ? perfctr_reader_decode(reader, record) : NULL;
		if (sample)
			binaries_note_sample(recording->binaries, sample);
		write_record(recording, record);
		any = true;
	}
	return any;
}

static void drain_rings(struct recording *recording)
{
	uint64_t start = now_ns();
	bool any = recording->task_reader && drain_set(recording, recording->task_reader);

	for (unsigned int i = 0; i < recording->run.nr_sets; i++)
		any |= drain_set(recording, recording->readers[i]);
	if (any)
		end_round(recording, start);
}

static void stop_sampling(struct run *run)
{
	for (unsigned int i = 0; i < run->nr_sets; i++)
		perfctr_stop(run->sets[i]);
}

static void record_until_done(struct recording *recording)
{
	uint64_t next_flush = now_ns() + FLUSH_INTERVAL, deadline = now_ns();
	struct binaries *binaries = recording->binaries;
	struct run *run = &recording->run;

	recording->round_ns = now_ns();
	while (run_wait(run, deadline) != RUN_DONE) {
		drain_rings(recording);
		if (now_ns() >= next_flush) {
			next_flush = now_ns() + FLUSH_INTERVAL;
			if (binaries)
				binaries_cache_sampled(binaries);
			/* When the disk is full, a command is still left to finish its work. */
			if (!perf_file_flush(recording->file)) {
				stop_sampling(run);
				if (!run->target->command)
					break;
			}
		}
		deadline = binaries && binaries_copy_piece(binaries) ? now_ns() : next_flush;
	}
	drain_rings(recording);
	perf_file_flush(recording->file);
}

static void close_sets(struct recording *recording)
{
	perfctr_reader_close(recording->task_reader);
	perfctr_close(recording->task_set);
	rings_close(recording->readers);
	run_close(&recording->run);
}

static struct binaries_result write_build_ids(struct recording *recording)
{
	struct binaries_result result;
	size_t size;
	char *bytes;
	FILE *ids = must(open_memstream(&bytes, &size));

	result = binaries_finish(recording->binaries, recording->kernel_described, ids);
	if (fclose(ids))
		die("out of memory");
	if (size)
		perf_file_replace_feature(recording->file, FEATURE_BUILD_ID, bytes, size);
	free(bytes);
	return result;
}

/* Returns false if the file is incomplete. */
static bool finish_recording(struct recording *recording)
{
	struct summary summary = summary_of_sets(&recording->run, recording->task_set);

	close_sets(recording);
	if (recording->binaries)
		summary.binaries = write_build_ids(recording);
	summary.write_failed = !perf_file_flush(recording->file);
	summary.write_failed |= !destination_close(recording->output);
	summary.samples = perf_file_samples(recording->file);
	summary.lost += perf_file_dropped(recording->file);
	summary.lost_records -= recording->lost_before_rings;
	summary_print(&summary, recording->request->viewer, recording->output->name);
	perf_file_free(recording->file);
	return !summary.write_failed;
}

int make_recording(const struct record_request *request)
{
	struct recording recording = { .request = request, .events = request->events };
	int status;

	choose_options(&recording);
	/* From here on no signal can end us before the temporary file is removed or published. */
	workload_signal_fd();
	recording.output = destination_open(request->path ?: "perf.data");
	if (!request->no_build_ids)
		recording.binaries = binaries_new(request->no_cache ? NULL : cache_open(),
						  request->target.kind == PERFCTR_TARGET_CPUS);
	open_sets_and_rings(&recording);
	allow_more_open_files();
	if (request->target.cpus)
		open_task_set(&recording);

	/* What happened before there were rings is read from /proc, or is no part of the run. */
	recording.lost_before_rings =
		summary_of_sets(&recording.run, recording.task_set).lost_records;
	start_file(&recording);
	describe_what_runs(&recording);

	status = perf_file_flush(recording.file) ? run_start(&recording.run) : EXIT_PERFCTR;
	if (status) {
		close_sets(&recording);
		if (recording.binaries)
			write_build_ids(&recording);
		return status;
	}
	destination_publish(recording.output);
	record_until_done(&recording);
	if (!finish_recording(&recording))
		return EXIT_PERFCTR;
	return workload_pass_status(recording.run.workload.status);
}
