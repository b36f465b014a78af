// SPDX-License-Identifier: LGPL-2.1-or-later
/* The measures that a command line asks for, and the events to count for them on this machine. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "cores.h"
#include "selection.h"
#include "topdown.h"

/* Only the module knows what it accepts. This set, which never starts, asks it. */
static struct perfctr *trial_set;
static struct perfctr_options trial_options = { .size = sizeof(trial_options) };

void selection_demand_mode(uint32_t mode)
{
	trial_options.flags = mode;
}

static bool is_accepted(const char *list, struct perfctr_error *error)
{
	bool accepted;

	if (trial_set) {
		accepted = !perfctr_configure(trial_set, list, &trial_options, error);
	} else {
		trial_set = perfctr_open(list, &trial_options, error);
		accepted = trial_set;
	}
	/* A refusal that names no event, such as a missing module, would meet every list. */
	if (!accepted && (error->refusal.event < 0 || lacks_a_pmu(&error->refusal)))
		die("%s", error->message);
	return accepted;
}

static bool fits_at_once(const char *list)
{
	struct perfctr_error error;

	return is_accepted(list, &error);
}

static void end_trials(void)
{
	perfctr_close(trial_set);
	trial_set = NULL;
}

/* Returns NULL, or why the metric is refused. */
static char *add_measure(struct selection *selection, const struct catalog *catalog,
			 const struct perfctr_metric *metric)
{
	struct measure measure;
	char *refusal = measure_make(&measure, catalog, metric);
	bool is_new = true;

	for (unsigned int i = 0; i < measure.nr_inputs && !refusal && !selection->recorded_on;
	     i++) {
		struct perfctr_error error;

		if (!is_accepted(measure.inputs[i].text, &error))
			refusal = must(strdup(error.message));
	}
	for (unsigned int i = 0; i < selection->nr; i++)
		is_new &= !!strcmp(selection->measures[i].label, measure.label);
	if (refusal || !is_new) {
		measure_free(&measure);
		return refusal;
	}
	selection->measures =
		must(reallocarray(selection->measures, selection->nr + 1, sizeof(measure)));
	selection->measures[selection->nr++] = measure;
	return NULL;
}

static bool is_exactly_named(const struct perfctr_metric *metric, const char *name)
{
	return !strcasecmp(metric->name, name);
}

typedef bool metric_test(const struct perfctr_metric *metric, const char *name);

/* What a name means: a metric spelt so, else a group, else a metric with or without its prefix. */
static metric_test *choose_meaning(const struct catalog *catalog, const char *name)
{
	static metric_test *const meanings[] = { is_exactly_named, metric_is_in_group,
						 metric_is_named };

	for (size_t i = 0; i < ARRAY_SIZE(meanings); i++)
		for (unsigned int j = 0; j < catalog->nr; j++)
			if (meanings[i](&catalog->metrics[j], name))
				return meanings[i];
	die("unknown metric or group '%s': 'perfctr list metric' shows the names%s", name,
	    catalog->has_imports ? "" : ", and 'perfctr import DIR' adds the vendor's");
}

static void select_name(struct selection *selection, const struct catalog *catalog,
			const char *name)
{
	metric_test *is_meant = choose_meaning(catalog, name);
	bool any = false;

	for (unsigned int i = 0; i < catalog->nr; i++) {
		const struct perfctr_metric *metric = &catalog->metrics[i];
		char *refusal;

		if (!is_meant(metric, name))
			continue;
		refusal = add_measure(selection, catalog, metric);
		if (refusal)
			warnx("metric '%s' is refused: %s", metric->name, refusal);
		any |= !refusal;
		free(refusal);
	}
	if (!any)
		exit(EXIT_PERFCTR);
}

void select_metrics(struct selection *selection, const char *names)
{
	char *copy = must(strdup(names)), *rest, *name = strtok_r(copy, "," SPACES, &rest);
	struct catalog catalog;

	if (!name)
		die("-M takes names of metrics: 'perfctr list metric' shows them");
	catalog_load(&catalog, choose_cpu_type(selection->recorded_on));
	for (; name; name = strtok_r(NULL, "," SPACES, &rest))
		select_name(selection, &catalog, name);
	catalog_free(&catalog);
	free(copy);
}

/* Returns NULL, or why a share is refused. */
static char *add_shares(struct selection *selection, const char *cpu_type)
{
	struct catalog none = { .cpu_type = cpu_type, .hybrid = is_hybrid(cpu_type) };

	for (const struct topdown_share *share = topdown_shares; share->name; share++) {
		struct perfctr_metric metric = { .name = share->name,
						 .formula = share->formula,
						 .scale = "100",
						 .core = PERFCTR_CORE_MAIN };
		char *refusal = add_measure(selection, &none, &metric);

		if (refusal)
			return refusal;
		selection->measures[selection->nr - 1].is_share = true;
	}
	return NULL;
}

void select_topdown(struct selection *selection)
{
	const char *cpu_type = choose_cpu_type(NULL);
	char *refusal;

	if (!topdown_has_level_2(cpu_type))
		die("CPU type %s has no top-down level 2 built in; after 'perfctr import', try -M TopdownL2",
		    cpu_type);
	refusal = add_shares(selection, cpu_type);
	if (refusal)
		die("top-down level 2 is refused: %s", refusal);
}

bool topdown_level_2_is_exact(void)
{
	const char *cpu_type = choose_cpu_type(NULL);
	struct selection trial = {};
	char *refusal;
	bool exact;

	if (is_hybrid(cpu_type) || !topdown_has_level_2(cpu_type))
		return false;
	refusal = add_shares(&trial, cpu_type);
	selection_finish(&trial, false);
	exact = !refusal && trial.schedule.fits;

	for (unsigned int i = 0; i < trial.nr; i++)
		measure_free(&trial.measures[i]);
	free(trial.measures);
	schedule_free(&trial.schedule);
	free(refusal);
	return exact;
}

void selection_finish(struct selection *selection, bool passes)
{
	schedule_make(&selection->schedule, selection->measures, selection->nr,
		      passes ? UINT_MAX : PERFCTR_MAX_EVENTS, fits_at_once);
	end_trials();
}
