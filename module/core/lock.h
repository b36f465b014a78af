/* SPDX-License-Identifier: GPL-2.0 */
/*
 * sets_lock serialises attaching and detaching sets, and with that the lease, the hooks and the
 * RDPMC grants. Every user needs it, so nothing may be charged to a cgroup while it is held.
 */
#ifndef PERFCTR_CORE_LOCK_H
#define PERFCTR_CORE_LOCK_H

#include <linux/rtmutex.h>

void sets_lock(void);
int sets_lock_killable(void);
void sets_unlock(void);

extern struct rt_mutex sets_mutex;

#define assert_sets_locked() lockdep_assert_held(&sets_mutex)

int sets_lock_init(void);
void sets_lock_exit(void);

#endif
