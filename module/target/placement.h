/* SPDX-License-Identifier: GPL-2.0 */
/* Fitting a new set's events around the sets that it will share a CPU with. Under sets_lock. */
#ifndef PERFCTR_TARGET_PLACEMENT_H
#define PERFCTR_TARGET_PLACEMENT_H

#include "core/target.h"

/*
 * Gives a set with hardware events its plans, in `room`, once it has its mode. The set that
 * its file has now is left out, since it will be replaced. -ENOBUFS if the room is too small.
 */
int placement_plan(struct attachment *at, const struct perfctr_event *events, struct plans *room);

/* Once the set is attached. */
void placement_add(struct set *set);

/* Also for a set that was never added. */
void placement_remove(struct set *set);

#endif
