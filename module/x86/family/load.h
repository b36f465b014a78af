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
	pc->tenant = context->tenant;
	pc->tenant_slots = 0;
	pc->generation++;
}

/* On AMD, a merge event left on the odd neighbour would make a pair of this counter too. */
static __always_inline void split_old_pair(struct pmu_cpu *pc, const struct plan_counter *counter)
{
	unsigned int slot = counter->slot;

	if (!(slot & 1) && !(counter->flags & HW_PAIR) &&
	    unlikely((pc->select[slot + 1] & SELECT_MERGE) == SELECT_MERGE))
		write_select(pc, slot + 1, 0);
}

/* `with_selects` is false where writing a select would start its counter. */
static __always_inline void load_context(struct pmu_cpu *pc, struct pmu_context *context,
					 bool with_selects)
{
	const struct plan *plan = context->plan;
	unsigned int reg;

	lockdep_assert_irqs_disabled();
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

	/* These are always written, since an SMT sibling may have changed them. */
	for_each_bit(reg, plan->registers.extra_used)
		native_wrmsrq(extra_msr(reg), plan->registers.extra[reg]);

	/* Backwards, since a merge event goes before the counter that it extends. */
	for (int i = plan->nr_all - 1; i >= 0; i--) {
		const struct plan_counter *counter = &plan->counter[i];
		struct pmu_count *count = &context->count[counter->event];

		if (counter->select_msr) {
			split_old_pair(pc, counter);
			if (with_selects)
				write_select(pc, counter->slot, counter->select);
		}
		pc->owner[counter->slot] = (struct pmu_slot){ context,
							      i < plan->nr ? counter : NULL };
		if (i < plan->nr)
			reload_counter(pc, context, counter, count->base + count->raw);
		else
			native_wrmsrq(counter->counter_msr, MERGE_PRESET);
	}
	if (with_selects)
		write_fixed_ctrl(pc, plan->registers.fixed_mask, plan->registers.fixed_ctrl);
}

#endif
