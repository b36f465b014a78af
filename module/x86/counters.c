// SPDX-License-Identifier: GPL-2.0
/* Loading, starting and stopping a context's counters in general; pmu.h has the simple case. */
#include "x86/hardware.h"

static void write_fixed_ctrl(struct pmu_cpu *pc, u64 mask, u64 bits)
{
	u64 value = (pc->fixed_ctrl & ~mask) | bits;

	if (value == pc->fixed_ctrl)
		return;
	pc->fixed_ctrl = value;
	native_wrmsrq(MSR_CORE_PERF_FIXED_CTR_CTRL, value);
}

/* RDPMC reads any counter, so the last thread's values go before the next thread's set runs. */
static void change_tenant(struct pmu_cpu *pc, const struct pmu_context *context)
{
	unsigned int slot;

	for_each_bit(slot, pc->tenant_slots & ~context->plan->slots)
		native_wrmsrq(counter_msr(slot), 0);
	pc->tenant = context->tenant;
	pc->tenant_slots = 0;
	pc->generation++;
}

static void load_select(struct pmu_cpu *pc, const struct plan_counter *counter)
{
	unsigned int slot = counter->slot;

	/* A merge event left on the odd neighbour would make a pair of this counter too. */
	if (!(slot & 1) && !(counter->flags & HW_PAIR) &&
	    unlikely((pc->select[slot + 1] & SELECT_MERGE) == SELECT_MERGE))
		write_select(pc, slot + 1, 0);
	if (!pmu.by_select)
		write_select(pc, slot, counter->select);
}

static void load_context(struct pmu_cpu *pc, struct pmu_context *context)
{
	const struct plan *plan = context->plan;
	unsigned int reg;

	if (unlikely(pmu.scrubs))
		scrub_for_plan(pc, plan);
	if (!context->tenant) {
		pc->tenant_slots &= ~plan->slots;
	} else {
		if (pc->tenant != context->tenant)
			change_tenant(pc, context);
		pc->tenant_slots |= plan->slots;
		context->generation = pc->generation;
	}

	pc->kernel_slots = (pc->kernel_slots & ~plan->slots) | plan->kernel_slots;
	pc->excused &= ~plan->slots;
	pc->loaded_slots |= plan->slots;

	/* Not cached: an SMT sibling may have written these. */
	for_each_bit(reg, plan->registers.extra_used)
		native_wrmsrq(extra_msrs[reg], plan->registers.extra[reg]);

	/* Backwards, since a merge event goes before the counter that it extends. */
	for (int i = plan->nr_all - 1; i >= 0; i--) {
		const struct plan_counter *counter = &plan->counter[i];
		struct pmu_count *count = &context->count[counter->event];

		if (counter->select_msr)
			load_select(pc, counter);
		pc->owner[counter->slot] = (struct pmu_slot){ context,
							      i < plan->nr ? counter : NULL };
		if (i < plan->nr)
			reload_counter(pc, context, counter, count->base + count->raw);
		else
			native_wrmsrq(counter->counter_msr, MERGE_PRESET);
	}
	if (!pmu.by_select)
		write_fixed_ctrl(pc, plan->registers.fixed_mask, plan->registers.fixed_ctrl);
}

/* If KVM has enabled every counter behind our back, the stopped ones have run on. */
static void notice_svm(struct pmu_cpu *pc)
{
	if (!pmu.svm_enables_all || native_rdmsrq(pmu.global_ctrl) == (pc->active | pc->foreign))
		return;
	native_wrmsrq(pmu.global_ctrl, pc->active | pc->foreign);
	pc->generation++;
}

static void check_guard(struct pmu_context *context)
{
	if (pmu.guarded && !guard_is_intact())
		context->lost = true;
}

void pmu_start(struct pmu_cpu *pc, struct pmu_context *context)
{
	const struct plan *plan = context->plan;

	notice_svm(pc);
	if (!pmu_holds(pc, context))
		load_context(pc, context);
	if (plan->pebs_slots)
		pebs_start(pc, context);

	barrier(); /* the NMI handler may use the owners once the slots are active */
	if (!pmu.by_select) {
		pmu_start_simple(pc, context);
		return;
	}
	WRITE_ONCE(pc->active, pc->active | plan->slots);
	for (int i = plan->nr_all - 1; i >= 0; i--) {
		if (plan->counter[i].select_msr)
			write_select(pc, plan->counter[i].slot, plan->counter[i].select);
	}
	write_fixed_ctrl(pc, plan->registers.fixed_mask, plan->registers.fixed_ctrl);
}

void pmu_stop(struct pmu_cpu *pc, struct pmu_context *context)
{
	const struct plan *plan = context->plan;
	u64 active = pc->active & ~plan->slots;

	if (pmu.by_select) {
		write_fixed_ctrl(pc, plan->registers.fixed_mask, 0);
		for (unsigned int i = 0; i < plan->nr_all; i++) {
			const struct plan_counter *counter = &plan->counter[i];

			if (counter->select_msr)
				write_select(pc, counter->slot, counter->select & ~SELECT_ENABLE);
		}
		check_guard(context);
	} else {
		notice_svm(pc);
		native_wrmsrq(pmu.global_ctrl, active | pc->foreign);
	}
	if (plan->pebs_slots)
		pebs_stop(pc, context);
	WRITE_ONCE(pc->active, active);
	pmu_save(pc, context, plan);
}

void pmu_wipe_stopped(struct pmu_cpu *pc)
{
	u64 stopped = pc->loaded_slots & ~pc->active;
	unsigned int slot;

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
	if (context->plan->pebs_slots)
		pmu_deliver_pebs(pc);
	check_guard(context);
}
