/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A set in shared mode has a perf event for each hardware event, core type and task or CPU. They
 * run from CONFIGURE on, and perf passes them on to new tasks. A unit counts by how far they move
 * while it is live, so perf may swap them between tasks as it likes.
 */
#ifndef PERFCTR_SHARED_SHARED_SET_H
#define PERFCTR_SHARED_SHARED_SET_H

#include <linux/perf_event.h>

#include "core/unit.h"
#include "shared/roots.h"

/* One hardware event on one core type. Its perf events carry its address as their context. */
struct shared_event {
	struct shared_set *shared;
	struct perf_event_attr attr; /* its size is 0 where the core type can't count the event */
	u8 index, core_type;
	bool has_memory_data;
};

/* One event of the unit that is live on a CPU. */
struct shared_reading {
	struct perf_event *cpu_event; /* of a CPU target; changes under cpus_read_lock() */
	u64 id;	    /* of the perf event that is followed, or 0 if none had a counter */
	u64 offset; /* the event's total, less the perf event's count */
	u64 gap;    /* the time that the perf event has been without a counter */
};

/* Touched by its CPU with interrupts off. */
struct shared_cpu {
	struct unit *live; /* or NULL; perf's NMI handler reads it */
	u64 since;	   /* by unit_clock() */
	struct shared_reading reading[];
};

struct shared_set {
	struct set *set;
	struct shared_cpu __percpu *cpus;
	struct roots roots;
	struct shared_event event[]; /* [core type * nr_events + index] */
};

#endif
