// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reads the events of PMUs other than the core's, which the kernel's perf_event counts. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "ask_perf.h"
#include "reader.h"

void add_perf_event(const struct reader *reader, struct stat_event *event,
		    const struct event_text *text)
{
	const struct stat_options *options = reader->options;

	event->source = FROM_PERF_EVENT;
	event->unit = event->pmu_events->unit;
	event->scale = event->pmu_events->scale;
	event->letters = format_text("%s%s", text->letters, text->group_letters);
	if (!options->unmerged || event->nr_pmu_events == 1) {
		append_event(reader->plan, event);
		return;
	}
	for (unsigned int i = 0; i < event->nr_pmu_events; i++) {
		struct stat_event *own = append_event(reader->plan, event);
		const char *pmu = event->pmu_events[i].pmu, *slash = strchr(event->name, '/');

		own->name = slash ? format_text("%s%s", pmu, slash) :
				    format_text("%s [%s]", event->name, pmu);
		own->pmu_events += i;
		own->nr_pmu_events = 1;
	}
}

static bool is_filtered_out(const struct stat_options *options, const char *pmu)
{
	struct word_list wanted;
	bool found = false;

	if (!options->pmu_filter || is_core_pmu(options->pmu_filter))
		return false;
	wanted = pmus_matching(options->pmu_filter);
	for (unsigned int i = 0; i < wanted.nr; i++)
		found |= !strcmp(wanted.word[i], pmu);
	word_list_free(&wanted);
	return !found;
}

/*
 * Encodes the terms for each PMU that `name` stands for and that knows them. Returns NULL if there
 * is no such PMU or one of them does; else why the first doesn't.
 */
static char *encode_for_pmus(const struct reader *reader, struct stat_event *event,
			     const char *name, const char *terms)
{
	struct word_list pmus = pmus_matching(name);
	char *first_problem = NULL;

	event->pmu_events = must(calloc(pmus.nr + 1, sizeof(*event->pmu_events)));
	for (unsigned int i = 0; i < pmus.nr; i++) {
		char *problem = NULL;
		int ret;

		if (pmus.nr > 1 && is_filtered_out(reader->options, pmus.word[i]))
			continue;
		ret = pmu_encode(&event->pmu_events[event->nr_pmu_events], pmus.word[i], terms,
				 &problem);
		if (ret == -EINVAL)
			die("cannot count '%s': %s", event->name, problem);
		event->nr_pmu_events += !ret;
		if (first_problem)
			free(problem);
		else
			first_problem = problem;
	}
	word_list_free(&pmus);
	if (!event->nr_pmu_events)
		return first_problem;
	free(first_problem);
	return NULL;
}

bool add_pmu_event(const struct reader *reader, struct stat_event *event, struct event_text *text)
{
	struct word_list pmus;
	char *problem;
	bool present;

	if (!text->terms || is_core_pmu(text->head))
		return false;
	pmus = pmus_matching(text->head);
	present = pmus.nr;
	word_list_free(&pmus);
	if (!present && !pmu_exists_elsewhere(text->head, "event="))
		return false;

	take_own_name(event, text);
	if (!*text->terms)
		die("'%s' needs an event's name or terms between its slashes", text->typed);
	problem = encode_for_pmus(reader, event, text->head, text->terms);
	if (event->nr_pmu_events)
		add_perf_event(reader, event, text);
	else if (pmu_exists_elsewhere(text->head, text->terms))
		add_unsupported(reader, event, problem ?: "this machine has no such PMU");
	else
		die("unknown event '%s': %s", text->typed,
		    problem ?:
			      "this machine has no such PMU, and the name is none that others have");
	free(problem);
	return true;
}

bool add_bare_pmu_event(const struct reader *reader, struct stat_event *event,
			const struct event_text *text)
{
	struct word_list pmus = pmus_matching("*");
	const char *pmu = "*", *terms = text->head;
	bool found = false;

	for (unsigned int i = 0; i < pmus.nr && !found; i++) {
		char *known = pmu_event_terms(pmus.word[i], text->head);

		found = known;
		free(known);
	}
	word_list_free(&pmus);
	if (text->terms || (!found && !ask_perf_for_uncore(text->head, &pmu, &terms)))
		return false;
	free(encode_for_pmus(reader, event, pmu, terms));
	if (event->nr_pmu_events)
		add_perf_event(reader, event, text);
	return event->nr_pmu_events;
}
