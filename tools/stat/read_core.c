// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reads the events that the module counts. The library parses what is left of their text. */
#include <stdlib.h>
#include <string.h>

#include "reader.h"

/* Why the core can't count the event as its modifiers ask, or NULL. */
static const char *check_modes(const struct event_text *text, const struct perfctr_event *code)
{
	bool host = event_text_has(text, "H"), guest = event_text_has(text, "G");

	if (event_text_has(text, "h") && !event_text_has(text, "ukUK"))
		return "x86 has no mode h, so use u or k";
	if (host == guest || code->type == PERFCTR_TYPE_SOFTWARE)
		return NULL;
	/* Without KVM no guest can run, so all that is counted is the host's. */
	if (host && sysfs_number("module/kvm/parameters/halt_poll_ns") < 0)
		return NULL;
	return "the module can't tell a guest's work from the host's; leave out G and H";
}

/* Puts an event on the core type that --cputype chose. Frees `spec`. */
static char *bind_to_core_type(char *spec, const char *pmu)
{
	size_t head = strcspn(spec, "/");
	char *bound;

	if (!spec[head])
		bound = format_text("%s/%s/", pmu, spec);
	else if (!strncasecmp(spec, "cpu/", head + 1))
		bound = format_text("%s%s", pmu, spec + head);
	else if (!strncasecmp(spec, "cpu_", strlen("cpu_")))
		bound = must(strdup(spec));
	else
		bound = format_text("%s/%.*s,%s", pmu, (int)head, spec, spec + head + 1);
	free(spec);
	return bound;
}

/* A count is the same with p as without. A lone h is left to check_modes(). */
static const char *letters_for_library(const struct stat_options *options,
				       const struct event_text *text)
{
	if (options->all_user || options->all_kernel || !event_text_has(text, "ukUK"))
		return options->strict ? "pP" : "";
	return options->strict ? LIBRARY_LETTERS : MODE_LETTERS;
}

/* Parses an event of the core, after --all-user, --all-kernel and --cputype have changed it. */
static struct perfctr_events *parse_core_event(const struct stat_options *options,
					       const struct event_text *text,
					       struct perfctr_error *error)
{
	bool forced = options->all_user || options->all_kernel;
	char *spec = event_text_join(text, letters_for_library(options, text));
	struct perfctr_events *parsed = perfctr_parse(spec, NULL, 0, error);
	bool software = parsed && parsed->event->type == PERFCTR_TYPE_SOFTWARE;
	bool binds = options->pmu_filter && is_core_pmu(options->pmu_filter) && !software;

	free(spec);
	/* The TSC has no modes. */
	if (software && parsed->event->code[0].config == PERFCTR_TSC)
		return parsed;
	if (!parsed || !(forced || binds))
		return parsed;
	spec = must(strdup(parsed->spec[0]));
	perfctr_events_free(parsed);
	if (binds)
		spec = bind_to_core_type(spec, options->pmu_filter);
	if (forced) {
		char *group = format_text("{%s}:%c", spec, options->all_user ? 'u' : 'k');

		free(spec);
		spec = group;
	}
	parsed = perfctr_parse(spec, NULL, 0, error);
	free(spec);
	return parsed;
}

int add_core_event(const struct reader *reader, struct stat_event *event, struct event_text *text,
		   bool changed, struct perfctr_error *error)
{
	const struct stat_options *options = reader->options;
	struct perfctr_events *parsed = parse_core_event(options, text, error);
	const char *cause;
	__u32 grouped = event->event.flags;

	if (!parsed)
		return error->code;
	/* Scripts look for the name that they typed, whatever perfctr has made of the event. */
	event->keeps_name = changed || options->all_user || options->all_kernel ||
			    strpbrk(text->letters, "pPGHISDWeX") ||
			    check_modes(text, parsed->event);
	if (event->keeps_name) {
		take_own_name(event, text);
	} else {
		free(event->name);
		event->name = must(strdup(parsed->name[0]));
	}
	event->spec = must(strdup(parsed->spec[0]));
	event->event = parsed->event[0];
	event->event.flags |= grouped;
	event->source = FROM_SET;
	perfctr_events_free(parsed);

	cause = check_modes(text, &event->event);
	if (cause)
		add_unsupported(reader, event, cause);
	else
		append_event(reader->plan, event);
	return 0;
}

bool add_core_alias(const struct reader *reader, struct stat_event *event, struct event_text *text)
{
	static const char pseudo_events[] =
		"topdown-@(retiring|fe-bound|heavy-ops|br-mispredict|fetch-lat|mem-bound|total-slots)";
	char *terms = text->terms ? NULL : pmu_event_terms("cpu", text->head);
	struct event_text spelt = *text;
	struct perfctr_error error;

	/* Some have codes that only perf's driver understands, or a scale. */
	if (!strcmp(text->head, "slots") || is_like(text->head, pseudo_events)) {
		spelt.head = (char[]){ "TOPDOWN.SLOTS" };
		if (strcmp(text->head, "slots") ||
		    add_core_event(reader, event, &spelt, true, &error))
			add_unsupported(reader, event,
					"the module doesn't read it; --topdown gives the shares");
	} else if (terms) {
		spelt.head = (char[]){ "cpu" };
		spelt.terms = terms;
		if (add_core_event(reader, event, &spelt, true, &error))
			add_unsupported(reader, event, error.message);
	} else {
		return false;
	}
	free(terms);
	return true;
}
