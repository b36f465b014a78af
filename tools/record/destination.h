/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The file that -o names. Whatever is there stays untouched until the recording has begun. */
#ifndef DESTINATION_H
#define DESTINATION_H

#include <stdbool.h>

struct destination {
	int fd;
	char *name;	 /* the path to show to the user */
	char *path;	 /* with the symbolic links followed */
	char *temporary; /* the new file's name until it is published; NULL if written in place */
	bool is_stream;	 /* it takes perf's pipe format */
	bool is_shared;	 /* it is a device, or is open elsewhere, and so can't be renamed */
};

/*
 * Opens an empty file or a stream, or exits with the reason. "-" is standard output. If the process
 * exits before destination_publish(), the file is removed again. Call it once, before the command is
 * forked.
 */
struct destination *destination_open(const char *name);

/* Moves an earlier file to PATH.old, and gives the new file its name. */
void destination_publish(struct destination *output);

/* Opens the file that is to follow `output` at its path. Returns NULL, having said why, if not. */
struct destination *destination_open_next(const struct destination *output);

/* Returns false, having said why, if the recording may not be on the disk. */
bool destination_close(struct destination *output);

/* Renames a closed file to PATH.TIME, as perf does. Returns false, having said why, if it can't. */
bool destination_add_timestamp(struct destination *output);

void destination_free(struct destination *output);

#endif
