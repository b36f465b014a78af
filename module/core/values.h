/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a unit without changing it. These are safe in an NMI. */
#ifndef PERFCTR_CORE_VALUES_H
#define PERFCTR_CORE_VALUES_H

#include "core/unit.h"

/* Each event's value at this moment. Outside an NMI, call unit_sync() first. */
void unit_peek(struct local_cpu *cpu, const struct unit *unit, u64 *__restrict values);

/* The time for which an event has been counting, in ns. */
static inline u64 unit_running(const struct unit *unit, unsigned int event, u64 now)
{
	u64 without_counter = unit->live ? unit->idle_events : 0;

	return unit_time(unit, without_counter & BIT_ULL(event) ? unit->since : now) -
	       unit->idle[event];
}

/* Fills in the ids from the unit's task. */
void unit_identify(struct unit *unit);

#endif
