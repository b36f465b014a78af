/* SPDX-License-Identifier: GPL-2.0 */
/* Making and releasing a shared set's perf events. Under handle.lock alone; these sleep. */
#ifndef PERFCTR_SHARED_EVENTS_H
#define PERFCTR_SHARED_EVENTS_H

#include "core/unit.h"

/* Once the set is attached. */
int shared_open(struct set *set, const struct perfctr_event *events,
		struct perfctr_refusal *refusal);

/* A stopped set gives its counters up while its successor is made, or other sets would lose theirs. */
void shared_keep_counters(struct set *set, bool keep);

/* Once it is detached. Also for a set that was never opened. */
void shared_close(struct set *set);

/* perf has dropped the events of a CPU that went offline. */
void shared_cpu_online(struct unit *unit);

#endif
