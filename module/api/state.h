/* SPDX-License-Identifier: GPL-2.0 */
/* Mapping the state page, and giving its reader RDPMC. output/page.c writes the page. */
#ifndef PERFCTR_API_STATE_H
#define PERFCTR_API_STATE_H

#include <linux/mm_types.h>

#include "core/handle.h"

/* Under handle.lock, at a read by ioctl: gives the set's own thread the fast path. It may sleep. */
void state_offer_rdpmc(struct handle *handle);

/* These two under map_lock. The first has the set's unit write to the page, if both exist. */
void state_connect(struct handle *handle);
int state_mmap(struct handle *handle, struct vm_area_struct *vma);

#endif
