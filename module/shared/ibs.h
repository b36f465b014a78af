/* SPDX-License-Identifier: GPL-2.0 */
/* Sampling with AMD's IBS, in either mode. */
#ifndef PERFCTR_SHARED_IBS_H
#define PERFCTR_SHARED_IBS_H

#include "core/set.h"

/* Under sets_lock. Gives a set with tagged events its share in IBS, unless it has one. */
int ibs_get(struct set *set, struct perfctr_refusal *refusal);

/* Under sets_lock, once no unit of the set is live. */
void ibs_put(struct set *set);

/* Before hotplug_init() and after hotplug_exit(), so that a CPU has IBS whenever it has units. */
int ibs_init(void);
void ibs_exit(void);

#endif
