/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Wakes the recorder as soon as the target maps code, so that it can open the file before the
 * process, its container or the file is gone. The sampling sets wake it only when a ring is half full.
 *
 * The watch is a second set on each target, which never counts and wakes at its first record.
 * If the limits leave no room for it, the recording goes on without.
 */
#ifndef MAP_WATCH_H
#define MAP_WATCH_H

#include "run.h"

struct map_watch;

/* Call it before run_open(), so that the command inherits the watch. */
struct map_watch *map_watch_new(const struct target *target);

/* Makes run_wait() return at each new mapping. Call it once the run's own sets have their rings. */
void map_watch_start(struct map_watch *watch, struct run *run);

/* Returns whether code was mapped since the last call. */
bool map_watch_clear(struct map_watch *watch);

void map_watch_free(struct map_watch *watch);

#endif
