/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_TIMER_H
#define PERFCTR_TIMER_H

#include "unit.h"

/* A multiplexed unit's time on a CPU between rotations; out of step with the kernel's tick. */
#define TURN_NS 1100000

/* Has the CPU's timer fire in time for a live unit's next rotation or clock sample. */
void timer_serve(struct local_cpu *cpu, struct unit *unit);

/* For when the rate or the set that they were measured out for is gone. */
void throttles_end(void);

void timer_init_cpu(struct local_cpu *cpu);
void tick_online(struct local_cpu *cpu);
void tick_offline(struct local_cpu *cpu);

#endif
