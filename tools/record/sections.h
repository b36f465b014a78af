/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The feature sections of a perf.data file, which describe the events, the machine and the command. */
#ifndef SECTIONS_H
#define SECTIONS_H

#include "attrs.h"

/* FEATURE_SAMPLE_TIME, which changes as the file grows. */
struct sample_times {
	uint64_t first, last;
};

/* FEATURE_COMPRESSED. */
struct compression {
	uint32_t version, type, level;
	uint32_t ratio;	     /* changes as the file grows */
	uint32_t chunk_size; /* the most that one record holds when it is unpacked */
};

#define COMPRESSION_ZSTD 1
#define COMPRESSION_CHUNK_SIZE (64 * 1024)

/* Fills in a blob for each feature's number. The file has no section for an empty one. */
void features_build(struct blob features[NR_FEATURES], const struct perf_description *description);
void features_free(struct blob features[NR_FEATURES]);

#endif
