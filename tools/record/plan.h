/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Turns a list of events into sets. All events of a set have one cgroup and one layout of samples,
 * so a list that mixes those takes several sets: its parts. An event's id is its index plus 1.
 */
#ifndef RECORD_PLAN_H
#define RECORD_PLAN_H

#include "record.h"
#include "run.h"

struct planned_event {
	char *text; /* for the library */
	char *name; /* to show; NULL until the sets are open, unless `text` would mislead */
	struct perfctr_event event; /* once the sets are open */
	const char *cgroup;
	struct call_graph call_graph;
	unsigned int part;
	unsigned int leader;	 /* of its group; its own index if it has none */
	unsigned int nr_members; /* if it is a leader, with itself; else 0 */
	bool reads_group;	 /* its samples hold the counts of its group */
	bool only_counts;
	bool has_period; /* of its own */
	bool has_mode;
	bool is_dummy;
};

struct plan {
	struct planned_event events[PERFCTR_MAX_EVENTS];
	unsigned int nr_events;
	struct run_part parts[PERFCTR_MAX_EVENTS];
	unsigned int first_event[PERFCTR_MAX_EVENTS]; /* of each part */
	unsigned int nr_parts;

	uint64_t sample_types; /* of all the parts together */
	uint64_t user_regs;    /* those that the file's samples keep */
	uint32_t task_records; /* PERFCTR_RECORD_*, for tasks and their mappings */
	bool needs_task_set;   /* those can't come from the first part */
};

/* What to plan. A refusal may change it. */
struct wish {
	const char *events;
	uint64_t frequency; /* for the events with no period */
};

/* Exits if the list is wrong. */
void plan_make(struct plan *plan, const struct record_request *request, const struct wish *wish);

/* Takes the events and their names as the library has configured them. */
void plan_complete(struct plan *plan, const struct run *run);

static inline bool event_is_precise(const struct perfctr_event *event)
{
	return event->flags & PERFCTR_EVENT_PRECISE || event->type == PERFCTR_TYPE_MEMORY;
}

#endif
