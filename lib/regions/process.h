/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a process's threads share: the settings, and the file. */
#ifndef REGIONS_PROCESS_H
#define REGIONS_PROCESS_H

#include <stdbool.h>

#include "format.h"

/* True until the environment has been read, and from then on if it asks for regions. */
extern bool pfr_enabled __attribute__((visibility("hidden")));

/*
 * Reads the environment and makes the process's file, unless that has been done. Returns NULL if
 * nothing is to be counted. Else it returns the address of a number, which is not 0, and which is
 * another in a forked child.
 */
const volatile uint32_t *pfr_process_start(void);

/* The rest are for after that has succeeded. */

const char *pfr_process_events(void);

/* Whether the text is in a read-only part of the program itself. A library might be unloaded. */
bool pfr_is_constant(const char *text);

/* Each returns a new record, or reports a failure and returns NULL. */
struct regions_thread *pfr_process_add_thread(const struct perfctr_events *events);
struct regions_region *pfr_process_add_region(const struct regions_thread *thread,
					      unsigned int nr_events, const char *name);

/* Reports why the calling thread counts no further. */
void pfr_process_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

void pfr_process_note_dropped_call(void);

/* Does nothing in a process that has no file. */
void pfr_process_note_exit(void);

/* A slow path must neither change errno nor be cancelled halfway. */
struct caller_state {
	int error, cancellation;
};

struct caller_state pfr_save_caller(void);
void pfr_restore_caller(const struct caller_state *state);

#define PROTECT_CALLER             \
	struct caller_state caller \
		__attribute__((cleanup(pfr_restore_caller), unused)) = pfr_save_caller()

#endif
