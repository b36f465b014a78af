/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a unit without changing it. These are safe in an NMI. */
#ifndef PERFCTR_CORE_VALUES_H
#define PERFCTR_CORE_VALUES_H

#include "core/unit.h"

/* Each event's value at this moment. Outside an NMI, call unit_sync() first. */
void unit_peek(struct local_cpu *cpu, const struct unit *unit, u64 *values);

/* The time for which an event has been counting, in ns. */
u64 unit_running(const struct unit *unit, unsigned int event, u64 now);

/* Fills in the ids from the unit's task. */
void unit_identify(struct unit *unit);

static __always_inline void totals_add(struct total *sum, const struct total *totals,
				       unsigned int nr_events)
{
	for (; nr_events--; sum++, totals++) {
		sum->count += totals->count;
		sum->enabled += totals->enabled;
		sum->running += totals->running;
		sum->samples += totals->samples;
		sum->lost += totals->lost;
		sum->throttled += totals->throttled;
		for (unsigned int type = 0; type < PERFCTR_MAX_CORE_TYPES; type++)
			sum->by_core[type] += totals->by_core[type];
		sum->partial |= totals->partial;
		sum->counted |= totals->counted;
	}
}

#endif
