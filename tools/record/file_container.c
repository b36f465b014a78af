// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * perf's file format: header, event attributes, feature sections, records, table of the sections.
 *
 * Only that short table has to follow the records. New records, and a new table, are written after
 * the table that the header points to, so that the file stays whole meanwhile. A commit then turns
 * the old table into a record that perf skips, and moves the header's end of the records. The file
 * therefore opens while it grows, after a kill, and on a full disk.
 */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "container.h"

struct file_container {
	struct container base; /* first: the operations cast it to this struct */
	struct perf_file_header header;
	struct perf_section table[NR_FEATURES];
	size_t table_size;
	uint64_t end; /* of the records, committed or not; a table follows there */
};

/* Returns how much was written. */
static size_t write_at(struct file_container *file, const void *bytes, size_t size, uint64_t offset)
{
	size_t done = 0;

	while (done < size) {
		ssize_t ret = pwrite(file->base.output->fd, (const char *)bytes + done, size - done,
				     offset + done);

		if (ret < 0 && errno == EINTR)
			continue;
		if (ret <= 0) {
			container_fail(&file->base);
			break;
		}
		done += ret;
	}
	return done;
}

static uint64_t committed_end(const struct file_container *file)
{
	return file->header.data.offset + file->header.data.size;
}

/* The table's entry for a feature that the file has. */
static struct perf_section *section_of(struct file_container *file, enum perf_feature feature)
{
	uint64_t earlier = file->header.features[0] & ((1ULL << feature) - 1);

	return &file->table[__builtin_popcountll(earlier)];
}

static size_t put_records(struct container *container, const char *records, size_t size)
{
	struct file_container *file = (struct file_container *)container;
	bool keeps_table = file->header.data.size && file->end == committed_end(file);
	uint64_t start = file->end + (keeps_table ? file->table_size : 0);
	size_t written;

	if (container->failed)
		return 0;
	written = write_at(file, records, size, start);
	if (written == size)
		written += write_at(file, file->table, file->table_size, start + size);

	/* After a short write the table overwrites the last records, and so needs no new space. */
	if (container->failed)
		size = written > file->table_size ?
			       whole_records(records, written - file->table_size) :
			       0;
	if (size)
		file->end = start + size;
	container->size = file->end + file->table_size;
	if (container->failed && !ftruncate(container->output->fd, container->size))
		write_at(file, file->table, file->table_size, file->end);
	return size;
}

static void commit(struct container *container, const struct sample_times *times, uint32_t ratio)
{
	struct file_container *file = (struct file_container *)container;
	const struct perf_event_header skipped = { PERF_RECORD_HEADER_EVENT_TYPE, 0,
						   file->table_size };

	if (file->end == committed_end(file))
		return;
	write_at(file, times, sizeof(*times), section_of(file, FEATURE_SAMPLE_TIME)->offset);
	if (ratio)
		write_at(file, &ratio, sizeof(ratio),
			 section_of(file, FEATURE_COMPRESSED)->offset +
				 offsetof(struct compression, ratio));

	/* Between the next two writes, only the place of the build ids is wrong. */
	if (file->header.data.size &&
	    write_at(file, &skipped, sizeof(skipped), committed_end(file)) < sizeof(skipped))
		return;
	file->header.data.size = file->end - file->header.data.offset;
	write_at(file, &file->header, sizeof(file->header), 0);
}

static void put_build_ids(struct container *container, const struct blob *ids)
{
	struct file_container *file = (struct file_container *)container;
	struct perf_section section = { file->end + file->table_size, ids->size };

	if (container->failed || write_at(file, ids->bytes, ids->size, section.offset) < ids->size)
		return;
	*section_of(file, FEATURE_BUILD_ID) = section;
	write_at(file, file->table, file->table_size, file->end);
}

static void put_attrs(struct file_container *file, FILE *out,
		      const struct perf_description *description)
{
	unsigned int nr = description->plan->nr_events;
	uint64_t ids = ftell(out);

	for (unsigned int i = 0; i < nr; i++)
		put_u64(out, i + 1);

	file->header.attr_size = ATTR_SIZE + sizeof(struct perf_section);
	file->header.attrs = (struct perf_section){ ftell(out), nr * file->header.attr_size };
	for (unsigned int i = 0; i < nr; i++) {
		put_attr(out, description, i, ATTR_SIZE);
		put_u64(out, ids + i * sizeof(uint64_t));
		put_u64(out, sizeof(uint64_t));
	}
}

static void put_sections(struct file_container *file, FILE *out,
			 const struct perf_description *description)
{
	struct perf_section *next = file->table;
	struct blob features[NR_FEATURES];

	features_build(features, description);
	for (unsigned int i = 0; i < NR_FEATURES; i++) {
		/* The build ids come at the end, and need their entry in the table by then. */
		if (!features[i].size && i != FEATURE_BUILD_ID)
			continue;
		file->header.features[0] |= 1ULL << i;
		*next++ = (struct perf_section){ ftell(out), features[i].size };
		if (features[i].size)
			fwrite(features[i].bytes, 1, features[i].size, out);
	}
	file->table_size = (next - file->table) * sizeof(*next);
	features_free(features);
}

struct container *file_container_new(const struct destination *output,
				     const struct perf_description *description)
{
	static const struct container_ops ops = { put_records, commit, put_build_ids };
	struct file_container *file = must(calloc(1, sizeof(*file)));
	struct blob start;
	FILE *out = blob_open(&start);

	file->base = (struct container){ .ops = &ops, .output = output };
	file->header.size = sizeof(file->header);
	memcpy(file->header.magic, "PERFILE2", sizeof(file->header.magic));

	put_zeros(out, sizeof(file->header));
	put_attrs(file, out, description);
	put_sections(file, out, description);
	put_zeros(out, padding_to_word(ftell(out)));
	blob_close(out);

	file->header.data.offset = start.size;
	file->end = start.size;
	write_at(file, start.bytes, start.size, 0);
	free(start.bytes);
	return &file->base;
}
