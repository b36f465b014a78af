// SPDX-License-Identifier: LGPL-2.1-or-later
/* Begins and ends a recording's file, or with --switch-output each of its files. */
#include <stdlib.h>
#include <unistd.h>

#include "recording.h"

static bool begin_file(struct recording *recording, struct output *output)
{
	const struct perf_description description = {
		.request = recording->request,
		.plan = &recording->plan,
		.info = &recording->info,
		.kernel_build_ids = recording->kernel && recording->binaries,
	};
	uint64_t interval = recording->request->switch_output.interval_ns;

	output->file = perf_file_start(output->destination, &description);
	describe_kernel(recording, output->file);
	if (!recording->request->tail_synthesize)
		describe_tasks(recording, output->file);
	recording->switch_ns = interval ? now_ns() + interval : 0;
	return perf_file_flush(output->file);
}

bool files_begin(struct recording *recording)
{
	return begin_file(recording, &recording->current);
}

void files_complete(struct recording *recording)
{
	route_complete(recording);
	if (recording->request->tail_synthesize)
		describe_tasks(recording, recording->current.file);
	perf_file_flush(recording->current.file);
}

static void write_build_ids(struct recording *recording)
{
	struct blob ids;
	FILE *out = blob_open(&ids);

	if (recording->kernel)
		put_kernel_build_ids(out);
	binaries_put_ids(recording->binaries, out);
	blob_close(out);
	perf_file_put_build_ids(recording->current.file, &ids);
	free(ids.bytes);
}

static void remove_oldest_file(struct recording *recording, const char *newest)
{
	unsigned int max_files = recording->request->switch_output.max_files;
	struct word_list *files = &recording->finished;

	if (!max_files)
		return;
	word_list_add(files, newest);
	if (files->nr <= max_files)
		return;
	unlink(files->word[0]);
	free(files->word[0]);
	memmove(files->word, files->word + 1, --files->nr * sizeof(*files->word));
}

void files_close(struct recording *recording)
{
	struct destination *destination = recording->current.destination;
	struct perf_file *file = recording->current.file;
	struct summary *summary = &recording->summary;

	if (recording->binaries)
		write_build_ids(recording);
	summary->write_failed |= !perf_file_flush(file);
	summary->write_failed |= !destination_close(destination);
	summary->samples += perf_file_samples(file);
	summary->lost += perf_file_dropped(file);
	perf_file_free(file);

	if (!recording->request->timestamp_name)
		return;
	if (destination_add_timestamp(destination))
		remove_oldest_file(recording, destination->name);
	else
		recording->cannot_switch = true;
}

/*
 * What is still in the rings once the next file knows of all that exists goes to the old file, and
 * if it gives names, to both. So each sample finds its names in its own file.
 */
static void switch_files(struct recording *recording)
{
	struct output *current = &recording->current, *next = &recording->next;
	const struct record_sink sink = route_sink(recording);

	next->destination = destination_open_next(current->destination);
	if (!next->destination) {
		warnx("the rest of the recording goes to %s", current->destination->name);
		recording->cannot_switch = true;
		recording->switch_ns = 0;
		return;
	}
	route_drain(recording);
	if (recording->kernel)
		kernel_code_update(recording->kernel, &sink);
	begin_file(recording, next);
	route_drain(recording);
	files_complete(recording);
	files_close(recording);
	notice(recording->request, "finished %s", current->destination->name);

	destination_free(current->destination);
	*current = *next;
	*next = (struct output){ 0 };
	destination_publish(current->destination);
}

void files_switch_if_due(struct recording *recording)
{
	const struct perf_file *file = recording->current.file;
	uint64_t size = recording->request->switch_output.size;
	bool is_due = recording->run.workload.got_kept_signal;

	recording->run.workload.got_kept_signal = false;
	is_due |= recording->switch_ns && now_ns() >= recording->switch_ns;
	/* With a very small size, a file's own start would call for the next one. */
	is_due |= size && perf_file_size(file) >= size &&
		  perf_file_samples(file) + perf_file_dropped(file);
	if (recording->cannot_switch || recording->summary.write_failed)
		recording->switch_ns = 0;
	else if (is_due)
		switch_files(recording);
}
