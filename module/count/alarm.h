/* SPDX-License-Identifier: GPL-2.0 */
/* Starting a CPU's timer; tick.c is what it then calls. All of it runs with interrupts off. */
#ifndef PERFCTR_COUNT_ALARM_H
#define PERFCTR_COUNT_ALARM_H

#include "core/local_cpu.h"

#define ALARM_MODE HRTIMER_MODE_ABS_PINNED_HARD
#define ALARM_GAP_NS 2000 /* the least time from starting the timer to its firing */

/* A multiplexed unit's time on a CPU with one round. It is out of step with the kernel's tick. */
#define TURN_NS 1100000

void alarm_fire_by(struct local_cpu *cpu, u64 time);

/* Has the timer fire for a live unit's next turn, poll or sample, at least `gap` ns from now. */
void alarm_arm_for(struct local_cpu *cpu, struct unit *unit, u64 gap);

#endif
