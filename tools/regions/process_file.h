/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads and checks the file of one process. */
#ifndef REGIONS_PROCESS_FILE_H
#define REGIONS_PROCESS_FILE_H

#include "regions/format.h"
#include "tool.h"

/* The pointers are into `data`. Each record is whole, and each text ends within it. */
struct process_file {
	const char *path;
	char *data;
	char *damage; /* what is wrong with it, or NULL. The records before that are still given */
	bool in_use;  /* its process is still running */
	const struct regions_header *header; /* NULL if even that can't be used */
	const struct regions_event *events[PERFCTR_MAX_EVENTS];
	const struct regions_thread **threads;
	const struct regions_region **regions;
	unsigned int nr_events, nr_threads, nr_regions;
};

void process_file_read(struct process_file *file, const char *path);
void process_file_free(struct process_file *file);

static inline const char *event_name(const struct regions_event *event)
{
	return (const char *)(event + 1);
}

static inline const char *region_name(const struct process_file *file,
				      const struct regions_region *region)
{
	return (const char *)region + regions_name_offset(file->nr_events);
}

/* Such as "rank 2 (solver, pid 4711 on node7)", for the caller to free. */
char *process_label(const struct regions_header *header);

#endif
