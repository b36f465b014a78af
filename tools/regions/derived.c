// SPDX-License-Identifier: LGPL-2.1-or-later
/* The metrics of -M, which are computed from a region's counts. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "derived.h"

#define MODES (PERFCTR_EVENT_USER | PERFCTR_EVENT_KERNEL)
#define CLOCK "task-clock"

bool counts_nanoseconds(const struct perfctr_event *event)
{
	return event->type == PERFCTR_TYPE_SOFTWARE &&
	       (event->code[0].config == PERFCTR_TASK_CLOCK ||
		event->code[0].config == PERFCTR_CPU_CLOCK);
}

static bool count_alike(const struct perfctr_event *a, const struct perfctr_event *b)
{
	return a->type == b->type && a->cores == b->cores && !((a->flags ^ b->flags) & MODES) &&
	       !memcmp(a->code, b->code, sizeof(a->code));
}

static struct perfctr_events *parse(const char *list, const char *cpu_type, unsigned int flags)
{
	struct perfctr_error error;
	struct perfctr_events *events = perfctr_parse(list, cpu_type, flags, &error);

	if (!events)
		die("%s", error.message);
	return events;
}

static void add_event(char **list, const char *text)
{
	struct perfctr_events *have = *list ? parse(*list, NULL, 0) : NULL;
	struct perfctr_events *wanted = parse(text, NULL, 0);
	bool is_new = true;

	for (unsigned int i = 0; have && i < have->nr; i++)
		is_new &= !count_alike(&have->event[i], wanted->event);
	if (is_new)
		list_append(list, text);
	perfctr_events_free(have);
	perfctr_events_free(wanted);
}

void derived_add_events(struct derived *derived, char **list)
{
	struct selection *selection = &derived->selection;

	if (!derived->names)
		return;
	select_metrics(selection, derived->names);
	selection_finish(selection, false);
	for (unsigned int i = 0; i < selection->nr; i++) {
		const struct measure *measure = &selection->measures[i];

		for (unsigned int j = 0; j < measure->nr_inputs; j++)
			add_event(list, measure->inputs[j].text);
		if (measure->uses_seconds)
			add_event(list, CLOCK);
	}
}

/* Returns NULL, or the first input that the file lacks. */
static const char *place_inputs(struct measure *measure, const struct process_file *file,
				unsigned int parse_flags)
{
	for (unsigned int i = 0; i < measure->nr_inputs; i++) {
		struct measure_input *input = &measure->inputs[i];
		struct perfctr_events *wanted = parse(input->text, file->header->cpu_type,
						      parse_flags);

		for (input->place = 0; input->place < file->nr_events; input->place++)
			if (count_alike(&file->events[input->place]->event, wanted->event))
				break;
		perfctr_events_free(wanted);
		if (input->place == file->nr_events)
			return input->text;
	}
	return NULL;
}

void derived_find_inputs(struct derived *derived, const struct process_file *file)
{
	struct selection *selection = &derived->selection;

	derived->cpu_type = must(strdup(file->header->cpu_type));
	if (derived->names && !selection->nr) {
		selection->recorded_on = derived->cpu_type;
		select_metrics(selection, derived->names);
	}
	while (derived->clock < file->nr_events &&
	       !counts_nanoseconds(&file->events[derived->clock]->event))
		derived->clock++;

	/* A metric's events count either every mode, or all of them user mode alone. */
	for (unsigned int i = 0; i < selection->nr; i++) {
		struct measure *measure = &selection->measures[i];
		const char *missing = place_inputs(measure, file, 0);

		if (missing)
			missing = place_inputs(measure, file, PERFCTR_PARSE_USER_ONLY);
		if (!missing && measure->uses_seconds && derived->clock == file->nr_events)
			missing = CLOCK;
		if (missing)
			die("metric '%s' needs the event '%s', which the run did not count",
			    measure->name, missing);
	}
}

static bool suits_any_cpu(const struct measure *measure)
{
	for (unsigned int i = 0; i < measure->nr_inputs; i++) {
		uint32_t type = measure->inputs[i].event.type;

		if (type == PERFCTR_TYPE_RAW || type == PERFCTR_TYPE_TOPDOWN)
			return false;
	}
	return true;
}

void derived_check_machine(const struct derived *derived, const struct regions_header *header)
{
	struct utsname here;

	uname(&here);
	for (unsigned int i = 0; i < derived->selection.nr; i++) {
		const struct measure *measure = &derived->selection.measures[i];

		if (strcmp(header->cpu_type, derived->cpu_type) && !suits_any_cpu(measure))
			die("metric '%s' is for one type of CPU, and the files are from several",
			    measure->name);
		if (measure->uses_machine && strcmp(header->host, here.nodename))
			die("metric '%s' uses facts about this host, such as SMT: report each host's files there",
			    measure->name);
	}
}

uint32_t derived_marks(const struct derived *derived, unsigned int metric, const uint32_t *marks)
{
	const struct measure *measure = &derived->selection.measures[metric];
	uint32_t all = measure->uses_seconds ? marks[derived->clock] : 0;

	for (unsigned int i = 0; i < measure->nr_inputs; i++)
		all |= marks[measure->inputs[i].place];
	return all;
}

double derived_value(const struct derived *derived, unsigned int metric, const long double *counts,
		     const uint32_t *marks)
{
	const struct measure *measure = &derived->selection.measures[metric];
	double *inputs, value;

	if (derived_marks(derived, metric, marks) & PERFCTR_MARK_NOT_COUNTED)
		return NAN;
	inputs = must(calloc(measure->nr_inputs + 1, sizeof(*inputs)));
	for (unsigned int i = 0; i < measure->nr_inputs; i++)
		inputs[i] = counts[measure->inputs[i].place];
	value = measure_value(measure, inputs,
			      measure->uses_seconds ? counts[derived->clock] / NSEC_PER_SEC : 0);
	free(inputs);
	return value;
}
