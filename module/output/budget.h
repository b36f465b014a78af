/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each CPU has a budget of hardware samples. Only an ordinary interrupt refills it, in
 * count/throttle.c, so a storm of NMIs that lets nothing else run ends by itself.
 */
#ifndef PERFCTR_OUTPUT_BUDGET_H
#define PERFCTR_OUTPUT_BUDGET_H

#include "core/local_cpu.h"

/* The sample budget of a CPU that has been quiet. A refill is asked for halfway down. */
#define BUDGET_BURST 256

/*
 * The samples that one fault, tick or switch may take, since interrupts stay off for all of them.
 * Each 8 KiB of stack counts as one more.
 */
#define SOFTWARE_BURST 64

bool budget_ran_low(struct local_cpu *cpu, struct pt_regs *regs);

/* Takes one sample from the budget; `regs` may be NULL. False means that the CPU is throttled. */
static __always_inline bool budget_take(struct local_cpu *cpu, struct pt_regs *regs)
{
	return likely(--cpu->budget > BUDGET_BURST / 2) || budget_ran_low(cpu, regs);
}

/* Takes one sample only if that leaves no need to ask for a refill. */
static __always_inline bool budget_take_ample(struct local_cpu *cpu)
{
	if (cpu->budget <= BUDGET_BURST / 2 + 1)
		return false;
	cpu->budget--;
	return true;
}

#endif
