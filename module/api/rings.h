/* SPDX-License-Identifier: GPL-2.0 */
/* Allocating, mapping and polling a set's rings. output/ring.c writes to them. */
#ifndef PERFCTR_API_RINGS_H
#define PERFCTR_API_RINGS_H

#include <linux/mm_types.h>

#include "core/set.h"

/* Decides how many rings the set has. Each is allocated later, when its size is known. */
int rings_prepare(struct set *set);

/* These four under map_lock. */
int rings_make(struct set *set, unsigned long pages);
int ring_mmap(struct set *set, struct vm_area_struct *vma);
bool rings_exist(const struct set *set);
bool rings_poll(struct set *set);

void rings_free(struct set *set);

#endif
