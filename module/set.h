/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A counter set, and the open file that holds it.
 *
 * Locks, outermost first: handle.lock, sets_lock, cpus_read_lock(), then the
 * raw spinlocks threads_lock, thread.lock and set.lock. handle.map_lock is taken under mmap_lock,
 * so nothing that holds it touches user memory or takes another mutex.
 */
#ifndef PERFCTR_SET_H
#define PERFCTR_SET_H

#include <linux/cpumask.h>
#include <linux/mutex.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "grants.h"
#include "lock.h"
#include "x86/pmu.h"

struct ring;
struct unit;

/* What software events are made of. An event with both modes follows two sources. */
enum source {
	SOURCE_CLOCK,
	SOURCE_TSC,
	SOURCE_SWITCHES,
	SOURCE_MIGRATIONS,
	SOURCE_FAULTS, /* each of these three in kernel mode, and plus 1 in user mode */
	SOURCE_MINOR = SOURCE_FAULTS + 2,
	SOURCE_MAJOR = SOURCE_MINOR + 2,
	NR_SOURCES = SOURCE_MAJOR + 2,
};

/* One event's figures over one or more units. */
struct total {
	u64 count, enabled, running;
	u64 samples, lost, throttled;
	u64 by_core[PERFCTR_MAX_CORE_TYPES]; /* the main type's is unreliable: take the rest */
	bool counted;			     /* it has had a counter */
	bool partial;
};

struct event {
	u32 flags;
	u32 plain_size; /* of its samples, if they can take the short way; else 0 */
	u64 period;	/* or frequency; changed under handle.lock */
	u64 min_period;
};

struct handle {
	struct mutex lock; /* serialises the ioctls, but for those of a thread on its own unit */
	struct mutex map_lock;
	struct set *set;  /* changed under both */
	struct unit *own; /* the set's only unit, if its thread may drive it unlocked; RCU */
	struct perfctr_state *state; /* map_lock; NULL until first mapped */
	bool configuring;	     /* map_lock */
	struct grant grant;	     /* lock */
	wait_queue_head_t wait;
};

/* Constant once attached, except where a lock is named. */
struct set {
	struct handle *handle;
	enum perfctr_target target;
	u32 flags, records;
	unsigned int nr_events;
	u64 hardware; /* masks of events */
	u64 sampling;
	u64 sources[NR_SOURCES];
	struct plans *plans; /* NULL with no hardware event */
	u64 sample_type;
	bool privileged;
	bool timed; /* units keep their time on a CPU */
	bool has_software;
	unsigned int hooks; /* bit per enum hook that it holds */
	struct pid_namespace *pid_ns;
	struct pid *owner; /* the configuring thread */
	kuid_t owner_uid;
	struct pid *owner_process;
	struct mm_struct *traceable_mm; /* during an attach: the kernel lets the caller trace it */
	bool detached;			/* handle.lock */
	cpumask_var_t cpus;		/* of a CPU target */
	struct unit **cpu_units;	/* the same, by CPU number */
	struct total *cpu_rows;
	struct unit *lone; /* the only unit that it will ever have, or NULL */
	u32 epoch;	   /* handle.lock */

	raw_spinlock_t lock;	    /* guards the fields down to `retiring` */
	struct list_head units;	    /* newest first */
	struct list_head to_retire; /* units that exited during a walk */
	unsigned int nr_units;
	unsigned int nr_attached; /* that are still attached */
	bool walking;		  /* no unit leaves the list, and `exited` stands still */
	bool started, starts_on_exec, closing;
	bool exec_started;	/* some task has, since the last START or STOP */
	bool incomplete;	/* an inheritance failed */
	struct total *exited;	/* the sum of the inherited units that are gone */
	struct total *retiring; /* the one being added to that */

	struct total *gathered; /* handle.lock: the row of the thread being read */

	struct list_head in_sets; /* sets_lock */
	bool secret;		  /* sets_lock: it keeps the limited RDPMC grants withheld */
	bool on_target;		  /* sets_lock: it shares a thread with the set being configured */

	unsigned int nr_rings;
	struct ring **rings; /* each is set once, under map_lock, and lives as long as the set */
	u32 watermark;
	atomic64_t lost_records;
	struct irq_work wake;

	int signal;		    /* 0 after an exec */
	atomic_t signalled;	    /* the event whose signal awaits a REARM, or -1 */
	atomic64_t awaiting_signal; /* a mask of the other events that overflowed since */
	int signal_event;	    /* for send_signal to name */
	struct irq_work send_signal;

	struct spares *spares; /* these two with PREEMPT_RT alone */
	struct backlog *backlog;
	struct event event[];
};

extern unsigned int max_sample_rate, max_tasks;

static inline bool set_is_multiplexed(const struct set *set)
{
	return set->plans && set->plans->nr_rounds > 1;
}

/* Whether tasks that a target creates may join. */
static inline bool set_inherits(const struct set *set)
{
	return set->flags & PERFCTR_SET_INHERIT;
}

/* config.c */
int config_apply(struct handle *handle, struct perfctr_config *config);

/* access.c */
bool access_check(struct set *set, struct perfctr_refusal *refusal);
int access_ask_for_task(struct set *set, struct task_struct *task);
int access_recheck_task(const struct set *set, struct task_struct *task,
			struct task_struct *caller);
void access_forget_task(struct set *set);
s32 access_holder_pid(const struct set *set, const struct set *holder);
int access_init(void);
void access_exit(void);

/* placement.c; under sets_lock */
int placement_plan(struct set *set, const struct perfctr_event *events, const struct set *replaced,
		   struct task_struct *task, struct plans *room, struct perfctr_refusal *refusal);
void placement_add(struct set *set);
void placement_remove(struct set *set);

/* attach.c */
struct stock;

struct stock *attach_prepare(struct set *set, struct task_struct *task,
			     struct perfctr_refusal *refusal);
void attach_finish(struct stock *stock);
int attach_lock(const struct set *set, const struct task_struct *task);
int attach_tasks(struct set *set, struct task_struct *task, struct stock *stock,
		 struct perfctr_refusal *refusal);

/* set.c; under handle.lock, or with no user left */
struct set *set_alloc(struct handle *handle, unsigned int nr_events);
void set_detach(struct set *set);
void set_destroy(struct set *set);
int set_counts_caller(struct set *set);
void members_add(struct set *set, struct unit *unit);
void members_note_exit(struct unit *unit);
void set_start(struct set *set, bool start);
void set_reset(struct set *set);
int set_change_period(struct set *set, unsigned int event, u64 period);
bool set_freeze(struct set *set, bool *was_armed);
void set_thaw(struct set *set, bool was_armed);
u32 new_epoch(void);

/* Calls `visit` with each unit's totals, and last with the sum of the exited units. */
struct reading {
	struct perfctr_row row;
	const struct total *totals;
};

typedef int visit_fn(void *context, const struct reading *reading);
int set_gather(struct set *set, visit_fn *visit, void *context);

/* read.c; the last two under handle.lock */
void totals_add(struct total *sum, const struct total *totals, unsigned int nr_events);
int read_snapshot(struct set *set, struct perfctr_stamp *stamp, u64 *values);
int read_rows(struct set *set, struct perfctr_rows *rows);

#endif
