// SPDX-License-Identifier: GPL-2.0
/* The register values of a plan, for the families that have a select MSR for each counter. */
#include "x86/family/encode.h"
#include "x86/registers.h"

static struct plan_counter *add_counter(struct plan *plan, const struct core_desc *core,
					unsigned int slot, u64 select)
{
	struct plan_counter *counter = &plan->counter[plan->nr_all++];
	bool fixed = slot >= SLOT_FIXED;

	counter->slot = slot;
	counter->select = select | SELECT_ENABLE;
	counter->rdpmc = rdpmc_index(slot);
	counter->counter_msr = counter_msr(slot);
	counter->width_mask = GENMASK_ULL((fixed ? core->fixed_width : core->general_width) - 1, 0);
	plan->slots |= BIT_ULL(slot);
	if (select & SELECT_KERNEL)
		plan->kernel_slots |= BIT_ULL(slot);
	if (fixed) {
		plan->registers.fixed_mask |= FIXED_FIELD(slot, 0xf);
		plan->registers.fixed_ctrl |=
			FIXED_FIELD(slot, (select & SELECT_USER ? FIXED_USER : 0) |
						  (select & SELECT_KERNEL ? FIXED_KERNEL : 0) |
						  (pmu.polled ? 0 : FIXED_INTERRUPT));
	} else {
		counter->select_msr = select_msr(slot);
	}
	return counter;
}

/* Records that wait in the buffer have no registers, no values and, before format 3, no time. */
static bool can_batch(const struct plan_request *request, const struct perfctr_event *event)
{
	u64 needs_interrupt = PERFCTR_SAMPLE_CALLCHAIN | PERFCTR_SAMPLE_READ |
			      PERFCTR_SAMPLE_REGS_USER | PERFCTR_SAMPLE_STACK_USER |
			      PERFCTR_SAMPLE_CGROUP |
			      (pmu.pebs_format < 3 ? PERFCTR_SAMPLE_TIME : 0);

	return !(request->sample_type & needs_interrupt) &&
	       !(event->flags & (PERFCTR_EVENT_FREQUENCY | PERFCTR_EVENT_SIGNAL));
}

static void add_event(struct plan *plan, const struct placed_events *placed, unsigned int i)
{
	const struct perfctr_event *event = &placed->request->events[placed->event[i]];
	const struct hw_place *place = &placed->places[i];
	const struct hw_event *hw = &placed->hw[i];
	struct plan_counter *counter;
	u64 select = place->select | select_modes(event);

	if (hw->flags & HW_PEBS) {
		select |= pmu.pebs_format >= 4 ? SELECT_ADAPTIVE : 0;
		plan->pebs_slots |= BIT_ULL(place->slot);
		plan->pebs_enable |= BIT_ULL(place->slot) |
				     (hw->flags & HW_ENABLE_LATENCY ? BIT_ULL(32 + place->slot) :
								      0) |
				     (hw->flags & HW_ENABLE_STORE ? BIT_ULL(63) : 0);
		plan->pebs_batch &= can_batch(placed->request, event);
	} else {
		select |= select_interrupt();
	}
	if (place->extra_reg >= 0) {
		plan->registers.extra_used |= BIT(place->extra_reg);
		plan->registers.extra[place->extra_reg] = hw->extra;
	}
	counter = add_counter(plan, placed->core, place->slot, select);
	counter->event = placed->event[i];
	counter->flags = hw->flags;
	counter->least_distance = hw->least_distance;
	plan->events |= BIT_ULL(placed->event[i]);
}

void encode_plan(struct plan *plan, const struct placed_events *placed)
{
	u64 modes = 0; /* in which the auxiliary event has to run */
	unsigned int i;

	plan->pebs_batch = true;
	for (i = 0; i < placed->nr && placed->event[i] != COMPANION; i++) {
		add_event(plan, placed, i);
		if (placed->hw[i].flags & HW_NEEDS_AUX)
			modes |= plan->counter[i].select & (SELECT_USER | SELECT_KERNEL);
	}
	plan->nr = plan->nr_all;
	for (i = 0; i < placed->nr; i++) {
		const struct hw_place *place = &placed->places[i];

		if (placed->event[i] == COMPANION)
			add_counter(plan, placed->core, place->slot, place->select | modes);
		else if (placed->hw[i].flags & HW_PAIR)
			add_counter(plan, placed->core, place->slot + 1, SELECT_MERGE);
	}
}
