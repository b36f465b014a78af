// SPDX-License-Identifier: GPL-2.0
/* The families that start and stop each counter by the enable bit of its own select. */
#include "x86/family/encode.h"
#include "x86/family/global.h"
#include "x86/family/load.h"
#include "x86/family/selects.h"
#include "x86/family/takeover.h"

static void selects_claim(struct pmu_cpu *pc, struct claim_result *result)
{
	takeover_claim(pc, result, NULL);
}

static void selects_load(struct pmu_cpu *pc, struct pmu_context *context)
{
	if (!pmu_holds(pc, context))
		load_context(pc, context, false);
}

/* Backwards, since a merge event goes before the counter that it extends. */
static void selects_start(struct pmu_cpu *pc, struct pmu_context *context)
{
	const struct plan *plan = context->plan;

	WRITE_ONCE(pc->active, pc->active | plan->slots);
	for (int i = plan->nr_all - 1; i >= 0; i--) {
		if (plan->counter[i].select_msr)
			write_select(pc, plan->counter[i].slot, plan->counter[i].select);
	}
	write_fixed_ctrl(pc, plan->registers.fixed_mask, plan->registers.fixed_ctrl);
}

static void selects_stop(struct pmu_cpu *pc, struct pmu_context *context)
{
	const struct plan *plan = context->plan;

	write_fixed_ctrl(pc, plan->registers.fixed_mask, 0);
	for (unsigned int i = 0; i < plan->nr_all; i++) {
		const struct plan_counter *counter = &plan->counter[i];

		if (counter->select_msr)
			write_select(pc, counter->slot, counter->select & ~SELECT_ENABLE);
	}
}

const struct pmu_family selects_family = {
	.encode = encode_plan,
	.claim = selects_claim,
	.release = takeover_release,
	.load = selects_load,
	.start = selects_start,
	.stop = selects_stop,
};

/* Our counters stay on in the global control, as perf leaves them whenever it writes that. */
static void guarded_claim(struct pmu_cpu *pc, struct claim_result *result)
{
	u64 slots = takeover_claim(pc, result, NULL);

	if (!slots)
		return;
	native_wrmsrq(pmu.global_ctrl, pc->foreign | slots);
	global_acknowledge(slots);
}

const struct pmu_family guarded_family = {
	.encode = encode_plan,
	.claim = guarded_claim,
	.release = takeover_release,
	.load = selects_load,
	.start = selects_start,
	.stop = selects_stop,
	.acknowledge = global_acknowledge,
};
