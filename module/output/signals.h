/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_OUTPUT_SIGNALS_H
#define PERFCTR_OUTPUT_SIGNALS_H

#include <linux/types.h>

struct set;
struct task_struct;

void signal_init(struct set *set);

/* Whether the process that configured the set traces the task, and so would catch its signals. */
bool signal_is_for_tracer(const struct set *set, struct task_struct *task);

/* Safe in an NMI. */
void signal_overflow(struct set *set, unsigned int event);

/* Allows the next signal, and sends it if another event's overflow is waiting. */
void signal_rearm(struct set *set);

#endif
