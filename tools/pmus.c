// SPDX-License-Identifier: LGPL-2.1-or-later
/* Finds PMUs in sysfs, and encodes their events by the files in format/ and events/. */
#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pmus.h"

#define DIGITS "0123456789"

static const char *const config_names[NR_CONFIGS] = { "config", "config1", "config2" };

bool is_core_pmu(const char *name)
{
	return !strcasecmp(name, "cpu") || !strncasecmp(name, "cpu_", strlen("cpu_"));
}

static const char *without_uncore(const char *name)
{
	return strncasecmp(name, "uncore_", strlen("uncore_")) ? name : name + strlen("uncore_");
}

static bool is_meant(const char *pmu, const char *typed)
{
	const char *name = without_uncore(pmu), *number;
	size_t length;

	if (!fnmatch(typed, pmu, FNM_CASEFOLD))
		return true;
	typed = without_uncore(typed);
	length = strlen(typed);
	if (!fnmatch(typed, name, FNM_CASEFOLD))
		return true;
	if (!length || strncasecmp(name, typed, length) || name[length] != '_')
		return false;
	number = name + length + 1;
	return *number && !number[strspn(number, DIGITS)];
}

struct word_list pmus_matching(const char *name)
{
	struct word_list all = sysfs_names(PMU_FOLDER), found = {};

	for (unsigned int i = 0; i < all.nr; i++)
		if (!is_core_pmu(all.word[i]) && is_meant(all.word[i], name))
			word_list_add(&found, all.word[i]);
	word_list_free(&all);
	return found;
}

struct word_list pmu_event_names(const char *pmu)
{
	struct word_list files = sysfs_names(PMU_FOLDER "/%s/events", pmu), names = {};

	/* NAME.scale, NAME.unit and the like describe the event NAME. */
	for (unsigned int i = 0; i < files.nr; i++)
		if (!strchr(files.word[i], '.'))
			word_list_add(&names, files.word[i]);
	word_list_free(&files);
	return names;
}

/* Returns the word as the list spells it, or NULL. Frees the list. */
static char *find_spelling(struct word_list list, const char *word)
{
	char *found = NULL;

	for (unsigned int i = 0; i < list.nr && !found; i++)
		if (!strcasecmp(list.word[i], word))
			found = must(strdup(list.word[i]));
	word_list_free(&list);
	return found;
}

char *pmu_event_terms(const char *pmu, const char *name)
{
	char *file = find_spelling(pmu_event_names(pmu), name);
	char *terms = file ? sysfs_text(PMU_FOLDER "/%s/events/%s", pmu, file) : NULL;

	free(file);
	return terms;
}

/* A term's place, such as "config:0-7,32-35", for the caller to free. NULL if there is no such term. */
static char *find_format(const char *pmu, const char *key)
{
	char *file = find_spelling(sysfs_names(PMU_FOLDER "/%s/format", pmu), key), *format;

	for (int i = 0; i < NR_CONFIGS && !file; i++)
		if (!strcasecmp(key, config_names[i]))
			return format_text("%s:0-63", config_names[i]);
	format = file ? sysfs_text(PMU_FOLDER "/%s/format/%s", pmu, file) : NULL;
	free(file);
	return format;
}

/* Spreads the value over the format's bits, lowest first. Returns NULL, or what is wrong. */
static const char *place_value(struct pmu_event *event, char *format, uint64_t value)
{
	const char *word = strsep(&format, ":");
	struct cpu_mask bits; /* a list of bits is written like one of CPUs */
	int index = 0;

	while (index < NR_CONFIGS && strcmp(word, config_names[index]))
		index++;
	if (index == NR_CONFIGS || !format || !cpu_mask_parse(&bits, format) || bits.end > 64)
		return "has a format in sysfs that perfctr doesn't know";
	for_each_cpu(bit, &bits) {
		event->config[index] &= ~(1ULL << bit);
		event->config[index] |= (value & 1) << bit;
		value >>= 1;
	}
	return value ? "is too large for its field" : NULL;
}

static bool read_value(const char *text, int base, uint64_t *value)
{
	char *end;

	errno = 0;
	*value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? base : 16);
	return isxdigit((unsigned char)*text) && !*end && !errno;
}

static int apply_term(struct pmu_event *event, const char *key, const char *text, char **problem)
{
	char *format = find_format(event->pmu, key);
	const char *fault = "needs a 64-bit number, in decimal or after 0x";
	uint64_t value;

	if (!format && !text && *key == 'r' && read_value(key + 1, 16, &value)) {
		event->config[0] = value;
		return 0;
	}
	if (!format) {
		*problem = format_text(
			"PMU %s has no %s '%s'; 'perfctr list --unit %s' shows its events",
			event->pmu, text ? "term" : "event", key, event->pmu);
		return -ENOENT;
	}
	if (read_value(text ?: "1", 10, &value))
		fault = place_value(event, format, value);
	free(format);
	if (fault)
		*problem = format_text("the term '%s' %s", key, fault);
	return fault ? -EINVAL : 0;
}

static bool sets_term(const char *terms, const char *key)
{
	char *list = format_text(",%s", terms), *start = format_text(",%s=", key);
	bool found = strcasestr(list, start);

	free(list);
	free(start);
	return found;
}

static int read_scale(struct pmu_event *event, const char *name, char **problem)
{
	char *scale = sysfs_text(PMU_FOLDER "/%s/events/%s.scale", event->pmu, name), *end = NULL;
	bool right;

	event->unit = sysfs_text(PMU_FOLDER "/%s/events/%s.unit", event->pmu, name);
	event->scale = scale ? strtod(scale, &end) : 1;
	right = !(end && *end) && isfinite(event->scale) && event->scale > 0;
	if (!right)
		*problem = format_text("sysfs gives '%s' the scale '%s', which is no number", name,
				       scale);
	free(scale);
	return right ? 0 : -EINVAL;
}

/* Applies the terms that a name stands for. One whose value is "?" must be among those `typed`. */
static int apply_name(struct pmu_event *event, const char *name, const char *typed, char **problem)
{
	char *terms = sysfs_text(PMU_FOLDER "/%s/events/%s", event->pmu, name), *rest, *value;
	int ret;

	if (!terms) {
		*problem = format_text("cannot read the event '%s' from sysfs", name);
		return -EINVAL;
	}
	ret = read_scale(event, name, problem);
	for (rest = terms; !ret && (value = strtok_r(rest, "," SPACES, &rest));) {
		const char *key = strsep(&value, "=");

		if (!value || strcmp(value, "?")) {
			ret = apply_term(event, key, value, problem) ? -EINVAL : 0;
		} else if (!sets_term(typed, key)) {
			*problem = format_text("'%s' needs a value for the term '%s'", name, key);
			ret = -EINVAL;
		}
	}
	free(terms);
	return ret;
}

/* The event's name comes first, wherever it stands, so that the terms beside it replace its own. */
static int apply_terms(struct pmu_event *event, const char *terms, char **problem)
{
	char *copy = must(strdup(terms)), *rest = copy, *word;
	struct word_list others = {};
	bool named = false;
	int ret = 0;

	while (!ret && (word = strtok_r(rest, ",", &rest))) {
		char *name = find_spelling(pmu_event_names(event->pmu), word);

		if (name && named) {
			*problem =
				format_text("'%s' is a second event; put it after the closing '/'",
					    word);
			ret = -EINVAL;
		} else if (name) {
			ret = apply_name(event, name, terms, problem);
		} else {
			word_list_add(&others, word);
		}
		named |= !!name;
		free(name);
	}
	for (unsigned int i = 0; i < others.nr && !ret; i++) {
		char *value = others.word[i], *key = strsep(&value, "=");

		ret = apply_term(event, key, value, problem);
	}
	word_list_free(&others);
	free(copy);
	return ret;
}

int pmu_encode(struct pmu_event *event, const char *pmu, const char *terms, char **problem)
{
	int64_t type = sysfs_number(PMU_FOLDER "/%s/type", pmu);
	int ret;

	if (type < 0 || type > UINT32_MAX) {
		*problem = format_text("cannot read the type of PMU %s from sysfs", pmu);
		return -EINVAL;
	}
	*event = (struct pmu_event){
		.pmu = must(strdup(pmu)),
		.type = type,
		.cpus = sysfs_text(PMU_FOLDER "/%s/cpumask", pmu),
		.scale = 1,
	};
	ret = apply_terms(event, terms, problem);
	if (ret)
		pmu_event_free(event);
	return ret;
}

void pmu_event_free(struct pmu_event *event)
{
	free(event->pmu);
	free(event->cpus);
	free(event->unit);
}

bool pmu_exists_elsewhere(const char *pmu, const char *terms)
{
	/* Globs for a PMU and for the events that it has on one machine or another. */
	static const char *const known[][2] = {
		{ "power", "energy-(pkg|cores|ram|gpu|psys)" },
		{ "power_core", "energy-core" },
		{ "msr", "tsc|aperf|mperf|pperf|smi|ptsc|irperf|cpu_thermal_margin" },
		{ "cstate_(core|module|pkg)", "c[0-9]+-residency" },
		{ "(uncore_)?imc(_free_running)?(_[0-9]+)?",
		  "cas_count_(read|write)(_sch[01])?|clockticks|data_(read|write)s?|data_total|"
		  "(gt|ia|io)_requests|dclk" },
		{ "uncore_(arb|b2cmi|cbox|cha|clock|iio|irp|m2m|m2pcie|m3upi|pcu|qpi|ubox|upi)(_[0-9]+)?",
		  "clockticks" },
		{ "amd_(df|l2|l3|nb|umc)(_[0-9]+)?", "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (matches_regex(pmu, known[i][0]))
			return matches_regex(terms, known[i][1]) ||
			       matches_regex(terms, "(.*,)?(event|config)=.*");
	return false;
}
