// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Which events `perfctr stat` counts, and in which pass. The module alone knows what exists and
 * what fits, so the plan starts with everything in one pass and gives way to each refusal.
 */
#include <stdlib.h>
#include <string.h>

#include "stat.h"

#define DEFAULT_EVENTS \
	"context-switches,cpu-migrations,page-faults,cycles,instructions,branches,branch-misses"

/* By the number of -d, which replaces the first with something finer. */
static const char *const cache_events[] = {
	"cache-references,cache-misses",
	"L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
	"L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,iTLB-loads,iTLB-load-misses",
	"L1-dcache-prefetches,L1-dcache-prefetch-misses",
};

static void add_events(struct plan *plan, const char *list, bool optional)
{
	struct perfctr_events *parsed;
	struct perfctr_error error;

	parsed = perfctr_parse(list, NULL, 0, &error);
	if (!parsed)
		die("%s", error.message);
	plan->events = must(
		reallocarray(plan->events, plan->nr_events + parsed->nr, sizeof(*plan->events)));
	for (unsigned int i = 0; i < parsed->nr; i++)
		plan->events[plan->nr_events++] = (struct stat_event){
			.event = parsed->event[i],
			.name = must(strdup(parsed->name[i])),
			.spec = must(strdup(parsed->spec[i])),
			.optional = optional,
		};
	perfctr_events_free(parsed);
}

static void add_topdown(struct plan *plan)
{
	struct perfctr_error error;
	const char *list = perfctr_topdown_events(NULL, &error);

	if (!list)
		die("%s", error.message);
	plan->first_topdown = plan->nr_events;
	add_events(plan, list, false);
	plan->nr_topdown = plan->nr_events - plan->first_topdown;
}

static bool joins_previous(const struct plan *plan, unsigned int index)
{
	return index < plan->nr_events && plan->events[index].event.flags & PERFCTR_EVENT_GROUPED;
}

static bool needs_counter(const struct stat_event *event)
{
	return event->event.type != PERFCTR_TYPE_SOFTWARE;
}

static char *pass_list(const struct plan *plan, unsigned int pass)
{
	char *list = NULL;
	size_t size;
	FILE *out = must(open_memstream(&list, &size));

	for (unsigned int i = 0; i < plan->nr_events; i++) {
		bool joins = joins_previous(plan, i), is_joined = joins_previous(plan, i + 1);

		if (in_pass(&plan->events[i], pass))
			fprintf(out, "%s%s%s,", is_joined && !joins ? "{" : "",
				plan->events[i].spec, joins && !is_joined ? "}" : "");
	}
	fclose(out);
	return must(list);
}

/* The plan's index of the event that is number `position` in a pass, or -1. */
static int find_in_pass(const struct plan *plan, unsigned int pass, int position)
{
	for (unsigned int i = 0; i < plan->nr_events; i++)
		if (in_pass(&plan->events[i], pass) && !position--)
			return i;
	return -1;
}

static bool leave_out_hardware(struct plan *plan, const struct perfctr_refusal *refusal)
{
	struct perfctr_error why;

	for (unsigned int i = 0; i < plan->nr_events; i++)
		if (needs_counter(&plan->events[i]) && !plan->events[i].optional)
			return false;
	if (plan->no_hardware)
		return false;

	for (unsigned int i = 0; i < plan->nr_events; i++)
		if (needs_counter(&plan->events[i]))
			plan->events[i].fate = NOT_SUPPORTED;
	perfctr_explain(refusal, &why);
	plan->no_hardware = must(strdup(why.message));
	return true;
}

/* Moves an event, with its group, to the next pass, unless it would be no better off there. */
static bool postpone(struct plan *plan, unsigned int index, bool list_is_full)
{
	unsigned int pass = plan->events[index].pass;
	bool crowded = false;

	while (joins_previous(plan, index))
		index--;
	for (unsigned int i = 0; i < index; i++)
		crowded |= in_pass(&plan->events[i], pass) &&
			   (list_is_full || needs_counter(&plan->events[i]));
	if (!crowded)
		return false;

	do
		plan->events[index++].pass++;
	while (joins_previous(plan, index));
	plan->nr_passes = pass + 2;
	return true;
}

static bool leave_out(struct stat_event *event, enum fate fate)
{
	if (event->optional)
		event->fate = fate;
	return event->optional;
}

/* Changes the plan so that the next try gets further, if that is ours to decide. */
static bool give_way(struct plan *plan, unsigned int pass, const struct stat_options *options,
		     const struct perfctr_refusal *refusal)
{
	int index = find_in_pass(plan, pass, refusal->event);

	if (lacks_a_pmu(refusal))
		return leave_out_hardware(plan, refusal);
	switch (refusal->reason) {
	case PERFCTR_UNSUPPORTED_EVENT:
	case PERFCTR_SMT_UNSAFE:
		return index >= 0 && leave_out(&plan->events[index], NOT_SUPPORTED);
	case PERFCTR_NO_COUNTER:
	case PERFCTR_EXTRA_CONFLICT:
	case PERFCTR_TOO_MANY_EVENTS:
		if (index < 0)
			return false;
		if (options->passes &&
		    postpone(plan, index, refusal->reason == PERFCTR_TOO_MANY_EVENTS))
			return true;
		return leave_out(&plan->events[index], NO_ROOM);
	default:
		return false;
	}
}

/* The library may have added ":u". */
static void take_names(struct plan *plan, unsigned int pass, const struct perfctr *set)
{
	const struct perfctr_events *opened = perfctr_set_events(set);

	for (unsigned int i = 0; i < opened->nr; i++) {
		struct stat_event *event = &plan->events[find_in_pass(plan, pass, i)];

		free(event->name);
		event->name = must(strdup(opened->name[i]));
		event->event.flags = opened->event[i].flags;
	}
}

/* False if every event of the pass has dropped out. */
static bool open_pass(struct plan *plan, unsigned int pass, const struct stat_options *options,
		      struct run *run)
{
	struct perfctr_options request = { .size = sizeof(request) };
	struct perfctr_error error;

	if (options->multiplex)
		request.flags |= PERFCTR_SET_MULTIPLEX;
	/* Times cost a little at each context switch, and a command's table has no use for them. */
	if (options->format != FORMAT_TABLE || options->target.kind == PERFCTR_TARGET_CPUS)
		request.flags |= PERFCTR_SET_TIMES;

	while (find_in_pass(plan, pass, 0) >= 0) {
		char *list = pass_list(plan, pass);
		int ret = run_open(run, &options->target, list, &request, &error);

		free(list);
		if (!ret) {
			take_names(plan, pass, run->sets[0]);
			return true;
		}
		if (plan->settled || !give_way(plan, pass, options, &error.refusal))
			die("%s", error.message);
	}
	return false;
}

void plan_open(struct plan *plan, unsigned int pass, const struct stat_options *options,
	       struct run *run)
{
	/* The first pass starts with the user's own events or with software ones, which stay. */
	open_pass(plan, pass, options, run);
	plan->settled = true;
}

/* Tries every pass before the command runs once, so that no refusal comes halfway. */
static void divide_into_passes(struct plan *plan, const struct stat_options *options)
{
	struct run run;

	for (unsigned int pass = 0; pass < plan->nr_passes; pass++) {
		if (open_pass(plan, pass, options, &run))
			run_close(&run);
		else
			plan->nr_passes--;
	}
	plan->settled = true;
}

void plan_make(struct plan *plan, const struct stat_options *options)
{
	bool on_cpus = options->target.kind == PERFCTR_TARGET_CPUS;

	*plan = (struct plan){ .nr_passes = 1 };
	for (unsigned int i = 0; i < options->nr_lists; i++)
		add_events(plan, options->lists[i], false);
	if (options->topdown)
		add_topdown(plan);
	if (!plan->nr_events) {
		add_events(plan, on_cpus ? "cpu-clock" : "task-clock", false);
		add_events(plan, DEFAULT_EVENTS, true);
		if (!options->detail)
			add_events(plan, cache_events[0], true);
	}
	for (unsigned int i = 1; i <= options->detail && i < ARRAY_SIZE(cache_events); i++)
		add_events(plan, cache_events[i], true);

	if (options->passes)
		divide_into_passes(plan, options);
}
