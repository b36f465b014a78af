/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A unit is one set's counts for one thread or one CPU.
 *
 * Only the unit's owner may touch it. The owner is:
 * - the CPU that its thread is on, or that it counts, with interrupts off;
 * - the holder of thread.lock, while its thread is off every CPU;
 * - the holder of handle.lock and cpus_read_lock(), while its CPU is offline.
 *
 * A function that takes a struct local_cpu and a unit gets NULL for the CPU in the last two cases.
 */
#ifndef PERFCTR_CORE_UNIT_H
#define PERFCTR_CORE_UNIT_H

#include "core/set.h"
#include "x86/pmu.h"

struct local_cpu;

/* What has become of an event's periods. The NMI handler updates it. */
struct tally {
	u64 samples, lost, throttled;
	u64 last_sample; /* the unit's time at its last sample */
};

struct unit {
	struct list_head in_owner; /* of the thread or the CPU; once exited, set.to_retire */
	bool started;
	bool live; /* started, and on a CPU */

	/* Its shortcuts, for the plan that it has: see count/shortcuts.c. */
	bool simple;	    /* unit_resume() and unit_halt() need nothing out of line */
	bool may_be_simple; /* the same, but for shortcuts_withdraw() */
	bool hands_over;
	bool all_in_counters; /* while it is live, pmu_peek() alone gives every value */

	bool timed;		 /* a copy of the set's */
	bool rdpmc_on;		 /* what CR4 said when the state page was last written */
	bool rdpmc_granted;	 /* RDPMC is on at every CPU that its thread may move to */
	bool wants_rdpmc;	 /* the next read by ioctl turns RDPMC on for the process */
	bool shows_counters;	 /* the state page sends its reader to the registers */
	bool has_shown_counters; /* it ever did, so its reader may be about to use RDPMC */
	bool samples;
	bool listed; /* named or found at configure time: it keeps its row when its thread exits */
	bool has_perf_events; /* in shared mode: they were made for its thread, or inherited */
	bool is_out;	      /* its next resume is a switch-in, if its set records those */
	bool ignores_task;    /* its CPU runs a task outside the set's cgroups */
	u8 core_type, round;
	u16 marks;		     /* those that some event's value carries */
	struct perfctr_state *state; /* the state page of a lone unit, once mapped */
	struct set *set;
	struct task_struct *task; /* NULL for a CPU, and once detached */
	struct thread *thread;	  /* the same; RCU */
	int cpu;		  /* -1 for a thread */
	pid_t pid, tid;		  /* in the set's namespace */
	pid_t row_id;		  /* its first tid: an exec gives any other thread the leader's */
	u32 epoch;
	u32 exec_id; /* its task's, for the last program that the set was found to have a right to */
	u64 sums[NR_SOURCES]; /* SOURCE_CLOCK is the ns that it was live, up to `since` */
	u64 since, tsc_since; /* when it last went live, by unit_clock() and by the TSC */
	u64 turn_end;	      /* its time at which its next round takes over */
	u64 partial, counted; /* masks of events */
	u64 idle_events;      /* the hardware events that its plan has no counter for */
	u64 throttling;	      /* the events whose THROTTLE record awaits its UNTHROTTLE */

	/* Arrays by event. They follow the counts, in the same block. */
	u64 *idle;				/* ns live with no counter */
	struct tally *tally;			/* if the set samples */
	u64 (*by_core)[PERFCTR_MAX_CORE_TYPES]; /* a hybrid's: up to the last change of core type */

	struct list_head in_set; /* set.lock */
	struct rcu_head rcu;
	struct pmu_context hw; /* last: the counts follow */
};

typedef void unit_fn(struct local_cpu *cpu, struct unit *unit, void *arg);

/* How a set in shared mode counts its hardware events. Its units never have a plan. */
struct shared_ops {
	void (*resume)(struct local_cpu *cpu, struct unit *unit);
	void (*halt)(struct local_cpu *cpu, struct unit *unit);

	/* Stores what a live unit has counted so far. */
	void (*sync)(struct local_cpu *cpu, struct unit *unit);

	/* For a CPU's unit, in the hotplug thread of that CPU as it comes online. */
	void (*came_online)(struct unit *unit);
};

/* How a set samples with IBS. These follow the unit's other events on and off the CPU. */
struct tag_ops {
	void (*resume)(struct local_cpu *cpu, struct unit *unit);
	void (*halt)(struct unit *unit);

	/* Brings a live unit's counts and marks up to date. */
	void (*sync)(struct local_cpu *cpu, struct unit *unit);
};

static inline void unit_mark_partial(struct unit *unit, u64 events)
{
	unit->partial |= events;
	if (events)
		unit->marks |= PERFCTR_MARK_PARTIAL;
}

/* The unit's time on a CPU, if its set is timed. `now` is by unit_clock(). */
static inline u64 unit_time(const struct unit *unit, u64 now)
{
	return unit->sums[SOURCE_CLOCK] + (unit->live ? now - unit->since : 0);
}

/* An event's total, less what its counter or its clock has added since that was last stored. */
static inline u64 unit_stored(const struct unit *unit, unsigned int event)
{
	const u8 *source = unit->set->event[event].source;

	return unit->hw.count[event].base + unit->hw.count[event].raw + unit->sums[source[0]] +
	       unit->sums[source[1]];
}

static __always_inline bool unit_is_all_in_counters(const struct unit *unit)
{
	return unit->all_in_counters && unit->live;
}

#endif
