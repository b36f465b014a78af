// SPDX-License-Identifier: LGPL-2.1-or-later
/* The events that `perfctr export` counts, and the set for them. */
#include <stdlib.h>
#include <string.h>

#include "events.h"
#include "sysfs.h"

/* These are few, so that perf's other users still find counters. Those that the CPU lacks drop out. */
static struct {
	const char *name[3];
	unsigned int nr;
} defaults = { { "cycles", "instructions", "cache-misses" }, 3 };

static bool is_clock(const struct perfctr_event *event)
{
	return event->type == PERFCTR_TYPE_SOFTWARE &&
	       (event->code[0].config == PERFCTR_CPU_CLOCK ||
		event->code[0].config == PERFCTR_TASK_CLOCK);
}

void export_check_events(const char *list)
{
	struct perfctr_error error;
	struct perfctr_events *events = perfctr_parse(list, NULL, 0, &error);

	if (!events)
		die("%s", error.message);
	for (unsigned int i = 0; i < events->nr; i++) {
		const struct perfctr_event *event = &events->event[i];
		const char *name = events->name[i];

		if (is_clock(event))
			die("'%s' is a time, which the metric cpu_seconds_total always gives; leave it out",
			    name);
		if (event->period || event->flags & PERFCTR_EVENT_PRECISE)
			die("'%s' asks for samples, and export only counts", name);
		for (unsigned int earlier = 0; earlier < i; earlier++)
			if (!strcasecmp(events->name[earlier], name))
				die("two events have the name '%s'; leave one out, or use the term name=",
				    name);
	}
	perfctr_events_free(events);
}

static bool drop_default_event(const struct perfctr_error *error)
{
	const struct perfctr_refusal *refusal = &error->refusal;
	bool lacking = refusal->reason == PERFCTR_UNSUPPORTED_EVENT ||
		       refusal->reason == PERFCTR_SMT_UNSAFE ||
		       refusal->reason == PERFCTR_PERF_REFUSED;

	if (!lacking || refusal->event < 0 || defaults.nr == 1)
		return false;
	warnx("%s; the other events are counted", error->message);
	defaults.nr--;
	for (unsigned int i = refusal->event; i < defaults.nr; i++)
		defaults.name[i] = defaults.name[i + 1];
	return true;
}

static struct perfctr *open_default_events(const struct perfctr_options *request,
					   struct perfctr_error *error)
{
	struct perfctr *set;

	do {
		char *list = NULL;

		for (unsigned int i = 0; i < defaults.nr; i++)
			list_append(&list, defaults.name[i]);
		set = perfctr_open(list, request, error);
		free(list);
	} while (!set && drop_default_event(error));
	return set;
}

static bool may_pass(const struct perfctr_refusal *refusal)
{
	switch (refusal->reason) {
	case PERFCTR_MODE_TAKEN:
	case PERFCTR_PMU_BUSY:
	case PERFCTR_CPU_STARVED:
	case PERFCTR_TOO_MANY_SETS:
		return true;
	case PERFCTR_NO_COUNTER:
	case PERFCTR_EXTRA_CONFLICT:
		return refusal->detail; /* the process that is in the way */
	default:
		return false;
	}
}

struct perfctr *export_open_set(const struct export_options *options, struct perfctr_error *error)
{
	/* A virtual machine may gain CPUs while it runs. */
	char *possible = sysfs_text("devices/system/cpu/possible");
	struct perfctr_options request = {
		.size = sizeof(request),
		.cpus = possible,
		.target = options->depth ? PERFCTR_TARGET_CGROUPS : PERFCTR_TARGET_CPUS,
		.flags = options->mode | PERFCTR_SET_TIMES,
	};
	struct perfctr *set = options->events ? perfctr_open(options->events, &request, error) :
						open_default_events(&request, error);

	free(possible);
	if (set || may_pass(&error->refusal))
		return set;
	/* The library's advice, to count a clock or to multiplex, is none that export can take. */
	if (error->refusal.reason == PERFCTR_NO_PMU)
		die("this machine has no PMU (hardware counters); in a VM, turn on its virtual PMU, or name software events such as -e context-switches");
	if (error->refusal.reason == PERFCTR_NO_COUNTER)
		die("the events don't fit on the counters together, and export estimates nothing; name fewer");
	die("%s", error->message);
}
