/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_OUTPUT_SIGNALS_H
#define PERFCTR_OUTPUT_SIGNALS_H

struct set;

void signal_init(struct set *set);

/* Safe in an NMI. */
void signal_overflow(struct set *set, unsigned int event);

/* Allows the next signal, and sends it if another event's overflow is waiting. */
void signal_rearm(struct set *set);

#endif
