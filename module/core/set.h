/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A set: a list of events, and a target to count them for.
 *
 * Locks, outermost first: handle.lock, sets_lock, cpus_read_lock(), then the raw spinlocks
 * threads_lock, thread.lock and set.lock. handle.map_lock is taken under mmap_lock, so nothing that
 * holds it touches user memory or takes another mutex. In shared mode, roots.lock comes inside
 * handle.lock and outside perf's locks.
 */
#ifndef PERFCTR_CORE_SET_H
#define PERFCTR_CORE_SET_H

#include <linux/cpumask.h>
#include <linux/irq_work.h>
#include <linux/spinlock.h>
#include <linux/uidgid.h>
#include <perfctr_abi.h>

/* What software events are made of. A fault event that counts both modes has two sources. */
enum source {
	SOURCE_NONE,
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
	u64 by_core[PERFCTR_MAX_CORE_TYPES]; /* the main type's share is what the others leave */
	bool counted;			     /* it has had a counter */
	bool partial;
};

struct event {
	u32 flags;
	u32 plain_size; /* of its samples, if the NMI handler can build them in the ring; else 0 */
	u64 period;	/* or frequency; changed under handle.lock */
	u64 min_period;
	u8 source[2];	   /* a software event is the sum of these */
	u8 tag;		   /* enum pmu_tag */
	u16 least_latency; /* of the tagged loads that it samples */
};

/* Constant once attached, except where a lock is named. */
struct set {
	struct handle *handle;
	const struct target_ops *target;
	void *target_data;
	const struct cpumask *cpus; /* those that its units can count on */
	u32 flags, records;
	unsigned int nr_events;
	u64 hardware, sampling, precise; /* masks of events, as is each of `sources` */
	u64 tagged; /* those of `precise` that IBS samples; they are not in `hardware` */
	u64 sources[NR_SOURCES];
	struct plans *plans;		 /* NULL with no hardware event */
	const struct shared_ops *shared; /* NULL unless it counts in shared mode */
	struct shared_set *shared_set;	 /* stored with release order once that is ready */
	const struct tag_ops *tag_ops;	 /* sets_lock: NULL unless it has a share in IBS */
	struct cgroup_rows *cgroups;	 /* NULL for other targets */
	u64 sample_type;
	u32 stack_size; /* 0 if its samples have no stack */
	u8 max_frames, clock;
	bool has_rare_samples; /* see sample_is_rare() */
	bool has_mode;	       /* sets_lock: it holds a share in the lease, or in shared mode */
	bool shares_counters;  /* with another set; changed under sets_lock, and never back */
	bool multiplexed;      /* its events take turns on the counters */
	bool privileged;       /* its owner has CAP_PERFMON */
	bool timed;	       /* its units keep their time on a CPU */
	bool has_software;     /* events, or anything else for a resume to do out of line */
	bool reports_switches; /* by records or samples */
	bool catches_up;       /* it has events that software_catch_up() brings in */
	bool polled;	 /* its counters raise no interrupt, so the timer looks for overflows */
	bool has_alarms; /* it is polled, changes rounds or samples a clock */
	bool may_be_simple, may_hand_over, page_can_follow; /* see count/shortcuts.c */
	u8 swapped_event;   /* the one that samples, in a set that may hand over */
	unsigned int hooks; /* bit per enum hook that it holds */
	struct pid_namespace *pid_ns;
	struct pid *owner, *owner_process; /* the thread that configured it */
	kuid_t owner_uid;
	struct unit *lone; /* the only unit that it will ever have, or NULL */
	bool detached;	   /* handle.lock */
	u32 epoch;	   /* handle.lock */

	raw_spinlock_t lock;	    /* guards the fields down to `exited` */
	struct list_head units;	    /* newest first */
	struct list_head to_retire; /* units whose threads exited during a walk */
	unsigned int nr_units;
	unsigned int nr_attached; /* units that still have their thread or CPU */
	bool walking;		  /* no unit leaves `units`, and `exited` doesn't change */
	bool started, starts_on_exec, closing;
	bool exec_started; /* an exec has started some unit since the last START or STOP */
	bool incomplete;   /* some of the target's work went uncounted, so all values are partial */
	struct total *exited; /* the sum of the inherited units that are gone */

	struct total *gathered; /* handle.lock: room for the row of the thread being read */

	struct list_head in_sets; /* sets_lock */
	bool secret;		  /* sets_lock: it keeps the limited RDPMC grants withheld */
	u64 met_by_attach;	  /* sets_lock: the last attach that found it on its own threads */
	struct list_head in_company; /* sets_lock: of that attach */

	unsigned int nr_rings;
	struct ring **rings; /* each is stored once, under map_lock, and lives as long as the set */
	u32 watermark;
	atomic64_t lost_records;
	struct irq_work wake;

	int signal;		    /* 0 after its owner's exec */
	struct task_struct *tracee; /* gets the signal in the owner's stead, or NULL */
	atomic_t signalled;	    /* the event whose signal awaits a REARM, or -1 */
	atomic64_t awaiting_signal; /* a mask of the other events that overflowed since */
	int signal_event;	    /* for send_signal to name */
	struct irq_work send_signal;

	struct spares *spares; /* these two with PREEMPT_RT alone */
	struct backlog *backlog;
	struct event event[];
};

/* Whether tasks that a target creates may join. */
static inline bool set_inherits(const struct set *set)
{
	return set->flags & PERFCTR_SET_INHERIT;
}

/* Whether it has minor or major faults, which are only known once a fault has completed. */
static inline bool set_counts_completed_faults(const struct set *set)
{
	u64 events = 0;

	for (enum source source = SOURCE_MINOR; source < NR_SOURCES; source++)
		events |= set->sources[source];
	return events;
}

#endif
