// SPDX-License-Identifier: LGPL-2.1-or-later
/* Describes the tool events, the extra software events and the other PMUs' events. */
#include <stdlib.h>
#include <string.h>

#include "extra_events.h"
#include "pmus.h"
#include "stat_entries.h"

typedef int visitor(const struct perfctr_entry *entry, void *context);

static void list_extra_events(enum perfctr_event_type type, visitor *visit, void *context)
{
	for (const struct extra_event *event = extra_events; event->name; event++) {
		bool software = event->kind == EXTRA_NEVER || event->kind == EXTRA_CGROUP_SWITCHES;
		struct perfctr_entry entry = { .name = event->name,
					       .description = event->description,
					       .type = type };

		if (software == (type == TYPE_EXTRA_SOFTWARE))
			visit(&entry, context);
	}
}

static void list_pmu_event(const char *pmu, const char *event, visitor *visit, void *context)
{
	char *terms = pmu_event_terms(pmu, event),
	     *cpus = sysfs_text(PMU_FOLDER "/%s/cpumask", pmu);
	char *unit = sysfs_text(PMU_FOLDER "/%s/events/%s.unit", pmu, event);
	char *name = format_text("%s/%s/", pmu, event);
	char *description = format_text("%s/%s/%s%s%s", pmu, terms ?: "", unit ? ", in " : "",
					unit ?: "", cpus ? ", for the whole machine" : "");

	visit(&(struct perfctr_entry){ .name = name,
				       .description = description,
				       .type = TYPE_OTHER_PMU },
	      context);
	free(description);
	free(name);
	free(unit);
	free(cpus);
	free(terms);
}

void list_stat_entries(const char *unit, visitor *visit, void *context)
{
	struct word_list pmus = pmus_matching(unit ?: "*");

	if (!unit || !strcasecmp(unit, "software"))
		list_extra_events(TYPE_EXTRA_SOFTWARE, visit, context);
	if (!unit || !strcasecmp(unit, "tool"))
		list_extra_events(TYPE_TOOL, visit, context);
	for (unsigned int i = 0; i < pmus.nr; i++) {
		struct word_list events = pmu_event_names(pmus.word[i]);

		for (unsigned int j = 0; j < events.nr; j++)
			list_pmu_event(pmus.word[i], events.word[j], visit, context);
		word_list_free(&events);
	}
	word_list_free(&pmus);
}
