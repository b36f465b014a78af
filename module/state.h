/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_STATE_H
#define PERFCTR_STATE_H

/* Under handle.lock, at a read by ioctl: gives the set's own thread the fast path. May sleep. */
void state_offer_rdpmc(struct handle *handle);

/* These two under map_lock. */
void state_connect(struct handle *handle);
int state_mmap(struct handle *handle, struct vm_area_struct *vma);

#endif
