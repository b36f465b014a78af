// SPDX-License-Identifier: LGPL-2.1-or-later
/* Which events the options of `perfctr stat` ask for: named ones, the metrics', and the default. */
#include <stdlib.h>

#include "stat.h"

#define DEFAULT_EVENTS \
	"context-switches,cpu-migrations,page-faults,cycles,instructions,branches,branch-misses"

/* Entry 0 is counted without -d. Each -d adds one of the later entries instead. */
static const char *const cache_events[] = {
	"cache-references,cache-misses",
	"L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
	"L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,iTLB-loads,iTLB-load-misses",
	"L1-dcache-prefetches,L1-dcache-prefetch-misses",
};

static void add_topdown(struct plan *plan, const struct stat_options *options)
{
	struct perfctr_error error;
	const char *list = perfctr_topdown_events(NULL, &error);

	if (!list)
		die("%s", error.message);
	plan->first_topdown = plan->nr_events;
	plan_add_events(plan, options, list, FOR_METRIC);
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

	selection_demand_mode(options->target.mode);
	if (wants_level_2(options))
		select_topdown(&plan->selection);
	else if (options->topdown)
		add_topdown(plan, options);
	if (options->metrics)
		select_metrics(&plan->selection, options->metrics);
	selection_finish(&plan->selection, options->passes);

	plan->first_selected = plan->nr_events;
	for (unsigned int i = 0; i < schedule->nr_lists; i++)
		plan_add_events(plan, options, schedule->lists[i], FOR_METRIC);
	for (unsigned int i = plan->first_selected;
	     options->metrics_ungrouped && i < plan->nr_events; i++)
		plan->events[i].event.flags &= ~PERFCTR_EVENT_GROUPED;
	plan->multiplex |= !schedule->fits && !options->passes;
}

static void add_named_events(struct plan *plan, const struct stat_options *options)
{
	unsigned int *list_ends = must(calloc(options->nr_lists + 1, sizeof(*list_ends)));

	for (unsigned int i = 0; i < options->nr_lists; i++) {
		if (plan_add_events(plan, options, options->lists[i], NAMED) > PERFCTR_MAX_EVENTS &&
		    options->strict && !options->passes && !options->nr_cgroup_flags)
			die("one -e takes at most %d events; for more, use several -e and --passes",
			    PERFCTR_MAX_EVENTS);
		list_ends[i] = plan->nr_typed;
	}
	plan_pair_cgroups(plan, options, list_ends);
	free(list_ends);
}

static void add_default_events(struct plan *plan, const struct stat_options *options)
{
	bool on_cpus = options->target.kind == PERFCTR_TARGET_CPUS;

	plan_add_events(plan, options, on_cpus ? "cpu-clock" : "task-clock", NAMED);
	plan_add_events(plan, options, DEFAULT_EVENTS, BY_DEFAULT);
	if (!options->detail)
		plan_add_events(plan, options, cache_events[0], BY_DEFAULT);
}

void plan_read_events(struct plan *plan, const struct stat_options *options)
{
	unsigned int nr_named;

	*plan = (struct plan){ .nr_passes = 1, .multiplex = options->multiplex };
	add_named_events(plan, options);
	nr_named = plan->nr_events;
	add_metrics(plan, options);
	if (options->no_events)
		return;
	if (!plan->nr_events)
		add_default_events(plan, options);
	for (unsigned int i = 1; i <= options->detail && i < ARRAY_SIZE(cache_events); i++)
		plan_add_events(plan, options, cache_events[i], FOR_DETAIL);
	for (unsigned int i = 1; options->one_group && i < plan->nr_events; i++)
		if (plan->events[i].origin == NAMED)
			plan->events[i].event.flags |= PERFCTR_EVENT_GROUPED;
	plan_finish_cgroups(plan, options, nr_named);
}
