/* SPDX-License-Identifier: GPL-2.0 */
/* Memory for the fork probe, which can't sleep. */
#ifndef PERFCTR_TARGET_SPARES_H
#define PERFCTR_TARGET_SPARES_H

#include "core/local_cpu.h"

int spares_prepare(struct set *set);
void spares_free(struct set *set);

/* With interrupts off. Gets a unit and, unless `thread` is NULL, a thread: both or neither. */
bool spares_take(struct set *set, struct unit **unit, struct thread **thread);

#endif
