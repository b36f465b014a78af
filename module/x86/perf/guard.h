/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_X86_PERF_GUARD_H
#define PERFCTR_X86_PERF_GUARD_H

#include <linux/types.h>

void guard_init(void);
void guard_exit(void);

/* Under the lease's rules. These sleep. The first says that perf is known to have no user. */
bool guard_is_harmless(void);
bool guard_create(unsigned int cpu);
void guard_destroy(unsigned int cpu);

/* This CPU's counters that we can't use beside the guard. */
u64 guard_slots(void);

/* False if perf has moved or stopped this CPU's guard, and so may have used our counters. */
bool guard_is_intact(void);

#endif
