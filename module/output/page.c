// SPDX-License-Identifier: GPL-2.0
#include "output/page.h"

/* Software events other than the TSC change with no write to the page. */
bool page_can_follow(const struct unit *unit)
{
	const struct set *set = unit->set;
	u64 all = GENMASK_ULL(set->nr_events - 1, 0);

	return (set->hardware | set->sources[SOURCE_TSC]) == all && !unit->marks &&
	       !set->multiplexed;
}

static enum perfctr_mode fill_page(struct local_cpu *cpu, struct unit *unit)
{
	struct perfctr_state_counter *out = unit->state->counter;
	const struct plan *plan = unit->hw.plan;
	const struct set *set = unit->set;
	bool in_counters = plan && (unit->live || (cpu && unit_resumes_in_place(cpu, unit)));
	unsigned int event;

	/* A reader may migrate between loading an index and using it. */
	unit->shows_counters = in_counters && unit->rdpmc_on && unit->rdpmc_granted &&
			       plan->on_any_core;
	if (unit->marks || set->multiplexed || (unit->live && !page_can_follow(unit)))
		return PERFCTR_MODE_IOCTL;

	/* Each step of a debugger may rewrite the page, so the reader's loop would never end. */
	if (unlikely(task_is_single_stepped(unit->task)))
		return PERFCTR_MODE_IOCTL;

	/* Stored values would go stale: a unit that resumes in place doesn't rewrite its page. */
	if (in_counters && !unit->shows_counters)
		return PERFCTR_MODE_IOCTL;

	if (unit->shows_counters) {
		unit->has_shown_counters = true;
		for (unsigned int i = 0; i < plan->nr; i++) {
			event = plan->counter[i].event;
			WRITE_ONCE(out[event].base, READ_ONCE(unit->hw.count[event].base));
			WRITE_ONCE(out[event].index, plan->counter[i].rdpmc);
			WRITE_ONCE(out[event].rdpmc, plan->counter[i].rdpmc);
		}
		if (plan->nr == set->nr_events)
			return PERFCTR_MODE_RDPMC;
	}
	for (event = 0; event < set->nr_events; event++) {
		bool ticking = unit->live && set->sources[SOURCE_TSC] & BIT_ULL(event);

		if (unit->shows_counters && plan->events & BIT_ULL(event))
			continue;
		WRITE_ONCE(out[event].base,
			   unit_stored(unit, event) - (ticking ? unit->tsc_since : 0));
		WRITE_ONCE(out[event].index, ticking ? PERFCTR_INDEX_TSC : PERFCTR_INDEX_NONE);
	}
	return PERFCTR_MODE_MIXED;
}

static void finish_page(struct unit *unit, enum perfctr_mode mode)
{
	struct perfctr_state *state = unit->state;

	WRITE_ONCE(state->mode, mode);
	WRITE_ONCE(state->nr_rdpmc, mode == PERFCTR_MODE_RDPMC ? unit->set->nr_events : 0);
	WRITE_ONCE(state->sequence, state->sequence + 1);
}

/* The reader is interrupted or off its CPU, so the order of the stores doesn't matter. */
void page_write(struct local_cpu *cpu, struct unit *unit)
{
	unsigned int reloads;

	/*
	 * A unit that resumes in place leaves the page as it is. That is only right if the page
	 * was written on the CPU whose registers hold the unit.
	 */
	if (!cpu || !pmu_holds(cpu->pmu, &unit->hw))
		pmu_forget(&unit->hw);

	unit->state->stamp = (struct perfctr_stamp){ unit->epoch, unit->set->nr_events };
	if (!cpu) {
		finish_page(unit, fill_page(NULL, unit));
		return;
	}
	unit->rdpmc_on = pmu_rdpmc_is_on();
	do {
		reloads = pmu_reloads(cpu->pmu);
		finish_page(unit, fill_page(cpu, unit));
	} while (unlikely(reloads != pmu_reloads(cpu->pmu)));
}

void page_withdraw(struct unit *unit)
{
	if (!unit->state)
		return;
	finish_page(unit, PERFCTR_MODE_IOCTL);
	WRITE_ONCE(unit->state, NULL);
}
