// SPDX-License-Identifier: GPL-2.0
/*
 * The WinChips and the C3, whose counters never stop and know no modes. They are never written
 * either. Instead each start notes a bias and each stop the value, and reads go through those.
 */
#include <asm/tlbflush.h>

#include "x86/family/centaur.h"
#include "x86/family/encode.h"
#include "x86/registers.h"

#define MSR_CESR 0x11 /* a WinChip's selects, 16 bits apart */
#define MSR_WINCHIP_COUNTER_0 0x12
#define NR_SLOTS_HERE 2
#define C3_SLOT 1

struct free_counters {
	s64 bias[NR_SLOTS_HERE];       /* from the hardware's value to that of an active slot */
	s64 stopped_at[NR_SLOTS_HERE]; /* the value of any other slot */
	u64 found;		       /* the select register before the lease */
};

static DEFINE_PER_CPU(struct free_counters, free_counters);

static bool is_winchip(void)
{
	return pmu.kind == PMU_WINCHIP;
}

static unsigned int counter_width(void)
{
	return is_winchip() ? 40 : 32;
}

static u32 select_register(void)
{
	return is_winchip() ? MSR_CESR : MSR_P6_EVNTSEL0 + C3_SLOT;
}

static s64 read_biased(u32 slot)
{
	const struct free_counters *here = this_cpu_ptr(&free_counters);

	if (!(this_cpu_ptr(&pmu_cpus)->active & BIT_ULL(slot)))
		return here->stopped_at[slot];
	return sign_extend64(pmu_rdpmc(slot) + here->bias[slot], counter_width() - 1);
}

static u64 select_value(const struct pmu_cpu *pc)
{
	return is_winchip() ? pc->select[0] | pc->select[1] << 16 : pc->select[C3_SLOT];
}

/* Has both counters count cycles, which shows whether they move. */
static enum perfctr_reason test_counter(struct pmu_cpu *pc)
{
	struct perfctr_code cycles = { PERFCTR_CYCLES };
	u64 before, after;
	struct hw_event hw;

	if (events_resolve(&pmu.core[0].pmu, PERFCTR_TYPE_GENERIC, &cycles, false, &hw))
		return PERFCTR_NO_PMU;
	pc->select[0] = hw.select;
	pc->select[1] = hw.select;
	if (wrmsrq_safe(select_register(), select_value(pc)) ||
	    rdmsrq_safe(counter_msr(1), &before))
		return PERFCTR_NO_PMU;
	for (int i = 0; i < TEST_SPINS; i++)
		barrier();
	return rdmsrq_safe(counter_msr(1), &after) || after == before ? PERFCTR_NO_PMU : PERFCTR_OK;
}

/* While a WinChip counts, RDTSC gives nonsense and can hang a C6. So user mode loses it. */
static void allow_rdtsc(bool allowed)
{
	if (!KERNEL_EXPORTS_CR4 || !is_winchip())
		return;
	if (allowed)
		cr4_clear_bits_irqsoff(X86_CR4_TSD);
	else
		cr4_set_bits_irqsoff(X86_CR4_TSD);
}

static void centaur_release(struct pmu_cpu *pc)
{
	wrmsrq_safe(select_register(), this_cpu_ptr(&free_counters)->found);
	/* A switch to a task that may not read the TSC has toggled the bit. */
	allow_rdtsc(task_may_read_ticks(current));
}

static void centaur_claim(struct pmu_cpu *pc, struct claim_result *result)
{
	if (rdmsrq_safe(select_register(), &this_cpu_ptr(&free_counters)->found)) {
		result->fault = PERFCTR_NO_PMU;
		return;
	}
	allow_rdtsc(false);
	result->fault = test_counter(pc);
	if (result->fault)
		centaur_release(pc);
}

/* The counters have run on for others, so they never hold a stopped context. */
static void centaur_load(struct pmu_cpu *pc, struct pmu_context *context)
{
	const struct plan *plan = context->plan;
	u64 before = select_value(pc);

	for (unsigned int i = 0; i < plan->nr; i++) {
		struct pmu_count *count = &context->count[plan->counter[i].event];

		pc->select[plan->counter[i].slot] = (u16)plan->counter[i].select;
		count->base += count->raw + pmu.max_period;
		count->raw = -pmu.max_period;
	}
	if (select_value(pc) != before)
		native_wrmsrq(select_register(), select_value(pc));
}

static void centaur_start(struct pmu_cpu *pc, struct pmu_context *context)
{
	struct free_counters *here = this_cpu_ptr(&free_counters);
	unsigned int slot;

	pc->active |= context->plan->slots;
	for_each_bit(slot, context->plan->slots)
		here->bias[slot] = -pmu.max_period - pmu_rdpmc(slot);
}

static void centaur_stop(struct pmu_cpu *pc, struct pmu_context *context)
{
	struct free_counters *here = this_cpu_ptr(&free_counters);
	unsigned int slot;

	for_each_bit(slot, context->plan->slots)
		here->stopped_at[slot] = read_biased(slot);
}

static const struct pmu_family centaur_family = {
	.encode = encode_plan,
	.claim = centaur_claim,
	.release = centaur_release,
	.load = centaur_load,
	.start = centaur_start,
	.stop = centaur_stop,
};

static enum perfctr_reason centaur_detect(void)
{
	pmu.family = &centaur_family;
	pmu.counter_base = is_winchip() ? MSR_WINCHIP_COUNTER_0 : MSR_P6_PERFCTR0;
	pmu.stride = 1;
	pmu.max_period = BIT_ULL(counter_width() - 1) - 1;
	pmu_family_read = read_biased;
	pmu.polled = true;
	pmu.no_modes = true;
	pmu.no_rdpmc = true;
	pmu.reservation = RESERVE_NOTHING;
	pmu.never_dirty = true;

	/*
	 * A WinChip makes its TSC of the two counters, so the kernel must do without it. Linux hides a
	 * C6's only after it has put the scheduler's clock on it, which tsc_khz shows. User mode
	 * must do without it too.
	 */
	if (is_winchip() &&
	    (IS_ENABLED(CONFIG_X86_TSC) || pmu_has_ticks() || tsc_khz || !KERNEL_EXPORTS_CR4))
		return PERFCTR_TSC_IN_USE;
	return PERFCTR_OK;
}

static void centaur_describe_core(struct core_desc *core)
{
	core->pmu.version = 1;
	core->pmu.slots = is_winchip() ? BIT_ULL(NR_SLOTS_HERE) - 1 : BIT_ULL(C3_SLOT);
	core->general_width = counter_width();
}

const struct pmu_vendor centaur_vendor = {
	.detect = centaur_detect,
	.describe_core = centaur_describe_core,
};
