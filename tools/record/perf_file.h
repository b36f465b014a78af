/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Writes a perf.data file. perf can open it after every flush. If a write fails, these functions
 * say so once, keep the records that fitted, and drop all later ones.
 */
#ifndef PERF_FILE_H
#define PERF_FILE_H

#include "perf_header.h"

struct perf_file;

/* `fd` is empty and seekable, and stays the caller's. `name` is for messages. */
struct perf_file *perf_file_start(int fd, const char *name,
				  const struct perf_description *description);

void perf_file_append(struct perf_file *file, const struct perf_event_header *record);

/* Returns false once any write has failed. */
bool perf_file_flush(struct perf_file *file);

/* Gives a feature contents that are known only at the end. No record may be appended afterwards. */
void perf_file_replace_feature(struct perf_file *file, enum perf_feature feature, const void *bytes,
			       size_t size);

/* The samples that reached the file, and those that were appended but found no room. */
uint64_t perf_file_samples(const struct perf_file *file);
uint64_t perf_file_dropped(const struct perf_file *file);

void perf_file_free(struct perf_file *file);

#endif
