/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The plan of events: wanted.c and events.c fill it, plan.c opens it, and refusals.c adapts it. */
#ifndef STAT_PLAN_H
#define STAT_PLAN_H

#include "cgroup_list.h"
#include "extra_events.h"
#include "metrics/selection.h"
#include "options.h"
#include "pmus.h"
#include "run.h"

enum fate {
	PLANNED,
	NOT_SUPPORTED, /* left out: the machine can't count it */
	NO_ROOM,       /* left out: no counter was free */
};

enum origin {
	NAMED,
	FOR_METRIC,
	BY_DEFAULT, /* this and the next may be left out even with --strict */
	FOR_DETAIL,
};

enum source {
	FROM_SET,
	FROM_PINNED_SET, /* a second set, which keeps its counters while the first takes turns */
	FROM_PERF_EVENT,
	FROM_TOOL,
};

struct stat_event {
	struct perfctr_event event; /* unless a set counts it, only PERFCTR_EVENT_GROUPED matters */
	char *name, *spec;	    /* as in struct perfctr_events */
	enum origin origin;
	enum source source;
	enum fate fate;
	bool explained;	 /* a note has said why it was left out */
	bool keeps_name; /* the name is as typed, and the spec is not */
	unsigned int pass;
	unsigned int position; /* among the typed events, of which one may give several */

	bool pinned, weak, percore; /* the modifiers D and W, and the term */
	struct cpu_mask *cpus;	    /* the term cpu, or NULL; only `has` is set */
	const char *unit;	    /* or NULL */
	double scale;		    /* from the count to that unit; 0 if there is none */

	struct pmu_event *pmu_events; /* FROM_PERF_EVENT: one for each PMU that it sums */
	unsigned int nr_pmu_events;
	char *letters;			 /* FROM_PERF_EVENT: its modifiers */
	const struct extra_event *extra; /* FROM_TOOL */
	double constant;		 /* EXTRA_CONSTANT */

	struct needs *needs; /* needs.c looks them up at first use */
};

/* An event as -G asks for it. Both are indices into the plan. */
struct cgroup_line {
	unsigned int event, cgroup;
};

struct plan {
	struct stat_event *events;
	unsigned int nr_events, nr_typed, nr_passes;
	unsigned int first_topdown, nr_topdown;
	struct selection selection;  /* the metrics of -M, and of top-down with level 2 */
	unsigned int first_selected; /* the first of their events */
	bool multiplex;		     /* on request, or since the events don't fit at once */
	bool yields_to_perf;	     /* they fit, but are estimated if perf takes their counters */
	char *no_hardware;	     /* why every hardware event was left out, or NULL */
	bool smt_unsafe;	     /* an event was left out for the sake of the sibling thread */
	bool settled; /* every pass was accepted, so no event may move or drop out any more */

	struct cgroup_list cgroups; /* empty without -G and --for-each-cgroup */
	struct cgroup_line *lines;  /* with -G, in the order to show them; else NULL */
	unsigned int nr_lines;
	bool *is_shown; /* the same lines as a table by cgroup and event */
};

/* Results are kept by the cgroup's index. A plan without cgroups keeps them all under 0. */
static inline unsigned int nr_cgroup_indices(const struct plan *plan)
{
	return plan->cgroups.nr ?: 1;
}

static inline bool is_shown_for(const struct plan *plan, unsigned int event, unsigned int cgroup)
{
	return !plan->is_shown || plan->is_shown[cgroup * plan->nr_events + event];
}

static inline bool is_cpu_time(const struct stat_event *event)
{
	return event->extra &&
	       (event->extra->kind == EXTRA_USER_TIME || event->extra->kind == EXTRA_SYSTEM_TIME);
}

static inline bool is_from(const struct stat_event *event, unsigned int pass, enum source source)
{
	return event->fate == PLANNED && event->pass == pass && event->source == source;
}

/* Whether it is in the list of that pass's main set. */
static inline bool in_pass(const struct stat_event *event, unsigned int pass)
{
	return is_from(event, pass, FROM_SET);
}

static inline bool needs_counter(const struct stat_event *event)
{
	return event->event.type != PERFCTR_TYPE_SOFTWARE;
}

static inline bool counts_whole_machine(const struct stat_event *event)
{
	return event->fate == PLANNED && event->source == FROM_PERF_EVENT &&
	       event->pmu_events->cpus;
}

static inline bool joins_previous(const struct plan *plan, unsigned int index)
{
	return index < plan->nr_events && plan->events[index].event.flags & PERFCTR_EVENT_GROUPED;
}

/* An event outside braces is a group of one. A group is known by the index of its first event. */
unsigned int first_of_group(const struct plan *plan, unsigned int index);
unsigned int group_size(const struct plan *plan, unsigned int group);

/* Whether a pass that has no room for the event `refused` has none for this later group either. */
bool needs_as_much(struct plan *plan, unsigned int group, unsigned int refused,
		   enum perfctr_reason reason);

/* Starts a plan with the events that the options ask for. Exits if one is unknown. */
void plan_read_events(struct plan *plan, const struct stat_options *options);

/* Adds the events of one list, and returns how many it named. */
unsigned int plan_add_events(struct plan *plan, const struct stat_options *options,
			     const char *list, enum origin origin);

/*
 * Gives the events of -e the cgroups of -G, and merges those that are the same. `list_ends` has the
 * number of typed events after each list.
 */
void plan_pair_cgroups(struct plan *plan, const struct stat_options *options,
		       const unsigned int *list_ends);

/* Once all events are there: the first `nr_named` are those of -e. Exits if a cgroup is unknown. */
void plan_finish_cgroups(struct plan *plan, const struct stat_options *options,
			 unsigned int nr_named);

bool plan_has_cpu_terms(const struct plan *plan);
bool plan_has_cpu_times(const struct plan *plan);

/* Gives each event its pass. Exits, with the reason, on a refusal that no plan can get round. */
void plan_divide(struct plan *plan, const struct stat_options *options);

/* `cause` goes to standard error, unless it is NULL. */
void plan_leave_out(struct stat_event *event, enum fate fate, const char *cause);

/* Appends the modifier u to a name, and frees that. */
char *with_user_mode(char *name);

struct cgroup_sets;

/*
 * Calls run_open() for the events of one pass, or if the plan has cgroups opens `cgroup_sets` for
 * them. Returns 0, or a negative errno with its reason.
 */
int plan_open(struct plan *plan, unsigned int pass, const struct stat_options *options,
	      struct run *run, struct cgroup_sets *cgroup_sets, struct perfctr_error *error);

#endif
