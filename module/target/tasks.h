/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_TARGET_TASKS_H
#define PERFCTR_TARGET_TASKS_H

#include "core/target.h"

extern const struct target_ops self_target, thread_target, process_target;

#endif
