// SPDX-License-Identifier: LGPL-2.1-or-later
/* One recording: copies the rings of a run into a perf.data file. */
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "perf_file.h"
#include "record.h"
#include "run.h"

#define DEFAULT_FREQUENCY 4000
#define BASE_FIELDS                                                           \
	(PERFCTR_SAMPLE_IDENTIFIER | PERFCTR_SAMPLE_IP | PERFCTR_SAMPLE_TID | \
	 PERFCTR_SAMPLE_TIME | PERFCTR_SAMPLE_CPU | PERFCTR_SAMPLE_PERIOD)

/* The most that is missing from the file if we are killed. */
#define FLUSH_INTERVAL NSEC_PER_SEC

/* Longer than a record takes from its timestamp to its ring, even on a preempted virtual CPU. */
#define ROUND_INTERVAL (250 * NSEC_PER_MSEC)

struct totals {
	uint64_t lost, throttled, lost_records;
};

struct recording {
	const struct record_request *request;
	struct perfctr_options options;
	struct perfctr_info info;
	struct run run;
	struct perfctr_reader **readers; /* one for each set */
	struct perf_file *file;
	bool precise, kernel;
	uint64_t round_ns; /* when the last round ended */
};

static void open_sets(struct recording *recording)
{
	const struct record_request *request = recording->request;
	struct perfctr_options *options = &recording->options;
	const char *events = request->events;
	struct perfctr_error error;

	recording->info.size = sizeof(recording->info);
	if (perfctr_get_info(&recording->info, &error))
		die("%s", error.message);

	*options = (struct perfctr_options){
		.size = sizeof(*options),
		.records = PERFCTR_RECORD_TASKS | PERFCTR_RECORD_CODE_MAPS,
		.sample_type = BASE_FIELDS | request->sample_type,
		.period = request->period,
		.frequency = request->frequency,
	};
	if (request->sample_type & PERFCTR_SAMPLE_ADDR)
		options->records |= PERFCTR_RECORD_DATA_MAPS;
	if (!options->period && !options->frequency)
		options->frequency = MIN(DEFAULT_FREQUENCY, recording->info.max_sample_rate);

	if (!run_open(&recording->run, &request->target, events, options, &error))
		return;
	events = request->fall_back ? request->fall_back(request, &error.refusal) : NULL;
	if (!events || run_open(&recording->run, &request->target, events, options, &error))
		die("%s", error.message);
}

static void open_readers(struct recording *recording)
{
	const struct run *run = &recording->run;
	struct perfctr_error error;

	recording->readers = must(calloc(run->nr_sets, sizeof(*recording->readers)));
	for (unsigned int i = 0; i < run->nr_sets; i++) {
		recording->readers[i] = perfctr_reader_open(run->sets[i], recording->request->pages,
							    &error);
		if (!recording->readers[i])
			die("%s", error.message);
	}
}

static void create_file(struct recording *recording)
{
	const struct perf_description description = {
		.events = perfctr_set_events(recording->run.sets[0]),
		.options = &recording->options,
		.info = &recording->info,
	};

	for (unsigned int i = 0; i < description.events->nr; i++) {
		recording->precise |= perf_event_is_precise(&description.events->event[i]);
		recording->kernel |= description.events->event[i].flags & PERFCTR_EVENT_KERNEL;
	}
	/* A limit on file size is then a full disk. The command is forked, and won't inherit this. */
	signal(SIGXFSZ, SIG_IGN);
	recording->file = perf_file_create(recording->request->path ?: "perf.data", &description);
	if (!recording->file)
		exit(EXIT_PERFCTR);
}

/* The rings are mapped by now, so that whatever this misses comes from the module. */
static void describe_what_runs(struct recording *recording)
{
	const struct target *target = &recording->request->target;
	const struct perf_synthesis out = {
		.file = recording->file,
		.sample_type = recording->options.sample_type,
		.data_maps = recording->options.records & PERFCTR_RECORD_DATA_MAPS,
	};

	if (recording->kernel && !perf_describe_kernel(&out))
		warnx("/proc/kallsyms hides the kernel's addresses, so its samples will have no names: see kernel.kptr_restrict");
	if (target->kind == PERFCTR_TARGET_CPUS)
		perf_describe_all_processes(&out);
	for (unsigned int i = 0; i < target->nr_ids; i++)
		perf_describe_process(&out, target->ids[i]);
}

/*
 * At the end of a round perf sorts and processes all that is older than the round before. A PEBS
 * sample may wait for its batch without limit, so such a recording is one round.
 */
static void end_round(struct recording *recording, uint64_t pass_start)
{
	static const struct perf_event_header mark = { PERF_RECORD_FINISHED_ROUND, 0,
						       sizeof(mark) };

	if (recording->precise || pass_start < recording->round_ns + ROUND_INTERVAL)
		return;
	perf_file_append(recording->file, &mark);
	recording->round_ns = now_ns();
}

/* False once the file takes no more. */
static bool copy_records(struct recording *recording)
{
	const struct perf_event_header *record;
	uint64_t start = now_ns();
	bool any = false;
	int ret;

	for (unsigned int i = 0; i < recording->run.nr_sets; i++) {
		while ((ret = perfctr_reader_next(recording->readers[i], &record))) {
			if (ret < 0) {
				warnx("skipped part of a ring: %s", strerror(-ret));
				continue;
			}
			perf_file_append(recording->file, record);
			any = true;
		}
	}
	if (any)
		end_round(recording, start);
	return perf_file_flush(recording->file);
}

/* When the file is full, sampling stops, but the command is left to finish its work. */
static void copy_until_done(struct recording *recording)
{
	struct run *run = &recording->run;
	bool sampling = true;

	while (run_wait(run, now_ns() + FLUSH_INTERVAL) != RUN_DONE) {
		if (copy_records(recording) || !sampling)
			continue;
		sampling = false;
		for (unsigned int i = 0; i < run->nr_sets; i++)
			perfctr_stop(run->sets[i]);
		if (!run->target->command)
			break;
	}
	copy_records(recording);
}

static struct totals read_totals(const struct run *run)
{
	struct totals totals = { 0 };

	for (unsigned int i = 0; i < run->nr_sets; i++) {
		struct perfctr_table *table;
		int ret = perfctr_read_table(run->sets[i], PERFCTR_SPLIT_NONE, &table);

		if (ret)
			die("cannot read the totals: %s", strerror(-ret));
		for (unsigned int event = 0; event < table->nr_events; event++) {
			totals.lost += table->values[event].lost;
			totals.throttled += table->values[event].throttled;
		}
		totals.lost_records += table->lost_records;
		perfctr_table_free(table);
	}
	return totals;
}

static void print_shell_word(const char *word)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./,:@%";

	if (!word[strspn(word, plain)]) {
		fputs(word, stderr);
		return;
	}
	fputc('\'', stderr);
	for (; *word; word++)
		if (*word == '\'')
			fputs("'\\''", stderr);
		else
			fputc(*word, stderr);
	fputc('\'', stderr);
}

static void summarise(const struct recording *recording, const char *path, uint64_t lost_before)
{
	struct totals totals = read_totals(&recording->run);
	uint64_t samples = perf_file_samples(recording->file);

	if (totals.lost_records > lost_before)
		warnx("%" PRIu64
		      " records of tasks and mappings found no room, so names may be missing: try a larger -m",
		      totals.lost_records - lost_before);
	fprintf(stderr,
		"perfctr: %" PRIu64 " sample%s, %" PRIu64 " lost, %" PRIu64
		" throttled; view with: %s -i ",
		samples, samples == 1 ? "" : "s", totals.lost + perf_file_dropped(recording->file),
		totals.throttled, recording->request->viewer);
	print_shell_word(path);
	fputc('\n', stderr);
}

int record_run(const struct record_request *request)
{
	struct recording recording = { .request = request };
	uint64_t lost_before;
	int status;

	open_sets(&recording);
	open_readers(&recording);
	/* What happened before there were rings is read from /proc, or is no part of the run. */
	lost_before = read_totals(&recording.run).lost_records;
	create_file(&recording);
	describe_what_runs(&recording);

	status = perf_file_flush(recording.file) ? run_start(&recording.run) : EXIT_PERFCTR;
	if (!status) {
		const char *path = perf_file_publish(recording.file);

		recording.round_ns = now_ns();
		copy_until_done(&recording);
		summarise(&recording, path, lost_before);
	}
	if (!perf_file_close(recording.file))
		status = EXIT_PERFCTR;

	for (unsigned int i = 0; i < recording.run.nr_sets; i++)
		perfctr_reader_close(recording.readers[i]);
	free(recording.readers);
	run_close(&recording.run);
	return status ?: workload_pass_status(recording.run.workload.status);
}
