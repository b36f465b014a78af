/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The folder for the files, which the library or `perfctr regions` makes. */
#ifndef REGIONS_FOLDER_H
#define REGIONS_FOLDER_H

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The absolute path of a folder that files can be added to, or NULL with errno set. */
static inline char *regions_find_folder(const char *path)
{
	struct stat status;

	if (!stat(path, &status) && !S_ISDIR(status.st_mode)) {
		errno = ENOTDIR;
		return NULL;
	}
	return access(path, W_OK | X_OK) ? NULL : realpath(path, NULL);
}

/* The same, after a mkdir -p. Many ranks may do this at once. */
static inline char *regions_make_folder(const char *path)
{
	char *copy = strdup(path);

	for (char *slash = copy; slash && *slash && (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(copy, 0777);
		*slash = '/';
	}
	free(copy);
	return mkdir(path, 0777) && errno != EEXIST ? NULL : regions_find_folder(path);
}

#endif
