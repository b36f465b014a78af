/* SPDX-License-Identifier: GPL-2.0 */
/* The NMI watchdog is a perf user, so it has to pause for a lease. These run under sets_lock. */
#ifndef PERFCTR_SHARED_WATCHDOG_H
#define PERFCTR_SHARED_WATCHDOG_H

#include <linux/types.h>

/* Returns true if the watchdog was on, and has now let go of the PMU. It waits a second at most. */
bool watchdog_pause(void);

/* Once the lease is over, or wasn't had after all. A restart logs, so it waits for another lease. */
void watchdog_restore_soon(void);
void watchdog_restore_now(void);

int watchdog_init(void);

/* With no lock. */
void watchdog_exit(void);

#endif
