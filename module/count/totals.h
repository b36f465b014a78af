/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_COUNT_TOTALS_H
#define PERFCTR_COUNT_TOTALS_H

#include "core/unit.h"

/*
 * Fills in one total for each event; the caller is the unit's owner. The fields that this set or
 * this machine has no use for are left alone, and must be 0.
 */
void unit_get_totals(struct local_cpu *cpu, struct unit *unit, struct total *totals);

/* The same for a unit that has left its thread, but adds to what is there. */
void unit_add_totals(struct unit *unit, struct total *sums);

#endif
