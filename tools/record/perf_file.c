// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The layout is: header, event attributes, feature sections, records, table of feature sections.
 * Only that short table has to follow the records, so each flush can write it again and then update
 * the header. The file therefore opens while it grows, after a kill, and on a full disk.
 */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "perf_file.h"

#define BUFFER_SIZE (256 * 1024)

struct perf_file {
	const char *name;
	int fd;
	bool failed;
	uint64_t samples_appended, samples_written;
	uint64_t late_bytes; /* of the feature sections that follow the table */
	struct perf_preamble preamble;
	size_t used;
	char buffer[BUFFER_SIZE + PERF_MAX_FEATURES * sizeof(struct perf_section)];
};

/* Returns how much was written; errno says why if that is not all. */
static size_t write_at(int fd, const void *bytes, size_t size, uint64_t offset)
{
	size_t done = 0;

	while (done < size) {
		ssize_t ret = pwrite(fd, (const char *)bytes + done, size - done, offset + done);

		if (ret < 0 && errno == EINTR)
			continue;
		if (ret <= 0)
			break;
		done += ret;
	}
	return done;
}

static void report_write_error(struct perf_file *file)
{
	if (!file->failed)
		warn("cannot write %s", file->name);
	file->failed = true;
}

static bool write_or_report(struct perf_file *file, const void *bytes, size_t size, uint64_t offset)
{
	if (write_at(file->fd, bytes, size, offset) == size)
		return true;
	report_write_error(file);
	return false;
}

static size_t table_size(const struct perf_file *file)
{
	return file->preamble.nr_features * sizeof(struct perf_section);
}

static uint64_t records_end(const struct perf_file *file)
{
	return file->preamble.header.data.offset + file->preamble.header.data.size;
}

static void write_table(struct perf_file *file)
{
	write_or_report(file, file->preamble.features, table_size(file), records_end(file));
}

/* Of the buffer, `written` bytes reached the disk. Keeps the records that leave the table room. */
static void keep_written_records(struct perf_file *file, size_t written)
{
	size_t offset = 0;

	while (offset < file->used) {
		const struct perf_event_header *record = (const void *)(file->buffer + offset);

		if (offset + record->size + table_size(file) > written)
			break;
		file->samples_written += record->type == PERF_RECORD_SAMPLE;
		offset += record->size;
	}
	file->preamble.header.data.size += offset;
	file->used = 0;
}

bool perf_file_flush(struct perf_file *file)
{
	size_t size = file->used + table_size(file), written;

	if (file->failed || !file->used)
		return !file->failed;

	memcpy(file->buffer + file->used, file->preamble.features, table_size(file));
	written = write_at(file->fd, file->buffer, size, records_end(file));
	if (written < size)
		report_write_error(file);
	keep_written_records(file, written);

	/* After a short write the table overwrites the last records, and so needs no new space. */
	if (written < size && !ftruncate(file->fd, records_end(file) + table_size(file)))
		write_table(file);
	write_or_report(file, &file->preamble.header, sizeof(file->preamble.header), 0);
	return !file->failed;
}

void perf_file_append(struct perf_file *file, const struct perf_event_header *record)
{
	if (file->used + record->size > BUFFER_SIZE)
		perf_file_flush(file);
	file->samples_appended += record->type == PERF_RECORD_SAMPLE;
	if (file->failed)
		return;
	memcpy(file->buffer + file->used, record, record->size);
	file->used += record->size;
}

void perf_file_replace_feature(struct perf_file *file, enum perf_feature feature, const void *bytes,
			       size_t size)
{
	struct perf_section section = { .size = size };

	if (!perf_file_flush(file))
		return;
	section.offset = records_end(file) + table_size(file) + file->late_bytes;
	if (!write_or_report(file, bytes, size, section.offset))
		return;
	file->late_bytes += size;
	*perf_preamble_feature(&file->preamble, feature) = section;
	write_table(file);
}

struct perf_file *perf_file_start(int fd, const char *name,
				  const struct perf_description *description)
{
	static const struct perf_event_header first = { PERF_RECORD_FINISHED_ROUND, 0,
							sizeof(first) };
	struct perf_file *file = must(calloc(1, sizeof(*file)));

	file->fd = fd;
	file->name = name;
	perf_preamble_build(&file->preamble, description);
	write_or_report(file, file->preamble.bytes, file->preamble.size, 0);
	/* perf takes a file with no records at all for a damaged one. */
	perf_file_append(file, &first);
	return file;
}

uint64_t perf_file_samples(const struct perf_file *file)
{
	return file->samples_written;
}

uint64_t perf_file_dropped(const struct perf_file *file)
{
	return file->samples_appended - file->samples_written;
}

void perf_file_free(struct perf_file *file)
{
	free(file->preamble.bytes);
	free(file);
}
