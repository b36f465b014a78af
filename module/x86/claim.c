// SPDX-License-Identifier: GPL-2.0
/* One CPU joins the lease, or leaves it. */
#include "x86/claim.h"
#include "x86/nmi.h"
#include "x86/pebs.h"
#include "x86/perf/guard.h"

void claim_this_cpu(struct claim_result *result)
{
	struct pmu_cpu *pc = this_cpu_ptr(&pmu_cpus);

	lockdep_assert_irqs_disabled();
	*result = (struct claim_result){ .unusable = guard_slots() };
	pmu.family->claim(pc, result);
	if (result->fault == PERFCTR_FAULTY_PMU && pmu.unannounced)
		result->fault = PERFCTR_NO_PMU;
	if (result->fault == PERFCTR_FAULTY_PMU)
		pr_notice_once(
			"perfctr: a counter register faults on CPU %d, although CPUID offers it\n",
			smp_processor_id());
	if (result->fault)
		return;

	pc->tenant = 0;
	pc->tenant_slots = 0;
	pc->generation++;
	pc->refused = false;
	WRITE_ONCE(pc->ready, true);
	if (!pmu.polled)
		nmi_unmask();
}

void release_this_cpu(void)
{
	struct pmu_cpu *pc = this_cpu_ptr(&pmu_cpus);

	lockdep_assert_irqs_disabled();
	if (!pc->ready)
		return;
	WARN_ON_ONCE(pc->active);
	pebs_release();
	pmu.family->release(pc);
	pc->loaded_slots = 0;
	pc->generation++;
	WRITE_ONCE(pc->ready, false);
}
