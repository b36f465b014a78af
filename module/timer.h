/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_TIMER_H
#define PERFCTR_TIMER_H

#include "unit.h"

/* A multiplexed unit's time on a CPU between rotations; out of step with the kernel's tick. */
#define TURN_NS 1100000

/* The sample budget of a CPU that has been quiet. A refill is asked for halfway down. */
#define BUDGET_BURST 256

/* The samples that one fault or one tick may take, since interrupts stay off for all of them. */
#define SOFTWARE_BURST 64

/* Has the CPU's timer fire in time for a live unit's next rotation or clock sample. */
void timer_serve(struct local_cpu *cpu, struct unit *unit);

bool budget_ran_low(struct local_cpu *cpu, struct pt_regs *regs);

/* In an NMI, or with interrupts off; `regs` may be NULL. False means that the CPU is throttled. */
static __always_inline bool budget_take(struct local_cpu *cpu, struct pt_regs *regs)
{
	return likely(--cpu->budget > BUDGET_BURST / 2) || budget_ran_low(cpu, regs);
}

/* The same, but false also where a refill would have to be asked for. It then takes nothing. */
static __always_inline bool budget_take_ample(struct local_cpu *cpu)
{
	if (cpu->budget <= BUDGET_BURST / 2 + 1)
		return false;
	cpu->budget--;
	return true;
}

/* For when the rate or the set that they were measured out for is gone. */
void throttles_end(void);

void timer_init_cpu(struct local_cpu *cpu);
void tick_online(struct local_cpu *cpu);
void tick_offline(struct local_cpu *cpu);

#endif
