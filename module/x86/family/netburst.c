// SPDX-License-Identifier: GPL-2.0
/*
 * NetBurst, whose registers belong to the core: see events/netburst.h. A thread claims and clears
 * only its own side. A plan that is made with SMT off may use both, and never runs beside a sibling.
 *
 * A counter's select is its CCCR, which pc->select holds. In a plan, `select` has the CCCR in its
 * lower half and the ESCR in its upper one, and `select_msr` is the ESCR's address.
 */

#include "x86/events/netburst.h"
#include "x86/family/netburst.h"
#include "x86/registers.h"

#define MSR_REPLAY_ENABLE MSR_IA32_PEBS_ENABLE
#define MSR_REPLAY_MATRIX MSR_P4_PEBS_MATRIX_VERT
#define COUNTER_MASK GENMASK_ULL(39, 0)

#define ESCR_USER(thread) ((thread) ? 0x1U : 0x4U)
#define ESCR_KERNEL(thread) ((thread) ? 0x2U : 0x8U)
#define ESCR_TAG(number) (0x10U | 0x20U << (number))
#define ESCR_MASK(mask) ((u32)(mask) << 9)
#define ESCR_EVENT(event) ((u32)(event) << 25)

#define CCCR_ENABLE BIT(12)
#define CCCR_ESCR(select) ((u32)(select) << 13)
#define CCCR_ANY_THREAD (3U << 16)
#define CCCR_COMPARE BIT(18)
#define CCCR_COMPLEMENT BIT(19)
#define CCCR_THRESHOLD(n) ((u32)(n) << 20)
#define CCCR_EDGE BIT(24)
#define CCCR_INTERRUPT(thread) BIT(26 + (thread))

#define SELECT_EDGE BIT_ULL(18)
#define SELECT_INVERT BIT_ULL(23)
#define SELECT_CMASK_OF(select) ((select) >> 24 & 0xff)

struct netburst_cpu {
	u32 loaded; /* the slots that it has used, on either side */
	u32 held;   /* those that the NMI handler has stopped */
	bool has_replayed;
};

static DEFINE_PER_CPU(struct netburst_cpu, netburst_cpus);

static u32 escr_msr(u64 select, unsigned int side)
{
	return netburst_units[NETBURST_UNIT_OF(select)].msr + side;
}

static u32 escr_of(u64 select, u64 modes, unsigned int thread)
{
	return ESCR_EVENT(select & 0x3f) | ESCR_MASK(NETBURST_MASK_OF(select)) |
	       (modes & SELECT_USER ? ESCR_USER(thread) : 0) |
	       (modes & SELECT_KERNEL ? ESCR_KERNEL(thread) : 0);
}

/* A counter mask of N counts from N events in a cycle on, and a threshold of N above N. */
static u32 filter_of(u64 select)
{
	unsigned int cmask = SELECT_CMASK_OF(select);
	u32 filter = (select & SELECT_EDGE ? CCCR_EDGE : 0) |
		     (select & SELECT_INVERT ? CCCR_COMPLEMENT : 0);

	if (cmask)
		filter |= CCCR_THRESHOLD(cmask - 1);
	return cmask || filter ? filter | CCCR_COMPARE : 0;
}

static u32 cccr_of(u64 select)
{
	return CCCR_ENABLE | CCCR_ANY_THREAD | filter_of(select) |
	       CCCR_ESCR(netburst_units[NETBURST_UNIT_OF(select)].cccr_select);
}

/* Each side has an execution tag of its own, so that two such events don't count each other's. */
static u64 count_tag_of_side(u64 select, unsigned int side)
{
	unsigned int mask = NETBURST_MASK_OF(select);

	mask = (mask & 0x0f ? 0x01 : 0) | (mask & 0xf0 ? 0x10 : 0);
	return (select & ~NETBURST_MASK(0xffff)) | NETBURST_MASK(mask << side);
}

static void add_tagger(struct plan *plan, const struct netburst_tag *tag, u64 modes,
		       unsigned int side, unsigned int thread)
{
	struct plan_registers *registers = &plan->registers;

	registers->tagger[side].msr = escr_msr(tag->tagger, side);
	registers->tagger[side].value = escr_of(tag->tagger, modes, thread) |
					(tag->counted_by == NETBURST_EXECUTION ? ESCR_TAG(side) :
										 0);
}

static void add_event(struct plan *plan, const struct placed_events *placed, unsigned int i)
{
	const struct hw_event *hw = &placed->hw[i];
	const struct netburst_tag *tag = netburst_find_tag(hw->select, hw->extra);
	u64 modes = select_modes(&placed->request->events[placed->event[i]]), select = hw->select;
	unsigned int slot = placed->places[i].slot, thread = placed->thread, side;
	int reg = placed->places[i].extra_reg;

	if (thread && placed->request->smt)
		slot = __ffs64(netburst_mirror(BIT_ULL(slot)));
	side = netburst_side_of(slot);
	if (tag && tag->tagger)
		add_tagger(plan, tag, modes, side, thread);
	if (tag && tag->counted_by == NETBURST_EXECUTION)
		select = count_tag_of_side(select, side);
	if (reg >= 0) {
		plan->registers.extra_used |= BIT(reg);
		plan->registers.extra[reg] = hw->extra;
	}
	plan->counter[i] = (struct plan_counter){
		.rdpmc = slot,
		.event = placed->event[i],
		.slot = slot,
		.least_distance = hw->least_distance,
		.counter_msr = counter_msr(slot),
		.select_msr = escr_msr(select, side),
		.select = (u64)escr_of(select, modes, thread) << 32 | cccr_of(select) |
			  (pmu.polled ? 0 : CCCR_INTERRUPT(thread)),
		.width_mask = COUNTER_MASK,
	};
	plan->slots |= BIT_ULL(slot);
	plan->kernel_slots |= modes & SELECT_KERNEL ? BIT_ULL(slot) : 0;
	plan->events |= BIT_ULL(placed->event[i]);
}

static void netburst_encode(struct plan *plan, const struct placed_events *placed)
{
	for (unsigned int i = 0; i < placed->nr; i++)
		add_event(plan, placed, i);
	plan->nr = placed->nr;
	plan->nr_all = placed->nr;
}

static u64 own_side(const struct pmu_cpu *pc)
{
	return pc->plan_index ? NETBURST_SIDE_1 : NETBURST_SIDE_0;
}

static int clear_registers(u64 slots, unsigned int side)
{
	unsigned int slot;
	int err = 0;

	for_each_bit(slot, slots)
		err = err ?: wrmsrq_safe(select_msr(slot), 0) ?: wrmsrq_safe(counter_msr(slot), 0);
	for (unsigned int unit = 0; unit < NR_UNITS; unit++)
		err = err ?: wrmsrq_safe(netburst_units[unit].msr + side, 0);
	return err;
}

/* A hypervisor may offer registers that ignore writes, or counters that stand still. */
static enum perfctr_reason test_counter(const struct pmu_cpu *pc)
{
	unsigned int slot = __ffs64(netburst_units[UNIT_CRU].slots & own_side(pc));
	u64 instructions = NETBURST(CRU, 0x02, 0x3), value = 0;
	u32 escr = escr_msr(instructions, pc->plan_index);
	int err;

	err = wrmsrq_safe(counter_msr(slot), 1) ||
	      wrmsrq_safe(escr, escr_of(instructions, SELECT_KERNEL, pc->plan_index)) ||
	      wrmsrq_safe(select_msr(slot), cccr_of(instructions));
	for (int i = 0; i < TEST_SPINS; i++)
		barrier();
	err = err || wrmsrq_safe(select_msr(slot), 0) || rdmsrq_safe(counter_msr(slot), &value) ||
	      wrmsrq_safe(escr, 0) || wrmsrq_safe(counter_msr(slot), 0);
	if (err || !value)
		return PERFCTR_NO_PMU;
	return value > 1 ? PERFCTR_OK : PERFCTR_DEAD_PMU;
}

/* A running counter may read any of several ESCRs, so firmware's use of one keeps us out. */
static enum perfctr_reason find_users(u64 slots, bool *perf_was_here)
{
	unsigned int slot;
	u64 cccr, value;

	for_each_bit(slot, slots) {
		if (rdmsrq_safe(select_msr(slot), &cccr) || rdmsrq_safe(counter_msr(slot), &value))
			return PERFCTR_NO_PMU;
		if (cccr & CCCR_ENABLE)
			return PERFCTR_PMU_BUSY;
		*perf_was_here |= cccr || value;
	}
	return PERFCTR_OK;
}

static void netburst_claim(struct pmu_cpu *pc, struct claim_result *result)
{
	u64 slots = own_side(pc) & NETBURST_SLOTS;

	result->fault = find_users(pc->has_sibling ? slots : NETBURST_SLOTS,
				   &result->perf_was_here);
	if (result->fault)
		return;
	result->fault = clear_registers(slots, pc->plan_index) ? PERFCTR_NO_PMU : test_counter(pc);
	memset(pc->select, 0, sizeof(pc->select));
}

/* When one thread leaves the lease, its sibling goes on counting with the rest of the core. */
static void netburst_release(struct pmu_cpu *pc)
{
	struct netburst_cpu *here = this_cpu_ptr(&netburst_cpus);
	u64 borrowed = here->loaded & ~own_side(pc);

	clear_registers(own_side(pc) & NETBURST_SLOTS, pc->plan_index);
	if (borrowed && !lease_is_held())
		clear_registers(borrowed, !pc->plan_index);
	if (here->has_replayed && !lease_is_held()) {
		native_wrmsrq(MSR_REPLAY_ENABLE, 0);
		native_wrmsrq(MSR_REPLAY_MATRIX, 0);
	}
	*here = (struct netburst_cpu){};
	memset(pc->owner, 0, sizeof(pc->owner));
}

static void load_replay_tag(u64 code)
{
	const struct netburst_tag *tag = netburst_find_tag(NETBURST_REPLAY, code);

	this_cpu_write(netburst_cpus.has_replayed, true);
	native_wrmsrq(MSR_REPLAY_ENABLE, tag->replay_enable);
	native_wrmsrq(MSR_REPLAY_MATRIX, tag->replay_matrix);
}

/* A write to a counter may go wrong unless it is made twice, with the CCCR at 0 (erratum N15). */
static void write_again(const struct plan_counter *counter, s64 raw)
{
	native_wrmsrq(counter->counter_msr, raw & COUNTER_MASK);
}

static void netburst_load(struct pmu_cpu *pc, struct pmu_context *context)
{
	const struct plan *plan = context->plan;

	if (pmu_holds(pc, context))
		return;
	if (context->tenant && pc->tenant != context->tenant) {
		pc->tenant = context->tenant;
		pc->generation++;
	}

	/* A sibling that comes online while the context is stopped would overwrite its side. */
	if (context->tenant && !(plan->slots & ~own_side(pc)))
		context->generation = pc->generation;
	pc->kernel_slots = (pc->kernel_slots & ~plan->slots) | plan->kernel_slots;
	this_cpu_or(netburst_cpus.loaded, plan->slots);

	if (plan->registers.extra_used & BIT(EXTRA_REPLAY))
		load_replay_tag(plan->registers.extra[EXTRA_REPLAY]);
	for (unsigned int i = 0; i < plan->nr; i++) {
		const struct plan_counter *counter = &plan->counter[i];
		struct pmu_count *count = &context->count[counter->event];

		pc->owner[counter->slot] = (struct pmu_slot){ context, counter };
		native_wrmsrq(counter->select_msr, upper_32_bits(counter->select));
		reload_counter(pc, context, counter, count, count->base + count->raw);
		write_again(counter, count->raw);
	}
}

/* A tagger that was left on would add its µops to the next event that counts tagged ones. */
static void switch_taggers(const struct plan *plan, bool on)
{
	for (unsigned int side = 0; side < ARRAY_SIZE(plan->registers.tagger); side++) {
		if (plan->registers.tagger[side].msr)
			native_wrmsrq(plan->registers.tagger[side].msr,
				      on ? plan->registers.tagger[side].value : 0);
	}
}

static void netburst_start(struct pmu_cpu *pc, struct pmu_context *context)
{
	const struct plan *plan = context->plan;

	WRITE_ONCE(pc->active, pc->active | plan->slots);
	switch_taggers(plan, true);
	for (unsigned int i = 0; i < plan->nr; i++)
		write_select(pc, plan->counter[i].slot, lower_32_bits(plan->counter[i].select));
}

/* A counter that stops at the carry out of its lower 32 bits may lose that (erratum N17). */
static void repair_carry(const struct plan_counter *counter)
{
	s64 raw = pmu_rdpmc(counter->rdpmc);

	if (likely(raw == (s32)raw))
		return;
	write_again(counter, (s32)raw);
	write_again(counter, (s32)raw);
}

static void netburst_stop(struct pmu_cpu *pc, struct pmu_context *context)
{
	const struct plan *plan = context->plan;

	for (unsigned int i = 0; i < plan->nr; i++)
		write_select(pc, plan->counter[i].slot, 0);
	switch_taggers(plan, false);
	for (unsigned int i = 0; i < plan->nr; i++)
		repair_carry(&plan->counter[i]);
}

static void netburst_hold(u64 slots)
{
	unsigned int slot;

	this_cpu_or(netburst_cpus.held, slots);
	for_each_bit(slot, slots)
		native_wrmsrq(select_msr(slot), 0);
}

/* Writing a CCCR clears its overflow flag, which would keep the interrupt asserted. */
static void netburst_acknowledge(u64 slots)
{
	struct pmu_cpu *pc = this_cpu_ptr(&pmu_cpus);
	u32 held = this_cpu_xchg(netburst_cpus.held, 0);
	unsigned int slot;

	for_each_bit(slot, held) {
		const struct pmu_slot *owner = &pc->owner[slot];

		write_again(owner->counter, owner->context->count[owner->counter->event].raw);
	}
	for_each_bit(slot, slots) {
		if (pc->select[slot])
			native_wrmsrq(select_msr(slot), pc->select[slot]);
	}
}

static const struct pmu_family netburst_family = {
	.encode = netburst_encode,
	.claim = netburst_claim,
	.release = netburst_release,
	.load = netburst_load,
	.start = netburst_start,
	.stop = netburst_stop,
	.hold = netburst_hold,
	.acknowledge = netburst_acknowledge,
	.splits_core = true,
	.one_owner = true,
};

static enum perfctr_reason netburst_detect(void)
{
	u64 misc;

	if (rdmsrq_safe(MSR_IA32_MISC_ENABLE, &misc) || !(misc & MSR_IA32_MISC_ENABLE_EMON))
		return PERFCTR_NO_PMU;
	pmu.family = &netburst_family;
	pmu.select_base = MSR_P4_BPU_CCCR0;
	pmu.counter_base = MSR_P4_BPU_PERFCTR0;
	pmu.stride = 1;
	pmu.max_period = S32_MAX; /* so that the lower 32 bits tell the whole value */
	pmu.unannounced = true;
	pmu.masks_lvt = true;
	pmu.no_rdpmc = true;		    /* it would show the sibling's counts */
	pmu.reservation = RESERVE_COUNTERS; /* the kernel's reservation knows no CCCR */
	return PERFCTR_OK;
}

static void netburst_describe_core(struct core_desc *core)
{
	core->pmu.version = 1;
	core->pmu.slots = NETBURST_SLOTS;
	core->pmu.has_escrs = true;
	core->general_width = 40;
}

/* The hardware's number for the thread, which doesn't change when its sibling goes offline. */
static unsigned int netburst_thread(void)
{
	unsigned int ebx = cpuid_ebx(1), cores = 1, eax, unused;

	if (boot_cpu_data.cpuid_level >= 4) {
		cpuid_count(4, 0, &eax, &unused, &unused, &unused);
		cores += eax >> 26;
	}
	return boot_cpu_has(X86_FEATURE_HT) && (ebx >> 16 & 0xff) > cores ? ebx >> 24 & 1 : 0;
}

const struct pmu_vendor netburst_vendor = {
	.detect = netburst_detect,
	.describe_core = netburst_describe_core,
	.thread = netburst_thread,
};
