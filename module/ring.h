/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_RING_H
#define PERFCTR_RING_H

#include <asm/local.h>

#include "set.h"

/* Under map_lock. */
int rings_make(struct set *set, unsigned long pages, const struct cpumask *cpus);
int ring_mmap(struct set *set, struct vm_area_struct *vma);
bool rings_exist(const struct set *set);
bool rings_poll(struct set *set);

void rings_free(struct set *set);

#endif
