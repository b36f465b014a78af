/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_TARGET_CPUS_H
#define PERFCTR_TARGET_CPUS_H

#include "core/target.h"

extern const struct target_ops cpus_target;

#endif
