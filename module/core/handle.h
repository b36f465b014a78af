/* SPDX-License-Identifier: GPL-2.0 */
/* An open file of /dev/perfctr. */
#ifndef PERFCTR_CORE_HANDLE_H
#define PERFCTR_CORE_HANDLE_H

#include <linux/mutex.h>
#include <linux/wait.h>

/* One open file's share in a process's RDPMC. Changed under handle.lock. */
struct grant {
	struct mm_struct *mm;	     /* or NULL */
	bool limited;		     /* the process lacks CAP_PERFMON */
	struct list_head in_limited; /* sets_lock */
};

struct handle {
	struct mutex lock; /* serialises the ioctls, but for those of a thread on its own unit */
	struct mutex map_lock; /* is taken under mmap_lock: see the lock order in set.h */
	struct set *set;       /* changed under both locks */
	struct unit *own;      /* the set's only unit, if its thread may use it with no lock; RCU */
	struct perfctr_state *state; /* map_lock; NULL until first mapped */
	bool configuring;	     /* map_lock */
	struct grant grant;	     /* lock */
	wait_queue_head_t wait;
};

#endif
