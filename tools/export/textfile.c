// SPDX-License-Identifier: LGPL-2.1-or-later
/* Replaces the collector's file in one step. The collector passes over the two files beside it. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "textfile.h"
#include "tool.h"

static struct {
	const char *path;
	char *next_path, *lock_path;
} textfile;

static bool starts_with(const char *path, const char *signature)
{
	FILE *file = fopen(path, "re");
	bool alike = file;

	while (alike && *signature)
		alike = getc(file) == *signature++;
	if (file)
		fclose(file);
	return alike;
}

/* A rename would destroy whatever has the name, be it /dev/null or another program's file. */
static void check_old_file(const char *signature)
{
	struct stat old;

	if (lstat(textfile.path, &old))
		return;
	if (!S_ISREG(old.st_mode))
		die("%s is a folder, a link or a special file; name a plain file, such as perfctr.prom",
		    textfile.path);
	if (old.st_size && !starts_with(textfile.path, signature))
		die("%s holds something that perfctr export didn't write; remove it, or name another file",
		    textfile.path);
}

/* Two writers would take turns, and each counter would rise and fall. The lock is held until exit. */
static void take_lock(void)
{
	for (;;) {
		int fd = open(textfile.lock_path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
		struct stat lock;

		if (fd < 0)
			die_errno("cannot write to %s", textfile.path);
		if (flock(fd, LOCK_EX | LOCK_NB)) {
			if (errno == EWOULDBLOCK)
				die("another perfctr export is writing %s", textfile.path);
			die_errno("cannot lock %s", textfile.lock_path);
		}
		/* Its last holder may have removed it since the open. */
		if (fstat(fd, &lock) || lock.st_nlink)
			return;
		close(fd);
	}
}

static void remove_files(void)
{
	unlink(textfile.path);
	unlink(textfile.next_path);
	unlink(textfile.lock_path);
}

void textfile_claim(const char *path, const char *signature)
{
	textfile.path = path;
	textfile.next_path = format_text("%s.perfctr-next", path);
	textfile.lock_path = format_text("%s.perfctr-lock", path);
	check_old_file(signature);
	take_lock();
	atexit(remove_files);
}

static int write_next(const char *text, size_t length)
{
	FILE *file;
	int error = 0;

	/* A killed process may have left it. The mode x then follows no link. */
	unlink(textfile.next_path);
	file = fopen(textfile.next_path, "wxe");
	if (!file)
		return -errno;
	if (fwrite(text, 1, length, file) != length)
		error = errno;
	if (fclose(file) && !error)
		error = errno;
	return -error;
}

static int try_to_replace(const char *text, size_t length)
{
	int ret = write_next(text, length);

	if (!ret && rename(textfile.next_path, textfile.path))
		ret = -errno;
	if (ret)
		unlink(textfile.next_path);
	return ret;
}

int textfile_replace(const char *text, size_t length)
{
	int ret = try_to_replace(text, length);

	/* Old totals would look like an idle machine. On a full disk, their space may be enough. */
	if (ret && !unlink(textfile.path))
		ret = try_to_replace(text, length);
	return ret;
}
