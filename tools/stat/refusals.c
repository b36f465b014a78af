// SPDX-License-Identifier: LGPL-2.1-or-later
/* Gets round the module's refusals: by another pass, by taking turns, or by leaving an event out. */
#include <stdlib.h>
#include <string.h>

#include "output.h"
#include "refusals.h"

static bool is_optional(const struct stat_event *event)
{
	return event->origin == BY_DEFAULT || event->origin == FOR_DETAIL;
}

static bool is_in_a_set(const struct stat_event *event)
{
	return event->fate == PLANNED &&
	       (event->source == FROM_SET || event->source == FROM_PINNED_SET);
}

void plan_leave_out(struct stat_event *event, enum fate fate, const char *cause)
{
	event->fate = fate;
	event->explained = cause;
	if (cause)
		output_note("%s", cause);
}

void leave_out_group(struct plan *plan, unsigned int group, const char *cause)
{
	if (cause)
		output_note("%s", cause);
	for (unsigned int i = group, end = group + group_size(plan, group); i < end; i++) {
		if (is_in_a_set(&plan->events[i])) {
			plan->events[i].fate = NO_ROOM;
			plan->events[i].explained = true;
		}
	}
}

static bool leave_out_hardware(struct plan *plan, const struct stat_options *options,
			       const struct perfctr_refusal *refusal)
{
	struct perfctr_error why;
	bool named = false;

	for (unsigned int i = 0; i < plan->nr_events; i++)
		named |= needs_counter(&plan->events[i]) && !is_optional(&plan->events[i]);
	if (plan->no_hardware || (named && options->strict))
		return false;

	perfctr_explain(refusal, &why);
	plan->no_hardware = must(strdup(why.message));
	if (named)
		output_note("%s", why.message);
	for (unsigned int i = 0; i < plan->nr_events; i++) {
		if (needs_counter(&plan->events[i])) {
			plan->events[i].fate = NOT_SUPPORTED;
			plan->events[i].explained = named;
		}
	}
	return true;
}

/* Whether an earlier event of the pass takes a counter. */
static bool follows_rival(const struct plan *plan, unsigned int index)
{
	for (unsigned int i = 0; i < index; i++)
		if (in_pass(&plan->events[i], plan->events[index].pass) &&
		    needs_counter(&plan->events[i]))
			return true;
	return false;
}

void move_to_next_pass(struct plan *plan, unsigned int group)
{
	if (plan->nr_passes < plan->events[group].pass + 2)
		plan->nr_passes = plan->events[group].pass + 2;
	do
		plan->events[group++].pass++;
	while (joins_previous(plan, group));
}

/*
 * Returns false if the refused event would find no more room in the next pass. The later events that
 * need as much move with it, which keeps the number of tries in step with the number of passes.
 */
static bool move_refused(struct plan *plan, unsigned int refused, enum perfctr_reason reason)
{
	unsigned int pass = plan->events[refused].pass, group = first_of_group(plan, refused);

	if (!follows_rival(plan, group))
		return false;
	move_to_next_pass(plan, group);
	while ((group += group_size(plan, group)) < plan->nr_events)
		if (in_pass(&plan->events[group], pass) &&
		    needs_as_much(plan, group, refused, reason))
			move_to_next_pass(plan, group);
	return true;
}

static void set_source(struct plan *plan, unsigned int group, enum source source)
{
	for (unsigned int i = group, end = group + group_size(plan, group); i < end; i++)
		if (is_in_a_set(&plan->events[i]))
			plan->events[i].source = source;
}

void start_taking_turns(struct plan *plan, bool only_detail)
{
	plan->multiplex = true;
	for (unsigned int i = 0; i < plan->nr_events; i++) {
		const struct stat_event *event = &plan->events[i];

		if (needs_counter(event) &&
		    (event->pinned || (only_detail && event->origin != FOR_DETAIL)))
			set_source(plan, first_of_group(plan, i), FROM_PINNED_SET);
	}
}

void correct_advice(const struct plan *plan, int index, const struct stat_options *options,
		    struct perfctr_error *error)
{
	const struct perfctr_refusal *refusal = &error->refusal;
	bool no_room = refusal->reason == PERFCTR_NO_COUNTER && !refusal->detail;

	if (refusal->reason == PERFCTR_TOO_MANY_EVENTS)
		snprintf(error->message, sizeof(error->message),
			 "a run counts at most %d events; name fewer, or use --passes with %s",
			 PERFCTR_MAX_EVENTS, options->passes ? "smaller groups" : "a command");
	else if (no_room && index >= 0 && joins_previous(plan, index) &&
		 (plan->multiplex || !follows_rival(plan, first_of_group(plan, index))))
		snprintf(error->message, sizeof(error->message),
			 "cannot count '%.160s': no counter is left for it in its group; %s",
			 plan->events[index].name, "put fewer events between the braces");
	else if (refusal->reason == PERFCTR_BAD_PERIOD && index >= 0 &&
		 plan->events[index].event.type == PERFCTR_TYPE_MEMORY)
		snprintf(error->message, sizeof(error->message),
			 "cannot count '%.160s': it can only be sampled; use 'perfctr mem record'",
			 plan->events[index].name);
}

static bool break_weak_group(struct plan *plan, unsigned int group)
{
	unsigned int size = group_size(plan, group);

	if (size == 1 || !plan->events[group].weak)
		return false;
	while (--size)
		plan->events[group + size].event.flags &= ~PERFCTR_EVENT_GROUPED;
	return true;
}

static bool find_room(struct plan *plan, unsigned int index, const struct stat_options *options,
		      struct perfctr_error *error)
{
	struct stat_event *event = &plan->events[index];
	enum perfctr_reason reason = error->refusal.reason;
	unsigned int group = first_of_group(plan, index);
	bool may_take_turns = !plan->multiplex && !options->passes && !options->strict &&
			      reason != PERFCTR_TOO_MANY_EVENTS && event->origin != BY_DEFAULT;

	if (event->source == FROM_PINNED_SET) {
		set_source(plan, group, FROM_SET);
		return true;
	}
	if (options->passes && move_refused(plan, index, reason))
		return true;
	if (may_take_turns) {
		start_taking_turns(plan, event->origin == FOR_DETAIL);
		return true;
	}
	if (break_weak_group(plan, group))
		return true;
	if (is_optional(event)) {
		plan_leave_out(event, NO_ROOM, NULL);
		return true;
	}
	if (options->strict)
		return false;
	correct_advice(plan, index, options, error);
	leave_out_group(plan, group, error->message);
	return true;
}

static bool leave_out_unsupported(struct plan *plan, unsigned int index,
				  const struct stat_options *options, struct perfctr_error *error)
{
	struct stat_event *event = &plan->events[index];
	bool has_legend = is_optional(event) && error->refusal.reason != PERFCTR_FAULTY_PMU;

	if (!is_optional(event) && options->strict)
		return false;
	plan->smt_unsafe |= error->refusal.reason == PERFCTR_SMT_UNSAFE;
	correct_advice(plan, index, options, error);
	plan_leave_out(event, NOT_SUPPORTED, has_legend ? NULL : error->message);
	return true;
}

bool adapt_to_refusal(struct plan *plan, int index, const struct stat_options *options,
		      struct perfctr_error *error)
{
	/* A second MSR that faults spoils only the events that need it. */
	if (error->refusal.reason == PERFCTR_FAULTY_PMU && index >= 0)
		return leave_out_unsupported(plan, index, options, error);
	if (lacks_a_pmu(&error->refusal))
		return leave_out_hardware(plan, options, &error->refusal);
	if (index < 0)
		return false;
	switch (error->refusal.reason) {
	case PERFCTR_UNSUPPORTED_EVENT:
	case PERFCTR_SMT_UNSAFE:
	case PERFCTR_RESERVED_BITS:
	case PERFCTR_CANNOT_FILTER:
	case PERFCTR_BAD_PERIOD:
	case PERFCTR_NO_PEBS:
	case PERFCTR_NO_IBS:
	case PERFCTR_PEBS_FORMAT:
	case PERFCTR_NOT_PRECISE:
		return leave_out_unsupported(plan, index, options, error);
	case PERFCTR_NO_COUNTER:
	case PERFCTR_EXTRA_CONFLICT:
	case PERFCTR_TOO_MANY_EVENTS:
		return find_room(plan, index, options, error);
	default:
		return false;
	}
}
