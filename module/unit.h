/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A unit is one set's counts for one thread or one CPU.
 *
 * It belongs to the CPU that its thread is on, or that it counts, and is touched there with
 * interrupts off. While its thread is off every CPU it belongs to the holder of thread.lock, and
 * while its CPU is offline to the holder of handle.lock and cpus_read_lock(). A function that
 * takes a struct local_cpu gets NULL in those two cases.
 */
#ifndef PERFCTR_UNIT_H
#define PERFCTR_UNIT_H

#include <linux/ktime.h>

#include "set.h"

struct thread;

/* The cold part of an event's state. The NMI handler updates the sampling fields while live. */
struct tally {
	u64 running; /* ns with a counter */
	u64 samples, lost, throttled;
	u64 last_sample;		     /* the unit's time then, to steer a frequency */
	u64 by_core[PERFCTR_MAX_CORE_TYPES]; /* up to the last change of core type */
	bool throttling;		     /* a THROTTLE record awaits its UNTHROTTLE */
};

struct unit {
	struct list_head in_owner; /* of the thread or the CPU; once exited, set.to_retire */
	bool started;
	bool live;		 /* started, and on a CPU */
	bool simple;		 /* its plan is, and there is no time or software event to keep */
	bool rdpmc_on;		 /* in CR4, as last published */
	bool rdpmc_granted;	 /* on every CPU that its thread may move to */
	bool wants_rdpmc;	 /* the next read by ioctl sees to that */
	bool shows_counters;	 /* the state page sends its reader to the registers */
	bool has_shown_counters; /* ever, so its reader may be about to use RDPMC */
	bool samples;
	bool listed; /* named or found at configure time: it keeps its row when its thread exits */
	u8 core_type, round;
	u16 marks;		     /* that hold for some event */
	struct perfctr_state *state; /* of a lone unit, once mapped */
	struct set *set;
	struct task_struct *task; /* NULL for a CPU, and once detached */
	struct thread *thread;	  /* the same; RCU */
	int cpu;		  /* -1 for a thread */
	pid_t pid, tid;		  /* in the set's namespace */
	pid_t row_id; /* its first tid, which an exec by another thread than the first changes */
	u32 epoch;
	u64 enabled; /* ns live, up to `since` */
	u64 since, tsc_since;
	u64 turn_end;	      /* in terms of `enabled` */
	u64 partial, counted; /* masks of events */
	u64 read_at;	      /* for a CPU: when its row was gathered */
	bool offline;	      /* for a CPU: it was, at that time */
	struct total *row;    /* for a CPU: where that goes */
	struct tally *tally;
	struct list_head in_set; /* set.lock */
	struct rcu_head rcu;
	struct pmu_context hw; /* last: the counts follow */
};

/* Touched by its own CPU with interrupts off, except where noted. */
struct local_cpu {
	struct thread *thread; /* the monitored thread that is switched in */
	struct pmu_cpu *pmu;
	struct list_head units; /* of CPU targets; while offline, under sets_lock */

	struct task_struct *fault_task; /* whose fault counts these are; never dereferenced */
	unsigned long minor, major;
	bool fault_is_user;	/* the mode of the fault that will complete next */
	atomic_long_t arrivals; /* migrations to this CPU, added by any CPU */

	struct hrtimer timer;
	int budget; /* samples until the throttle; the NMI handler takes from it */
	unsigned int software_budget; /* samples left to the current fault or tick */
	u64 refilled_at, throttled_until;
	u64 asked_at; /* for a refill, if by a sample that interrupted the kernel; else 0 */
	struct irq_work refill;
	bool online; /* the timer may be started */
};

DECLARE_PER_CPU(struct local_cpu, local_cpus);

static __always_inline struct local_cpu *this_local_cpu(void)
{
	return this_cpu_ptr(&local_cpus);
}

typedef void unit_fn(struct local_cpu *cpu, struct unit *unit, void *arg);

struct unit *unit_alloc(struct set *set, gfp_t gfp);
void unit_init_counts(struct unit *unit, const struct unit *parent);
void unit_free(struct unit *unit);

void unit_resume_slow(struct local_cpu *cpu, struct unit *unit);
void unit_halt_slow(struct local_cpu *cpu, struct unit *unit);

/* Whether the registers still hold the stopped unit, so that one write starts it again. */
static __always_inline bool unit_resumes_in_place(struct local_cpu *cpu, const struct unit *unit)
{
	return unit->simple && pmu_holds(cpu->pmu, &unit->hw);
}

/* Makes a started unit live. */
static __always_inline void unit_resume(struct local_cpu *cpu, struct unit *unit)
{
	if (likely(unit_resumes_in_place(cpu, unit))) {
		unit->live = true;
		pmu_start_simple(cpu->pmu, &unit->hw);
	} else {
		unit_resume_slow(cpu, unit);
	}
}

static __always_inline void unit_halt(struct local_cpu *cpu, struct unit *unit)
{
	if (likely(unit->simple)) {
		pmu_stop_simple(cpu->pmu, &unit->hw);
		unit->live = false;
	} else {
		unit_halt_slow(cpu, unit);
	}
}

/* Halts and resumes a live unit with its registers loaded afresh. */
void unit_reload(struct local_cpu *cpu, struct unit *unit);

unit_fn unit_start, unit_stop, unit_reset, unit_change_period;

/* The unit's time on a CPU, if its set is timed. */
static inline u64 unit_time(const struct unit *unit, u64 now)
{
	return unit->enabled + (unit->live ? now - unit->since : 0);
}

static inline u64 unit_stored(const struct unit *unit, unsigned int event)
{
	return unit->hw.count[event].base + unit->hw.count[event].raw;
}

/* Then pmu_peek() alone gives every value. A plan that lacks an event has left a mark. */
static __always_inline bool unit_is_all_in_counters(const struct unit *unit)
{
	return unit->simple && unit->live && !unit->marks;
}

/* The values of the moment. Safe in an NMI; elsewhere unit_sync() comes first. */
void unit_peek(struct local_cpu *cpu, const struct unit *unit, u64 *values);
void unit_sync(struct local_cpu *cpu, struct unit *unit);
u64 unit_running(const struct unit *unit, unsigned int event, u64 now);

/* Leaves alone the fields that this set or this machine has no use for: they must be 0. */
void unit_get_totals(struct local_cpu *cpu, struct unit *unit, struct total *totals);

#endif
