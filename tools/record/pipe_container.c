// SPDX-License-Identifier: LGPL-2.1-or-later
/* perf's pipe format: a short header, and then only records. The first ones describe the recording. */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "container.h"

/* In a pipe, perf 6.1 reads an attribute of this size, whatever size it gives for itself. */
#define PIPE_ATTR_SIZE 128

/* Returns how much was written. */
static size_t write_bytes(struct container *container, const char *bytes, size_t size)
{
	struct pollfd room = { container->output->fd, POLLOUT, 0 };
	size_t done = 0;

	while (done < size && !container->failed) {
		ssize_t ret = write(room.fd, bytes + done, size - done);

		if (ret > 0)
			done += ret;
		else if (errno == EAGAIN || errno == EINTR)
			poll(&room, 1, -1);
		else
			container_fail(container);
	}
	container->size += done;
	return done;
}

static size_t put_records(struct container *container, const char *records, size_t size)
{
	size_t written = write_bytes(container, records, size);

	return written == size ? size : whole_records(records, written);
}

static void put_header(FILE *out, uint32_t type, size_t size)
{
	const struct perf_event_header header = { type, 0, sizeof(header) + size };

	fwrite(&header, sizeof(header), 1, out);
}

/* A feature that is too long for a record is left out. */
static void put_feature(FILE *out, enum perf_feature number, const struct blob *contents)
{
	size_t padding = padding_to_word(contents->size);
	size_t size = sizeof(uint64_t) + contents->size + padding;

	if (sizeof(struct perf_event_header) + size > UINT16_MAX)
		return;
	put_header(out, PERF_RECORD_HEADER_FEATURE, size);
	put_u64(out, number);
	fwrite(contents->bytes, 1, contents->size, out);
	put_zeros(out, padding);
}

static void put_features(FILE *out, const struct perf_description *description)
{
	struct blob features[NR_FEATURES];

	features_build(features, description);
	/* perf reads the first two only from a file, and the times are not known yet. */
	for (unsigned int i = 0; i < NR_FEATURES; i++)
		if (features[i].size && i != FEATURE_BUILD_ID && i != FEATURE_CACHE &&
		    i != FEATURE_SAMPLE_TIME)
			put_feature(out, i, &features[i]);
	put_feature(out, NR_FEATURES, &(struct blob){ "", 0 });
	features_free(features);
}

struct container *pipe_container_new(const struct destination *output,
				     const struct perf_description *description)
{
	static const struct container_ops ops = { .put = put_records };
	struct container *container = must(calloc(1, sizeof(*container)));
	struct blob start;
	FILE *out = blob_open(&start);

	*container = (struct container){ .ops = &ops, .output = output };
	fputs("PERFILE2", out);
	put_u64(out, 2 * sizeof(uint64_t)); /* the header's size */
	for (unsigned int i = 0; i < description->plan->nr_events; i++) {
		put_header(out, PERF_RECORD_HEADER_ATTR, PIPE_ATTR_SIZE + sizeof(uint64_t));
		put_attr(out, description, i, PIPE_ATTR_SIZE);
		put_u64(out, i + 1);
	}
	put_features(out, description);
	blob_close(out);

	write_bytes(container, start.bytes, start.size);
	free(start.bytes);
	return container;
}
