// SPDX-License-Identifier: LGPL-2.1-or-later
/* Writes the results of `perfctr stat`, without losing them or what the file held before. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <linux/openat2.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "output.h"
#include "workload.h"

/* How often a wait for the reader looks for a signal. */
#define SIGNAL_CHECK_MS 50

static struct {
	const char *path; /* NULL for standard error */
	int fd;		  /* -1 while a FIFO has no reader */
	bool owned;	  /* perfctr opened fd, and closes it */
	bool append;
	bool written;
	char *created; /* the real path of a file that perfctr made and has not written to yet */
	bool abandoned, failed;
	bool quiet, notes_are_comments;
} output = { .fd = STDERR_FILENO };

static bool is_same_file(const struct stat *one, const struct stat *other)
{
	return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

static bool writes_to(int fd, const struct stat *file)
{
	struct stat opened;

	return !fstat(fd, &opened) && is_same_file(&opened, file) &&
	       (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

/* Returns a descriptor that perfctr was started with and that writes to `file`, or -1. */
static int find_inherited_writer(const struct stat *file)
{
	struct dirent *entry;
	DIR *descriptors;
	int found = -1;

	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
		if (writes_to(fd, file))
			return fd;
	descriptors = opendir("/proc/self/fd");
	if (!descriptors)
		return -1;
	while (found < 0 && (entry = readdir(descriptors)))
		if (writes_to(atoi(entry->d_name), file))
			found = atoi(entry->d_name);
	closedir(descriptors);
	return found;
}

/* Whether `path` is, or links to, some process's descriptor, as /proc/1/fd/1 is. */
static bool names_a_descriptor(const char *path)
{
	struct open_how how = { .flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_NO_MAGICLINKS };
	char *parent = must(strdup(path)), *name = must(strdup(path));
	int directory = open(dirname(parent), O_PATH | O_CLOEXEC);
	int fd = syscall(SYS_openat2, directory, basename(name), &how, sizeof(how));
	bool refused = fd < 0 && errno == ELOOP;

	if (fd >= 0)
		close(fd);
	if (directory >= 0)
		close(directory);
	free(parent);
	free(name);
	return refused;
}

static int open_path(int flags)
{
	return open(output.path,
		    O_WRONLY | O_CLOEXEC | O_NOCTTY | (output.append ? O_APPEND : 0) | flags, 0666);
}

/* Leaves output.fd at -1 if the FIFO has no reader yet. */
static void try_to_open_fifo(void)
{
	output.fd = open_path(O_NONBLOCK);
	if (output.fd < 0 && errno != ENXIO)
		die_errno("cannot write to %s", output.path);
}

static void remove_unused_file(void)
{
	struct stat named, opened;

	if (output.created && !stat(output.created, &named) && !fstat(output.fd, &opened) &&
	    is_same_file(&named, &opened) && !named.st_size)
		unlink(output.created);
	free(output.created);
	output.created = NULL;
}

void output_open(const char *path, bool append)
{
	struct stat file;
	bool exists;

	/* As in perf, "-" stands for the default. */
	if (!path || !strcmp(path, "-"))
		return;
	output.path = path;
	exists = !stat(path, &file);

	/* A file that is already open, such as /dev/stdout, may be a log that others write to. */
	output.fd = exists ? find_inherited_writer(&file) : -1;
	output.append = append || output.fd >= 0 || (exists && names_a_descriptor(path));
	if (output.fd >= 0)
		return;

	output.owned = true;
	if (exists && S_ISFIFO(file.st_mode)) {
		try_to_open_fifo();
		return;
	}
	output.fd = open_path(O_CREAT);
	/* main() has put a directory in the place of each closed standard stream. */
	if (output.fd < 0 && errno == EISDIR && names_a_descriptor(path))
		errno = EBADF;
	if (output.fd < 0)
		die_errno("cannot write to %s", path);

	/* With --append the empty file stays, since another perfctr may have it open by now. */
	if (!exists && !append) {
		output.created = realpath(path, NULL);
		atexit(remove_unused_file);
	}
}

void output_use_descriptor(int fd)
{
	int flags = fcntl(fd, F_GETFL);

	if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY)
		die("--log-fd: descriptor %d is not open for writing", fd);
	if (fd == STDERR_FILENO)
		return;
	output.path = format_text("descriptor %d", fd);
	output.fd = fd;
	output.append = true;
}

void output_be_quiet(void)
{
	output.quiet = true;
}

void output_make_notes_comments(void)
{
	struct stat file;

	output.notes_are_comments = !fstat(STDERR_FILENO, &file) && writes_to(output.fd, &file);
}

void output_note(const char *format, ...)
{
	va_list args;

	if (output.quiet)
		return;
	if (output.notes_are_comments)
		fputs("# ", stderr);
	va_start(args, format);
	vwarnx(format, args);
	va_end(args);
}

void output_status(const char *line)
{
	if (!output.quiet)
		fprintf(stderr, "%s\n", line);
}

void output_wait_for_reader(void)
{
	while (output.fd < 0 && !workload_pending_signal()) {
		poll(NULL, 0, SIGNAL_CHECK_MS);
		try_to_open_fifo();
	}
}

/* Signals are blocked, so a write that slept on a full pipe could not be interrupted. */
static int wait_for_room(void)
{
	struct pollfd stream = { output.fd, POLLOUT, 0 };

	while (poll(&stream, 1, SIGNAL_CHECK_MS) <= 0)
		if (workload_pending_signal())
			return -EINTR;
	return 0;
}

/* `most` is the size of the largest write that can't block once poll has found room. */
static int write_all(const char *text, size_t length, size_t most)
{
	while (length) {
		int ret = wait_for_room();
		ssize_t done;

		if (ret)
			return ret;
		done = write(output.fd, text, MIN(length, most));
		if (done < 0 && errno != EAGAIN && errno != EINTR)
			return -errno;
		text += MAX(done, 0);
		length -= MAX(done, 0);
	}
	return 0;
}

/* The command may have removed or replaced the file, as `make clean` does. */
static int reopen_if_removed(const struct stat *file)
{
	int fd;

	if (file->st_nlink || !output.owned)
		return 0;
	fd = open_path(O_CREAT | O_NONBLOCK);
	if (fd < 0)
		return -errno;
	close(output.fd);
	output.fd = fd;
	return 0;
}

/* Reserves the space first, so that a full disk leaves the old contents whole. */
static int replace_contents(const char *text, size_t length)
{
	struct rlimit limit;
	int ret;

	if (!getrlimit(RLIMIT_FSIZE, &limit) && length > limit.rlim_cur)
		return -EFBIG;
	if (fallocate(output.fd, FALLOC_FL_KEEP_SIZE, 0, length) &&
	    (errno == ENOSPC || errno == EDQUOT))
		return -errno;
	ret = write_all(text, length, length);
	if (!ret && ftruncate(output.fd, length))
		return -errno;
	return ret;
}

static int write_text(const char *text, size_t length)
{
	struct stat file;
	int ret;

	if (fstat(output.fd, &file))
		return -errno;
	/* Poll would never find room in a stream that is open for reading alone. */
	if ((fcntl(output.fd, F_GETFL) & O_ACCMODE) == O_RDONLY)
		return -EBADF;
	if (!S_ISREG(file.st_mode))
		return write_all(text, length, PIPE_BUF);
	if (!output.path)
		return write_all(text, length, length);

	ret = reopen_if_removed(&file);
	if (ret)
		return ret;
	if (!output.append && !output.written)
		return replace_contents(text, length);
	lseek(output.fd, 0, SEEK_END);
	return write_all(text, length, length);
}

static void close_file(void)
{
	remove_unused_file();
	/* A network file system may report a failed write only now. */
	if (output.owned && output.fd >= 0 && close(output.fd) && !output.failed) {
		warn("cannot write to %s", output.path);
		output.failed = true;
	}
	output.owned = false;
	output.path = NULL;
	output.fd = STDERR_FILENO;
}

bool output_write(const char *text, size_t length)
{
	while (length && !output.abandoned) {
		int error = -write_text(text, length);

		output.written = true;
		if (!error)
			break;
		output.failed |= error != EPIPE && error != EBADF;
		output.abandoned = !output.path || error == EPIPE || error == EINTR;
		if (!output.abandoned) {
			warnx("cannot write to %s: %s; the results follow here", output.path,
			      strerror(error));
			close_file();
		}
	}
	return !output.abandoned;
}

bool output_close(void)
{
	close_file();
	return !output.failed;
}
