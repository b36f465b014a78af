// SPDX-License-Identifier: LGPL-2.1-or-later
/* Finds who counts each event of a list: the module, the kernel's perf_event, or perfctr itself. */
#include <errno.h>
#include <linux/perf_event.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "metrics/constants.h"
#include "reader.h"

/* What an event that isn't the module's has for a code. It takes no counter, and is in no ratio. */
#define NO_CODE UINT64_MAX

static void refuse_what_perf_alone_has(const struct event_text *text)
{
	static const struct {
		const char *glob, *what;
	} forms[] = {
		{ "mem:[0-9a-fA-F]*", "a breakpoint, and perfctr sets none" },
		{ "@(%|sdt_)*", "a static probe, and perfctr counts no tracepoints or probes" },
		{ "@(block|bpf_trace|exceptions|ext4|irq|irq_vectors|kmem|kvm|lock|net|power|probe*|"
		  "raw_syscalls|rcu|sched|signal|skb|syscalls|tcp|timer|tlb|vmscan|workqueue|xfs):??*",
		  "a tracepoint, and perfctr counts none" },
		{ "*.@(o|bpf)", "a BPF program, and perfctr loads none" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++)
		if (is_like(text->typed, forms[i].glob))
			die("event '%s' is not supported: it is %s; use perf for it", text->typed,
			    forms[i].what);
}

static bool is_tracepoint(const struct event_text *text)
{
	size_t length = strcspn(text->head, ":");
	struct word_list events;
	bool found;

	if (!length || !text->head[length])
		return false;
	events = sysfs_names("kernel/tracing/events/%.*s", (int)length, text->head);
	found = events.nr;
	word_list_free(&events);
	return found;
}

static void check_letters(const struct event_text *text)
{
	if (text->letters[strspn(text->letters, ALL_LETTERS)])
		die("unknown modifier '%s' in '%s': perfctr-stat(1) has the modifiers",
		    text->letters, text->typed);
	if (event_text_has(text, "b"))
		die("the modifier 'b' of '%s' is not supported: it needs BPF; leave it out",
		    text->typed);
	if (event_text_has(text, "R"))
		die("the modifier 'R' of '%s' is not supported: it needs timed PEBS, which the module lacks",
		    text->typed);
}

/* Takes the terms that say how to show an event, or that only matter for samples. */
static bool take_common_terms(struct stat_event *event, struct event_text *text, bool strict)
{
	size_t length = text->terms ? strlen(text->terms) : 0;
	char *percore = event_text_take_term(text, "percore"), *cpus;

	event->percore = percore && parse_number("percore", percore, 0, 1);
	free(percore);
	while ((cpus = event_text_take_term(text, "cpu"))) {
		struct cpu_mask mask;

		if (!cpu_mask_parse(&mask, cpus))
			die("cpu in '%s' takes a CPU or a range, such as 2-5", text->typed);
		event->cpus = event->cpus ?: must(calloc(1, sizeof(mask)));
		for_each_cpu(cpu, &mask)
			event->cpus->has[cpu] = true;
		free(cpus);
	}
	free(event_text_take_term(text, "metric-id"));
	if (!strict) {
		free(event_text_take_term(text, "period"));
		free(event_text_take_term(text, "freq"));
	}
	return text->terms && strlen(text->terms) != length;
}

static void add_constant(const struct reader *reader, struct stat_event *event)
{
	char *name = format_text("#%s", event->extra->name);

	event->constant = machine_constant(name);
	free(name);
	if (isnan(event->constant))
		add_unsupported(reader, event, "this machine doesn't tell its value");
	else
		append_event(reader->plan, event);
}

/* Returns false if the event is of another kind. */
static bool add_extra_event(const struct reader *reader, struct stat_event *event,
			    struct event_text *text)
{
	static struct pmu_event cgroup_switches = { .type = PERF_TYPE_SOFTWARE,
						    .config = { PERF_COUNT_SW_CGROUP_SWITCHES },
						    .scale = 1 };

	event->extra = find_extra_event(text->head);
	if (!event->extra)
		return false;
	take_own_name(event, text);
	if (text->terms && *text->terms)
		die("'%s' takes no term but name", text->typed);

	event->source = FROM_TOOL;
	if (event->extra->kind == EXTRA_CONSTANT) {
		add_constant(reader, event);
	} else if (event->extra->kind == EXTRA_CGROUP_SWITCHES) {
		event->pmu_events = &cgroup_switches;
		event->nr_pmu_events = 1;
		add_perf_event(reader, event, text);
	} else {
		event->unit = event->extra->kind == EXTRA_NEVER ? NULL : "ns";
		append_event(reader->plan, event);
	}
	return true;
}

/* Turns tool/NAME,TERMS/ and software/NAME,TERMS/ into NAME/TERMS/. Returns whether it did. */
static bool drop_pseudo_pmu(struct event_text *text)
{
	size_t length = text->terms ? strcspn(text->terms, ",=") : 0;

	if (!length || text->terms[length] == '=' || !is_like(text->head, "@(tool|software)"))
		return false;
	free(text->head);
	text->head = must(strndup(text->terms, length));
	free(event_text_take_term(text, text->head));
	return true;
}

static void add_event_text(struct event_text *text, void *context)
{
	const struct reader *reader = context;
	struct stat_event event = {
		.event = { .type = PERFCTR_TYPE_SOFTWARE,
			   .flags = text->grouped ? PERFCTR_EVENT_GROUPED : 0,
			   .code[0].config = NO_CODE },
		.name = must(strdup(text->typed)),
		.source = FROM_TOOL,
		.origin = reader->origin,
		.position = reader->plan->nr_typed++,
		.pinned = event_text_has(text, "D"),
		.weak = event_text_has(text, "W"),
	};
	struct perfctr_error error;
	bool changed;
	int code;

	check_letters(text);
	changed = take_common_terms(&event, text, reader->options->strict) | drop_pseudo_pmu(text);
	if (add_extra_event(reader, &event, text) || add_pmu_event(reader, &event, text))
		return;
	code = add_core_event(reader, &event, text, changed, &error);
	if (!code)
		return;
	refuse_what_perf_alone_has(text);
	if (code == EOPNOTSUPP && !reader->options->strict) {
		add_unsupported(reader, &event, error.message);
		return;
	}
	if (code != ENOENT)
		die("%s", error.message);
	if (add_core_alias(reader, &event, text) || add_bare_pmu_event(reader, &event, text))
		return;
	if (is_tracepoint(text))
		die("event '%s' is not supported: it is a tracepoint, and perfctr counts none",
		    text->typed);
	die("%s", error.message);
}

unsigned int plan_add_events(struct plan *plan, const struct stat_options *options,
			     const char *list, enum origin origin)
{
	struct reader reader = { plan, options, origin };
	unsigned int nr = event_list_walk(list, add_event_text, &reader);

	if (!nr)
		die("the list of events is empty: 'perfctr list' shows their names");
	return nr;
}
