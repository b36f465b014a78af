// SPDX-License-Identifier: LGPL-2.1-or-later
/* Turns a list of events into sets. */
#include <inttypes.h>

#include "arguments.h"
#include "cgroups.h"
#include "perf_format.h"
#include "plan.h"
#include "event_text.h"
#include "text.h"

/* The library refuses each of these by name. Of perf's other modifiers, only S changes a recording. */
#define PASSED_LETTERS LIBRARY_LETTERS "GHIebR"

/* perf's event that counts nothing, and only brings the other records. */
#define DUMMY_STAND_IN "task-clock:u"

struct planner {
	struct plan *plan;
	const struct record_request *request;
	const struct wish *wish;
	bool periods_as_terms; /* a set's own period would also make those sample that only count */
};

static void add_term(struct event_text *text, const char *term)
{
	char *terms = text->terms && *text->terms ? format_text("%s,%s", text->terms, term) :
						    must(strdup(term));

	free(text->terms);
	text->terms = terms;
}

static bool has_term(const struct event_text *text, const char *key)
{
	struct event_text copy = { .terms = must(strdup(text->terms ?: "")) };
	char *value = event_text_take_term(&copy, key);
	bool found = value;

	free(value);
	free(copy.terms);
	return found;
}

/* Takes out the terms that say what a sample holds, and returns whether there were any. */
static bool take_sample_terms(struct event_text *text, struct call_graph *graph)
{
	size_t length = strlen(text->terms ?: "");
	char *mode = event_text_take_term(text, "call-graph");
	char *size = event_text_take_term(text, "stack-size");
	char *frames = event_text_take_term(text, "max-stack");

	if (mode)
		parse_call_graph("the term call-graph", mode, graph);
	if (size)
		graph->stack_size = parse_stack_size("the term stack-size", size);
	if (frames)
		graph->max_frames = parse_number("the term max-stack", frames, 1,
						 PERFCTR_MAX_STACK);
	free(mode);
	free(size);
	free(frames);
	free(event_text_take_term(text, "time")); /* every sample holds it */
	return strlen(text->terms ?: "") < length;
}

static void apply_mode_flags(const struct record_request *request, struct event_text *text)
{
	char *letters;

	if (request->all_user == request->all_kernel || event_text_has(text, MODE_LETTERS))
		return;
	letters = format_text("%s%c", text->letters, request->all_user ? 'u' : 'k');
	free(text->letters);
	text->letters = letters;
}

static const char *cgroup_of(const struct record_request *request, unsigned int index)
{
	const struct word_list *cgroups = &request->cgroups;

	if (cgroups->nr == 1 && request->one_cgroup_for_all)
		index = 0;
	return index < cgroups->nr && *cgroups->word[index] ? cgroups->word[index] : NULL;
}

/* As in perf, the members of a group that is read at its leader's samples take none themselves. */
static void join_group(const struct planner *planner, const struct event_text *text,
		       unsigned int index)
{
	struct planned_event *events = planner->plan->events, *event = &events[index], *leader;
	bool is_member = index && (text->grouped || planner->request->one_group);

	event->leader = is_member ? events[index - 1].leader : index;
	leader = &events[event->leader];
	leader->nr_members++;
	event->reads_group = event_text_has(text, "S") || leader->reads_group;
	event->only_counts |= is_member && leader->reads_group && !event->has_period;
	if (event->reads_group && (event->cgroup || leader->cgroup))
		die("the modifier S doesn't go with -G: the module can't read a cgroup's counts at a sample");
	if (event->reads_group)
		event->call_graph = leader->call_graph;
}

static void set_period_terms(const struct planner *planner, const struct planned_event *event,
			     struct event_text *text)
{
	uint64_t period = planner->request->period;
	char *term;

	if (event->only_counts) {
		free(event_text_take_term(text, "period"));
		free(event_text_take_term(text, "freq"));
	} else if (planner->periods_as_terms && !event->has_period) {
		term = format_text("%s=%" PRIu64, period ? "period" : "freq",
				   period ?: planner->wish->frequency);
		add_term(text, term);
		free(term);
	}
}

/* With the modes of its group, as the library would show it. */
static char *name_as_typed(const struct event_text *text)
{
	struct event_text alone = *text;
	char *name;

	alone.letters = format_text("%s%s", text->letters, text->group_letters);
	alone.group_letters = "";
	name = event_text_join(&alone, LIBRARY_LETTERS);
	free(alone.letters);
	return name;
}

static void add_event(struct event_text *text, void *context)
{
	const struct planner *planner = context;
	const struct record_request *request = planner->request;
	unsigned int index = planner->plan->nr_events++;
	struct planned_event *event = &planner->plan->events[index];
	bool has_sample_terms;
	char *typed;

	if (index == PERFCTR_MAX_EVENTS)
		die("too many events: a recording holds at most %d", PERFCTR_MAX_EVENTS);
	apply_mode_flags(request, text);
	event->call_graph = request->call_graph;
	event->cgroup = cgroup_of(request, index);
	event->is_dummy = !strcasecmp(text->head, "dummy");
	event->has_mode = event->is_dummy || event_text_has(text, MODE_LETTERS);
	event->has_period = has_term(text, "period") || has_term(text, "freq");
	event->only_counts = event->is_dummy || request->no_samples;
	typed = name_as_typed(text);
	has_sample_terms = take_sample_terms(text, &event->call_graph);
	join_group(planner, text, index);
	set_period_terms(planner, event, text);
	event->text = event->is_dummy ? must(strdup(DUMMY_STAND_IN)) :
					event_text_join(text, PASSED_LETTERS);
	if (!has_term(text, "name") && (planner->periods_as_terms || has_sample_terms))
		event->name = typed;
	else
		free(typed);
}

static void note_counting_events(struct event_text *text, void *context)
{
	bool *some_only_count = context;

	*some_only_count |= event_text_has(text, "S") || !strcasecmp(text->head, "dummy");
}

static void choose_call_graph(const struct record_request *request, const struct call_graph *graph,
			      struct perfctr_options *options)
{
	if (!graph->unwinding)
		return;
	options->sample_type |= PERFCTR_SAMPLE_CALLCHAIN;
	options->max_frames = graph->max_frames;
	if (request->user_chains_only)
		options->flags |= PERFCTR_SET_NO_KERNEL_FRAMES;
	if (request->kernel_chains_only || graph->unwinding == UNWIND_DWARF)
		options->flags |= PERFCTR_SET_NO_USER_FRAMES;
	if (!request->kernel_chains_only && graph->unwinding == UNWIND_DWARF) {
		options->sample_type |= PERFCTR_SAMPLE_REGS_USER | PERFCTR_SAMPLE_STACK_USER;
		options->stack_size = graph->stack_size ?: PERFCTR_DEFAULT_STACK_SIZE;
	}
}

static struct perfctr_options options_for(const struct planner *planner,
					  const struct planned_event *event)
{
	const struct record_request *request = planner->request;
	struct perfctr_options options = {
		.size = sizeof(options),
		.sample_type = BASE_SAMPLE_FIELDS | (request->addresses ? PERFCTR_SAMPLE_ADDR : 0) |
			       (request->weights ? PERFCTR_SAMPLE_WEIGHT : 0) |
			       (request->data_sources ? PERFCTR_SAMPLE_DATA_SRC : 0) |
			       (request->user_regs ? PERFCTR_SAMPLE_REGS_USER : 0) |
			       (request->all_cgroups ? PERFCTR_SAMPLE_CGROUP : 0),
		.records = request->thread_counts ? PERFCTR_RECORD_READS : 0,
		.flags = request->thread_counts ? PERFCTR_SET_TIMES : 0,
		.watermark = request->no_buffering,
		.clock = clock_in_abi(request->clock),
	};

	if (!planner->periods_as_terms) {
		options.period = request->period;
		options.frequency = request->period ? 0 : planner->wish->frequency;
	}
	choose_call_graph(request, &event->call_graph, &options);
	return options;
}

static bool fit_one_set(const struct planned_event *a, const struct planned_event *b)
{
	return !strcmp(a->cgroup ?: "", b->cgroup ?: "") &&
	       !memcmp(&a->call_graph, &b->call_graph, sizeof(a->call_graph));
}

static void make_parts(const struct planner *planner)
{
	struct plan *plan = planner->plan;
	struct run_part *part = NULL;
	char *list = NULL;

	for (unsigned int i = 0; i < plan->nr_events; i++) {
		struct planned_event *event = &plan->events[i];

		if (!part || !fit_one_set(event - 1, event)) {
			plan->first_event[plan->nr_parts] = i;
			part = &plan->parts[plan->nr_parts++];
			part->options = options_for(planner, event);
			part->cgroup = event->cgroup ? cgroup_path(event->cgroup) : NULL;
			list = NULL;
		}
		event->part = plan->nr_parts - 1;
		list_append(&list, event->text);
		part->events = list;
		if (event->reads_group) {
			part->options.sample_type |= PERFCTR_SAMPLE_READ;
			part->options.flags |= PERFCTR_SET_TIMES;
		}
		plan->sample_types |= part->options.sample_type;
	}
}

static void choose_records(struct plan *plan, const struct record_request *request)
{
	bool has_stacks = plan->sample_types & PERFCTR_SAMPLE_STACK_USER;
	struct run_part *first = &plan->parts[0];

	plan->task_records = PERFCTR_RECORD_TASKS | PERFCTR_RECORD_CODE_MAPS;
	/* An unwinder finds a file's tables through the mappings that hold no code. */
	if ((request->addresses || request->data_maps || has_stacks) && !request->no_data_maps)
		plan->task_records |= PERFCTR_RECORD_DATA_MAPS;
	/* A file's build id must be read before the process, its container or the file is gone. */
	if (!request->no_build_ids)
		plan->task_records |= PERFCTR_RECORD_WAKE_AT_CODE;

	/* A task can exec on one CPU, or in one cgroup, and be sampled in another. */
	plan->needs_task_set = request->target.cpus || first->cgroup;
	if (!plan->needs_task_set)
		first->options.records |= plan->task_records;
	if (request->switches)
		first->options.records |= PERFCTR_RECORD_SWITCHES;
	plan->user_regs = has_stacks ? PERFCTR_USER_REGS : request->user_regs;
}

void plan_make(struct plan *plan, const struct record_request *request, const struct wish *wish)
{
	struct planner planner = { plan, request, wish, request->no_samples };

	*plan = (struct plan){ 0 };
	event_list_walk(wish->events, note_counting_events, &planner.periods_as_terms);
	if (!event_list_walk(wish->events, add_event, &planner))
		die("the list of events is empty: 'perfctr list' shows their names");
	if (request->cgroups.nr > plan->nr_events)
		die("-G names more cgroups than there are events: each goes to one event");
	make_parts(&planner);
	if (request->overwrite && plan->sample_types & PERFCTR_SAMPLE_READ)
		die("the modifier S doesn't go with --overwrite: perf would give the oldest sample the counts of all that were dropped");
	choose_records(plan, request);
}

/* The library has added ":u" if the user may not sample the kernel. */
static void add_implied_mode(struct planned_event *event)
{
	char *name = event->name;
	const char *last = name + strlen(name);

	if (event->has_mode || event->event.flags & PERFCTR_EVENT_KERNEL)
		return;
	while (last > name && strchr(ALL_LETTERS, last[-1]))
		last--;
	event->name = format_text("%s%s", name, last > name && strchr(":/", last[-1]) ? "u" : ":u");
	free(name);
}

void plan_complete(struct plan *plan, const struct run *run)
{
	for (unsigned int set = 0; set < run->nr_sets; set++) {
		const struct perfctr_events *opened = perfctr_set_events(run->sets[set]);
		struct planned_event *event = &plan->events[plan->first_event[run->part_of[set]]];

		if (set && run->part_of[set] == run->part_of[set - 1])
			continue;
		for (unsigned int i = 0; i < opened->nr; i++, event++) {
			event->event = opened->event[i];
			if (event->name)
				add_implied_mode(event);
			else
				event->name = must(strdup(opened->name[i]));
		}
	}
}
