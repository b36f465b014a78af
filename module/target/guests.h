/* SPDX-License-Identifier: GPL-2.0 */
/* A hook: under sets_lock. */
#ifndef PERFCTR_TARGET_GUESTS_H
#define PERFCTR_TARGET_GUESTS_H

int guests_watch(void);
void guests_unwatch(void);

#endif
