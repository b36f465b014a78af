/* SPDX-License-Identifier: GPL-2.0 */
/* A hook is a place in the kernel that our probe is attached to while some set needs it. */
#ifndef PERFCTR_TARGET_HOOKS_H
#define PERFCTR_TARGET_HOOKS_H

#include "core/set.h"

enum hook {
	HOOK_FORK,
	HOOK_EXEC,
	HOOK_EXIT,
	HOOK_USER_FAULT,
	HOOK_KERNEL_FAULT,
	HOOK_SWITCH,
	HOOK_SHARED_SWITCH,
	HOOK_SHARED_EXIT,
	HOOK_LINK,
	HOOK_MIGRATE,
	HOOK_CGROUP_MOVE,
	HOOK_RENAME,
	HOOK_MMAP,
	HOOK_GUESTS,
	NR_HOOKS
};

/* These take a bit per enum hook. The last two run under sets_lock; getting is all or nothing. */
unsigned int hooks_needed(const struct set *set);
int hooks_get(unsigned int hooks);
void hooks_put(unsigned int hooks);

int hooks_init(void);
void hooks_exit(void);

#endif
