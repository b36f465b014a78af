/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_TARGET_SWITCH_H
#define PERFCTR_TARGET_SWITCH_H

#include <linux/preempt.h>

/* What a monitored thread's preempt notifier calls. */
extern struct preempt_ops switch_operations;

#endif
