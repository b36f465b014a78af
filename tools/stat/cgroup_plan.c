// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Which events are shown for which cgroups. The module counts each event of the plan for all of
 * them, so an event that -G repeats for several cgroups is planned once, and takes one counter.
 */
#include <stdlib.h>
#include <string.h>

#include "plan.h"

/* Whether the only -G has one name and no -e before it. It then stands for every event. */
static bool has_leading_flag(const struct stat_options *options)
{
	return options->nr_cgroup_flags == 1 && !options->cgroup_flags->nr_lists &&
	       !strchr(options->cgroup_flags->names, ',');
}

/*
 * Fills in the cgroup's name for each typed event that has one. As in perf, the nth name of all the
 * flags goes to the nth event, and a first flag with one name goes to all the events before it.
 */
static void deal_names(char **names, const struct stat_options *options,
		       const unsigned int *list_ends)
{
	unsigned int next = 0;

	for (unsigned int i = 0; i < options->nr_cgroup_flags; i++) {
		const struct cgroup_flag *flag = &options->cgroup_flags[i];
		unsigned int end = flag->nr_lists ? list_ends[flag->nr_lists - 1] : 0;
		const char *rest = flag->names;
		char *name;

		for (; (name = take_list_item(&rest)); next++) {
			if (next >= end && *name)
				die("-G has no event for the cgroup '%s': each name needs one in an earlier -e; --for-each-cgroup counts all events for each",
				    name);
			if (next < end && *name) {
				free(names[next]);
				names[next] = name;
			} else {
				free(name);
			}
		}
		for (unsigned int later = 1; next == 1 && names[0] && later < end; later++)
			names[later] = must(strdup(names[0]));
	}
}

static void add_line(struct plan *plan, unsigned int event, const char *cgroup)
{
	plan->lines = must(reallocarray(plan->lines, plan->nr_lines + 1, sizeof(*plan->lines)));
	plan->lines[plan->nr_lines++] =
		(struct cgroup_line){ event, cgroup_list_add(&plan->cgroups, cgroup) };
}

static bool is_same_event(const struct stat_event *a, const struct stat_event *b)
{
	if (a->source != b->source || a->fate != b->fate || strcmp(a->name, b->name) || a->cpus ||
	    b->cpus || a->percore != b->percore || a->pinned != b->pinned || a->weak != b->weak)
		return false;
	if (a->source == FROM_SET)
		return !strcmp(a->spec, b->spec);
	return a->source == FROM_TOOL && a->extra == b->extra;
}

/* The index of the plan's group that counts the same as these events, or plan->nr_events. */
static unsigned int find_twin(const struct plan *plan, const struct stat_event *group,
			      unsigned int size)
{
	unsigned int twin;

	for (twin = 0; twin < plan->nr_events; twin += group_size(plan, twin)) {
		bool same = group_size(plan, twin) == size;

		for (unsigned int i = 0; same && i < size; i++)
			same = is_same_event(&plan->events[twin + i], &group[i]);
		if (same)
			break;
	}
	return twin;
}

/* Rebuilds the list of events in place, without the groups that repeat an earlier one. */
static void merge_twins(struct plan *plan, char **names)
{
	const struct plan typed = *plan;

	plan->nr_events = 0;
	for (unsigned int group = 0, size; group < typed.nr_events; group += size) {
		const struct stat_event *events = &typed.events[group];
		unsigned int twin;

		size = group_size(&typed, group);
		twin = find_twin(plan, events, size);
		for (unsigned int i = 0; i < size; i++)
			add_line(plan, twin + i, names[events[i].position] ?: "");
		if (twin == plan->nr_events) {
			memmove(&plan->events[twin], events, size * sizeof(*events));
			plan->nr_events += size;
		}
	}
}

void plan_pair_cgroups(struct plan *plan, const struct stat_options *options,
		       const unsigned int *list_ends)
{
	char **names;

	if (!options->nr_cgroup_flags || has_leading_flag(options))
		return;
	names = must(calloc(plan->nr_typed + 1, sizeof(*names)));
	deal_names(names, options, list_ends);
	merge_twins(plan, names);
	for (unsigned int i = 0; i < plan->nr_typed; i++)
		free(names[i]);
	free(names);
}

static void pair_the_rest(struct plan *plan, const struct stat_options *options, unsigned int first)
{
	const char *rest = has_leading_flag(options) ? options->cgroup_flags->names : "";
	char *name = take_list_item(&rest);

	for (unsigned int i = plan->nr_lines ? first : 0; i < plan->nr_events; i++)
		add_line(plan, i, name);
	free(name);

	plan->is_shown = must(calloc(plan->cgroups.nr + 1, plan->nr_events + 1));
	for (const struct cgroup_line *line = plan->lines; line < plan->lines + plan->nr_lines;
	     line++)
		plan->is_shown[line->cgroup * plan->nr_events + line->event] = true;
}

/* The kernel's times in each mode are read for whole CPUs, which would pass for a cgroup's. */
static void leave_out_cpu_times(struct plan *plan, const struct stat_options *options)
{
	for (struct stat_event *event = plan->events; event < plan->events + plan->nr_events;
	     event++) {
		char *message;

		if (!is_cpu_time(event))
			continue;
		message = format_text("cannot count '%s' for cgroups; cpu-clock gives their time",
				      event->name);
		if (options->strict)
			die("%s", message);
		plan_leave_out(event, NOT_SUPPORTED, message);
		free(message);
	}
}

void plan_finish_cgroups(struct plan *plan, const struct stat_options *options,
			 unsigned int nr_named)
{
	if (options->each_cgroup)
		cgroup_list_expand(&plan->cgroups, options->each_cgroup);
	else if (options->nr_cgroup_flags)
		pair_the_rest(plan, options, nr_named);
	if (plan->cgroups.nr)
		leave_out_cpu_times(plan, options);
}
