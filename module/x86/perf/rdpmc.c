// SPDX-License-Identifier: GPL-2.0
/*
 * Turning user-mode RDPMC on and off for an address space. The kernel derives CR4.PCE from a count
 * in the mm, which we share with perf, but only when it switches to that mm.
 */
#include <linux/uaccess.h>
#include <asm/trapnr.h>

#include "x86/perf/switcher.h"
#include "x86/pmu.h"

#define SPREAD_TIMEOUT (HZ / 10)
#define RDPMC_OPCODE 0x330f

void pmu_rdpmc_get(struct mm_struct *mm)
{
	atomic_add(RDPMC_SHARE, &mm->context.perf_rdpmc_allowed);
	smp_mb__after_atomic(); /* with switch_mm(), which joins the mask and then reads the count */
}

void pmu_rdpmc_put(struct mm_struct *mm)
{
	atomic_sub(RDPMC_SHARE, &mm->context.perf_rdpmc_allowed);
	smp_mb__after_atomic(); /* as above */
}

static void switch_unless_as_wanted(void *on)
{
	if (pmu_rdpmc_is_on() != *(bool *)on)
		switcher_request(smp_processor_id());
}

void pmu_rdpmc_spread(const struct cpumask *cpus, bool on)
{
	on_each_cpu_mask(cpus, switch_unless_as_wanted, &on, true);
}

bool pmu_rdpmc_has_spread(struct mm_struct *mm, bool wait)
{
	/* A CPU outside the mask has yet to switch to the mm, and will then see the count. */
	return switcher_wait(mm_cpumask(mm), wait ? SPREAD_TIMEOUT : 0) < 0;
}

int pmu_rdpmc_await_switches(void)
{
	return switcher_wait(cpu_online_mask, STARVED_TIMEOUT);
}

bool pmu_skip_refused_rdpmc(struct pt_regs *regs, int trap)
{
	u16 opcode;

	if (trap != X86_TRAP_GP ||
	    copy_from_user_nofault(&opcode, (void __user *)regs->ip, sizeof(opcode)) ||
	    opcode != RDPMC_OPCODE)
		return false;
	regs->ax = 0;
	regs->dx = 0;
	regs->ip += sizeof(opcode);
	return true;
}
