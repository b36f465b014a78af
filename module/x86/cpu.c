// SPDX-License-Identifier: GPL-2.0
/* The state that all of x86/ shares, and the account of interrupts that are still on their way. */
#include "x86/cpu.h"

#define MAX_CREDIT 2 /* one NMI in flight, and one latched behind it */

struct pmu_desc pmu __read_mostly;
struct lease_findings lease __read_mostly;
unsigned long pmu_known_core_types __read_mostly;
bool pmu_may_be_hybrid __read_mostly;
s64 (*pmu_family_read)(u32 index) __read_mostly;
DEFINE_PER_CPU_ALIGNED(struct pmu_cpu, pmu_cpus);

DEFINE_STATIC_CALL_NULL(family_load, family_context_fn);
DEFINE_STATIC_CALL_NULL(family_start, family_context_fn);
DEFINE_STATIC_CALL_NULL(family_stop, family_context_fn);
DEFINE_STATIC_CALL_NULL(family_hold, family_slots_fn);
DEFINE_STATIC_CALL_NULL(family_acknowledge, family_slots_fn);

/* Under the guard, perf's NMI handler stays live and the debug store stays perf's. */
bool pmu_precision_needs_perf(void)
{
	return pmu.guarded && pmu.pebs_format;
}

u64 pmu_max_precise_period(void)
{
	return pmu.max_period;
}

bool pmu_is_polled(void)
{
	return pmu.polled;
}

bool pmu_allows_rdpmc(void)
{
	return !pmu.no_rdpmc;
}

/*
 * An overflow was dealt with before its interrupt came, and the kernel takes an NMI that no handler
 * accepts for a hardware fault. So we may accept one, but only for a moment, or real faults would
 * be lost. That moment starts at the next ordinary interrupt, since a virtual CPU can lose any
 * amount of time between two instructions.
 */
void nmi_expect(struct pmu_cpu *pc)
{
	if (pmu.polled)
		return;
	WRITE_ONCE(pc->nmi_is_due, true);
	WRITE_ONCE(pc->nmi_credit, min(pc->nmi_credit + 1, MAX_CREDIT));
	irq_work_queue(&pc->nmi_wait);
}

/* The context is loaded afresh at its next start, which takes the sample that is due. */
void pmu_overflowed_late(struct pmu_cpu *pc, struct pmu_context *context)
{
	static_call_cond(family_acknowledge)(context->plan->slots);
	nmi_expect(pc);
	pc->excused |= context->plan->slots;
	pmu_forget(context);
}
