/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The file that the collector reads. It is whole and recent, or it is absent. */
#ifndef EXPORT_TEXTFILE_H
#define EXPORT_TEXTFILE_H

#include <stddef.h>

/*
 * Takes the path for this process, which removes the file when it exits. Exits if another process
 * has it, or if a file is there that doesn't start with `signature`.
 */
void textfile_claim(const char *path, const char *signature);

/* Returns 0, or a negative errno; the old file is then removed too. */
int textfile_replace(const char *text, size_t length);

#endif
