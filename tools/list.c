// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfctr list: the events that have names, on this CPU or on any type of CPU. */
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <json.h>

#include "cores.h"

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
	char *glob;		  /* or NULL */
	struct json_object *json; /* the array of events, or NULL for text */
	const struct kind *last_kind;
	bool has_headings;
	unsigned int nr_shown;
	uint64_t reasons; /* bit per enum perfctr_reason among those shown */
};

static void print_usage(void)
{
	puts("Usage: perfctr list [--cpu TYPE] [-j] [PATTERN]\n"
	     "       perfctr list --types\n"
	     "Shows events' names, encodings, counters and descriptions. It needs no module.\n\n"
	     "      --cpu TYPE   the events of this type of CPU instead of this machine's\n"
	     "  -j, --json       write JSON\n"
	     "      --types      show the CPU types and their tables\n\n"
	     "PATTERN is part of a name, a glob, an event as -e takes it, or one of these kinds:\n"
	     "generic, software, cache, mem, topdown, vendor.");
}

static const struct kind *kind_of(enum perfctr_event_type type)
{
	size_t i = 0;

	while (kinds[i].type != type && i < ARRAY_SIZE(kinds) - 1)
		i++;
	return &kinds[i];
}

static void set_pattern(struct list *list, const char *pattern)
{
	int length;
	char *word;

	pattern += strspn(pattern, SPACES);
	for (length = strlen(pattern); length && strchr(SPACES, pattern[length - 1]);)
		length--;
	word = must(strndup(pattern, length));

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		for (size_t j = 0; j < ARRAY_SIZE(kinds[i].word) && kinds[i].word[j]; j++)
			if (!strcasecmp(word, kinds[i].word[j]))
				list->only_kind = &kinds[i];
	if (!list->only_kind) {
		const char *any = strpbrk(word, "*?[") ? "" : "*";

		for (char *colon = word; (colon = strchr(colon, ':'));)
			*colon = '.';
		list->glob = format_text("%s%s%s", any, word, any);
	}
	free(word);
}

static bool matches_glob(const struct list *list, const char *name)
{
	return name && !fnmatch(list->glob, name, FNM_CASEFOLD);
}

static bool is_wanted(const struct list *list, const struct perfctr_entry *entry)
{
	if (!list->glob)
		return !list->only_kind || list->only_kind->type == entry->type;
	for (unsigned int core = 0; core < PERFCTR_MAX_CORE_TYPES; core++)
		if (entry->encoding[core] && matches_glob(list, entry->encoding[core]->vendor_name))
			return true;
	return matches_glob(list, entry->name) || matches_glob(list, entry->alias);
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

static void add_text(struct json_object *object, const char *key, const char *text)
{
	json_object_object_add(object, key, text ? must(json_object_new_string(text)) : NULL);
}

/* As a string, since many readers of JSON lose the low bits of a large number. */
static void add_hex(struct json_object *object, const char *key, uint64_t value)
{
	char text[sizeof("0x") + 16];

	sprintf(text, "0x%" PRIx64, value);
	add_text(object, key, text);
}

static struct json_object *add_array(struct json_object *object, const char *key)
{
	struct json_object *array = must(json_object_new_array());

	json_object_object_add(object, key, array);
	return array;
}

static struct json_object *append_object(struct json_object *array)
{
	struct json_object *object = must(json_object_new_object());

	json_object_array_add(array, object);
	return object;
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
	json_object_object_add(event, "supported", must(json_object_new_boolean(!entry->reason)));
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

/* A pattern that matches no name is parsed as an event, which shows it or suggests a spelling. */
static void show_events(struct list *list, const char *cpu_type, const char *pattern)
{
	struct perfctr_error error;

	list->has_headings = true;
	if (perfctr_list(NULL, cpu_type, show_entry, list, &error))
		die("%s", error.message);
	if (list->nr_shown || !list->glob)
		return;
	if (strpbrk(pattern, "*?["))
		die("no event matches '%s'", pattern);

	free(list->glob);
	list->glob = NULL;
	list->has_headings = false;
	if (perfctr_list(pattern, cpu_type, show_entry, list, &error))
		die("%s", error.message);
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

/* For this machine, the module's answer comes before CPUID's: it knows if a hypervisor hides the PMU. */
static const char *choose_cpu_type(const char *cpu_type)
{
	struct perfctr_info info = { .size = sizeof(info) };
	struct perfctr_error error;
	const char *found = NULL;

	if (!cpu_type && !perfctr_get_info(&info, NULL))
		found = perfctr_find_cpu_type(info.cpu_type, NULL);
	if (!found)
		found = perfctr_find_cpu_type(cpu_type, &error);
	if (!found)
		die("%s", error.message);
	return found;
}

static void list_events(const char *cpu_type, const char *pattern, bool json)
{
	struct list list = { .cpu_type = choose_cpu_type(cpu_type) };
	struct json_object *root = NULL;

	list.hybrid = is_hybrid(list.cpu_type);
	if (pattern)
		set_pattern(&list, pattern);
	if (json) {
		root = must(json_object_new_object());
		add_text(root, "cpu_type", list.cpu_type);
		list.json = add_array(root, "events");
	}
	show_events(&list, cpu_type, pattern);
	if (json)
		puts(must((void *)json_object_to_json_string_ext(
			root, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_NOSLASHESCAPE)));
	else if (list.nr_shown)
		print_reasons(list.reasons);
	else
		printf("No such events are known for CPU type %s.\n", list.cpu_type);
	json_object_put(root);
	free(list.glob);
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
	if (types ? cpu_type || json || optind < argc : argc - optind > 1) {
		warnx(types ? "--types takes no other argument" : "list takes one pattern at most");
		bad_usage(argv[0]);
	}
	if (types)
		print_types();
	else
		list_events(cpu_type, argv[optind], json);
	return 0;
}
