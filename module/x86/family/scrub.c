// SPDX-License-Identifier: GPL-2.0
/*
 * Errata AAK100, AAP53 and BD53. On Nehalem and Westmere a general counter that is given a new
 * event may count cycles, or nothing, unless the counters have just run three particular events.
 */
#include "output/overflow.h"
#include "x86/family/scrub.h"
#include "x86/registers.h"

#define SCRUB_SELECT (SELECT_USER | SELECT_KERNEL | SELECT_ENABLE)

/* A hypervisor may refuse any of these writes, and the lease finds that out afterwards. */
void scrub_counters(u64 slots, u64 others)
{
	static const u8 events[] = { 0xb5, 0xd2, 0xb1, 0xb1 };
	unsigned int slot, n = 0;

	lockdep_assert_irqs_disabled();
	wrmsrq_safe(pmu.global_ctrl, others);
	for_each_bit(slot, slots) {
		wrmsrq_safe(select_msr(slot), SCRUB_SELECT | events[n++ % ARRAY_SIZE(events)]);
		wrmsrq_safe(counter_msr(slot), 0);
	}
	wrmsrq_safe(pmu.global_ctrl, others | slots);
	wrmsrq_safe(pmu.global_ctrl, others);
	for_each_bit(slot, slots) {
		wrmsrq_safe(select_msr(slot), 0);
		wrmsrq_safe(counter_msr(slot), 0);
	}
}

static bool changes_a_select(const struct pmu_cpu *pc, const struct plan *plan)
{
	for (unsigned int i = 0; i < plan->nr_all; i++) {
		const struct plan_counter *counter = &plan->counter[i];

		if (counter->select_msr && pc->select[counter->slot] != counter->select)
			return true;
	}
	return false;
}

/* These cores have no companions, so each slot has a counter. */
static struct pmu_count *count_of(const struct pmu_slot *owner)
{
	return &owner->context->count[owner->counter->event];
}

static void stop_all_counters(struct pmu_cpu *pc)
{
	u64 active = pc->active;
	unsigned int slot;

	native_wrmsrq(pmu.global_ctrl, pc->foreign);
	pmu_enter_guest(); /* PEBS must be off, as it is around a guest */
	WRITE_ONCE(pc->active, 0);
	for_each_bit(slot, active) {
		struct pmu_count *count = count_of(&pc->owner[slot]);

		count->raw = pmu_read_counter(pc->owner[slot].counter->rdpmc);
		if (count->raw < 0)
			continue;
		native_wrmsrq(pmu.global_ack, BIT_ULL(slot));
		nmi_expect(pc);
	}
}

static void restart_counters(struct pmu_cpu *pc, u64 active)
{
	unsigned int slot;

	for_each_bit(slot, active) {
		const struct pmu_slot *owner = &pc->owner[slot];
		struct pmu_count *count = count_of(owner);

		if (slot < SLOT_FIXED)
			write_select(pc, slot, owner->counter->select);
		reload_counter(pc, owner->context, owner->counter, count, count->base + count->raw);
		sample_reloaded(owner->context, owner->counter->event);
	}
	pmu_leave_guest();
	WRITE_ONCE(pc->active, active);
	native_wrmsrq(pmu.global_ctrl, active | pc->foreign);
}

void scrub_for_plan(struct pmu_cpu *pc, const struct plan *plan)
{
	u64 slots = pmu.core[pc->core_type].pmu.slots & ~lease_unusable_slots(pc->core_type);
	u64 active = pc->active;

	if (!changes_a_select(pc, plan))
		return;
	stop_all_counters(pc);
	scrub_counters(slots & GENERAL_SLOTS, pc->foreign);
	memset(pc->select, 0, sizeof(pc->select));
	pc->generation++;
	restart_counters(pc, active);
}
