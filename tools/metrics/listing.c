// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfctr list metric, and perfctr list metricgroup. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cores.h"
#include "json_tree.h"
#include "listing.h"
#include "measure.h"

static const char *pmu_of(const struct catalog *catalog, const struct perfctr_metric *metric)
{
	return core_pmu_name(catalog->hybrid && metric->core != EVERY_CORE, metric->core);
}

static void print_metric(const struct catalog *catalog, const struct perfctr_metric *metric,
			 const char *refusal, bool described)
{
	printf("  %s", metric->name);
	if (catalog->hybrid && metric->core != EVERY_CORE)
		printf(" on %s", pmu_of(catalog, metric));
	if (*metric->groups)
		printf(" (%s)", metric->groups);
	puts(refusal ? "  [unsupported]" : "");
	if (described && *metric->description)
		printf("      %s\n", metric->description);
	if (refusal)
		printf("      Refused: %s\n", refusal);
	else
		printf("      = %s\n", metric->formula);
}

static void add_metric(struct json_object *array, const struct catalog *catalog,
		       const struct perfctr_metric *metric, const struct measure *measure,
		       const char *refusal)
{
	struct json_object *object = append_object(array), *groups, *events;
	char *copy = must(strdup(metric->groups)), *rest;

	add_text(object, "name", metric->name);
	add_text(object, "pmu", pmu_of(catalog, metric));
	groups = add_array(object, "groups");
	for (char *group = strtok_r(copy, ";", &rest); group; group = strtok_r(NULL, ";", &rest))
		append_text(groups, group);
	free(copy);
	add_text(object, "description", metric->description);
	add_text(object, "formula", metric->formula);
	add_text(object, "scale", metric->scale);
	add_text(object, "source", metric->source);
	add_flag(object, "supported", !refusal);
	add_text(object, "refusal", refusal);
	events = add_array(object, "events");
	for (unsigned int i = 0; !refusal && i < measure->nr_inputs; i++)
		append_text(events, measure->inputs[i].text);
}

static bool is_wanted(const struct pattern *pattern, const struct perfctr_metric *metric)
{
	return !pattern || pattern_matches_name(pattern, metric->name) ||
	       metric_is_in_group(metric, pattern->text) ||
	       pattern_matches_prose(pattern, metric->description);
}

unsigned int list_metrics(const char *cpu_type, const struct pattern *pattern,
			  struct json_object *json, bool descriptions)
{
	unsigned int shown = 0, supported = 0;
	struct catalog catalog;

	catalog_load(&catalog, cpu_type);
	for (unsigned int i = 0; i < catalog.nr; i++) {
		const struct perfctr_metric *metric = &catalog.metrics[i];
		struct measure measure;
		char *refusal;

		if (!is_wanted(pattern, metric))
			continue;
		if (!shown++ && !json)
			printf("\nMetrics of CPU type %s, for perfctr stat -M:\n", cpu_type);
		refusal = measure_make(&measure, &catalog, metric);
		supported += !refusal;
		if (json)
			add_metric(json, &catalog, metric, &measure, refusal);
		else
			print_metric(&catalog, metric, refusal, descriptions);
		measure_free(&measure);
		free(refusal);
	}
	if (!pattern && !json)
		printf("\n%u of %u can be counted.%s\n", supported, shown,
		       catalog.has_imports ? "" : " 'perfctr import DIR' adds the vendor's.");
	catalog_free(&catalog);
	return shown;
}

struct names {
	char **name;
	unsigned int nr;
};

static void add_groups(struct names *names, const char *groups)
{
	char *copy = must(strdup(groups)), *rest;

	for (char *group = strtok_r(copy, ";", &rest); group; group = strtok_r(NULL, ";", &rest)) {
		names->name = must(reallocarray(names->name, names->nr + 1, sizeof(char *)));
		names->name[names->nr++] = must(strdup(group));
	}
	free(copy);
}

static int compare_names(const void *a, const void *b)
{
	return strcasecmp(*(char *const *)a, *(char *const *)b);
}

static void show_group(const struct catalog *catalog, const char *group, struct json_object *json)
{
	struct json_object *members = NULL;

	if (json) {
		struct json_object *object = append_object(json);

		add_text(object, "name", group);
		members = add_array(object, "metrics");
	} else {
		printf("%s:\n", group);
	}
	for (unsigned int i = 0; i < catalog->nr; i++) {
		const struct perfctr_metric *metric = &catalog->metrics[i];

		if (!metric_is_in_group(metric, group))
			continue;
		if (json)
			append_text(members, metric->name);
		else if (catalog->hybrid && metric->core != EVERY_CORE)
			printf("  %s on %s\n", metric->name, pmu_of(catalog, metric));
		else
			printf("  %s\n", metric->name);
	}
}

unsigned int list_metric_groups(const char *cpu_type, const struct pattern *pattern,
				struct json_object *json, __attribute__((unused)) bool descriptions)
{
	struct names groups = {};
	struct catalog catalog;
	unsigned int shown = 0;

	catalog_load(&catalog, cpu_type);
	for (unsigned int i = 0; i < catalog.nr; i++)
		add_groups(&groups, catalog.metrics[i].groups);
	qsort(groups.name, groups.nr, sizeof(char *), compare_names);
	for (unsigned int i = 0; i < groups.nr; i++) {
		bool repeats = i + 1 < groups.nr && !strcasecmp(groups.name[i], groups.name[i + 1]);

		if (!repeats && (!pattern || pattern_matches_name(pattern, groups.name[i]))) {
			show_group(&catalog, groups.name[i], json);
			shown++;
		}
		free(groups.name[i]);
	}
	free(groups.name);
	catalog_free(&catalog);
	return shown;
}
