/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A set of cgroups counts whole CPUs. Whenever a CPU turns to another cgroup, what it has counted
 * since the last time is added to the row of the old cgroup and to the rows above that.
 */
#ifndef PERFCTR_TARGET_CGROUP_ROWS_H
#define PERFCTR_TARGET_CGROUP_ROWS_H

#include <linux/hashtable.h>
#include <linux/idr.h>
#include <linux/seqlock.h>

#include "core/local_cpu.h"

/* Some work on one CPU. That CPU writes it with interrupts off. */
struct share {
	bool counts; /* false until the CPU has settled what came before the row */
	u64 enabled; /* ns */
	u64 partial; /* a mask of events */
	struct {
		u64 count, idle;
	} event[];
};

struct cgroup_row {
	struct hlist_node in_table; /* RCU */
	struct cgroup *cgroup;	    /* with a reference */
	void *shares;		    /* see share_of() */
	atomic64_t migrations;	    /* which any CPU may add to */
	struct rcu_head rcu;
};

/* Touched by the owner of its CPU's unit. */
struct cgroup_cpu {
	size_t offset;	    /* of its share in a block that has one for each of the set's CPUs */
	seqcount_t writing; /* to this CPU's shares */
	struct cgroup_row *running; /* the innermost row of the task that is on the CPU, or NULL */
};

/* Rows come and go under handle.lock. */
struct cgroup_rows {
	struct set *set;
	struct cgroup_cpu __percpu *cpus;
	void *settled;		 /* the unit's own figures, as far as they have been shared out */
	struct cgroup_row total; /* has the work of all rows once, and no cgroup */
	struct list_head in_counting_migrations; /* sets_lock; RCU */
	bool watches_migrations;		 /* handle.lock */
	struct idr by_id;
	unsigned int nr;
	DECLARE_HASHTABLE(table, 12); /* by cgroup */
};

static inline struct share *share_of(void *shares, const struct cgroup_cpu *cpu)
{
	return shares + cpu->offset;
}

/* With interrupts off or under rcu_read_lock(). NULL if the cgroup itself has no row. */
struct cgroup_row *cgroup_rows_find(struct cgroup_rows *rows, const struct cgroup *cgroup);

/* As the unit's owner: brings its CPU's shares up to date. */
void cgroup_rows_settle(struct local_cpu *cpu, struct unit *unit);

/* As the unit's owner: its CPU counts for `task` from now on, or with NULL for nobody. */
void cgroup_rows_follow(struct local_cpu *cpu, struct unit *unit, struct task_struct *task);

/* A migration belongs to the task that moves, not to the one that its new CPU is running. */
void cgroup_rows_count_migration(struct task_struct *task, unsigned int to);

/* Under sets_lock. After the second, wait for an RCU grace period before freeing the rows. */
void cgroup_rows_watch_migrations(struct cgroup_rows *rows);
void cgroup_rows_unwatch_migrations(struct cgroup_rows *rows);

#endif
