/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the very file that a process has mapped, whatever its path names by now. */
#ifndef MAPPED_FILE_H
#define MAPPED_FILE_H

#include <sys/stat.h>

#include "perf_format.h"

struct mapped_file {
	int fd; /* for reading; -1 if it is no regular file */
	struct stat status;
};

/* Returns false if the file is gone or out of this user's reach. */
bool mapped_file_open(struct mapped_file *file, const struct mapping_record *mapping,
		      const char *path);

/* Whether the file still has the contents that it had when it was mapped, at `mapped_ns`. */
bool mapped_file_is_unchanged(const struct mapped_file *file, const struct mapping_record *mapping,
			      uint64_t mapped_ns);

/* Whether both describe one inode, with no change between them. */
bool same_file_version(const struct stat *a, const struct stat *b);

#endif
