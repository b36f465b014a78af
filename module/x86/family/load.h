/* SPDX-License-Identifier: GPL-2.0 */
/* Loading a context into stopped counters. It is inline, since each family has its own variant. */
#ifndef PERFCTR_X86_FAMILY_LOAD_H
#define PERFCTR_X86_FAMILY_LOAD_H

#include "x86/registers.h"

/* RDPMC reads any counter, so the last thread's values are wiped before the next one counts. */
static __always_inline void change_tenant(struct pmu_cpu *pc, const struct pmu_context *context)
{
	unsigned int slot;

	for_each_bit(slot, pc->tenant_slots & ~context->plan->slots)
		native_wrmsrq(counter_msr(slot), 0);
	pc->loaded_slots &= ~(pc->tenant_slots & ~context->plan->slots);
	pc->tenant = context->tenant;
	pc->tenant_slots = 0;
	pc->generation++;
}

static __always_inline void load_select(struct pmu_cpu *pc, const struct plan_counter *counter,
					bool with_select)
{
	unsigned int slot = counter->slot;

	if (!counter->select_msr)
		return;

	/* On AMD, a merge event left on the odd neighbour would make a pair of this counter too. */
	if (unlikely(pc->has_merged) && !(slot & 1) && !(counter->flags & HW_PAIR) &&
	    (pc->select[slot + 1] & SELECT_MERGE) == SELECT_MERGE)
		write_select(pc, slot + 1, 0);
	if (with_select && pc->select[slot] != counter->select) {
		pc->select[slot] = counter->select;
		native_wrmsrq(counter->select_msr, counter->select);
	}
}

/* They go first, since a merge event must be in place before the counter that it extends. */
static __always_inline void load_companions(struct pmu_cpu *pc, struct pmu_context *context,
					    bool with_selects)
{
	const struct plan *plan = context->plan;

	pc->has_merged = true;
	for (unsigned int i = plan->nr; i < plan->nr_all; i++) {
		const struct plan_counter *counter = &plan->counter[i];

		load_select(pc, counter, with_selects);
		pc->owner[counter->slot] = (struct pmu_slot){ context };
		native_wrmsrq(counter->counter_msr, MERGE_PRESET);
	}
}

/* `with_selects` is false where writing a select would start its counter. */
static __always_inline void load_context(struct pmu_cpu *pc, struct pmu_context *context,
					 bool with_selects)
{
	const struct plan *plan = context->plan;
	const struct plan_counter *counter = plan->counter, *end = counter + plan->nr;
	u64 slots = plan->slots;
	unsigned int reg;

	lockdep_assert_irqs_disabled();
	if (!context->tenant) {
		pc->tenant_slots &= ~slots;
	} else {
		if (pc->tenant != context->tenant)
			change_tenant(pc, context);
		pc->tenant_slots |= slots;
		context->generation = pc->generation;
	}

	pc->kernel_slots = (pc->kernel_slots & ~slots) | plan->kernel_slots;
	pc->excused &= ~slots;
	pc->loaded_slots |= slots;

	/* These are always written, since an SMT sibling may have changed them. */
	for_each_bit(reg, plan->registers.extra_used)
		native_wrmsrq(extra_msr(reg), plan->registers.extra[reg]);

	if (unlikely(plan->nr_all != plan->nr))
		load_companions(pc, context, with_selects);
	do {
		struct pmu_count *count = &context->count[counter->event];

		pc->owner[counter->slot] = (struct pmu_slot){ context, counter };
		load_select(pc, counter, with_selects);
		reload_counter(pc, context, counter, count, count->base + count->raw);
	} while (++counter != end);
	if (with_selects)
		write_fixed_ctrl(pc, plan->registers.fixed_mask, plan->registers.fixed_ctrl);
}

#endif
