// SPDX-License-Identifier: GPL-2.0
/*
 * The Pentium, the Pentium MMX and Cyrix's MII. One register, the CESR, has a 16-bit select for each
 * of the two counters, and pc->select holds those. A counter with no mode bit stands still.
 */
#include "x86/family/encode.h"
#include "x86/family/load.h"
#include "x86/family/p5.h"

#define MSR_CESR 0x11
#define MSR_COUNTER_0 0x12
#define NR_COUNTERS 2

#define CESR_KERNEL BIT(6)
#define CESR_USER BIT(7)
#define CESR_MODES (CESR_KERNEL | CESR_USER)
#define EVENT_INSTRUCTIONS 0x16

/* A plan's select has the event where the CESR does, but the modes where later CPUs do. */
static u16 half_of(u64 select, bool running)
{
	u16 modes = (select & SELECT_USER ? CESR_USER : 0) |
		    (select & SELECT_KERNEL ? CESR_KERNEL : 0);

	return (u16)select | (running ? modes : 0);
}

static void write_cesr(struct pmu_cpu *pc, const struct plan *plan, bool running)
{
	bool changed = false;

	for (unsigned int i = 0; i < plan->nr; i++) {
		u16 half = half_of(plan->counter[i].select, running);

		changed |= pc->select[plan->counter[i].slot] != half;
		pc->select[plan->counter[i].slot] = half;
	}
	if (changed)
		native_wrmsrq(MSR_CESR, pc->select[0] | pc->select[1] << 16);
}

/* A hypervisor may offer registers that ignore writes, or counters that stand still. */
static enum perfctr_reason test_and_clear(void)
{
	u64 value = 0;
	int err;

	err = wrmsrq_safe(MSR_CESR, EVENT_INSTRUCTIONS) || wrmsrq_safe(counter_msr(0), 1) ||
	      wrmsrq_safe(MSR_CESR, EVENT_INSTRUCTIONS | CESR_KERNEL);
	for (int i = 0; i < TEST_SPINS; i++)
		barrier();
	err = err || wrmsrq_safe(MSR_CESR, EVENT_INSTRUCTIONS) ||
	      rdmsrq_safe(counter_msr(0), &value) || wrmsrq_safe(MSR_CESR, 0) ||
	      wrmsrq_safe(counter_msr(0), 0) || wrmsrq_safe(counter_msr(1), 0);
	if (err || !value)
		return PERFCTR_NO_PMU;
	return value > 1 ? PERFCTR_OK : PERFCTR_DEAD_PMU;
}

static void p5_claim(struct pmu_cpu *pc, struct claim_result *result)
{
	u64 cesr;

	if (rdmsrq_safe(MSR_CESR, &cesr))
		result->fault = PERFCTR_NO_PMU;
	else if ((cesr | cesr >> 16) & CESR_MODES)
		result->fault = PERFCTR_PMU_BUSY;
	else
		result->fault = test_and_clear();
	memset(pc->select, 0, sizeof(pc->select));
}

static void p5_release(struct pmu_cpu *pc)
{
	native_wrmsrq(MSR_CESR, 0);
	for (unsigned int slot = 0; slot < NR_COUNTERS; slot++) {
		pc->owner[slot] = (struct pmu_slot){};
		native_wrmsrq(counter_msr(slot), 0);
	}
}

/* A counter must be stopped and preset before it starts with another event. */
static void p5_load(struct pmu_cpu *pc, struct pmu_context *context)
{
	if (pmu_holds(pc, context))
		return;
	write_cesr(pc, context->plan, false);
	load_context(pc, context, false);
}

static void p5_start(struct pmu_cpu *pc, struct pmu_context *context)
{
	WRITE_ONCE(pc->active, pc->active | context->plan->slots);
	write_cesr(pc, context->plan, true);
}

static void p5_stop(struct pmu_cpu *pc, struct pmu_context *context)
{
	write_cesr(pc, context->plan, false);
}

static const struct pmu_family p5_family = {
	.encode = encode_plan,
	.claim = p5_claim,
	.release = p5_release,
	.load = p5_load,
	.start = p5_start,
	.stop = p5_stop,
};

static bool is_cyrix(void)
{
	return boot_cpu_data.x86_vendor == X86_VENDOR_CYRIX;
}

static unsigned int counter_width(void)
{
	return is_cyrix() ? 48 : 40;
}

static s64 read_by_msr(u32 index)
{
	return sign_extend64(native_rdmsrq(counter_msr(index)), counter_width() - 1);
}

/* On two steppings of the Pentium MMX, CR4.PCE breaks system management mode (erratum 74). */
static bool rdpmc_breaks_smm(void)
{
	bool overdrive = (cpuid_eax(1) >> 12 & 3) == 1;

	return boot_cpu_data.x86_model == 4 &&
	       (boot_cpu_data.x86_stepping == 4 || (boot_cpu_data.x86_stepping == 3 && overdrive));
}

static enum perfctr_reason p5_detect(void)
{
	pmu.family = &p5_family;
	pmu.counter_base = MSR_COUNTER_0;
	pmu.stride = 1;
	pmu.polled = true;
	pmu.reservation = RESERVE_NOTHING;
	pmu.never_dirty = true;

	/* RDPMC came with MMX. The MII has it, but all of its 48 bits leave more room for a late poll. */
	if (is_cyrix() || !boot_cpu_has(X86_FEATURE_MMX))
		pmu_family_read = read_by_msr;
	pmu.no_rdpmc = !is_cyrix() && (!boot_cpu_has(X86_FEATURE_MMX) || rdpmc_breaks_smm());
	return PERFCTR_OK;
}

static void p5_describe_core(struct core_desc *core)
{
	core->pmu.version = 1;
	core->pmu.slots = BIT_ULL(NR_COUNTERS) - 1;
	core->general_width = counter_width();
}

const struct pmu_vendor p5_vendor = {
	.detect = p5_detect,
	.describe_core = p5_describe_core,
};
