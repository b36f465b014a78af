/* SPDX-License-Identifier: GPL-2.0 */
/* The module's parameters, and who may be reading the counters. */
#ifndef PERFCTR_CORE_GLOBALS_H
#define PERFCTR_CORE_GLOBALS_H

#include <linux/sched.h>

extern unsigned int max_sample_rate, max_tasks;

/*
 * The one process that has a limited RDPMC grant, SEVERAL_WATCHERS, or NULL. target/grants.c writes
 * it under sets_lock, and it is never dereferenced.
 */
extern struct mm_struct *rdpmc_watcher;
#define SEVERAL_WATCHERS ((struct mm_struct *)-1L)

/* Whether the values that `current` leaves in stopped counters could be read without the right. */
static __always_inline bool others_watch_counters(void)
{
	struct mm_struct *watcher = READ_ONCE(rdpmc_watcher);

	return unlikely(watcher) && watcher != current->mm;
}

#endif
