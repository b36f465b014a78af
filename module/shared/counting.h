/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_SHARED_COUNTING_H
#define PERFCTR_SHARED_COUNTING_H

#include "core/unit.h"

extern const struct shared_ops shared_operations;

#endif
