// SPDX-License-Identifier: GPL-2.0
#include "output/page.h"

/* Not in the ABI, whose readers see PERFCTR_MODE_IOCTL and clock_events instead. */
#define MODE_CLOCKED (PERFCTR_MODE_MIXED + 1)

static __always_inline void show_counters(struct unit *unit, const struct plan *plan)
{
	const struct plan_counter *counter = plan->counter, *end = counter + plan->nr;
	struct perfctr_state *state = unit->state;

	unit->has_shown_counters = true;
	do {
		unsigned long event = counter->event;
		u32 index = counter->rdpmc;

		state->counter[event] = (struct perfctr_state_counter){ unit->hw.count[event].base,
									index, index };
	} while (++counter != end);
}

/* Shows the events that are in no counter, and returns the mode. */
static noinline unsigned int show_the_rest(struct local_cpu *cpu, struct unit *unit)
{
	struct perfctr_state *state = unit->state;
	const struct set *set = unit->set;
	u64 shown = unit->shows_counters ? unit->hw.plan->events : 0;
	u64 clocks = unit->live ? set->sources[SOURCE_CLOCK] : 0;
	u64 ticking = unit->live ? set->sources[SOURCE_TSC] : 0;
	unsigned int event, last = set->nr_events - 1;

	if ((clocks && !cpu->clock_scale) ||
	    ((clocks || ticking) && !task_may_read_ticks(unit->task)))
		return PERFCTR_MODE_IOCTL;
	for_each_bit(event, GENMASK_ULL(last, 0) & ~shown) {
		u64 bit = BIT_ULL(event);

		WRITE_ONCE(state->counter[event].base,
			   unit_stored(unit, event) - (ticking & bit ? unit->tsc_since : 0) -
				   (clocks & bit ? unit->since : 0));
		WRITE_ONCE(state->counter[event].index,
			   ticking & bit ? PERFCTR_INDEX_TSC : PERFCTR_INDEX_NONE);
	}
	if (!clocks)
		return PERFCTR_MODE_MIXED;
	WRITE_ONCE(state->clock_scale, cpu->clock_scale);
	WRITE_ONCE(state->clock_events, clocks);
	WRITE_ONCE(state->nr_before_clock, shown == BIT_ULL(last) - 1 ? last : 0);
	return MODE_CLOCKED;
}

static __always_inline unsigned int fill_page(struct local_cpu *cpu, struct unit *unit)
{
	const struct plan *plan = unit->hw.plan;
	const struct set *set = unit->set;
	bool in_counters = plan && (unit->live || (cpu && unit_resumes_in_place(cpu, unit)));

	/* A reader may migrate between loading an index and using it. */
	unit->shows_counters = in_counters && unit->rdpmc_on && unit->rdpmc_granted &&
			       plan->on_any_core;
	if (unit->marks || set->multiplexed || (unit->live && !set->page_can_follow))
		return PERFCTR_MODE_IOCTL;

	/* Each step of a debugger may rewrite the page, so the reader's loop would never end. */
	if (unlikely(task_is_single_stepped(unit->task)))
		return PERFCTR_MODE_IOCTL;

	if (unit->shows_counters) {
		show_counters(unit, plan);
		if (plan->nr == set->nr_events)
			return PERFCTR_MODE_RDPMC;
	} else if (in_counters) {
		/* Stored values would go stale: a unit that resumes in place leaves its page. */
		return PERFCTR_MODE_IOCTL;
	}
	return show_the_rest(cpu, unit);
}

static __always_inline void finish_page(struct unit *unit, unsigned int mode)
{
	struct perfctr_state *state = unit->state;

	if (mode == MODE_CLOCKED) {
		mode = PERFCTR_MODE_IOCTL;
	} else {
		WRITE_ONCE(state->nr_before_clock, 0);
		WRITE_ONCE(state->clock_events, 0);
	}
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
	if (cpu)
		unit->rdpmc_on = pmu_rdpmc_is_on();

	/* An NMI that reloads a counter meanwhile may have its new base overwritten by the old. */
	do {
		reloads = cpu ? pmu_reloads(cpu->pmu) : 0;
		barrier();
		finish_page(unit, fill_page(cpu, unit));
		barrier();
	} while (cpu && unlikely(reloads != pmu_reloads(cpu->pmu)));
}

void page_withdraw(struct unit *unit)
{
	if (!unit->state)
		return;
	finish_page(unit, PERFCTR_MODE_IOCTL);
	WRITE_ONCE(unit->state, NULL);
}
