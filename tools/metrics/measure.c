// SPDX-License-Identifier: LGPL-2.1-or-later
/* Turns a metric into a measure: expands the metrics that it names, and finds its events. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "constants.h"
#include "cores.h"
#include "measure.h"
#include "topdown.h"

#define SECONDS_INPUT 0
#define UNFINISHED (-1)
#define SELECT_ANY_THREAD (1ULL << 21)

/* A name that the formula has used. Its index is its number as an input. */
struct name {
	char *text;
	int node; /* UNFINISHED while its own formula is being read */
};

struct maker {
	const struct catalog *catalog;
	unsigned int core;
	struct name *names;
	unsigned int nr_names;
};

static unsigned int add_name(struct maker *maker, const char *text)
{
	maker->names = must(reallocarray(maker->names, maker->nr_names + 1, sizeof(struct name)));
	maker->names[maker->nr_names] = (struct name){ must(strdup(text)), UNFINISHED };
	return maker->nr_names++;
}

/* The formula that a name stands for, or NULL if it is an event or a constant. */
static const char *find_formula(const struct maker *maker, const char *name)
{
	const struct perfctr_metric *metric = catalog_find(maker->catalog, name, maker->core);
	const char *formula, *after_pmu = strchr(name, '@');
	char *bare;

	if (metric)
		return metric->formula;
	bare = must(after_pmu ? strndup(after_pmu + 1, strcspn(after_pmu + 1, "@")) : strdup(name));
	formula = topdown_slots(maker->catalog->cpu_type, maker->core, bare);
	free(bare);
	return formula;
}

static int resolve_name(struct formula *formula, const char *name, void *context)
{
	struct maker *maker = context;
	const char *definition;
	unsigned int index;
	int node;

	for (index = 0; index < maker->nr_names; index++) {
		if (strcmp(maker->names[index].text, name))
			continue;
		/* Within a metric's own formula, its name can only mean an event. */
		node = maker->names[index].node;
		return node == UNFINISHED ? formula_input(formula, index) : node;
	}

	index = add_name(maker, name);
	definition = find_formula(maker, name);
	if (definition)
		node = formula_parse(formula, definition, resolve_name, maker);
	else if (*name == '#' && !isnan(machine_constant(name)))
		node = formula_number(formula, machine_constant(name));
	else
		node = formula_input(formula, index);
	maker->names[index].node = node;
	return node;
}

static bool is_event(const char *text, const char *cpu_type, struct perfctr_event *event)
{
	struct perfctr_events *events = perfctr_parse(text, cpu_type, 0, NULL);
	bool is_one = events && events->nr == 1;

	if (is_one)
		*event = events->event[0];
	else if (events)
		errno = EINVAL;
	perfctr_events_free(events);
	return is_one;
}

/* A hybrid's metric is for one core type, so its events must count on that type alone. */
static char *bind_to_core(const struct maker *maker, const char *text)
{
	const char *pmu = core_pmu_name(true, maker->core), *slash = strchr(text, '/');
	struct perfctr_event event;

	if (!strncmp(text, "cpu_", strlen("cpu_")) && slash)
		return must(strdup(text));
	if (!is_event(text, maker->catalog->cpu_type, &event) ||
	    event.type == PERFCTR_TYPE_SOFTWARE)
		return must(strdup(text));
	if (!slash)
		return format_text("%s/%s/", pmu, text);
	if (!strncmp(text, "cpu/", strlen("cpu/")))
		return format_text("%s%s", pmu, slash);
	return format_text("%s/%.*s,%s", pmu, (int)(slash - text), text, slash + 1);
}

/* In a formula '/' divides, so events have '@' in its place. */
static char *spell_event(const struct maker *maker, const char *name)
{
	char *text, *bound;

	if (!strcasecmp(name, "TSC") || !strcmp(name, "msr@tsc@"))
		return must(strdup("tsc"));
	text = must(strdup(name));
	for (char *at = text; (at = strchr(at, '@'));)
		*at = '/';
	if (!maker->catalog->hybrid || maker->core == EVERY_CORE)
		return text;
	bound = bind_to_core(maker, text);
	free(text);
	return bound;
}

static int get_reason(const struct perfctr_entry *entry, __attribute__((unused)) void *context)
{
	return entry->reason;
}

/* Parses the input. Returns NULL, or why it can't be counted. */
static char *check_input(struct measure_input *input, const char *cpu_type)
{
	const char *text = input->text;
	struct perfctr_error error;

	if (*text == '#')
		return format_text("it needs '%s', which is not known for this machine", text);
	if (!is_event(text, cpu_type, &input->event)) {
		if (errno == ENOENT)
			return format_text("it needs '%s', which is no event of the core", text);
		if (perfctr_list(text, cpu_type, get_reason, NULL, &error) >= 0)
			return format_text("it needs '%s', which is more than one event", text);
		return format_text("it needs '%s': %s", text, error.message);
	}
	if (!perfctr_list(text, cpu_type, get_reason, NULL, NULL))
		return NULL;
	if (input->event.type == PERFCTR_TYPE_RAW &&
	    input->event.code[0].config & SELECT_ANY_THREAD)
		return format_text("it needs '%s', which would count the SMT sibling's work too",
				   text);
	return format_text("it needs '%s', which CPU type %s can't count", text, cpu_type);
}

static char *find_inputs(struct measure *measure, const struct maker *maker)
{
	bool *used = must(calloc(maker->nr_names, sizeof(*used)));
	char *refusal = NULL;

	formula_find_inputs(&measure->formula, measure->root, used);
	measure->uses_seconds = used[SECONDS_INPUT];
	measure->inputs = must(calloc(maker->nr_names, sizeof(*measure->inputs)));
	for (unsigned int i = 0; i < maker->nr_names && !refusal; i++) {
		struct measure_input *input = &measure->inputs[measure->nr_inputs];

		if (!used[i] || i == SECONDS_INPUT)
			continue;
		input->text = spell_event(maker, maker->names[i].text);
		input->number = i;
		measure->nr_inputs++;
		refusal = check_input(input, maker->catalog->cpu_type);
	}
	free(used);
	return refusal;
}

static void make_label(struct measure *measure, const struct catalog *catalog,
		       const struct perfctr_metric *metric)
{
	char *unit, *core = NULL;

	measure->scale = strtod(metric->scale, &unit);
	if (unit == metric->scale)
		measure->scale = 1;
	if (catalog->hybrid && metric->core != EVERY_CORE)
		core = format_text(" [%s]", core_pmu_name(true, metric->core));
	measure->label = format_text("%s%s%s%s", unit, *unit ? "  " : "", metric->name, core ?: "");
	measure->name = measure->label + (*unit ? strlen(unit) + 2 : 0);
	free(core);
}

char *measure_make(struct measure *measure, const struct catalog *catalog,
		   const struct perfctr_metric *metric)
{
	struct maker maker = { .catalog = catalog, .core = metric->core };
	char *refusal;

	*measure = (struct measure){};
	make_label(measure, catalog, metric);
	add_name(&maker, "duration_time");
	measure->root = formula_parse(&measure->formula, metric->formula, resolve_name, &maker);
	measure->nr_names = maker.nr_names;
	if (measure->root < 0)
		refusal = format_text("its formula is wrong: %s", measure->formula.problem);
	else
		refusal = find_inputs(measure, &maker);

	for (unsigned int i = 0; i < maker.nr_names; i++) {
		measure->uses_machine |= *maker.names[i].text == '#';
		free(maker.names[i].text);
	}
	free(maker.names);
	return refusal;
}

void measure_free(struct measure *measure)
{
	for (unsigned int i = 0; i < measure->nr_inputs; i++)
		free(measure->inputs[i].text);
	free(measure->inputs);
	free(measure->label);
	formula_free(&measure->formula);
}

double measure_value(const struct measure *measure, const double *counts, double seconds)
{
	double *inputs = must(calloc(measure->nr_names, sizeof(*inputs))), value;

	inputs[SECONDS_INPUT] = seconds;
	for (unsigned int i = 0; i < measure->nr_inputs; i++)
		inputs[measure->inputs[i].number] = counts[i];
	value = measure->scale * formula_value(&measure->formula, measure->root, inputs);
	free(inputs);
	/* Adding 0 turns -0 into 0. */
	return isfinite(value) ? value + 0.0 : NAN;
}
