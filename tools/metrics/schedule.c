// SPDX-License-Identifier: LGPL-2.1-or-later
/* Which events to count for some measures, and which of them must be on the counters together. */
#include <stdlib.h>
#include <string.h>

#include "schedule.h"

#define NO_GROUP (-1)

struct group {
	const struct measure_input *member[PERFCTR_MAX_EVENTS];
	unsigned int nr;
};

struct groups {
	struct group *group;
	unsigned int nr;
};

/* Names differ for one event, so inputs are compared by what they count. */
static int find_member(const struct group *group, const struct measure_input *input)
{
	for (unsigned int i = 0; i < group->nr; i++)
		if (!memcmp(&group->member[i]->event, &input->event, sizeof(input->event)))
			return i;
	return -1;
}

static char *format_group(const struct group *group)
{
	char *members = NULL, *text;

	for (unsigned int i = 0; i < group->nr; i++)
		list_append(&members, group->member[i]->text);
	if (group->nr == 1)
		return members;
	text = format_text("{%s}", members);
	free(members);
	return text;
}

/* Adds the measures' inputs to the group, unless they would not fit. */
static bool join_group(struct group *group, const struct measure *measures, unsigned int nr,
		       fit_test *fits)
{
	struct group larger = *group;
	bool has_room;
	char *list;

	for (const struct measure *measure = measures; measure < measures + nr; measure++) {
		for (unsigned int i = 0; i < measure->nr_inputs; i++) {
			if (find_member(&larger, &measure->inputs[i]) >= 0)
				continue;
			if (larger.nr == PERFCTR_MAX_EVENTS)
				return false;
			larger.member[larger.nr++] = &measure->inputs[i];
		}
	}
	if (larger.nr == group->nr)
		return true;
	list = format_group(&larger);
	has_room = fits(list);
	free(list);
	if (has_room)
		*group = larger;
	return has_room;
}

static int add_group(struct groups *groups, const struct group *group)
{
	groups->group = must(reallocarray(groups->group, groups->nr + 1, sizeof(*group)));
	groups->group[groups->nr] = *group;
	return groups->nr++;
}

static int choose_group(struct groups *groups, const struct measure *measure, fit_test *fits)
{
	struct group alone = {};

	if (!measure->nr_inputs || !join_group(&alone, measure, 1, fits))
		return NO_GROUP;
	for (unsigned int i = 0; i < groups->nr; i++)
		if (join_group(&groups->group[i], measure, 1, fits))
			return i;
	return add_group(groups, &alone);
}

/* With NO_GROUP any group that has the event will do, and a new one is added if none has. */
static void place_input(struct groups *groups, int chosen, struct measure_input *input)
{
	input->place = 0;
	for (unsigned int i = 0; i < groups->nr; i++) {
		int member = find_member(&groups->group[i], input);

		if (member >= 0 && (chosen == NO_GROUP || chosen == (int)i)) {
			input->place += member;
			return;
		}
		input->place += groups->group[i].nr;
	}
	add_group(groups, &(struct group){ { input }, 1 });
}

/* Returns the number of events in all the groups. */
static unsigned int place_inputs(struct groups *groups, const int *chosen, struct measure *measures,
				 unsigned int nr)
{
	unsigned int total = 0;

	for (unsigned int i = 0; i < nr; i++)
		for (unsigned int j = 0; j < measures[i].nr_inputs; j++)
			place_input(groups, chosen ? chosen[i] : NO_GROUP, &measures[i].inputs[j]);
	for (unsigned int i = 0; i < groups->nr; i++)
		total += groups->group[i].nr;
	return total;
}

void schedule_make(struct schedule *schedule, struct measure *measures, unsigned int nr,
		   unsigned int most_events, fit_test *fits)
{
	int *chosen = must(calloc(nr + 1, sizeof(*chosen)));
	struct groups groups = {};
	struct group all = {};

	*schedule = (struct schedule){ .fits = join_group(&all, measures, nr, fits) };
	if (all.nr)
		add_group(&groups, &all);
	for (unsigned int i = 0; i < nr && !schedule->fits; i++)
		chosen[i] = choose_group(&groups, &measures[i], fits);
	if (place_inputs(&groups, chosen, measures, nr) > most_events) {
		groups.nr = 0;
		place_inputs(&groups, NULL, measures, nr);
	}

	schedule->lists = must(calloc(groups.nr + 1, sizeof(*schedule->lists)));
	for (unsigned int i = 0; i < groups.nr; i++)
		schedule->lists[schedule->nr_lists++] = format_group(&groups.group[i]);
	free(groups.group);
	free(chosen);
}

void schedule_free(struct schedule *schedule)
{
	for (unsigned int i = 0; i < schedule->nr_lists; i++)
		free(schedule->lists[i]);
	free(schedule->lists);
}
