/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_GRANTS_H
#define PERFCTR_GRANTS_H

#include <linux/list.h>

struct mm_struct;
struct perfctr_refusal;
struct set;

/* Turns RDPMC on for the calling process, as far as it may have it. Leaves grant.mm NULL if not. */
void grant_give(struct grant *grant);
void grant_take_back(struct grant *grant);

/* Under sets_lock, before a set first counts and after it has left its target. */
bool grants_protect(struct set *set, struct perfctr_refusal *refusal);
void grants_unprotect(struct set *set);

void grants_exit(void);

#endif
