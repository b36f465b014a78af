// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Opens the passes of `perfctr stat`. Only the module knows what exists and what fits. So the plan
 * starts with every event in the first pass, and after each refusal it changes and is tried again.
 */
#include <stdlib.h>
#include <string.h>

#include "cgroup_sets.h"
#include "output.h"
#include "refusals.h"

/* More events than a PMU has counters for. */
#define SHORT_LIST 16

/* The events of one set that come before the index `end`. NULL if there are none. */
static char *format_event_list(const struct plan *plan, unsigned int pass, enum source source,
			       unsigned int end)
{
	char *list = NULL;

	for (unsigned int group = 0, size; group < end; group += size) {
		char *members = NULL, *braced;

		size = group_size(plan, group);
		for (unsigned int i = group; i < group + size; i++)
			if (is_from(&plan->events[i], pass, source))
				list_append(&members, plan->events[i].spec);
		if (!members)
			continue;
		braced = size > 1 ? format_text("{%s}", members) : NULL;
		list_append(&list, braced ?: members);
		free(braced);
		free(members);
	}
	return list;
}

/* The plan's index of the event that is number `position` in one set, or -1. */
static int find_in_set(const struct plan *plan, unsigned int pass, enum source source, int position)
{
	for (unsigned int i = 0; i < plan->nr_events; i++)
		if (is_from(&plan->events[i], pass, source) && !position--)
			return i;
	return -1;
}

unsigned int first_of_group(const struct plan *plan, unsigned int index)
{
	while (joins_previous(plan, index))
		index--;
	return index;
}

unsigned int group_size(const struct plan *plan, unsigned int group)
{
	unsigned int size = 1;

	while (joins_previous(plan, group + size))
		size++;
	return size;
}

bool plan_has_cpu_terms(const struct plan *plan)
{
	for (unsigned int i = 0; i < plan->nr_events; i++)
		if (plan->events[i].cpus)
			return true;
	return false;
}

bool plan_has_cpu_times(const struct plan *plan)
{
	for (unsigned int i = 0; i < plan->nr_events; i++)
		if (plan->events[i].fate == PLANNED && is_cpu_time(&plan->events[i]))
			return true;
	return false;
}

/* Moves the groups that don't fit into one set's list to the next pass, or leaves them out. */
static void remove_surplus(struct plan *plan, unsigned int pass, const struct stat_options *options)
{
	unsigned int listed = 0, size;
	bool noted = false;

	for (unsigned int group = 0; group < plan->nr_events; group += size) {
		unsigned int members = 0;

		size = group_size(plan, group);
		for (unsigned int i = group; i < group + size; i++)
			members += in_pass(&plan->events[i], pass);
		if (members > PERFCTR_MAX_EVENTS)
			die("a group holds at most %d events", PERFCTR_MAX_EVENTS);
		if (listed + members <= PERFCTR_MAX_EVENTS) {
			listed += members;
		} else if (options->passes) {
			move_to_next_pass(plan, group);
		} else {
			if (!noted)
				output_note(
					"a run counts at most %d events; --passes counts the rest",
					PERFCTR_MAX_EVENTS);
			noted = true;
			leave_out_group(plan, group, NULL);
		}
	}
}

char *with_user_mode(char *name)
{
	bool has_letters = strchr(name, ':') || strchr(name, '/');
	char *longer = format_text("%s%s", name, has_letters ? "u" : ":u");

	free(name);
	return longer;
}

/* For a user without CAP_PERFMON, the library has added ":u" to the names and changed the flags. */
static void adopt_opened_names(struct plan *plan, unsigned int pass, enum source source,
			       const struct perfctr *set)
{
	const struct perfctr_events *opened = perfctr_set_events(set);

	for (unsigned int i = 0; i < opened->nr; i++) {
		struct stat_event *event = &plan->events[find_in_set(plan, pass, source, i)];

		if (!(event->event.flags & ~opened->event[i].flags & PERFCTR_EVENT_KERNEL))
			continue;
		event->event.flags &= ~PERFCTR_EVENT_KERNEL;
		if (event->keeps_name) {
			event->name = with_user_mode(event->name);
		} else {
			free(event->name);
			event->name = must(strdup(opened->name[i]));
		}
	}
}

/*
 * Each try parses its whole list, and the module refuses a long one near its start. So this tries
 * the start of a long pass alone, for as long as that changes the plan.
 */
static void shorten_pass(struct plan *plan, unsigned int pass, const struct stat_options *options,
			 const struct perfctr_options *request)
{
	struct perfctr_error error;
	struct run run;
	int last, ret;

	do {
		char *list;

		last = find_in_set(plan, pass, FROM_SET, SHORT_LIST - 1);
		if (last < 0)
			return;
		list = format_event_list(plan, pass, FROM_SET, last + group_size(plan, last));
		ret = run_open(&run, &options->target, list, request, &error);
		free(list);
		if (!ret)
			run_close(&run);
	} while (ret &&
		 adapt_to_refusal(plan, find_in_set(plan, pass, FROM_SET, error.refusal.event),
				  options, &error));
}

/*
 * Opens a run in which the module has nothing to count. A set is still what knows a target's
 * threads, and whether the command has left any behind, so tasks get one with a cheap event.
 */
static int open_without_events(const struct plan *plan, unsigned int pass,
			       const struct stat_options *options,
			       const struct perfctr_options *request, struct run *run,
			       struct perfctr_error *error)
{
	const struct target *target = &options->target;

	if (target->nr_ids)
		return run_open(run, target, "context-switches", request, error);
	if (target->kind == PERFCTR_TARGET_SELF &&
	    (find_in_set(plan, pass, FROM_PERF_EVENT, 0) >= 0 || plan_has_cpu_times(plan)) &&
	    !run_open(run, target, "context-switches", request, error))
		return 0;
	return run_open(run, target, NULL, request, error);
}

static int try_pass_on_target(struct plan *plan, unsigned int pass,
			      const struct stat_options *options, struct perfctr_options request,
			      struct run *run, struct perfctr_error *error)
{
	char *pinned = format_event_list(plan, pass, FROM_PINNED_SET, plan->nr_events);
	char *list = format_event_list(plan, pass, FROM_SET, plan->nr_events);
	int ret;

	if (pinned || list)
		ret = run_open_pinned(run, &options->target, pinned, list, &request, error);
	else
		ret = open_without_events(plan, pass, options, &request, run, error);
	if (!ret && pinned)
		adopt_opened_names(plan, pass, FROM_PINNED_SET, run->sets[0]);
	if (!ret && list)
		adopt_opened_names(plan, pass, FROM_SET, run->sets[run->nr_pinned_sets]);
	free(pinned);
	free(list);
	return ret;
}

/* The run then holds only the command and the times. */
static int try_pass_on_cgroups(struct plan *plan, unsigned int pass,
			       const struct stat_options *options, struct perfctr_options request,
			       struct run *run, struct cgroup_sets *sets,
			       struct perfctr_error *error)
{
	static const enum source sources[] = { FROM_PINNED_SET, FROM_SET };
	int ret = 0;

	for (size_t i = 0; i < ARRAY_SIZE(sources) && !ret; i++) {
		char *list = format_event_list(plan, pass, sources[i], plan->nr_events);
		const struct perfctr *set;

		if (!list)
			continue;
		set = cgroup_sets_open(sets, plan, options, list, sources[i], request, error);
		if (set)
			adopt_opened_names(plan, pass, sources[i], set);
		else
			ret = -error->code;
		run->pinned_refused = !set && sources[i] == FROM_PINNED_SET;
		free(list);
	}
	ret = ret ?: run_open(run, &options->target, NULL, &request, error);
	if (ret)
		cgroup_sets_close(sets);
	return ret;
}

/* Without `cgroup_sets` the events are tried on the CPUs, where the same ones fit. */
static int try_pass(struct plan *plan, unsigned int pass, const struct stat_options *options,
		    struct perfctr_options request, struct run *run,
		    struct cgroup_sets *cgroup_sets, struct perfctr_error *error)
{
	if (plan->multiplex || plan->yields_to_perf)
		request.flags |= PERFCTR_SET_MULTIPLEX;
	if (cgroup_sets && plan->cgroups.nr)
		return try_pass_on_cgroups(plan, pass, options, request, run, cgroup_sets, error);
	return try_pass_on_target(plan, pass, options, request, run, error);
}

static int open_pass(struct plan *plan, unsigned int pass, const struct stat_options *options,
		     struct run *run, struct cgroup_sets *cgroup_sets, struct perfctr_error *error)
{
	struct perfctr_options request = { .size = sizeof(request) };
	int ret;

	/* Times cost a little at each context switch, and a table of tasks doesn't show them. */
	if (options->format != FORMAT_TABLE || options->target.kind == PERFCTR_TARGET_CPUS ||
	    options->verbose)
		request.flags |= PERFCTR_SET_TIMES;

	if (options->passes && !plan->settled)
		shorten_pass(plan, pass, options, &request);
	while ((ret = try_pass(plan, pass, options, request, run, cgroup_sets, error))) {
		enum source source = run->pinned_refused ? FROM_PINNED_SET : FROM_SET;
		int index = find_in_set(plan, pass, source, error->refusal.event);

		if (plan->settled || !adapt_to_refusal(plan, index, options, error)) {
			correct_advice(plan, index, options, error);
			break;
		}
	}
	return ret;
}

/*
 * In shared mode perf may take a counter for a while, which leaves a fragment of a count. The default
 * events are for an overview, so an estimate serves them better. It is exact if perf takes none.
 */
static bool should_yield_to_perf(const struct plan *plan, const struct stat_options *options,
				 const struct run *run, const struct cgroup_sets *cgroup_sets)
{
	bool by_default = false, shared = cgroup_sets_are_shared(cgroup_sets);

	for (unsigned int i = 0; i < plan->nr_events; i++)
		by_default |= plan->events[i].origin == BY_DEFAULT;
	if (!by_default || plan->multiplex || plan->yields_to_perf || options->strict ||
	    options->passes)
		return false;
	return shared || (run->nr_sets && perfctr_is_shared(run->sets[0]) > 0);
}

int plan_open(struct plan *plan, unsigned int pass, const struct stat_options *options,
	      struct run *run, struct cgroup_sets *cgroup_sets, struct perfctr_error *error)
{
	int ret = open_pass(plan, pass, options, run, cgroup_sets, error);

	plan->settled = true;
	if (ret || !should_yield_to_perf(plan, options, run, cgroup_sets))
		return ret;
	cgroup_sets_close(cgroup_sets);
	run_close(run);
	plan->yields_to_perf = true;
	return open_pass(plan, pass, options, run, cgroup_sets, error);
}

static bool last_pass_is_empty(const struct plan *plan)
{
	for (unsigned int i = 0; i < plan->nr_events; i++)
		if (plan->events[i].fate == PLANNED && plan->events[i].pass == plan->nr_passes - 1)
			return false;
	return true;
}

/* Opens every pass before the command first runs, so that a refusal doesn't come halfway. */
static void divide_into_passes(struct plan *plan, const struct stat_options *options)
{
	struct perfctr_error error;
	struct run run;

	for (unsigned int pass = 0; pass < plan->nr_passes; pass++) {
		remove_surplus(plan, pass, options);
		if (open_pass(plan, pass, options, &run, NULL, &error))
			die("%s", error.message);
		run_close(&run);
	}
	while (plan->nr_passes > 1 && last_pass_is_empty(plan))
		plan->nr_passes--;
	plan->settled = true;
}

void plan_divide(struct plan *plan, const struct stat_options *options)
{
	/* --null only checks the names, as in perf. */
	if (options->no_events)
		*plan = (struct plan){ .nr_passes = 1 };
	if (options->passes)
		divide_into_passes(plan, options);
	else if (!options->strict)
		remove_surplus(plan, 0, options);
	if (plan->multiplex)
		start_taking_turns(plan, false);
}
