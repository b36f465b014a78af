/* SPDX-License-Identifier: GPL-2.0 */
/* A set's list of units. */
#ifndef PERFCTR_COUNT_MEMBERS_H
#define PERFCTR_COUNT_MEMBERS_H

#include "core/target.h"

/* Under set.lock. */
void members_add(struct set *set, struct unit *unit);

/* With interrupts off, once the unit has left its thread. The unit and the set may then be gone. */
void members_note_exit(struct unit *unit);

/*
 * A walk covers the units that were there at its start, and needs no lock on the way: newcomers go
 * before the unit that this returns, and none leaves. The caller holds set.lock with interrupts
 * off, and this drops it, so that what was changed under the lock holds for newcomers too.
 */
struct unit *members_begin_walk(struct set *set) __releases(&set->lock);
void members_end_walk(struct set *set);

/* A whole walk, which runs `fn` for each unit as its owner. It begins like any other. */
void members_call_each(struct set *set, unit_fn *fn, void *arg) __releases(&set->lock);

#endif
