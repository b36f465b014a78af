// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The perf.data file on disk. Its description comes first, so that only a short table has to
 * follow the records. Each flush writes that table again and then the header, and so the file
 * opens while it grows, after the writer is killed, and when the disk has no byte to spare.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "perf_file.h"

#define BUFFER_SIZE (256 * 1024)

struct perf_file {
	const char *path;
	char temporary[PATH_MAX]; /* its name while it is unpublished */
	int fd;
	bool unpublished, failed;
	uint64_t appended, written; /* samples */
	struct perf_preamble preamble;
	size_t used;
	char buffer[BUFFER_SIZE + PERF_MAX_FEATURES * sizeof(struct perf_section)];
};

/* Returns how much was written; errno says why if that is not all. */
static size_t write_at(int fd, const void *bytes, size_t size, uint64_t offset)
{
	size_t done = 0;

	while (done < size) {
		ssize_t ret = TEMP_FAILURE_RETRY(
			pwrite(fd, (const char *)bytes + done, size - done, offset + done));

		if (ret <= 0)
			break;
		done += ret;
	}
	return done;
}

static size_t table_size(const struct perf_file *file)
{
	return file->preamble.nr_features * sizeof(struct perf_section);
}

static uint64_t data_end(const struct perf_file *file)
{
	return file->preamble.header.data.offset + file->preamble.header.data.size;
}

/* Takes those buffered records into the data that leave room for the table within `written`. */
static void accept_records(struct perf_file *file, size_t written)
{
	size_t offset = 0;

	while (offset < file->used) {
		const struct perf_event_header *record = (const void *)(file->buffer + offset);

		if (offset + record->size + table_size(file) > written)
			break;
		file->written += record->type == PERF_RECORD_SAMPLE;
		offset += record->size;
	}
	file->preamble.header.data.size += offset;
	file->used = 0;
}

static void fail(struct perf_file *file)
{
	if (!file->failed)
		warn("cannot write %s", file->path);
	file->failed = true;
}

/* The table goes into room that the file already has. */
static void end_early(struct perf_file *file)
{
	if (!ftruncate(file->fd, data_end(file) + table_size(file)))
		write_at(file->fd, file->preamble.features, table_size(file), data_end(file));
}

bool perf_file_flush(struct perf_file *file)
{
	const struct perf_file_header *header = &file->preamble.header;
	size_t size = file->used + table_size(file), written;

	if (file->failed || !file->used)
		return !file->failed;

	memcpy(file->buffer + file->used, file->preamble.features, table_size(file));
	written = write_at(file->fd, file->buffer, size, data_end(file));
	if (written < size)
		fail(file);
	accept_records(file, written);
	if (written < size)
		end_early(file);
	if (write_at(file->fd, header, sizeof(*header), 0) < sizeof(*header))
		fail(file);
	return !file->failed;
}

void perf_file_append(struct perf_file *file, const struct perf_event_header *record)
{
	if (file->used + record->size > BUFFER_SIZE)
		perf_file_flush(file);
	file->appended += record->type == PERF_RECORD_SAMPLE;
	if (file->failed)
		return;
	memcpy(file->buffer + file->used, record, record->size);
	file->used += record->size;
}

static int open_output(struct perf_file *file)
{
	struct stat status;

	if (stat(file->path, &status) || S_ISREG(status.st_mode)) {
		size_t room = sizeof(file->temporary);
		int fd = -1;

		errno = ENAMETOOLONG;
		if ((size_t)snprintf(file->temporary, room, "%s.XXXXXX", file->path) < room)
			fd = mkostemp(file->temporary, O_CLOEXEC);
		file->unpublished = true;
		return fd;
	}
	if (S_ISFIFO(status.st_mode)) {
		errno = ESPIPE;
		return -1;
	}
	/* Such as /dev/null, which must not be renamed. */
	return open(file->path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
}

static bool write_preamble(struct perf_file *file, const struct perf_description *description)
{
	static const struct perf_event_header first = { PERF_RECORD_FINISHED_ROUND, 0,
							sizeof(first) };
	struct perf_preamble *preamble = &file->preamble;

	errno = -perf_preamble_build(preamble, description);
	if (errno || write_at(file->fd, preamble->bytes, preamble->size, 0) < preamble->size)
		fail(file);
	/* perf takes a file with no records at all for a damaged one. */
	perf_file_append(file, &first);
	return perf_file_flush(file);
}

struct perf_file *perf_file_create(const char *path, const struct perf_description *description)
{
	struct perf_file *file = calloc(1, sizeof(*file));

	if (file) {
		file->path = path;
		file->fd = open_output(file);
	}
	if (!file || file->fd < 0) {
		warn("cannot create %s", path);
		free(file);
		return NULL;
	}
	if (!write_preamble(file, description)) {
		perf_file_close(file);
		return NULL;
	}
	return file;
}

const char *perf_file_publish(struct perf_file *file)
{
	char old[sizeof(file->temporary)];
	struct stat status;

	if (!file->unpublished)
		return file->path;
	file->unpublished = false;
	snprintf(old, sizeof(old), "%s.old", file->path);
	if (!stat(file->path, &status) && status.st_size && rename(file->path, old))
		warn("cannot keep the earlier %s as %s", file->path, old);
	else if (rename(file->temporary, file->path))
		warn("cannot create %s", file->path);
	else
		return file->path;
	file->path = file->temporary;
	return file->path;
}

uint64_t perf_file_samples(const struct perf_file *file)
{
	return file->written;
}

uint64_t perf_file_dropped(const struct perf_file *file)
{
	return file->appended - file->written;
}

bool perf_file_close(struct perf_file *file)
{
	bool whole;

	perf_file_flush(file);
	if (close(file->fd))
		fail(file);
	if (file->unpublished)
		unlink(file->temporary);
	whole = !file->failed;
	free(file->preamble.bytes);
	free(file);
	return whole;
}
