// SPDX-License-Identifier: GPL-2.0
/*
 * From the Pentium Pro to the Pentium M. Select 0 has the enable bit of both counters, so that stays
 * on, and each counter is started and stopped by its mode bits.
 */
#include "x86/family/encode.h"
#include "x86/family/load.h"
#include "x86/family/p6.h"
#include "x86/family/takeover.h"

#define NR_COUNTERS 2
#define MODES (SELECT_USER | SELECT_KERNEL)

/* The enable bit of select 1 is reserved, until the counters become architectural. */
static void write_p6_select(struct pmu_cpu *pc, unsigned int slot, u64 select)
{
	write_select(pc, slot, slot && pmu.kind == PMU_P6 ? select & ~SELECT_ENABLE : select);
}

/* perf leaves the enable bit on, so it takes a mode bit too to show that a counter is in use. */
static void p6_claim(struct pmu_cpu *pc, struct claim_result *result)
{
	u64 first, second;

	if (rdmsrq_safe(select_msr(0), &first) || rdmsrq_safe(select_msr(1), &second)) {
		result->fault = PERFCTR_FAULTY_PMU;
		return;
	}
	if ((first | second) & SELECT_ENABLE && (first | second) & MODES) {
		result->fault = PERFCTR_PMU_BUSY;
		return;
	}
	result->perf_was_here = first || second;
	if (wrmsrq_safe(select_msr(0), 0) || wrmsrq_safe(select_msr(1), 0))
		result->fault = PERFCTR_FAULTY_PMU;
	else if (takeover_claim(pc, result, NULL))
		write_select(pc, 0, SELECT_ENABLE);
}

static void p6_release(struct pmu_cpu *pc)
{
	takeover_release(pc);
	write_select(pc, 0, 0);
}

static void p6_load(struct pmu_cpu *pc, struct pmu_context *context)
{
	if (!pmu_holds(pc, context))
		load_context(pc, context, false);
}

static void p6_start(struct pmu_cpu *pc, struct pmu_context *context)
{
	const struct plan *plan = context->plan;

	WRITE_ONCE(pc->active, pc->active | plan->slots);
	for (unsigned int i = 0; i < plan->nr; i++)
		write_p6_select(pc, plan->counter[i].slot, plan->counter[i].select);
}

static void p6_stop(struct pmu_cpu *pc, struct pmu_context *context)
{
	const struct plan *plan = context->plan;

	for (unsigned int i = 0; i < plan->nr; i++)
		write_p6_select(pc, plan->counter[i].slot, plan->counter[i].select & ~MODES);
}

const struct pmu_family p6_family = {
	.encode = encode_plan,
	.claim = p6_claim,
	.release = p6_release,
	.load = p6_load,
	.start = p6_start,
	.stop = p6_stop,
};

static s64 read_32_bits(u32 index)
{
	return (s32)pmu_rdpmc(index);
}

static bool is_pentium_m(void)
{
	return boot_cpu_data.x86_model == 9 || boot_cpu_data.x86_model == 0xd;
}

/* As in Linux, the model is enough. The claim finds out whether the counters count. */
static enum perfctr_reason p6_detect(void)
{
	pmu.family = &p6_family;
	pmu.select_base = MSR_P6_EVNTSEL0;
	pmu.counter_base = MSR_P6_PERFCTR0;
	pmu.stride = 1;
	pmu.max_period = S32_MAX; /* a write takes 32 bits and extends their sign */
	pmu.unannounced = true;
	pmu.masks_lvt = true; /* the Pentium M does, and so may a hypervisor */

	/* The Pentium M's upper 8 bits are not to be trusted (erratum Y3), and user mode reads 40. */
	if (is_pentium_m()) {
		pmu_family_read = read_32_bits;
		pmu.no_rdpmc = true;
	}

	/* On an early Pentium Pro, CR4.PCE breaks system management mode (erratum 26). */
	if (boot_cpu_data.x86_model <= 1 && boot_cpu_data.x86_stepping < 9) {
		pmu.no_rdpmc = true;
		pmu.never_dirty = true;
	}
	return PERFCTR_OK;
}

static void p6_describe_core(struct core_desc *core)
{
	core->pmu.version = 1;
	core->pmu.slots = BIT_ULL(NR_COUNTERS) - 1;
	core->general_width = 40;
}

const struct pmu_vendor p6_vendor = {
	.detect = p6_detect,
	.describe_core = p6_describe_core,
};
