// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfctr list: the events and metrics that have names, on this CPU or on any type of CPU. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cores.h"
#include "json_tree.h"
#include "metrics/listing.h"

#define ENCODING_SIZE 80

static const struct kind {
	enum perfctr_event_type type;
	const char *word[3]; /* each selects the kind as a PATTERN; JSON shows the first */
	const char *heading;
} kinds[] = {
	{ PERFCTR_TYPE_GENERIC, { "generic", "hardware", "hw" }, "Generic events" },
	{ PERFCTR_TYPE_SOFTWARE, { "software", "sw" }, "Software events" },
	{ PERFCTR_TYPE_CACHE, { "cache", "hwcache" }, "Cache events" },
	{ PERFCTR_TYPE_MEMORY, { "memory", "mem" }, "Memory events, for perfctr mem record" },
	{ PERFCTR_TYPE_TOPDOWN, { "topdown" }, "Inputs of perfctr stat --topdown" },
	{ PERFCTR_TYPE_RAW, { "vendor", "pmu" }, "The vendor's events" },
};

struct list {
	const char *cpu_type;
	bool hybrid;
	const struct kind *only_kind;
	const struct pattern *pattern; /* or NULL */
	struct json_object *json;      /* the array of events, or NULL for text */
	const struct kind *last_kind;
	bool has_headings;
	unsigned int nr_shown;
	uint64_t reasons; /* bit per enum perfctr_reason among those shown */
};

static void print_usage(void)
{
	puts("Usage: perfctr list [--cpu TYPE] [-j] [PATTERN]\n"
	     "       perfctr list [--cpu TYPE] [-j] metric|metricgroup [PATTERN]\n"
	     "       perfctr list --types\n"
	     "Shows events' names, encodings, counters and descriptions. It needs no module.\n\n"
	     "      --cpu TYPE   the events of this type of CPU instead of this machine's\n"
	     "  -j, --json       write JSON\n"
	     "      --types      show the CPU types and their tables\n\n"
	     "PATTERN is part of a name, words of a description, a glob, an event as -e takes it, or\n"
	     "one of these kinds: generic, software, cache, mem, topdown, vendor.\n"
	     "'perfctr import' adds the vendor's events and metrics.");
}

static const struct kind *kind_of(enum perfctr_event_type type)
{
	size_t i = 0;

	while (kinds[i].type != type && i < ARRAY_SIZE(kinds) - 1)
		i++;
	return &kinds[i];
}

static const struct kind *kind_named(const char *word)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		for (size_t j = 0; j < ARRAY_SIZE(kinds[i].word) && kinds[i].word[j]; j++)
			if (!strcasecmp(word, kinds[i].word[j]))
				return &kinds[i];
	return NULL;
}

static bool is_wanted(const struct list *list, const struct perfctr_entry *entry)
{
	if (!list->pattern)
		return !list->only_kind || list->only_kind->type == entry->type;
	for (unsigned int core = 0; core < PERFCTR_MAX_CORE_TYPES; core++)
		if (entry->encoding[core] &&
		    pattern_matches_name(list->pattern, entry->encoding[core]->vendor_name))
			return true;
	return pattern_matches_name(list->pattern, entry->name) ||
	       pattern_matches_name(list->pattern, entry->alias) ||
	       pattern_matches_prose(list->pattern, entry->description);
}

/* Writes an encoding as a raw event that -e accepts. */
static char *format_encoding(const struct list *list, unsigned int core,
			     const struct perfctr_encoding *encoding, char text[ENCODING_SIZE])
{
	const char *pmu = core_pmu_name(list->hybrid, core);

	if (encoding->extra)
		sprintf(text, "%s/r%04" PRIx64 ",config1=%#" PRIx64 "/", pmu, encoding->select,
			encoding->extra);
	else if (list->hybrid)
		sprintf(text, "%s/r%04" PRIx64 "/", pmu, encoding->select);
	else
		sprintf(text, "r%04" PRIx64, encoding->select);
	return text;
}

static void print_encoding(const struct list *list, unsigned int core,
			   const struct perfctr_encoding *encoding)
{
	char text[ENCODING_SIZE], counters[COUNTERS_TEXT_SIZE];

	printf("      %s on", format_encoding(list, core, encoding, text));
	if (encoding->general)
		printf(" general %s", format_counters(encoding->general, counters));
	if (encoding->general && encoding->fixed)
		printf(" or");
	if (encoding->fixed)
		printf(" fixed %s", format_counters(encoding->fixed, counters));
	if (encoding->vendor_name)
		printf(" (%s)", encoding->vendor_name);
	putchar('\n');
}

static void print_entry(struct list *list, const struct perfctr_entry *entry)
{
	const struct kind *kind = kind_of(entry->type);
	bool somewhere = false;

	if (!list->nr_shown)
		printf("CPU type %s\n", list->cpu_type);
	if (kind != list->last_kind && list->has_headings)
		printf("\n%s:\n", kind->heading);
	list->last_kind = kind;

	for (unsigned int core = 0; core < PERFCTR_MAX_CORE_TYPES; core++)
		somewhere |= !!entry->encoding[core];
	printf("  %s", entry->name);
	if (entry->alias)
		printf(" or %s", entry->alias);
	if (entry->reason)
		printf(somewhere ? "  [only on the core types below]" : "  [unsupported]");
	putchar('\n');
	if (*entry->description && (somewhere || !entry->reason))
		printf("      %s\n", entry->description);
	for (unsigned int core = 0; core < PERFCTR_MAX_CORE_TYPES; core++)
		if (entry->encoding[core])
			print_encoding(list, core, entry->encoding[core]);
}

/* As a string, since many readers of JSON lose the low bits of a large number. */
static void add_hex(struct json_object *object, const char *key, uint64_t value)
{
	char text[sizeof("0x") + 16];

	sprintf(text, "0x%" PRIx64, value);
	add_text(object, key, text);
}

static void add_counters(struct json_object *object, const char *key, uint32_t mask)
{
	struct json_object *array = add_array(object, key);

	for (; mask; mask &= mask - 1)
		json_object_array_add(array, must(json_object_new_int(__builtin_ctz(mask))));
}

static void add_entry(const struct list *list, const struct perfctr_entry *entry)
{
	struct json_object *event = append_object(list->json), *encodings;

	add_text(event, "name", entry->name);
	add_text(event, "alias", entry->alias);
	add_text(event, "kind", kind_of(entry->type)->word[0]);
	add_text(event, "description", entry->description);
	add_text(event, "source", entry->source);
	add_flag(event, "supported", !entry->reason);
	encodings = add_array(event, "encodings");

	for (unsigned int core = 0; core < PERFCTR_MAX_CORE_TYPES; core++) {
		const struct perfctr_encoding *encoding = entry->encoding[core];
		char text[ENCODING_SIZE];
		struct json_object *object;

		if (!encoding)
			continue;
		object = append_object(encodings);
		add_text(object, "pmu", core_pmu_name(list->hybrid, core));
		add_text(object, "event", format_encoding(list, core, encoding, text));
		add_text(object, "vendor_name", encoding->vendor_name);
		add_hex(object, "select", encoding->select);
		add_hex(object, "extra", encoding->extra);
		add_counters(object, "general_counters", encoding->general);
		add_counters(object, "fixed_counters", encoding->fixed);
	}
}

static int show_entry(const struct perfctr_entry *entry, void *context)
{
	struct list *list = context;

	if (!is_wanted(list, entry))
		return 0;
	if (list->json)
		add_entry(list, entry);
	else
		print_entry(list, entry);
	list->nr_shown++;
	list->reasons |= 1ULL << entry->reason % 64;
	return 0;
}

/* Explains each reason for an [unsupported] once, except that the model simply lacks the event. */
static void print_reasons(uint64_t reasons)
{
	reasons &= ~(1ULL << PERFCTR_OK | 1ULL << PERFCTR_UNSUPPORTED_EVENT);
	for (; reasons; reasons &= reasons - 1) {
		struct perfctr_refusal refusal = { .reason = __builtin_ctzll(reasons),
						   .event = -1 };
		struct perfctr_error error;

		perfctr_explain(&refusal, &error);
		printf("\nUnsupported: %s.\n", error.message);
	}
}

static void print_types(void)
{
	const char *type;

	for (unsigned int i = 0; (type = perfctr_cpu_type_name(i)); i++) {
		for (unsigned int core = 0; core < PERFCTR_MAX_CORE_TYPES; core++) {
			if (!perfctr_event_table(type, core, 0))
				continue;
			printf("%-24s", core ? "" : type);
			if (is_hybrid(type))
				printf("%s: ", core_pmu_name(true, core));
			print_table_chain(type, core);
			putchar('\n');
		}
	}
}

/* A pattern that matches nothing is parsed as an event, which shows it or suggests a spelling. */
static void show_as_event(struct list *list, const char *cpu_type, const char *typed)
{
	struct perfctr_error error;

	if (list->pattern->is_glob)
		die("no event matches '%s'", typed);
	list->pattern = NULL;
	list->has_headings = false;
	if (perfctr_list(typed, cpu_type, show_entry, list, &error))
		die("%s", error.message);
}

/* `root` is NULL for text. A search shows the metrics that match too. */
static void list_events(const char *cpu_type, const struct pattern *pattern,
			struct json_object *root)
{
	struct list list = { .cpu_type = choose_cpu_type(cpu_type), .has_headings = true };
	unsigned int nr_metrics = 0;
	struct perfctr_error error;

	list.hybrid = is_hybrid(list.cpu_type);
	list.only_kind = pattern ? kind_named(pattern->text) : NULL;
	list.pattern = list.only_kind ? NULL : pattern;
	list.json = root ? add_array(root, "events") : NULL;
	if (perfctr_list(NULL, cpu_type, show_entry, &list, &error))
		die("%s", error.message);
	if (list.pattern)
		nr_metrics = list_metrics(list.cpu_type, pattern,
					  root ? add_array(root, "metrics") : NULL);
	if (list.pattern && !list.nr_shown && !nr_metrics)
		show_as_event(&list, cpu_type, pattern->text);

	if (!root && (list.nr_shown || nr_metrics))
		print_reasons(list.reasons);
	else if (!root)
		printf("No such events are known for CPU type %s.\n", list.cpu_type);
}

static const struct metric_view {
	const char *word, *plural;
	unsigned int (*show)(const char *cpu_type, const struct pattern *pattern,
			     struct json_object *json);
} metric_views[] = {
	{ "metric", "metrics", list_metrics },
	{ "metricgroup", "metricgroups", list_metric_groups },
};

static const struct metric_view *metric_view_named(const char *typed)
{
	const struct metric_view *found = NULL;
	struct pattern word;

	pattern_make(&word, typed);
	for (size_t i = 0; i < ARRAY_SIZE(metric_views); i++)
		if (!strcasecmp(word.text, metric_views[i].word) ||
		    !strcasecmp(word.text, metric_views[i].plural))
			found = &metric_views[i];
	pattern_free(&word);
	return found;
}

/* `view` is NULL for events, and `typed` for all of them. */
static void show_list(const char *cpu_type, const struct metric_view *view, const char *typed,
		      bool json)
{
	struct json_object *root = json ? must(json_object_new_object()) : NULL;
	const char *chosen = choose_cpu_type(cpu_type);
	struct pattern pattern;

	pattern_make(&pattern, typed ?: "");
	if (json)
		add_text(root, "cpu_type", chosen);
	if (!view)
		list_events(cpu_type, typed ? &pattern : NULL, root);
	else if (!view->show(chosen, typed ? &pattern : NULL,
			     json ? add_array(root, view->plural) : NULL))
		die("no %s matches '%s'", view->word, pattern.text);
	if (json)
		puts(must((void *)json_object_to_json_string_ext(
			root, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_NOSLASHESCAPE)));
	json_object_put(root);
	pattern_free(&pattern);
}

int cmd_list(int argc, char **argv)
{
	static const struct option options[] = {
		{ "cpu", required_argument, NULL, 'c' },
		{ "json", no_argument, NULL, 'j' },
		{ "types", no_argument, NULL, 't' },
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	const struct metric_view *view;
	const char *cpu_type = NULL;
	bool json = false, types = false;
	int option;

	while ((option = next_option(argc, argv, "jh", options, NULL)) != -1) {
		switch (option) {
		case 'c':
			cpu_type = optarg;
			break;
		case 'j':
			json = true;
			break;
		case 't':
			types = true;
			break;
		case 'h':
			print_usage();
			return 0;
		default:
			bad_usage(argv[0]);
		}
	}
	view = optind < argc && !types ? metric_view_named(argv[optind]) : NULL;
	optind += !!view;
	if (types ? cpu_type || json || optind < argc : argc - optind > 1) {
		warnx(types ? "--types takes no other argument" : "list takes one pattern at most");
		bad_usage(argv[0]);
	}
	if (types)
		print_types();
	else
		show_list(cpu_type, view, argv[optind], json);
	return 0;
}
