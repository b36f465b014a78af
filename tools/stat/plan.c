// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Which events `perfctr stat` counts, and in which pass. Only the module knows what exists and what
 * fits. So the plan starts with every event in the first pass, and after each refusal it moves an
 * event to the next pass or leaves it out, and tries again. The later events that need as much move
 * with it, which keeps the number of tries in step with the number of passes.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "stat.h"

#define DEFAULT_EVENTS \
	"context-switches,cpu-migrations,page-faults,cycles,instructions,branches,branch-misses"

/* More events than a PMU has counters for. */
#define SHORT_LIST 16

/* Entry 0 is counted without -d. Each -d adds one of the later entries instead. */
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
	if (!parsed && error.refusal.reason == PERFCTR_TOO_MANY_EVENTS)
		die("one -e takes at most %d events; for more, use several -e and --passes",
		    PERFCTR_MAX_EVENTS);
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

/* Unless it is asked for, level 2 comes only where it costs no other event its counter. */
static bool wants_level_2(const struct stat_options *options)
{
	if (options->topdown_level)
		return options->topdown_level == 2;
	return options->topdown && !options->nr_lists && !options->metrics && !options->detail &&
	       topdown_level_2_is_exact();
}

static void add_metrics(struct plan *plan, const struct stat_options *options)
{
	const struct schedule *schedule = &plan->selection.schedule;

	if (wants_level_2(options))
		select_topdown(&plan->selection);
	else if (options->topdown)
		add_topdown(plan);
	if (options->metrics)
		select_metrics(&plan->selection, options->metrics);
	selection_finish(&plan->selection, options->passes);

	plan->first_selected = plan->nr_events;
	for (unsigned int i = 0; i < schedule->nr_lists; i++)
		add_events(plan, schedule->lists[i], false);
	plan->multiplex |= !schedule->fits && !options->passes;
}

static bool joins_previous(const struct plan *plan, unsigned int index)
{
	return index < plan->nr_events && plan->events[index].event.flags & PERFCTR_EVENT_GROUPED;
}

static bool needs_counter(const struct stat_event *event)
{
	return event->event.type != PERFCTR_TYPE_SOFTWARE;
}

/* The events of the pass that come before the index `end`. */
static char *format_event_list(const struct plan *plan, unsigned int pass, unsigned int end)
{
	char *list = NULL;
	size_t size;
	FILE *out = must(open_memstream(&list, &size));

	for (unsigned int i = 0; i < end; i++) {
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

/* Whether an earlier event of the pass takes a counter. */
static bool follows_rival(const struct plan *plan, unsigned int index)
{
	for (unsigned int i = 0; i < index; i++)
		if (in_pass(&plan->events[i], plan->events[index].pass) &&
		    needs_counter(&plan->events[i]))
			return true;
	return false;
}

static void move_to_next_pass(struct plan *plan, unsigned int group)
{
	plan->nr_passes = plan->events[group].pass + 2;
	do
		plan->events[group++].pass++;
	while (joins_previous(plan, group));
}

/* Returns false if the refused event would find no more room in the next pass. */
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

/* Moves the groups that don't fit into one set's list. The parser refuses a longer group. */
static void move_surplus(struct plan *plan, unsigned int pass)
{
	unsigned int listed = 0, size;

	for (unsigned int group = 0; group < plan->nr_events; group += size) {
		size = group_size(plan, group);
		if (!in_pass(&plan->events[group], pass))
			continue;
		if (listed + size > PERFCTR_MAX_EVENTS)
			move_to_next_pass(plan, group);
		else
			listed += size;
	}
}

static bool leave_out_if_optional(struct stat_event *event, enum fate fate)
{
	if (event->optional)
		event->fate = fate;
	return event->optional;
}

/* Changes the plan so that the next try gets further. Returns false if only the user can do that. */
static bool adapt_to_refusal(struct plan *plan, unsigned int pass,
			     const struct stat_options *options,
			     const struct perfctr_refusal *refusal)
{
	int index = find_in_pass(plan, pass, refusal->event);

	if (lacks_a_pmu(refusal))
		return leave_out_hardware(plan, refusal);
	switch (refusal->reason) {
	case PERFCTR_UNSUPPORTED_EVENT:
	case PERFCTR_SMT_UNSAFE:
		plan->smt_unsafe |= refusal->reason == PERFCTR_SMT_UNSAFE;
		return index >= 0 && leave_out_if_optional(&plan->events[index], NOT_SUPPORTED);
	case PERFCTR_NO_COUNTER:
	case PERFCTR_EXTRA_CONFLICT:
	case PERFCTR_TOO_MANY_EVENTS:
		if (index < 0)
			return false;
		if (options->passes && move_refused(plan, index, refusal->reason))
			return true;
		return leave_out_if_optional(&plan->events[index], NO_ROOM);
	default:
		return false;
	}
}

/* For a user without CAP_PERFMON, the library has added ":u" to the names and changed the flags. */
static void adopt_opened_names(struct plan *plan, unsigned int pass, const struct perfctr *set)
{
	const struct perfctr_events *opened = perfctr_set_events(set);

	for (unsigned int i = 0; i < opened->nr; i++) {
		struct stat_event *event = &plan->events[find_in_pass(plan, pass, i)];

		free(event->name);
		event->name = must(strdup(opened->name[i]));
		event->event.flags = opened->event[i].flags;
	}
}

/* The library advises to split the list, take turns or choose a period, which fails in these cases. */
static void correct_advice(const struct plan *plan, unsigned int pass,
			   const struct stat_options *options, struct perfctr_error *error)
{
	const struct perfctr_refusal *refusal = &error->refusal;
	int index = find_in_pass(plan, pass, refusal->event);
	bool no_room = refusal->reason == PERFCTR_NO_COUNTER && !refusal->detail;

	if (refusal->reason == PERFCTR_TOO_MANY_EVENTS)
		snprintf(error->message, sizeof(error->message),
			 "a run counts at most %d events; name fewer, or use --passes with %s",
			 PERFCTR_MAX_EVENTS, options->passes ? "smaller groups" : "a command");
	else if (no_room && index >= 0 && joins_previous(plan, index) &&
		 (options->multiplex || !follows_rival(plan, first_of_group(plan, index))))
		snprintf(error->message, sizeof(error->message),
			 "cannot count '%.160s': no counter is left for it in its group; %s",
			 plan->events[index].name, "put fewer events between the braces");
	else if (refusal->reason == PERFCTR_BAD_PERIOD && index >= 0 &&
		 plan->events[index].event.type == PERFCTR_TYPE_MEMORY)
		snprintf(error->message, sizeof(error->message),
			 "cannot count '%.160s': it can only be sampled; use 'perfctr mem record'",
			 plan->events[index].name);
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

		last = find_in_pass(plan, pass, SHORT_LIST - 1);
		if (last < 0)
			return;
		list = format_event_list(plan, pass, last + group_size(plan, last));
		ret = run_open(&run, &options->target, list, request, &error);
		free(list);
		if (!ret)
			run_close(&run);
	} while (ret && adapt_to_refusal(plan, pass, options, &error.refusal));
}

/* Returns -ENODATA if every event of the pass has been left out. */
static int open_pass(struct plan *plan, unsigned int pass, const struct stat_options *options,
		     struct run *run, struct perfctr_error *error)
{
	struct perfctr_options request = { .size = sizeof(request) };

	if (plan->multiplex)
		request.flags |= PERFCTR_SET_MULTIPLEX;
	/* Times cost a little at each context switch, and a table of tasks doesn't show them. */
	if (options->format != FORMAT_TABLE || options->target.kind == PERFCTR_TARGET_CPUS)
		request.flags |= PERFCTR_SET_TIMES;

	if (options->passes && !plan->settled)
		shorten_pass(plan, pass, options, &request);
	while (find_in_pass(plan, pass, 0) >= 0) {
		char *list = format_event_list(plan, pass, plan->nr_events);
		int ret = run_open(run, &options->target, list, &request, error);

		free(list);
		if (!ret) {
			adopt_opened_names(plan, pass, run->sets[0]);
			return 0;
		}
		if (plan->settled || !adapt_to_refusal(plan, pass, options, &error->refusal)) {
			correct_advice(plan, pass, options, error);
			return ret;
		}
	}
	return -ENODATA;
}

int plan_open(struct plan *plan, unsigned int pass, const struct stat_options *options,
	      struct run *run, struct perfctr_error *error)
{
	/* No pass is empty here: the first starts with an event that can't be left out. */
	int ret = open_pass(plan, pass, options, run, error);

	plan->settled = true;
	return ret;
}

/* Opens every pass before the command first runs, so that a refusal doesn't come halfway. */
static void divide_into_passes(struct plan *plan, const struct stat_options *options)
{
	struct perfctr_error error;
	struct run run;

	for (unsigned int pass = 0; pass < plan->nr_passes; pass++) {
		move_surplus(plan, pass);
		if (!open_pass(plan, pass, options, &run, &error))
			run_close(&run);
		else if (find_in_pass(plan, pass, 0) < 0)
			plan->nr_passes--;
		else
			die("%s", error.message);
	}
	plan->settled = true;
}

void plan_make(struct plan *plan, const struct stat_options *options)
{
	bool on_cpus = options->target.kind == PERFCTR_TARGET_CPUS;

	*plan = (struct plan){ .nr_passes = 1, .multiplex = options->multiplex };
	for (unsigned int i = 0; i < options->nr_lists; i++)
		add_events(plan, options->lists[i], false);
	add_metrics(plan, options);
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
