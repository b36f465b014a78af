// SPDX-License-Identifier: GPL-2.0
#include "core/target.h"
#include "count/shortcuts.h"

/*
 * A handover swaps the period of one hardware event. That must sample by frequency: a fixed period
 * is exact for each thread, so it can't go on in another thread.
 */
static bool periods_allow_handover(struct set *set)
{
	if (!set->sampling)
		return true;
	set->swapped_event = __ffs64(set->sampling);
	return set->sampling == (set->hardware & BIT_ULL(set->swapped_event)) &&
	       set->event[set->swapped_event].flags & PERFCTR_EVENT_FREQUENCY;
}

void shortcuts_choose_for_set(struct set *set)
{
	u64 clocks = set->sources[SOURCE_CLOCK], ticks = set->sources[SOURCE_TSC];
	bool may_have_page = set->target->is_caller && !set_inherits(set);
	bool needs_only_counters_and_clock;

	set->has_alarms = set->polled || set->multiplexed || clocks & set->sampling;
	set->catches_up = set_counts_completed_faults(set) ||
			  (set->target->counts_cpus && set->sources[SOURCE_MIGRATIONS]);
	needs_only_counters_and_clock = set->plans && !set->shared &&
					!set->plans->needs_whole_core && !set->has_alarms &&
					!set->catches_up && !ticks && !set->reports_switches &&
					!set->tagged;

	/* A page that shows a software event must be rewritten at each start and stop. */
	set->may_be_simple = needs_only_counters_and_clock && !(may_have_page && set->has_software);
	set->may_hand_over = needs_only_counters_and_clock && set_inherits(set) &&
			     periods_allow_handover(set);

	/* The other software events change with no write to the page. */
	set->page_can_follow = !set->shared && !set->multiplexed && !set->precise &&
			       (set->hardware | clocks | ticks) ==
				       GENMASK_ULL(set->nr_events - 1, 0);
}

void shortcuts_choose_for_unit(struct unit *unit)
{
	const struct plan *plan = unit->hw.plan;
	const struct set *set = unit->set;
	bool has_every_event = plan && plan->events == set->hardware;

	unit->may_be_simple = has_every_event && set->may_be_simple && plan->simple;
	unit->hands_over = has_every_event && set->may_hand_over && plan->hands_over;
	unit->all_in_counters = unit->may_be_simple && !set->has_software && !unit->marks;
	unit->simple = false; /* until unit_resume_slow() has loaded the plan */
}

void shortcuts_withdraw(struct unit *unit)
{
	unit->simple = false;
	unit->hw.shares = READ_ONCE(unit->set->shares_counters);
	if (unit->hw.shares)
		unit->hands_over = false;
}
