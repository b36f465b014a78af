/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The structures of a perf.data file. Linux describes them in perf.data-file-format.txt. */
#ifndef PERF_FORMAT_H
#define PERF_FORMAT_H

#include <limits.h>
#include <string.h>
#include <time.h>
#include <linux/perf_event.h>

#include "tool.h"

/* The records that perf's tools add to the kernel's. */
#define PERF_RECORD_HEADER_ATTR 64
#define PERF_RECORD_HEADER_EVENT_TYPE 65 /* obsolete: perf skips it */
#define PERF_RECORD_HEADER_FEATURE 80
#define PERF_RECORD_COMPRESSED 81

/* Tells perf that no later record is older than those before the previous record of this type. */
#define PERF_RECORD_FINISHED_ROUND 68

enum perf_feature {
	FEATURE_BUILD_ID = 2,
	FEATURE_HOSTNAME = 3,
	FEATURE_OSRELEASE = 4,
	FEATURE_VERSION = 5,
	FEATURE_ARCH = 6,
	FEATURE_NRCPUS = 7,
	FEATURE_CPUDESC = 8,
	FEATURE_CPUID = 9,
	FEATURE_TOTAL_MEM = 10,
	FEATURE_CMDLINE = 11,
	FEATURE_EVENT_DESC = 12,
	FEATURE_CPU_TOPOLOGY = 13,
	FEATURE_NUMA_TOPOLOGY = 14,
	FEATURE_PMU_MAPPINGS = 16,
	FEATURE_GROUP_DESC = 17,
	FEATURE_CACHE = 20,
	FEATURE_SAMPLE_TIME = 21,
	FEATURE_MEM_TOPOLOGY = 22,
	FEATURE_CLOCKID = 23,
	FEATURE_COMPRESSED = 27,
	FEATURE_CLOCK_DATA = 29,
	FEATURE_HYBRID_TOPOLOGY = 30,
	NR_FEATURES = 32, /* in a pipe this number marks the end of the features */
};

struct perf_section {
	uint64_t offset, size;
};

struct perf_file_header {
	char magic[8];
	uint64_t size, attr_size;
	struct perf_section attrs, data, unused;
	uint64_t features[4]; /* bit N: the file has a section for feature N */
};

#define BUILD_ID_MAX_SIZE 20

struct build_id {
	uint8_t size; /* 0 if there is no id */
	uint8_t reserved[3];
	uint8_t bytes[BUILD_ID_MAX_SIZE];
};

/* In an MMAP2 record's misc: the record has a build id in place of the device and inode. */
#define MISC_MMAP_BUILD_ID (1 << 14)

/* What every sample of a recording holds. This also decides the layout of the trailer. */
#define BASE_SAMPLE_FIELDS                                                    \
	(PERFCTR_SAMPLE_IDENTIFIER | PERFCTR_SAMPLE_IP | PERFCTR_SAMPLE_TID | \
	 PERFCTR_SAMPLE_TIME | PERFCTR_SAMPLE_CPU | PERFCTR_SAMPLE_PERIOD)

struct sample_start {
	struct perf_event_header header;
	uint64_t id, ip;
	uint32_t pid, tid;
	uint64_t time;
};

/* PERFCTR_READ_FORMAT, in a sample or a READ record. */
struct group_counts {
	uint64_t nr, time_enabled, time_running;
	struct {
		uint64_t value, id;
	} event[PERFCTR_MAX_EVENTS];
};

#define MAX_RECORD_WORDS (UINT16_MAX / sizeof(uint64_t))

/* Where records go next. A record lasts only for the call. */
struct record_sink {
	void (*take)(void *context, const struct perf_event_header *record);
	void *context;
};

static inline void sink_take(const struct record_sink *sink, const void *record)
{
	sink->take(sink->context, record);
}

/* The end of each of the module's records but a sample. */
struct record_trailer {
	uint32_t pid, tid;
	uint64_t time, cpu, id;
};

/* MMAP2. An MMAP record has the fields before `major`, and COMM those before `start`. */
struct mapping_record {
	struct perf_event_header header;
	uint32_t pid, tid;
	uint64_t start, length, offset;
	union {
		struct {
			uint32_t major, minor;
			uint64_t inode, generation;
		};
		struct build_id build_id;
	};
	uint32_t prot, flags;
};

/* Room for any of those three with its name and trailer. */
struct named_record {
	struct mapping_record fields;
	char room[PATH_MAX + sizeof(struct record_trailer)];
};

static inline const char *mapping_name(const struct mapping_record *mapping)
{
	return (const char *)(mapping + 1);
}

static inline const struct record_trailer *record_trailer(const struct perf_event_header *record)
{
	return (const struct record_trailer *)((const char *)record + record->size) - 1;
}

static inline uint64_t record_time(const struct perf_event_header *record)
{
	return record->type == PERF_RECORD_SAMPLE ? ((const struct sample_start *)record)->time :
						    record_trailer(record)->time;
}

static inline uint64_t clock_now(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

/* Puts the name and the trailer after the first `fields_size` bytes, and sets the record's size. */
static inline void finish_named_record(struct named_record *record, size_t fields_size,
				       const char *name, const struct record_trailer *trailer)
{
	size_t length = strnlen(name, PATH_MAX - 1);
	size_t padded = (length / sizeof(uint64_t) + 1) * sizeof(uint64_t);
	char *end = (char *)record + fields_size;

	memset(mempcpy(end, name, length), 0, padded - length);
	memcpy(end + padded, trailer, sizeof(*trailer));
	record->fields.header.size = fields_size + padded + sizeof(*trailer);
}

/* Sends a record of ours that ends in a name. perf applies one with time 0 at once. */
static inline void send_named_record(const struct record_sink *sink, const void *fields,
				     size_t fields_size, const char *name, uint64_t time)
{
	struct named_record record;

	memcpy(&record, fields, fields_size);
	finish_named_record(&record, fields_size, name, &(struct record_trailer){ .time = time });
	sink_take(sink, &record);
}

#endif
