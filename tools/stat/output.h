/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where the results of `perfctr stat` go: standard error, or the file after -o. */
#ifndef STAT_OUTPUT_H
#define STAT_OUTPUT_H

#include <stdbool.h>
#include <stddef.h>

/*
 * Opens `path`, or with NULL chooses standard error, and exits if that fails. The file keeps its
 * contents until the first write. Call it before opening anything else, so that /dev/fd/N can only
 * name a descriptor that perfctr was started with.
 */
void output_open(const char *path, bool append);

/* Instead of output_open(), for --log-fd. Exits unless the descriptor is open for writing. */
void output_use_descriptor(int fd);

/* Instead of output_open(): drops all notes. */
void output_be_quiet(void);

/* If the results go to standard error, notes start with '#' so that a parser can pass over them. */
void output_make_notes_comments(void);

/* Says on standard error why perfctr does something other than what was asked. */
void output_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints a line on standard error exactly as it is, since perf prints the same. */
void output_status(const char *line);

/* If the file is a FIFO, waits until it has a reader or a signal asks perfctr to end. */
void output_wait_for_reader(void);

/*
 * Writes all of `text`. If the file takes no more, this and all later text go to standard error.
 * Returns false once nobody can see the text any more.
 */
bool output_write(const char *text, size_t length);

/* Returns false if a write has failed, for any other reason than that the reader had left. */
bool output_close(void);

#endif
