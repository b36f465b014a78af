/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writing a perf.data file. The format is in Linux's perf.data-file-format.txt. */
#ifndef PERFCTR_PERF_FILE_H
#define PERFCTR_PERF_FILE_H

#include <stdbool.h>
#include <stdio.h>
#include <linux/perf_event.h>

#include <perfctr.h>

/* Tells perf that no later record is older than those before the previous such mark. */
#define PERF_RECORD_FINISHED_ROUND 68

#define PERF_MAX_FEATURES 16

struct perf_section {
	uint64_t offset, size;
};

struct perf_file_header {
	char magic[8];
	uint64_t size, attr_size;
	struct perf_section attrs, data, unused;
	uint64_t features[4];
};

/* What a recording says about itself. */
struct perf_description {
	const struct perfctr_events *events;
	const struct perfctr_options *options;
	const struct perfctr_info *info;
};

/* Everything that comes before the data, and the table of features, which must follow it. */
struct perf_preamble {
	struct perf_file_header header;
	char *bytes; /* from offset 0, with room for the header; the caller frees it */
	size_t size;
	struct perf_section features[PERF_MAX_FEATURES];
	unsigned int nr_features;
};

static inline bool perf_event_is_precise(const struct perfctr_event *event)
{
	return event->flags & PERFCTR_EVENT_PRECISE || event->type == PERFCTR_TYPE_MEMORY;
}

/* perf_header.c. Returns 0 or a negative errno. */
int perf_preamble_build(struct perf_preamble *preamble, const struct perf_description *description);

/*
 * perf_file.c. These say what went wrong themselves. The file is whole after every flush, and a
 * write that fails leaves it so, with as many records as there was room for.
 */
struct perf_file;

/* An earlier file at `path` stays untouched for now. */
struct perf_file *perf_file_create(const char *path, const struct perf_description *description);

/* Renames an earlier file to path.old. Returns this one's name: another, if that failed. */
const char *perf_file_publish(struct perf_file *file);

void perf_file_append(struct perf_file *file, const struct perf_event_header *record);

/* False once any write has failed; later records are then dropped. */
bool perf_file_flush(struct perf_file *file);

/* The samples that reached the file, and those that were appended but found no room. */
uint64_t perf_file_samples(const struct perf_file *file);
uint64_t perf_file_dropped(const struct perf_file *file);

/* Removes a file that was never published. False if any write failed. */
bool perf_file_close(struct perf_file *file);

/* perf_maps.c: records for what existed before the recording began. */
struct perf_synthesis {
	struct perf_file *file;
	uint64_t sample_type;
	bool data_maps;
};

/* `pid` may name any thread of the process. */
void perf_describe_process(const struct perf_synthesis *out, pid_t pid);
void perf_describe_all_processes(const struct perf_synthesis *out);

/* False if the kernel hides its addresses from this user. */
bool perf_describe_kernel(const struct perf_synthesis *out);

#endif
