// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * What an event needs of the PMU. When the module has no room for one group in a pass, this tells
 * which other groups it would refuse too, so that the plan need not ask about each.
 */
#include <stdlib.h>

#include "stat.h"

#define EVENT_CODE 0xff /* the bits of a select that decide which second MSR it takes */

struct needs {
	bool known;
	struct core_needs {
		uint32_t general, fixed; /* the counters that can count it */
		uint64_t code, extra;	 /* extra is the second MSR's value, or 0 */
	} core[PERFCTR_MAX_CORE_TYPES];
};

static int note_needs(const struct perfctr_entry *entry, void *context)
{
	struct needs *needs = context;

	needs->known = !entry->reason;
	for (int core = 0; core < PERFCTR_MAX_CORE_TYPES; core++) {
		const struct perfctr_encoding *how = entry->encoding[core];

		if (how)
			needs->core[core] = (struct core_needs){
				.general = how->general,
				.fixed = how->fixed,
				.code = how->select & EVENT_CODE,
				.extra = how->extra,
			};
	}
	return 0;
}

static const struct needs *needs_of(struct stat_event *event)
{
	if (!event->needs) {
		event->needs = must(calloc(1, sizeof(*event->needs)));
		perfctr_list(event->spec, NULL, note_needs, event->needs, NULL);
	}
	return event->needs;
}

static bool fits_same_counters(const struct needs *a, const struct needs *b)
{
	for (int core = 0; core < PERFCTR_MAX_CORE_TYPES; core++)
		if (a->core[core].general != b->core[core].general ||
		    a->core[core].fixed != b->core[core].fixed)
			return false;
	return a->known && b->known;
}

/* Events share a second MSR if they want the same value in it. */
static bool may_share_msr(struct plan *plan, unsigned int index, int core)
{
	const struct stat_event *event = &plan->events[index];

	for (unsigned int i = 0; i < index; i++)
		if (in_pass(&plan->events[i], event->pass) &&
		    needs_of(&plan->events[i])->core[core].extra == event->needs->core[core].extra)
			return true;
	return false;
}

/* Whether the event needs a second MSR of its own wherever the refused one needs one. */
static bool needs_same_msrs(struct plan *plan, const struct needs *refused, unsigned int index)
{
	for (int core = 0; core < PERFCTR_MAX_CORE_TYPES; core++) {
		const struct core_needs *own = &needs_of(&plan->events[index])->core[core];

		if (refused->core[core].extra && (own->code != refused->core[core].code ||
						  !own->extra || may_share_msr(plan, index, core)))
			return false;
	}
	return true;
}

static bool has_second_msr(const struct needs *needs)
{
	for (int core = 0; core < PERFCTR_MAX_CORE_TYPES; core++)
		if (needs->core[core].extra)
			return true;
	return false;
}

bool needs_as_much(struct plan *plan, unsigned int group, unsigned int refused,
		   enum perfctr_reason reason)
{
	unsigned int first = first_of_group(plan, refused);

	if (group_size(plan, group) <= refused - first)
		return false;
	if (reason == PERFCTR_EXTRA_CONFLICT && !has_second_msr(needs_of(&plan->events[refused])))
		return false;
	for (unsigned int i = first; i <= refused; i++, group++) {
		const struct needs *model = needs_of(&plan->events[i]);

		if (!fits_same_counters(model, needs_of(&plan->events[group])) ||
		    (reason == PERFCTR_EXTRA_CONFLICT && !needs_same_msrs(plan, model, group)))
			return false;
	}
	return true;
}
