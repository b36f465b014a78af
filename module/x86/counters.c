// SPDX-License-Identifier: GPL-2.0
/* Starting and stopping any context, through its family. pmu.h has the case of a simple plan. */
#include "x86/pebs.h"
#include "x86/perf/guard.h"
#include "x86/registers.h"
#include "x86/sharing.h"

static void check_guard(struct pmu_context *context)
{
	if (pmu.guarded && !guard_is_intact())
		context->lost = true;
}

void pmu_start(struct pmu_cpu *pc, struct pmu_context *context)
{
	lockdep_assert_irqs_disabled();
	if (unlikely(context->shares)) {
		sharing_start(pc, context);
		return;
	}
	static_call(family_load)(pc, context);
	if (context->plan->pebs_slots)
		pebs_start(pc, context);

	barrier(); /* the NMI handler may use the owners once the slots are active */
	static_call(family_start)(pc, context);
}

void pmu_stop(struct pmu_cpu *pc, struct pmu_context *context)
{
	const struct plan *plan = context->plan;

	lockdep_assert_irqs_disabled();
	if (unlikely(context->shares)) {
		sharing_stop(pc, context);
		check_guard(context);
		return;
	}
	static_call(family_stop)(pc, context);
	check_guard(context);
	if (plan->pebs_slots)
		pebs_stop(pc, context);
	WRITE_ONCE(pc->active, pc->active & ~plan->slots);
	pmu_save(pc, context, plan);
}

bool pmu_has_overflowed(const struct pmu_context *context)
{
	for (unsigned int i = 0; i < context->plan->nr; i++) {
		if (pmu_read_counter(context->plan->counter[i].rdpmc) >= 0)
			return true;
	}
	return false;
}

void pmu_wipe_stopped(struct pmu_cpu *pc)
{
	u64 stopped = pc->loaded_slots & ~pc->active;
	unsigned int slot;

	lockdep_assert_irqs_disabled();
	if (!stopped)
		return;
	for_each_bit(slot, stopped)
		native_wrmsrq(counter_msr(slot), 0);
	pc->loaded_slots &= ~stopped;
	pc->tenant_slots &= ~stopped;
	pc->generation++;
}

void pmu_sync(struct pmu_cpu *pc, struct pmu_context *context)
{
	lockdep_assert_irqs_disabled();
	if (context->plan->pebs_slots)
		pmu_deliver_pebs(pc);
	check_guard(context);
}
