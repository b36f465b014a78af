/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_TARGET_CGROUPS_H
#define PERFCTR_TARGET_CGROUPS_H

#include "core/target.h"

extern const struct target_ops cgroups_target;

/* PERFCTR_ADD_CGROUP and PERFCTR_REMOVE_CGROUP, under handle.lock. */
int cgroups_add(struct set *set, unsigned int fd);
int cgroups_remove(struct set *set, unsigned long id);

#endif
