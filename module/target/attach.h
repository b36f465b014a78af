/* SPDX-License-Identifier: GPL-2.0 */
/* The operations of struct target_ops that put a set on tasks. */
#ifndef PERFCTR_TARGET_ATTACH_H
#define PERFCTR_TARGET_ATTACH_H

#include "core/target.h"

int attach_prepare(struct attachment *at);
void attach_find_company(struct attachment *at);
bool attach_may_meet(const struct set *set, const struct set *other);
int attach_tasks(struct attachment *at);
void attach_finish(struct attachment *at);

#endif
