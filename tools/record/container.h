/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What holds a recording's records: perf's file format, or its pipe format. If a write fails, a
 * container says so once, keeps the records that fitted, and takes no more.
 */
#ifndef CONTAINER_H
#define CONTAINER_H

#include "destination.h"
#include "sections.h"

struct container;

struct container_ops {
	/* Takes whole records. Returns how many of the bytes, from the first, it has kept. */
	size_t (*put)(struct container *container, const char *records, size_t size);

	/* A pipe has neither of the next two. */

	/* Lets perf see all records so far. `ratio` is that of the compression, or 0. */
	void (*commit)(struct container *container, const struct sample_times *times,
		       uint32_t ratio);

	/* Lists the build ids. It follows the last commit. */
	void (*put_build_ids)(struct container *container, const struct blob *ids);
};

struct container {
	const struct container_ops *ops;
	const struct destination *output;
	uint64_t size; /* in bytes, so far */
	bool failed;
};

/* Each writes the start of its format. The caller frees the result with free(). */
struct container *file_container_new(const struct destination *output,
				     const struct perf_description *description);
struct container *pipe_container_new(const struct destination *output,
				     const struct perf_description *description);

static inline void container_fail(struct container *container)
{
	if (!container->failed)
		warn("cannot write %s", container->output->name);
	container->failed = true;
}

/* The length of those records that lie whole in the first `size` bytes. */
static inline size_t whole_records(const char *records, size_t size)
{
	struct perf_event_header header;
	size_t length = 0;

	for (; length + sizeof(header) <= size; length += header.size) {
		memcpy(&header, records + length, sizeof(header));
		if (length + header.size > size)
			break;
	}
	return length;
}

#endif
