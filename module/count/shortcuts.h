/* SPDX-License-Identifier: GPL-2.0 */
/* The condition of every shortcut that a unit can take. tests/system/oracle/ checks each. */
#ifndef PERFCTR_COUNT_SHORTCUTS_H
#define PERFCTR_COUNT_SHORTCUTS_H

#include "core/unit.h"

/* Once the set has its plans. */
void shortcuts_choose_for_set(struct set *set);

/* Whenever the unit gets another plan, or none. */
void shortcuts_choose_for_unit(struct unit *unit);

/* At a resume, while KVM may disturb the counters or once the set shares some with another. */
void shortcuts_withdraw(struct unit *unit);

#endif
