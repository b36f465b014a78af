// SPDX-License-Identifier: GPL-2.0
/* Adding up the hardware that sets use, so that a new set can be placed around it. */
#include "x86/registers.h"
#include "x86/usage.h"

unsigned int usage_shared_regs(const struct core_pmu *core, bool smt)
{
	return event_table_core_shared_regs(core->table) |
	       (smt ? event_table_shared_regs(core->table) : 0);
}

void usage_add_extras(struct hw_usage *to, const struct hw_usage *from, unsigned int regs)
{
	unsigned int reg;

	to->extra_blocked |= from->extra_blocked & regs;
	for_each_bit(reg, from->extra_used & regs) {
		if (to->extra_used & BIT(reg) && to->extra[reg] != from->extra[reg])
			to->extra_blocked |= BIT(reg);
		to->extra_used |= BIT(reg);
		to->extra[reg] = from->extra[reg];
	}
}

bool pmu_add_usage(struct plan_request *request, const struct plans *plans, bool shares_cpu)
{
	struct hw_usage *taken = request->taken;
	bool added = shares_cpu;
	unsigned int type;

	for_each_bit(type, pmu_core_types()) {
		const struct hw_usage *usage = &plans->usage[type];
		unsigned int regs = shares_cpu ?
					    ~0U :
					    usage_shared_regs(&pmu.core[type].pmu, request->smt);

		if (shares_cpu) {
			taken[type].slots |= usage->slots;
			taken[type].escrs |= usage->escrs;
		}
		usage_add_extras(&taken[type], usage, regs);
		added |= usage->extra_used & regs;
	}
	return added;
}

bool pmu_reaches_neighbours(const struct plans *plans)
{
	unsigned int type;

	for_each_bit(type, pmu_core_types()) {
		unsigned int used = plans->usage[type].extra_used;

		if (used && used & usage_shared_regs(&pmu.core[type].pmu, true))
			return true;
	}
	return false;
}

/* Only a counter that just counts can serve two sets, and only if all of its users agree. */
void pmu_add_offers(struct offers *offers, const struct plans *plans)
{
	unsigned int type;

	for_each_bit(type, pmu_core_types()) {
		const struct plan *plan = plans->plan[type];

		if (!plan || plans->nr_rounds > 1 || !plan->hands_over) {
			offers->withheld[type] |= plans->usage[type].slots;
			continue;
		}
		for (unsigned int i = 0; i < plan->nr; i++) {
			const struct plan_counter *counter = &plan->counter[i];
			u64 *offer = &offers->select[type][counter->slot];

			if (plans->sampling & BIT_ULL(counter->event) ||
			    (*offer && *offer != counter->select))
				offers->withheld[type] |= BIT_ULL(counter->slot);
			*offer = counter->select;
		}
	}
}

int usage_find_offer(const struct offers *offers, unsigned int type,
		     const struct perfctr_event *event, const struct hw_event *hw, u64 slots)
{
	u64 select = hw->select | select_modes(event) | select_interrupt() | SELECT_ENABLE;
	unsigned int slot;

	if (event->period || hw->extra_regs || hw->flags)
		return -1;
	for_each_bit(slot, hw->slots & slots & ~offers->withheld[type]) {
		if (offers->select[type][slot] == select)
			return slot;
	}
	return -1;
}

bool pmu_plans_overlap(const struct plans *one, const struct plans *other)
{
	unsigned int type;

	for_each_bit(type, pmu_core_types()) {
		if (one->usage[type].slots & other->usage[type].slots)
			return true;
	}
	return false;
}
