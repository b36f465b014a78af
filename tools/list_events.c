// SPDX-License-Identifier: LGPL-2.1-or-later
/* The events in `perfctr list`, as text or JSON. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cores.h"
#include "extra_events.h"
#include "json_tree.h"
#include "list.h"
#include "metrics/listing.h"
#include "stat_entries.h"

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
	{ TYPE_EXTRA_SOFTWARE, { "software", "sw" }, "More software events, for perfctr stat" },
	{ TYPE_TOOL, { "tool" }, "Times and facts, for perfctr stat" },
	{ TYPE_OTHER_PMU, { "pmu" }, "Events of other PMUs, for perfctr stat" },
	{ PERFCTR_TYPE_RAW, { "vendor", "pmu", "pfm" }, "The vendor's events" },
};

struct list {
	const char *cpu_type;
	bool hybrid;
	const struct list_options *options;
	const char *only_kind;	       /* one of the kinds' words, or NULL */
	const struct pattern *pattern; /* or NULL */
	struct json_object *json;      /* the array of events, or NULL for text */
	const struct kind *last_kind;
	bool has_headings;
	unsigned int nr_shown;
	uint64_t reasons; /* bit per enum perfctr_reason among those shown */
};

static const struct kind *kind_of(enum perfctr_event_type type)
{
	size_t i = 0;

	while (kinds[i].type != type && i < ARRAY_SIZE(kinds) - 1)
		i++;
	return &kinds[i];
}

static bool kind_has_word(const struct kind *kind, const char *word)
{
	for (size_t i = 0; i < ARRAY_SIZE(kind->word) && kind->word[i]; i++)
		if (!strcasecmp(word, kind->word[i]))
			return true;
	return false;
}

static bool names_a_kind(const char *word)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (kind_has_word(&kinds[i], word))
			return true;
	return false;
}

static bool is_in_unit(const struct list *list, const struct perfctr_entry *entry)
{
	const char *unit = list->options->unit;

	/* list_stat_entries() has chosen its own. */
	if (!unit || entry->type >= TYPE_EXTRA_SOFTWARE)
		return true;
	if (entry->type == PERFCTR_TYPE_SOFTWARE)
		return !strcasecmp(unit, "software");
	for (unsigned int core = 0; core < PERFCTR_MAX_CORE_TYPES; core++)
		if (entry->encoding[core] && (!strcasecmp(unit, "cpu") ||
					      !strcasecmp(unit, core_pmu_name(list->hybrid, core))))
			return true;
	return false;
}

static bool is_wanted(const struct list *list, const struct perfctr_entry *entry)
{
	if (!is_in_unit(list, entry))
		return false;
	if (!list->pattern)
		return !list->only_kind || kind_has_word(kind_of(entry->type), list->only_kind);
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
	if (!list->options->no_descriptions && *entry->description && (somewhere || !entry->reason))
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
	add_flag(event, "stat_only",
		 entry->type == TYPE_OTHER_PMU || find_extra_event(entry->name));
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

void list_events(const struct list_options *options, const struct pattern *pattern,
		 struct json_object *root)
{
	const char *cpu_type = options->cpu_type;
	struct list list = { .cpu_type = choose_cpu_type(cpu_type),
			     .options = options,
			     .has_headings = true };
	unsigned int nr_metrics = 0;
	struct perfctr_error error;

	list.hybrid = is_hybrid(list.cpu_type);
	list.only_kind = pattern && names_a_kind(pattern->text) ? pattern->text : NULL;
	list.pattern = list.only_kind ? NULL : pattern;
	list.json = root ? add_array(root, "events") : NULL;
	if (perfctr_list(NULL, cpu_type, show_entry, &list, &error))
		die("%s", error.message);
	if (!cpu_type)
		list_stat_entries(options->unit, show_entry, &list);
	if (list.pattern && !options->unit)
		nr_metrics = list_metrics(list.cpu_type, pattern,
					  root ? add_array(root, "metrics") : NULL,
					  !options->no_descriptions);
	if (list.pattern && !list.nr_shown && !nr_metrics)
		show_as_event(&list, cpu_type, pattern->text);

	if (!root && (list.nr_shown || nr_metrics))
		print_reasons(list.reasons);
	else if (!root)
		printf("No such events are known for CPU type %s.\n", list.cpu_type);
}
