/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A process's mapped file. Names that cross the library's files start with pfr_. */
#ifndef REGIONS_FILE_H
#define REGIONS_FILE_H

#include "format.h"

/* The caller keeps other threads away from it. */
struct mapped_file {
	struct regions_header *header; /* in the newest mapping */
	size_t size;
	char *path;
	dev_t device;
	ino_t inode;
};

/* Makes a new file in `folder`, named after the header. Returns 0 or a negative errno. */
int pfr_file_create(struct mapped_file *file, const char *folder,
		    const struct regions_header *header);

/*
 * Adds a record that starts with `head`, and has `name` at `name_offset` and zeros between. Its
 * address is valid for good. Returns NULL, with errno set, on failure.
 */
void *pfr_file_append(struct mapped_file *file, const void *head, size_t head_size,
		      size_t name_offset, const char *name);

/* Makes what was written so far visible to other hosts. */
void pfr_file_publish(const struct mapped_file *file);

#endif
