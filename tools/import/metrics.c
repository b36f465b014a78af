// SPDX-License-Identifier: LGPL-2.1-or-later
/* From a metric of the vendors' JSON to a row of our table, whose formulas have Linux's syntax. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "metrics/formula.h"
#include "rows.h"

#define WORD_CHARS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_#."
#define MAX_LEVEL 99

struct translation {
	const char *intel, *ours;
};

static const struct translation constants[] = {
	{ "HYPERTHREADING_ON", "#SMT_on" },
	{ "THREADS_PER_CORE", "#threads_per_core" },
	{ "SOCKET_COUNT", "#num_packages" },
	{ "CORES_PER_SOCKET", "(#num_cores / #num_packages)" },
	{ "system.sockets[0].cpus.count * system.socket_count", "#num_cpus_online" },
	{ "DURATIONTIMEINSECONDS", "duration_time" },
	{ "DURATIONTIMEINMILLISECONDS", "(1000 * duration_time)" },
	{},
};

static const struct translation events[] = {
	{ "PERF_METRICS.RETIRING", "topdown\\-retiring" },
	{ "PERF_METRICS.BAD_SPECULATION", "topdown\\-bad\\-spec" },
	{ "PERF_METRICS.FRONTEND_BOUND", "topdown\\-fe\\-bound" },
	{ "PERF_METRICS.BACKEND_BOUND", "topdown\\-be\\-bound" },
	{ "PERF_METRICS.HEAVY_OPERATIONS", "topdown\\-heavy\\-ops" },
	{ "PERF_METRICS.BRANCH_MISPREDICTS", "topdown\\-br\\-mispredict" },
	{ "PERF_METRICS.FETCH_LATENCY", "topdown\\-fetch\\-lat" },
	{ "PERF_METRICS.MEMORY_BOUND", "topdown\\-mem\\-bound" },
	{},
};

/* What may follow an event's name. The parser knows the other suffixes, such as :c1. */
static const struct translation suffixes[] = {
	{ "SUP", ":k" },
	{ "USER", ":u" },
	{ "perf_metrics", "" },
	{},
};

static const char *translate(const struct translation *list, const char *word)
{
	while (list->intel && strcasecmp(list->intel, word))
		list++;
	return list->ours;
}

static void write_row(FILE *out, const struct entry *entry, const char *groups, const char *scale,
		      const char *formula)
{
	char *problem = formula_check(formula);

	if (!*entry->name)
		entry_fail(entry, "a metric has no name");
	if (problem)
		entry_fail(entry, "its formula is wrong: %s", problem);
	fputs("metric", out);
	write_field(out, entry->name);
	write_field(out, groups);
	write_field(out, scale);
	write_field(out, formula);
	write_field(out, entry_description(entry));
	putc('\n', out);
}

void write_linux_metric(FILE *out, const struct entry *entry)
{
	write_row(out, entry, entry_text(entry, "MetricGroup"), entry_text(entry, "ScaleUnit"),
		  entry_text(entry, "MetricExpr"));
}

static void write_escaped(FILE *out, const char *name)
{
	for (; *name; name++) {
		if (!isalnum((unsigned char)*name) && !strchr("_.", *name))
			putc('\\', out);
		putc(*name, out);
	}
}

/* The name behind an alias of the entry's "Events" or "Constants", or NULL. */
static const char *find_alias(const struct entry *entry, const char *key, const char *alias)
{
	struct json_object *array = json_object_object_get(entry->object, key);

	if (array && !json_object_is_type(array, json_type_array))
		entry_fail(entry, "its %s are no list", key);
	for (size_t i = 0; array && i < json_object_array_length(array); i++) {
		struct entry item = *entry;

		item.object = json_object_array_get_idx(array, i);
		if (!strcmp(entry_text(&item, "Alias"), alias))
			return entry_text(&item, "Name");
	}
	return NULL;
}

static void write_event_name(FILE *out, const char *name)
{
	char *copy = must(strdup(name)), *rest = copy, *part = strsep(&rest, ":");

	if (translate(events, part))
		fputs(translate(events, part), out);
	else
		write_escaped(out, part);
	while ((part = strsep(&rest, ":"))) {
		if (translate(suffixes, part)) {
			fputs(translate(suffixes, part), out);
		} else {
			putc(':', out);
			write_escaped(out, part);
		}
	}
	free(copy);
}

static bool is_topdown(const struct entry *entry)
{
	return !strcmp(entry_text(entry, "Category"), "TMA");
}

static void write_constant(FILE *out, const struct entry *entry, const char *name)
{
	/* The top-down metrics mean by this name the ticks of the TSC during the count. */
	if (!strcmp(name, "SYSTEM_TSC_FREQ") && is_topdown(entry)) {
		fputs("TSC", out);
	} else if (translate(constants, name)) {
		fputs(translate(constants, name), out);
	} else {
		fputs(isdigit((unsigned char)*name) ? "" : "#", out);
		write_escaped(out, name);
	}
}

/* `after` is the text that follows the word in the formula. */
static void write_word(FILE *out, const struct entry *entry, const char *word, const char *after)
{
	static const char latency_test[] = " > = 0";
	const char *event = find_alias(entry, "Events", word);
	const char *constant = find_alias(entry, "Constants", word);

	/* A retire latency is measured by sampling. Where it is negative, a formula has a default. */
	if (event && strstr(event, ":retire_latency") &&
	    !strncmp(after, latency_test, strlen(latency_test)))
		fputs("-1", out);
	else if (event)
		write_event_name(out, event);
	else if (constant)
		write_constant(out, entry, constant);
	else
		fputs(translate(constants, word) ?: word, out);
}

/* Intel's formulas have short aliases in place of their events and constants. */
static char *expand_aliases(const struct entry *entry)
{
	const char *at = entry_text(entry, "Formula");
	char *formula = NULL;
	size_t size;
	FILE *out = must(open_memstream(&formula, &size));

	while (*at) {
		size_t length = strspn(at, WORD_CHARS);
		char *word;

		if (!length) {
			putc(*at++, out);
			continue;
		}
		word = must(strndup(at, length));
		at += length;
		write_word(out, entry, word, at);
		free(word);
	}
	fclose(out);
	return must(formula);
}

/* Adds the groups that Linux's lists make from the top-down tree: a level, and a node's children. */
static char *find_groups(const struct entry *entry)
{
	const char *groups = entry_text(entry, "MetricGroup");
	const char *parent = entry_text(entry, "ParentCategory"), *separator = *groups ? ";" : "";
	unsigned int level = entry_number(entry, "Level", MAX_LEVEL);

	if (*parent)
		return format_text("%s%sTopdownL%u;tma_%s_group", groups, separator, level, parent);
	if (is_topdown(entry) && strstr(groups, "TmaL1") && !strstr(entry->name, "Info_"))
		return format_text("%s;TopdownL1", groups);
	return must(strdup(groups));
}

void write_intel_metric(FILE *out, const struct entry *entry)
{
	const char *unit = entry_text(entry, "UnitOfMeasure");
	char *scale = format_text("%s%s", *unit ? "1" : "", strcmp(unit, "percent") ? unit : "%");
	char *formula = expand_aliases(entry), *groups = find_groups(entry);

	write_row(out, entry, groups, scale, formula);
	free(groups);
	free(formula);
	free(scale);
}
