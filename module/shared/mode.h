/* SPDX-License-Identifier: GPL-2.0 */
/* Whether hardware events are counted directly or through perf. One mode holds for all sets. */
#ifndef PERFCTR_SHARED_MODE_H
#define PERFCTR_SHARED_MODE_H

#include "core/set.h"

/* How far the module may go for a lease. */
enum lease_policy {
	LEASE_PAUSE, /* it may pause the NMI watchdog */
	LEASE_IDLE,  /* only while perf has no user at all */
	LEASE_NEVER,
};

extern enum lease_policy lease_policy;

/* Under sets_lock. Gives a set with hardware events its mode, unless it has one. */
bool mode_get(struct set *set, struct perfctr_refusal *refusal);
void mode_put(struct set *set);

/* Under sets_lock. Fills in what a set would get now. */
void mode_describe(struct perfctr_info *info);

#endif
