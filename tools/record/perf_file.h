/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Writes a recording. perf can open it after every flush. If a write fails, these functions say so
 * once, keep the records that fitted, and drop all later ones.
 */
#ifndef PERF_FILE_H
#define PERF_FILE_H

#include "container.h"

struct perf_file;

/* `output` is empty, and stays the caller's. */
struct perf_file *perf_file_start(const struct destination *output,
				  const struct perf_description *description);

void perf_file_append(struct perf_file *file, const struct perf_event_header *record);

/* Returns false once any write has failed. */
bool perf_file_flush(struct perf_file *file);

/* Takes the contents of FEATURE_BUILD_ID. No record may be appended afterwards. */
void perf_file_put_build_ids(struct perf_file *file, const struct blob *ids);

/* In bytes, with what waits for the next flush unless that is yet to be compressed. */
uint64_t perf_file_size(const struct perf_file *file);

/* The samples that reached the file, and those that were appended but have not. */
uint64_t perf_file_samples(const struct perf_file *file);
uint64_t perf_file_dropped(const struct perf_file *file);

void perf_file_free(struct perf_file *file);

#endif
