// SPDX-License-Identifier: GPL-2.0
#include <linux/ktime.h>

#include "output/budget.h"

/* Asks for a refill halfway down, and throttles the CPU when nothing is left. */
bool budget_ran_low(struct local_cpu *cpu, struct pt_regs *regs)
{
	int budget = cpu->budget;

	lockdep_assert_irqs_disabled();
	if (budget < 0) {
		cpu->budget = 0;
		pmu_throttle(cpu->pmu, true);
	}
	if (budget == BUDGET_BURST / 2)
		local64_set(&cpu->asked_at,
			    regs && !user_mode(regs) ? ktime_get_mono_fast_ns() : 0);
	if (budget < 0 || budget == BUDGET_BURST / 2)
		irq_work_queue(&cpu->refill);
	return budget >= 0;
}
