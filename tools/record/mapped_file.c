// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * A mapping's path is the one that its process saw at that moment. The process may have another
 * root or mount namespace, and the file may have been replaced since. So each place where the file
 * could be is tried in turn, and only the inode that the record names is accepted.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

#include "mapped_file.h"
#include "text.h"

#define BCACHEFS_MAGIC 0xca451a4e

/* Tasks whose roots held a mapped file. A container's shell outlives the commands that it runs. */
static pid_t recent_tasks[16];

static void remember_task(pid_t tid)
{
	size_t i = 0;

	while (i < ARRAY_SIZE(recent_tasks) - 1 && recent_tasks[i] != tid)
		i++;
	memmove(recent_tasks + 1, recent_tasks, i * sizeof(*recent_tasks));
	recent_tasks[0] = tid;
}

/* On these file systems stat gives the device of a subvolume or layer, unlike the record. */
static bool stat_shows_other_device(int fd)
{
	struct statfs filesystem;
	uint32_t type = fstatfs(fd, &filesystem) ? 0 : filesystem.f_type;

	return type == BTRFS_SUPER_MAGIC || type == OVERLAYFS_SUPER_MAGIC || type == BCACHEFS_MAGIC;
}

/* Frees `path`. O_PATH comes first because opening a device or a FIFO could have an effect. */
static bool try_path(struct mapped_file *file, const struct mapping_record *mapping, char *path)
{
	int handle = open(path, O_PATH | O_CLOEXEC);
	bool found;

	free(path);
	if (handle < 0)
		return false;
	found = !fstat(handle, &file->status) && file->status.st_ino == mapping->inode &&
		(file->status.st_dev == makedev(mapping->major, mapping->minor) ||
		 stat_shows_other_device(handle));
	if (found && S_ISREG(file->status.st_mode)) {
		path = format_text("/proc/self/fd/%d", handle);
		file->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
		found = file->fd >= 0;
		free(path);
	}
	close(handle);
	return found;
}

static bool try_root_of(pid_t tid, struct mapped_file *file, const struct mapping_record *mapping,
			const char *path)
{
	if (!try_path(file, mapping, format_text("/proc/%d/root%s", tid, path)))
		return false;
	remember_task(tid);
	return true;
}

bool mapped_file_open(struct mapped_file *file, const struct mapping_record *mapping,
		      const char *path)
{
	file->fd = -1;
	if (try_root_of(mapping->tid, file, mapping, path) ||
	    try_path(file, mapping, must(strdup(path))))
		return true;

	/* These two reach a deleted file. Only a privileged user may follow the second. */
	if (try_path(file, mapping, format_text("/proc/%u/exe", mapping->tid)) ||
	    try_path(file, mapping,
		     format_text("/proc/%u/map_files/%" PRIx64 "-%" PRIx64, mapping->tid,
				 mapping->start, mapping->start + mapping->length)))
		return true;

	for (size_t i = 0; i < ARRAY_SIZE(recent_tasks) && recent_tasks[i]; i++)
		if (try_root_of(recent_tasks[i], file, mapping, path))
			return true;
	return false;
}

static bool is_still_mapped(const struct mapping_record *mapping)
{
	char *path = format_text("/proc/%u/maps", mapping->tid), *line = NULL;
	FILE *maps = fopen(path, "re");
	uint64_t start, end, inode;
	bool found = false;
	size_t room = 0;

	free(path);
	if (!maps)
		return false;
	while (!found && getline(&line, &room, maps) > 0)
		found = sscanf(line, "%" SCNx64 "-%" SCNx64 " %*s %*s %*s %" SCNu64, &start, &end,
			       &inode) == 3 &&
			inode == mapping->inode && start < mapping->start + mapping->length &&
			end > mapping->start;
	free(line);
	fclose(maps);
	return found;
}

/* How many ns ago a file's timestamp was; negative if it is in the future. */
static int64_t age_ns(struct timespec stamp)
{
	const int64_t far = 1000 * 1000 * 1000; /* seconds; keeps the result within 64 bits */
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	if (stamp.tv_sec < now.tv_sec - far)
		return INT64_MAX;
	if (stamp.tv_sec > now.tv_sec + far)
		return INT64_MIN;
	return (now.tv_sec - stamp.tv_sec) * (int64_t)NSEC_PER_SEC + now.tv_nsec - stamp.tv_nsec;
}

/* A timestamp in the future comes from another clock, such as a file server's, and says nothing. */
static bool is_since(struct timespec stamp, uint64_t moment_ns)
{
	int64_t age = age_ns(stamp);

	return age >= 0 && (uint64_t)age <= now_ns() - moment_ns;
}

bool mapped_file_is_unchanged(const struct mapped_file *file, const struct mapping_record *mapping,
			      uint64_t mapped_ns)
{
	struct timespec tick;

	/* A file's timestamps come from the coarse clock, so they can be one tick too early. */
	clock_getres(CLOCK_REALTIME_COARSE, &tick);
	if (!is_since(file->status.st_ctim, mapped_ns - tick.tv_nsec))
		return true;

	/*
	 * The change may be harmless, such as an unlink or a chmod. But cp -p, or a new file that
	 * reuses the inode's number, looks the same. Neither happens to a file that is in use.
	 */
	return !is_since(file->status.st_mtim, mapped_ns) && is_still_mapped(mapping);
}

bool same_file_version(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
	       a->st_ctim.tv_sec == b->st_ctim.tv_sec && a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}
