// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * A recording starts under a temporary name beside its destination, and is renamed once the command
 * runs. A device, or an empty file that the user has prepared, is written in place.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "destination.h"
#include "text.h"

#define MAX_LINKS 40
#define TEMPORARY_SUFFIX ".XXXXXX"

static struct destination the_output;

static void discard_if_unpublished(void)
{
	if (the_output.published)
		return;
	if (the_output.temporary)
		unlink(the_output.temporary);
	else if (ftruncate(the_output.fd, 0) && errno != EINVAL) /* EINVAL: it is a device */
		warn("cannot empty %s again", the_output.name);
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

static _Noreturn void refuse_stream(const char *name)
{
	die("cannot record to %s: a recording needs a file that it can seek in, not a pipe, socket or terminal",
	    name);
}

static void open_device(struct destination *output, const struct stat *device)
{
	if (S_ISFIFO(device->st_mode) || S_ISSOCK(device->st_mode))
		refuse_stream(output->name);
	output->fd = open(output->name, O_WRONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
	if (output->fd < 0)
		die_errno("cannot create %s", output->name);
	if (lseek(output->fd, 0, SEEK_SET) < 0)
		refuse_stream(output->name);
}

/* For a file that is already open as a stream: renaming it would not move the stream. */
static void open_shared_file(struct destination *output, const struct stat *file)
{
	if (is_open_as(STDERR_FILENO, file))
		die("cannot record to %s: standard error goes there too, and would damage the recording",
		    output->name);
	if (file->st_size)
		die("cannot record to %s: it is an open file that already holds data; give -o another file",
		    output->name);
	output->fd = open(output->name, O_RDWR | O_CLOEXEC);
	if (output->fd < 0)
		die_errno("cannot write %s", output->name);

	/* As with perf record -o -, the command's output then goes to standard error. */
	if (is_open_as(STDOUT_FILENO, file) && dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
		die_errno("cannot redirect standard output");
	output->name = output->path;
}

static void open_temporary(struct destination *output, bool replaces_a_file)
{
	const char *path = output->path;

	output->temporary = format_text("%.*s%.*s" TEMPORARY_SUFFIX, folder_length(path), path,
					(int)(NAME_MAX - strlen(TEMPORARY_SUFFIX)), basename(path));
	output->fd = mkostemp(output->temporary, O_CLOEXEC);
	if (output->fd >= 0)
		return;
	if (replaces_a_file)
		die("cannot create a file beside %s, which would keep the earlier one: %s; give -o a path in another folder",
		    path, strerror(errno));
	die("cannot create %s: %s; give -o another path", path, strerror(errno));
}

struct destination *destination_open(const char *name)
{
	struct destination *output = &the_output;
	bool exists, is_descriptor = false;
	struct stat file;

	/* This also applies the kernel's rules on following links, which readlink() doesn't. */
	exists = !stat(name, &file);
	if (!exists && errno != ENOENT)
		die_errno("cannot create %s", name);
	*output = (struct destination){ -1, name, follow_links(name, &is_descriptor), NULL, false };

	if (exists && !S_ISREG(file.st_mode))
		open_device(output, &file);
	else if (exists && (is_descriptor || is_open_as(STDOUT_FILENO, &file) ||
			    is_open_as(STDERR_FILENO, &file)))
		open_shared_file(output, &file);
	else if (exists && !file.st_size && file.st_uid == geteuid())
		output->fd = open(name, O_RDWR | O_CLOEXEC);
	if (output->fd < 0)
		open_temporary(output, exists);
	atexit(discard_if_unpublished);
	return output;
}

void destination_publish(struct destination *output)
{
	struct stat earlier;
	char *old;

	output->published = true;
	if (!output->temporary)
		return;
	old = format_text("%s.old", output->path);
	if (!stat(output->path, &earlier) && earlier.st_size && rename(output->path, old)) {
		warn("recording to %s, since %s cannot become %s", output->temporary, output->path,
		     old);
		output->name = output->temporary;
	} else if (rename(output->temporary, output->path)) {
		warn("recording to %s, since it cannot become %s", output->temporary, output->path);
		output->name = output->temporary;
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
	output->temporary = format_text("%s" TEMPORARY_SUFFIX, output->path);
	output->fd = mkostemp(output->temporary, O_CLOEXEC);
	if (output->fd < 0) {
		/* The folder is gone too. */
		output->path = format_text("%s/%s", getenv("TMPDIR") ?: P_tmpdir,
					   basename(output->path));
		output->temporary = format_text("%s" TEMPORARY_SUFFIX, output->path);
		output->fd = mkostemp(output->temporary, O_CLOEXEC);
		output->name = output->temporary;
	} else {
		destination_publish(output);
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
