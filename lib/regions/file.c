// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * A process's mapped file. No descriptor stays open, since the program might close it and give its
 * number to a file of its own.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "file.h"

#define FIRST_SIZE 4096

/*
 * Maps the whole file at its new size. Older mappings stay, and show the same pages. The blocks are
 * allocated first, since a store to a hole in a full file system would kill the program.
 */
static int extend(struct mapped_file *file, int fd, size_t size)
{
	struct rlimit limit;
	void *mapping;
	int error;

	/* So would the signal for passing this limit. */
	if (!getrlimit(RLIMIT_FSIZE, &limit) && size > limit.rlim_cur)
		return -EFBIG;
	do {
		error = posix_fallocate(fd, file->size, size - file->size);
	} while (error == EINTR);
	if (error)
		return -error;
	mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (mapping == MAP_FAILED)
		return -errno;
	file->header = mapping;
	file->size = size;
	return 0;
}

/* The random part keeps apart processes whose hosts, ranks and pids are all alike. */
static char *make_template(const char *folder, const struct regions_header *header)
{
	char rank[24] = "", *path;

	if (header->rank >= 0)
		snprintf(rank, sizeof(rank), "rank%d-", header->rank);
	if (asprintf(&path, "%s/%s%s%s%s-%d-XXXXXX" REGIONS_SUFFIX, folder, header->run,
		     *header->run ? "-" : "", rank, header->host, header->pid) < 0)
		return NULL;
	for (char *slash = path + strlen(folder) + 1; (slash = strchr(slash, '/'));)
		*slash = '_';
	return path;
}

static int start_file(struct mapped_file *file, int fd, const struct regions_header *header)
{
	struct stat status;
	int ret;

	if (fstat(fd, &status))
		return -errno;
	file->device = status.st_dev;
	file->inode = status.st_ino;

	/* The mapping keeps the lock. Without one, a report only takes a live process for dead. */
	flock(fd, LOCK_EX | LOCK_NB);
	ret = extend(file, fd, FIRST_SIZE);
	if (!ret)
		*file->header = *header;
	return ret;
}

int pfr_file_create(struct mapped_file *file, const char *folder,
		    const struct regions_header *header)
{
	int fd, ret;

	file->path = make_template(folder, header);
	if (!file->path)
		return -ENOMEM;
	fd = mkostemps(file->path, strlen(REGIONS_SUFFIX), O_CLOEXEC);
	if (fd < 0)
		return -errno;

	/* After a failure the empty file stays, and tells the report that a process is missing. */
	ret = start_file(file, fd, header);
	close(fd);
	return ret;
}

/* Returns a descriptor, or a negative errno. */
static int reopen(const struct mapped_file *file)
{
	int fd = open(file->path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
	struct stat status;

	if (fd < 0)
		return -errno;
	if (!fstat(fd, &status) && status.st_dev == file->device && status.st_ino == file->inode)
		return fd;
	close(fd);
	return -ESTALE;
}

static int grow(struct mapped_file *file, uint64_t needed)
{
	size_t size = file->size;
	int fd, ret;

	if (needed > REGIONS_MAX_FILE_SIZE)
		return -EFBIG;
	while (size < needed)
		size *= 2;
	fd = reopen(file);
	if (fd < 0)
		return fd;
	ret = extend(file, fd, size);
	close(fd);
	return ret;
}

void *pfr_file_append(struct mapped_file *file, const void *head, size_t head_size,
		      size_t name_offset, const char *name)
{
	size_t length = strlen(name), used = file->header->used;
	uint64_t size = roundup((uint64_t)name_offset + length + 1, REGIONS_ALIGNMENT);
	int ret = used + size > file->size ? grow(file, used + size) : 0;
	struct regions_record *record;

	if (ret) {
		errno = -ret;
		return NULL;
	}
	record = memcpy((char *)file->header + used, head, head_size);
	record->size = size;
	memcpy((char *)record + name_offset, name, length);

	/* The record must be whole before a reader, or a kill, can find it counted. */
	__atomic_store_n(&file->header->used, used + size, __ATOMIC_RELEASE);
	return record;
}

/* NFS writes a file's changed pages at a close. Other file systems pay next to nothing for it. */
void pfr_file_publish(const struct mapped_file *file)
{
	int fd = reopen(file);

	if (fd >= 0)
		close(fd);
}
