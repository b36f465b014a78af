// SPDX-License-Identifier: GPL-2.0
/* The families that start and stop any number of counters with one write of a global control. */
#include "x86/family/encode.h"
#include "x86/family/global.h"
#include "x86/family/load.h"
#include "x86/family/scrub.h"
#include "x86/family/takeover.h"

/* A simple plan's values stay in its stopped counters. A scrub would destroy them. */
static void global_encode(struct plan *plan, const struct placed_events *placed)
{
	encode_plan(plan, placed);
	plan->simple = !plan->pebs_slots;
}

void global_acknowledge(u64 slots)
{
	native_wrmsrq(pmu.global_ack, slots);
}

static void claim_and_stop(struct pmu_cpu *pc, struct claim_result *result, scrub_fn *scrub)
{
	u64 slots = takeover_claim(pc, result, scrub);

	if (!slots)
		return;
	native_wrmsrq(pmu.global_ctrl, pc->foreign);
	global_acknowledge(slots);
}

static void global_claim(struct pmu_cpu *pc, struct claim_result *result)
{
	claim_and_stop(pc, result, NULL);
}

static noinline void global_load(struct pmu_cpu *pc, struct pmu_context *context)
{
	if (!pmu_holds(pc, context))
		load_context(pc, context, true);
}

static void global_start(struct pmu_cpu *pc, struct pmu_context *context)
{
	pmu_start_simple(pc, context);
}

static void global_stop(struct pmu_cpu *pc, struct pmu_context *context)
{
	native_wrmsrq(pmu.global_ctrl, (pc->active & ~context->plan->slots) | pc->foreign);
}

const struct pmu_family global_family = {
	.encode = global_encode,
	.claim = global_claim,
	.release = takeover_release,
	.load = global_load,
	.start = global_start,
	.stop = global_stop,
	.acknowledge = global_acknowledge,
};

static void scrubbed_claim(struct pmu_cpu *pc, struct claim_result *result)
{
	claim_and_stop(pc, result, scrub_counters);
}

static void scrubbed_load(struct pmu_cpu *pc, struct pmu_context *context)
{
	if (!pmu_holds(pc, context))
		scrub_for_plan(pc, context->plan);
	global_load(pc, context);
}

const struct pmu_family scrubbed_family = {
	.encode = encode_plan,
	.claim = scrubbed_claim,
	.release = takeover_release,
	.load = scrubbed_load,
	.start = global_start,
	.stop = global_stop,
	.acknowledge = global_acknowledge,
	.one_owner = true,
};

/* If KVM has enabled every counter behind our back, the stopped ones have run on. */
static __always_inline void notice_svm(struct pmu_cpu *pc)
{
	if (likely(!pc->may_restart) ||
	    native_rdmsrq(pmu.global_ctrl) == (pc->active | pc->foreign))
		return;
	native_wrmsrq(pmu.global_ctrl, pc->active | pc->foreign);
	pc->generation++;
}

static void svm_load(struct pmu_cpu *pc, struct pmu_context *context)
{
	notice_svm(pc);
	global_load(pc, context);
}

static void svm_stop(struct pmu_cpu *pc, struct pmu_context *context)
{
	notice_svm(pc);
	global_stop(pc, context);
}

const struct pmu_family svm_family = {
	.encode = global_encode,
	.claim = global_claim,
	.release = takeover_release,
	.load = svm_load,
	.start = global_start,
	.stop = svm_stop,
	.acknowledge = global_acknowledge,
};

bool pmu_is_disturbed_by_svm(void)
{
	return !pmu.absent && pmu.family == &svm_family;
}

void pmu_expect_restart(struct pmu_cpu *pc)
{
	pc->may_restart++;
	pc->generation++; /* so that no stopped context resumes in place */
}

void pmu_end_restart(struct pmu_cpu *pc)
{
	if (pc->ready) {
		notice_svm(pc);
		nmi_expect(pc); /* a counter that ran by mistake may have overflowed */
	}
	pc->generation++;
	pc->may_restart--;
}
