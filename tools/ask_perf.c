// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * An installed perf knows the vendor's names for this machine, and can stand in for an import.
 * Every version prints an event in this form:
 *
 *	  l1d.replacement
 *	       [Counts the number of cache lines replaced in L1 data cache]
 *	        cpu/event=0x51,period=0x186a3,umask=0x1/
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ask_perf.h"
#include "cores.h"
#include "pmus.h"

#define PERF_LIST "exec 2>/dev/null </dev/null; perf list --details --deprecated pmu"
#define NAME_INDENT 2
#define OFFCORE_TERM "offcore_rsp="

struct perf_event {
	struct perf_event *next;
	char *name, *pmu, *terms;
};

static struct perf_event *read_perf_list(void)
{
	FILE *perf = popen(PERF_LIST, "re");
	struct perf_event *events = NULL;
	char *line = NULL, *name = NULL;
	size_t size;

	while (perf && getline(&line, &size, perf) > 0) {
		size_t indent = strspn(line, " ");
		char *rest = line + indent, *word = strsep(&rest, SPACES),
		     *slash = strchr(word, '/');

		if (indent <= NAME_INDENT) {
			free(name);
			name = indent ? must(strdup(word)) : NULL;
		} else if (name && slash && strstr(slash, "event=") &&
			   word[strlen(word) - 1] == '/') {
			struct perf_event *event = must(malloc(sizeof(*event)));

			*event = (struct perf_event){
				.next = events,
				.name = must(strdup(name)),
				.pmu = must(strndup(word, slash - word)),
				.terms = must(strndup(slash + 1, strcspn(slash + 1, "/"))),
			};
			events = event;
		}
	}
	if (perf)
		pclose(perf);
	free(name);
	free(line);
	return events;
}

static bool is_same_name(const char *listed, const char *typed)
{
	char *dotted = must(strdup(typed));
	bool same;

	for (char *colon = dotted; (colon = strchr(colon, ':'));)
		*colon = '.';
	same = !strcasecmp(listed, dotted);
	free(dotted);
	return same;
}

static bool is_for_core(const struct perf_event *event, enum perfctr_core_type core)
{
	bool hybrid = is_hybrid(NULL);

	return !strcmp(event->pmu, core_pmu_name(hybrid, core)) ||
	       (!hybrid && !strcmp(event->pmu, "default_core"));
}

/* Only the code is taken, so perf's period= has no effect. */
static int encode_terms(const char *terms, struct perfctr_code *code)
{
	char *text = format_text("cpu/%s/", terms);
	struct perfctr_events *parsed = perfctr_parse(text, NULL, 0, NULL);

	free(text);
	if (!parsed)
		return -ENOENT;
	*code = parsed->event[0].code[0];
	perfctr_events_free(parsed);
	return 0;
}

/* perf 6.1 prints only the low 32 bits of a term, and so another event than it would count. */
static bool prints_whole_offcore_values(const struct perf_event *events)
{
	for (; events; events = events->next) {
		const char *term = strstr(events->terms, OFFCORE_TERM);

		if (term && strtoull(term + strlen(OFFCORE_TERM), NULL, 0) > UINT32_MAX)
			return true;
	}
	return false;
}

static const struct perf_event *perfs_events(void)
{
	static struct perf_event *events;
	static bool asked;

	if (!asked)
		events = read_perf_list();
	asked = true;
	return events;
}

int ask_perf(const char *name, enum perfctr_core_type core, struct perfctr_code *code)
{
	const struct perf_event *events = perfs_events();

	for (const struct perf_event *event = events; event; event = event->next) {
		if (!is_same_name(event->name, name) || !is_for_core(event, core))
			continue;
		if (strstr(event->terms, OFFCORE_TERM) && !prints_whole_offcore_values(events))
			break;
		return encode_terms(event->terms, code);
	}
	return -ENOENT;
}

bool ask_perf_for_uncore(const char *name, const char **pmu, const char **terms)
{
	if (!strpbrk(name, "._"))
		return false;
	for (const struct perf_event *event = perfs_events(); event; event = event->next) {
		size_t length = strlen(event->pmu);

		if (!is_same_name(event->name, name) || is_core_pmu(event->pmu))
			continue;
		if (strstr(event->terms, "config") && !prints_whole_offcore_values(perfs_events()))
			break;
		/* perf may print one PMU of a kind, such as uncore_imc_0, for them all. */
		if (matches_regex(event->pmu, ".*_[0-9]+"))
			length = strrchr(event->pmu, '_') - event->pmu;
		*pmu = must(strndup(event->pmu, length));
		*terms = event->terms;
		return true;
	}
	return false;
}
