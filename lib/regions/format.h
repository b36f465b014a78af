/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The file that each process writes, and that `perfctr regions` reads: a header, then records.
 *
 * The process counts straight into a shared mapping of the file, so the file is up to date however
 * the process ends. The layout is the same for 32- and 64-bit programs, and little-endian.
 */
#ifndef REGIONS_FORMAT_H
#define REGIONS_FORMAT_H

#include <perfctr.h>

#define REGIONS_MAGIC "PCREGION"
#define REGIONS_VERSION 1
#define REGIONS_SUFFIX ".regions"
#define REGIONS_MAX_FILE_SIZE (1U << 30)

/* Each record starts a cache line, so that threads share none. */
#define REGIONS_ALIGNMENT 64

#define REGIONS_FORKED (1U << 0) /* the process came from a fork, with no exec */
#define REGIONS_EXITED (1U << 1) /* it has called exit() */

/* The process holds an exclusive flock() on its file. Each text ends with a zero. */
struct regions_header {
	char magic[8];
	uint32_t version; /* these two stay where they are in every version */
	uint32_t used;	  /* the bytes of the header and the finished records */
	uint32_t flags;
	int32_t pid;
	int32_t rank, nr_ranks; /* each is -1 if unknown */
	uint32_t failed_threads;
	uint32_t dropped_calls; /* they interrupted another call */
	char run[24];		/* the `perfctr regions` that started it, or empty */
	char host[96], program[64], cpu_type[32];
	char failure[512]; /* why the first of the failed threads stopped counting */
};

/* All the events come first. A thread comes before its regions. */
enum regions_kind {
	REGIONS_EVENT = 1,
	REGIONS_THREAD = 2,
	REGIONS_REGION = 3,
};

struct regions_record {
	uint32_t kind, size;
};

/* The event's name follows. */
struct regions_event {
	struct regions_record record;
	struct perfctr_event event;
};

struct regions_thread {
	struct regions_record record;
	uint32_t number; /* from 0, in the order of the file */
	int32_t tid;
	__aligned_u64 total[]; /* for each event, the sum of its regions' exclusive counts */
};

/*
 * A region is covered while it is open but another is the innermost. Its inclusive count is the sum
 * of the first two fields.
 */
struct regions_value {
	__aligned_u64 exclusive;
	__aligned_u64 inner; /* counted while it was covered, up to the last time that this ended */
	__aligned_u64 offset; /* while it is covered, the true `inner` less the thread's total */
	uint32_t marks;
	uint32_t reserved;
};

/* One name in one thread. The name follows the values, of which each event has one. */
struct regions_region {
	struct regions_record record;
	uint32_t thread;
	uint32_t open; /* the calls that have not ended */
	uint32_t covered;
	uint32_t reserved;
	__aligned_u64 calls;
	__aligned_u64 cut_short; /* the calls that were still open when an outer region ended */
	__aligned_u64 stray_ends;
	struct regions_value value[];
};

static inline size_t regions_name_offset(unsigned int nr_events)
{
	return sizeof(struct regions_region) + nr_events * sizeof(struct regions_value);
}

_Static_assert(sizeof(struct regions_header) == 768 && sizeof(struct regions_event) == 96 &&
		       sizeof(struct regions_thread) == 16 && sizeof(struct regions_value) == 32 &&
		       sizeof(struct regions_region) == 48,
	       "a new layout needs a new REGIONS_VERSION");

#endif
