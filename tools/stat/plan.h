/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The plan of events: wanted.c and events.c fill it, plan.c opens it, and refusals.c adapts it. */
#ifndef STAT_PLAN_H
#define STAT_PLAN_H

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

struct plan {
	struct stat_event *events;
	unsigned int nr_events, nr_passes;
	unsigned int first_topdown, nr_topdown;
	struct selection selection;  /* the metrics of -M, and of top-down with level 2 */
	unsigned int first_selected; /* the first of their events */
	bool multiplex;		     /* on request, or since the events don't fit at once */
	char *no_hardware;	     /* why every hardware event was left out, or NULL */
	bool smt_unsafe;	     /* an event was left out for the sake of the sibling thread */
	bool settled; /* every pass was accepted, so no event may move or drop out any more */
};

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

/* Gives each event its pass. Exits, with the reason, on a refusal that no plan can get round. */
void plan_divide(struct plan *plan, const struct stat_options *options);

/* `cause` goes to standard error, unless it is NULL. */
void plan_leave_out(struct stat_event *event, enum fate fate, const char *cause);

/* Appends the modifier u to a name, and frees that. */
char *with_user_mode(char *name);

/* Calls run_open() for the events of one pass. Returns 0, or a negative errno with its reason. */
int plan_open(struct plan *plan, unsigned int pass, const struct stat_options *options,
	      struct run *run, struct perfctr_error *error);

#endif
