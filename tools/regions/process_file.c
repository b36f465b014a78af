// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reads and checks the file of one process. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "process_file.h"

#define ENDS_IN_ZERO(array) memchr(array, 0, sizeof(array))

/* Returns the number of bytes that were there, or -1. */
static ssize_t read_start(int fd, void *to, size_t size)
{
	size_t done = 0;

	while (done < size) {
		ssize_t more = pread(fd, (char *)to + done, size - done, done);

		if (more <= 0)
			return more ?: (ssize_t)done;
		done += more;
	}
	return done;
}

/* These return NULL, or what is wrong. */

static char *check_header(const struct regions_header *header, size_t length)
{
	if (!length || !header->magic[0])
		return must(strdup("it is empty"));
	if (memcmp(header->magic, REGIONS_MAGIC, MIN(length, sizeof(header->magic))))
		return must(strdup("it is not a file of regions"));
	if (length >= offsetof(struct regions_header, used) && header->version != REGIONS_VERSION)
		return format_text("it has format %u, and perfctr %s reads format %u",
				   header->version, PERFCTR_VERSION, REGIONS_VERSION);
	if (length < sizeof(*header))
		return must(strdup("it is cut short"));
	if (header->used < sizeof(*header) || header->used > REGIONS_MAX_FILE_SIZE ||
	    header->rank < -1 || !ENDS_IN_ZERO(header->run) || !ENDS_IN_ZERO(header->host) ||
	    !ENDS_IN_ZERO(header->program) || !ENDS_IN_ZERO(header->cpu_type) ||
	    !ENDS_IN_ZERO(header->failure))
		return must(strdup("its header is damaged"));
	return NULL;
}

static bool has_text_at(const struct regions_record *record, size_t offset)
{
	return record->size > offset &&
	       memchr((const char *)record + offset, 0, record->size - offset);
}

static bool take_record(struct process_file *file, const struct regions_record *record)
{
	const struct regions_thread *thread = (const void *)record;
	const struct regions_region *region = (const void *)record;

	switch (record->kind) {
	case REGIONS_EVENT:
		if (file->nr_threads || file->nr_events == PERFCTR_MAX_EVENTS ||
		    !has_text_at(record, sizeof(struct regions_event)))
			return false;
		file->events[file->nr_events++] = (const void *)record;
		return true;
	case REGIONS_THREAD:
		if (!file->nr_events || thread->number != file->nr_threads ||
		    record->size < sizeof(*thread) + file->nr_events * sizeof(*thread->total))
			return false;
		file->threads[file->nr_threads++] = thread;
		return true;
	case REGIONS_REGION:
		if (!has_text_at(record, regions_name_offset(file->nr_events)) ||
		    region->thread >= file->nr_threads)
			return false;
		file->regions[file->nr_regions++] = region;
		return true;
	default:
		return false;
	}
}

/* The file should have had `used` bytes, and had `length`. */
static char *take_records(struct process_file *file, size_t used, size_t length)
{
	size_t most = length / REGIONS_ALIGNMENT;

	file->threads = must(calloc(most, sizeof(*file->threads)));
	file->regions = must(calloc(most, sizeof(*file->regions)));
	for (size_t at = sizeof(*file->header); at < used;) {
		const struct regions_record *record = (const void *)(file->data + at);
		bool is_whole = length - at >= REGIONS_ALIGNMENT && record->size <= length - at;

		if (!is_whole && length < used)
			return format_text("it is cut short, at byte %zu of %zu", length, used);
		if (!is_whole || !record->size || record->size % REGIONS_ALIGNMENT ||
		    !take_record(file, record))
			return format_text("it is damaged at byte %zu", at);
		at += record->size;
	}
	return NULL;
}

static char *read_contents(struct process_file *file, int fd)
{
	struct regions_header header;
	struct stat status;
	ssize_t length;
	char *damage;

	if (fstat(fd, &status) || !S_ISREG(status.st_mode))
		return must(strdup("it is not a regular file"));
	file->in_use = flock(fd, LOCK_SH | LOCK_NB) && errno == EWOULDBLOCK;
	length = read_start(fd, &header, sizeof(header));
	damage = length < 0 ? must(strdup(strerror(errno))) : check_header(&header, length);
	if (damage)
		return damage;

	/* A running process may change its header, so the one that was checked is kept. */
	file->data = must(malloc(header.used));
	length = read_start(fd, file->data, header.used);
	if (length < (ssize_t)sizeof(header))
		return must(strdup(length < 0 ? strerror(errno) : "it is cut short"));
	file->header = memcpy(file->data, &header, sizeof(header));
	return take_records(file, header.used, length);
}

void process_file_read(struct process_file *file, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	*file = (struct process_file){ .path = path };
	if (fd < 0) {
		file->damage = must(strdup(strerror(errno)));
		return;
	}
	file->damage = read_contents(file, fd);
	close(fd);
}

void process_file_free(struct process_file *file)
{
	free(file->data);
	free(file->damage);
	free(file->threads);
	free(file->regions);
}

char *process_label(const struct regions_header *header)
{
	if (header->rank < 0)
		return format_text("%s (pid %d on %s)", header->program, header->pid, header->host);
	return format_text("%srank %d (%s, pid %d on %s)",
			   header->flags & REGIONS_FORKED ? "a child of " : "", header->rank,
			   header->program, header->pid, header->host);
}
