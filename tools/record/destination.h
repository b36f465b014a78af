/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The file that -o names. Whatever is there stays untouched until the recording has begun. */
#ifndef DESTINATION_H
#define DESTINATION_H

#include <stdbool.h>

struct destination {
	int fd;
	const char *name; /* the path to show to the user */
	char *path;	  /* with the symbolic links followed */
	char *temporary;  /* the new file's name until it is published; NULL if written in place */
	bool published;
};

/*
 * Opens an empty, seekable file, or exits with the reason. If the process exits before
 * destination_publish(), the file is removed again. Call it once, before the command is forked.
 */
struct destination *destination_open(const char *name);

/* Moves an earlier file to PATH.old, and gives the new file its name. */
void destination_publish(struct destination *output);

/* Returns false, having said why, if the recording may not be on the disk. */
bool destination_close(struct destination *output);

#endif
