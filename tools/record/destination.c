// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * A recording starts under a temporary name beside its destination, and is renamed once the command
 * runs. A stream, a device, or an empty file that the user has prepared, is written in place.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

#include "destination.h"
#include "text.h"
#include "workload.h"

#define MAX_LINKS 40
#define TEMPORARY_SUFFIX ".XXXXXX"

static struct destination *unpublished;

static void discard_if_unpublished(void)
{
	if (!unpublished || unpublished->is_stream)
		return;
	if (unpublished->temporary)
		unlink(unpublished->temporary);
	else if (ftruncate(unpublished->fd, 0) && errno != EINVAL) /* EINVAL: it is a device */
		warn("cannot empty %s again", unpublished->name);
}

static void set_text(char **field, const char *text)
{
	char *copy = must(strdup(text));

	free(*field);
	*field = copy;
}

/* Whether the link is one like /proc/self/fd/1, which stands for an open file. */
static bool is_descriptor_link(const char *link)
{
	int fd = open(link, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	struct statfs filesystem;
	bool in_proc;

	if (fd < 0)
		return false;
	in_proc = !fstatfs(fd, &filesystem) && filesystem.f_type == PROC_SUPER_MAGIC;
	close(fd);
	return in_proc;
}

/* Unlike realpath(), this also follows a link to a file that doesn't exist yet. */
static char *follow_links(const char *name, bool *is_descriptor)
{
	char *path = must(strdup(name)), target[PATH_MAX];
	ssize_t length;

	for (int i = 0; i < MAX_LINKS && (length = readlink(path, target, PATH_MAX)) > 0; i++) {
		char *next = format_text("%.*s%.*s", target[0] == '/' ? 0 : folder_length(path),
					 path, (int)length, target);

		*is_descriptor |= is_descriptor_link(path);
		free(path);
		path = next;
	}
	return path;
}

static bool is_open_as(int fd, const struct stat *file)
{
	struct stat other;

	return !fstat(fd, &other) && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

static void refuse_standard_error(const struct destination *output, const struct stat *file)
{
	if (is_open_as(STDERR_FILENO, file))
		die("cannot record to %s: standard error goes there too, and would damage the recording",
		    output->name);
}

/* As in perf, the command's output goes to standard error if the recording takes its place. */
static void move_standard_output_from(const struct stat *file)
{
	if (is_open_as(STDOUT_FILENO, file) && dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
		die_errno("cannot redirect standard output");
}

/* Takes a descriptor that was just opened, or -1. */
static void use_stream(struct destination *output, int fd)
{
	struct stat file;

	if (fd < 0 || fstat(fd, &file))
		die_errno("cannot write %s", output->name);
	if (isatty(fd))
		die("cannot record to %s: it is a terminal; give -o a file, or pipe the recording into perf",
		    output->name);
	if (!S_ISCHR(file.st_mode))
		refuse_standard_error(output, &file);
	move_standard_output_from(&file);
	output->fd = fd;
	output->is_stream = true;
	output->is_shared = true;
}

static void use_standard_output(struct destination *output)
{
	use_stream(output, fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
}

static void open_device(struct destination *output, const struct stat *device)
{
	bool is_pipe = S_ISFIFO(device->st_mode) || S_ISSOCK(device->st_mode);

	if (is_pipe && is_open_as(STDOUT_FILENO, device)) {
		use_standard_output(output);
		return;
	}
	/* A FIFO waits here for its reader. */
	output->fd = open(output->name,
			  O_WRONLY | O_CLOEXEC | O_NOCTTY | (is_pipe ? 0 : O_NONBLOCK));
	if (output->fd < 0)
		die_errno("cannot create %s", output->name);
	output->is_shared = true;
	if (lseek(output->fd, 0, SEEK_SET) < 0)
		use_stream(output, output->fd);
}

/* For a file that is already open as a stream: renaming it would not move the stream. */
static void open_shared_file(struct destination *output, const struct stat *file)
{
	refuse_standard_error(output, file);
	output->is_shared = true;
	if (file->st_size)
		die("cannot record to %s: it is an open file that already holds data; give -o another file",
		    output->name);
	output->fd = open(output->name, O_RDWR | O_CLOEXEC);
	if (output->fd < 0)
		die_errno("cannot write %s", output->name);

	move_standard_output_from(file);
	set_text(&output->name, output->path);
}

static bool create_temporary(struct destination *output)
{
	const char *path = output->path;

	free(output->temporary);
	output->temporary = format_text("%.*s%.*s" TEMPORARY_SUFFIX, folder_length(path), path,
					(int)(NAME_MAX - strlen(TEMPORARY_SUFFIX)), basename(path));
	output->fd = mkostemp(output->temporary, O_CLOEXEC);
	return output->fd >= 0;
}

static void open_temporary(struct destination *output, bool replaces_a_file)
{
	/* From here on no signal can end us before the file is removed or published. */
	workload_signal_fd();
	if (create_temporary(output))
		return;
	if (replaces_a_file)
		die("cannot create a file beside %s, which would keep the earlier one: %s; give -o a path in another folder",
		    output->path, strerror(errno));
	die("cannot create %s: %s; give -o another path", output->path, strerror(errno));
}

static void open_path(struct destination *output)
{
	bool exists, is_descriptor = false;
	struct stat file;

	/* This also applies the kernel's rules on following links, which readlink() doesn't. */
	exists = !stat(output->name, &file);
	if (!exists && errno != ENOENT)
		die_errno("cannot create %s", output->name);
	output->path = follow_links(output->name, &is_descriptor);

	if (exists && !S_ISREG(file.st_mode))
		open_device(output, &file);
	else if (exists && (is_descriptor || is_open_as(STDOUT_FILENO, &file) ||
			    is_open_as(STDERR_FILENO, &file)))
		open_shared_file(output, &file);
	else if (exists && !file.st_size && file.st_uid == geteuid())
		output->fd = open(output->name, O_RDWR | O_CLOEXEC);
	if (output->fd < 0)
		open_temporary(output, exists);
}

static struct destination *new_destination(const char *name)
{
	struct destination *output = must(calloc(1, sizeof(*output)));

	output->fd = -1;
	set_text(&output->name, name);
	return output;
}

struct destination *destination_open(const char *name)
{
	bool is_dash = !strcmp(name, "-");
	struct destination *output = new_destination(is_dash ? "standard output" : name);

	if (is_dash)
		use_standard_output(output);
	else
		open_path(output);
	workload_signal_fd();
	unpublished = output;
	atexit(discard_if_unpublished);
	return output;
}

struct destination *destination_open_next(const struct destination *output)
{
	struct destination *next = new_destination(output->path);

	set_text(&next->path, output->path);
	if (create_temporary(next)) {
		unpublished = next;
		return next;
	}
	warn("cannot create the next file beside %s", output->path);
	destination_free(next);
	return NULL;
}

void destination_publish(struct destination *output)
{
	struct stat earlier;
	char *old;

	if (unpublished == output)
		unpublished = NULL;
	if (!output->temporary)
		return;
	old = format_text("%s.old", output->path);
	if (!stat(output->path, &earlier) && earlier.st_size && rename(output->path, old)) {
		warn("recording to %s, since %s cannot become %s", output->temporary, output->path,
		     old);
		set_text(&output->name, output->temporary);
	} else if (rename(output->temporary, output->path)) {
		warn("recording to %s, since it cannot become %s", output->temporary, output->path);
		set_text(&output->name, output->temporary);
	}
	free(old);
}

/* A command such as `make clean all` may delete the recording. Our descriptor still has it. */
static bool restore_if_deleted(struct destination *output)
{
	struct stat file;
	off_t offset = 0;
	int deleted = output->fd;

	if (!output->temporary || fstat(deleted, &file) || file.st_nlink)
		return true;
	if (create_temporary(output)) {
		destination_publish(output);
	} else {
		/* The folder is gone too. */
		output->path = format_text("%s/%s", getenv("TMPDIR") ?: P_tmpdir,
					   basename(output->path));
		create_temporary(output);
		set_text(&output->name, output->temporary);
	}
	while (output->fd >= 0 && sendfile(output->fd, deleted, &offset, INT_MAX) > 0)
		continue;
	if (offset < file.st_size)
		warn("the recording was deleted meanwhile, and cannot be written again");
	close(deleted);
	return offset >= file.st_size;
}

bool destination_close(struct destination *output)
{
	if (!restore_if_deleted(output))
		return false;
	if (!close(output->fd))
		return true;
	warn("cannot write %s", output->name);
	return false;
}

/* PATH.YYYYmmddHHMMSS and hundredths. If that name is taken, a later moment has another. */
static char *timestamped_path(const char *path)
{
	for (;; usleep(10000)) {
		struct timespec now;
		char date[32], *stamped;

		clock_gettime(CLOCK_REALTIME, &now);
		strftime(date, sizeof(date), "%Y%m%d%H%M%S", localtime(&now.tv_sec));
		stamped = format_text("%s.%s%02d", path, date, (int)(now.tv_nsec / 10000000));
		if (access(stamped, F_OK))
			return stamped;
		free(stamped);
	}
}

bool destination_add_timestamp(struct destination *output)
{
	bool is_misplaced = output->temporary && !strcmp(output->name, output->temporary);
	char *stamped = timestamped_path(output->path);
	bool renamed = !rename(is_misplaced ? output->temporary : output->path, stamped);

	if (renamed)
		set_text(&output->name, stamped);
	else
		warn("cannot rename %s to %s", output->name, stamped);
	free(stamped);
	return renamed;
}

void destination_free(struct destination *output)
{
	free(output->name);
	free(output->path);
	free(output->temporary);
	free(output);
}
