// SPDX-License-Identifier: GPL-2.0
#include "journal.h"
#include "raw.h"
#include "shortcuts.h"

#define WRITES_IN_PLACE 2 /* of the global control */

static const char *const names[NR_SHORTCUTS] = {
	[HANDOVER] = "a handover",
	[HANDOVER_WITH_TIMES] = "a handover with times",
	[HANDOVER_WITH_SOFTWARE] = "a handover with software events",
	[HANDOVER_WITH_FREQUENCY] = "a handover with a frequency",
	[TIMED_RESUME_IN_PLACE] = "a timed inherited set that resumes in place",
	[CLOCK_INLINE] = "a clock by the inline read",
	[CLOCK_BY_FUNCTION] = "a clock by the library's function",
	[CLOCK_BY_PROTOCOL] = "a clock by the page's protocol",
	[ATTACH_TO_SLEEPING] = "an attach to a sleeping task",
	[ATTACH_TO_RUNNING] = "an attach to a running task",
	[ATTACH_TO_WAITING] = "an attach to a task that waits for a CPU",
};

static unsigned long reached[NR_SHORTCUTS];

void shortcut_reached(enum shortcut shortcut)
{
	reached[shortcut]++;
}

bool shortcut_was_reached(enum shortcut shortcut)
{
	return reached[shortcut];
}

/* The actor's only set, if that is inherited and has its first event on a counter now. */
static const struct set *sole_set(const struct actor *actor)
{
	const struct set *sole = NULL;

	for_each_set(set) {
		const struct event *first = set->request.event[0];

		for_each_unit(unit, set) {
			if (unit->actor != actor)
				continue;
			if (sole || !unit->started || !(set->request.flags & PERFCTR_SET_INHERIT) ||
			    set->request.flags & PERFCTR_SET_MULTIPLEX ||
			    first->kind >= NR_HARDWARE_KINDS || first->p_cores_only)
				return NULL;
			sole = set;
		}
	}
	return sole;
}

static enum shortcut kind_of_handover(const struct request *request)
{
	if (request->frequency)
		return HANDOVER_WITH_FREQUENCY;
	if (request->event[request->nr_events - 1]->kind >= NR_HARDWARE_KINDS)
		return HANDOVER_WITH_SOFTWARE;
	return request->flags & PERFCTR_SET_TIMES ? HANDOVER_WITH_TIMES : HANDOVER;
}

static void switched(const struct op *end)
{
	const struct op *beginning = end->data;
	const struct actor *from = beginning->actor, *to = end->actor;
	uint32_t writes = end->result - beginning->result;
	const struct set *set = sole_set(from);

	if (!set || set != sole_set(to) || from->cpu != to->cpu)
		return;
	if (from != to && !writes)
		shortcut_reached(kind_of_handover(&set->request));
	if (from == to && writes == WRITES_IN_PLACE && set->request.flags & PERFCTR_SET_TIMES &&
	    !set->request.period && !set->request.frequency)
		shortcut_reached(TIMED_RESUME_IN_PLACE);
}

struct op *watch_switch(void)
{
	return script_count_writes();
}

void end_watch(struct op *beginning)
{
	struct op *end = script_count_writes();

	end->effect = switched;
	end->data = beginning;
}

char *check_shortcuts(void)
{
	bool has_global_control = raw_info(0).core[PERFCTR_CORE_MAIN].version >= 2;
	char *summary = "reached";

	for (int i = 0; i < NR_SHORTCUTS; i++) {
		bool exists = model.shared ? i >= ATTACH_TO_SLEEPING :
					     i != TIMED_RESUME_IN_PLACE || has_global_control;

		/* PREEMPT_RT's own threads preempt every spinner, so none can show that it ran. */
		if (i == ATTACH_TO_RUNNING && kernel_is_realtime())
			exists = false;
		if (!reached[i] && exists)
			walk_fail("the walk never reached %s", names[i]);
		summary = format("%s%s %s %lu times", summary, i ? "," : "", names[i], reached[i]);
	}
	return summary;
}
