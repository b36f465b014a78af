/* SPDX-License-Identifier: GPL-2.0 */
/* A shared set's root events: the perf events that it made for tasks, which their children copy. */
#ifndef PERFCTR_SHARED_ROOTS_H
#define PERFCTR_SHARED_ROOTS_H

#include <linux/mutex.h>
#include <linux/perf_event.h>
#include <linux/workqueue.h>

struct roots {
	struct mutex lock; /* for the list of events */
	struct list_head events;
	struct list_head in_inherited; /* empty if the set isn't inherited */
	unsigned long lost_types;      /* the core types whose events are given up for good */
	struct work_struct release;
};

static inline void switch_event(struct perf_event *event, bool on)
{
	if (event && on)
		perf_event_enable(event);
	else if (event)
		perf_event_disable(event);
}

/* These sleep, and the caller serialises them. */
void roots_open(struct roots *roots, bool inherited);
void roots_close(struct roots *roots);
void roots_switch(struct roots *roots, bool on);

/* Takes the event over, also if it fails. */
int roots_add(struct roots *roots, struct perf_event *event, unsigned int core_type);

/* Whether some CPU of the type is online and not on its way out. */
bool core_type_is_online(unsigned int core_type);

int roots_init(void);
void roots_exit(void);

#endif
