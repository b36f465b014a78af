/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_TARGET_GRANTS_H
#define PERFCTR_TARGET_GRANTS_H

#include "core/handle.h"
#include "core/set.h"

/* Enables RDPMC for the calling process, if it may have it. If not, grant.mm stays NULL. */
void grant_give(struct grant *grant);
void grant_take_back(struct grant *grant);

/* Under sets_lock, before a set first counts and after it has left its target. */
bool grants_protect(struct set *set, struct perfctr_refusal *refusal);
void grants_unprotect(struct set *set);

void grants_exit(void);

#endif
