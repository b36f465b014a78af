/* SPDX-License-Identifier: GPL-2.0 */
/* What can be done to a whole set. The caller holds handle.lock, or is the file's last user. */
#ifndef PERFCTR_API_CONTROL_H
#define PERFCTR_API_CONTROL_H

#include "core/target.h"

struct set *set_alloc(struct handle *handle, unsigned int nr_events);

/* Leaves the target and gives back all that others may need. It also undoes a half-made set. */
void set_detach(struct set *set);
void set_destroy(struct set *set);

void set_start(struct set *set, bool start);
void set_reset(struct set *set);
int set_change_period(struct set *set, unsigned int event, u64 period);

/* The result of PERFCTR_COUNTS_CALLER. */
int set_counts_caller(struct set *set);

/* Keeps an exec from starting a set while it is replaced. False if it is started already. */
bool set_freeze(struct set *set, bool *was_armed);
void set_thaw(struct set *set, bool was_armed);

#endif
