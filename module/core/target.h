/* SPDX-License-Identifier: GPL-2.0 */
/* A target is what a set counts: some tasks, or some CPUs. */
#ifndef PERFCTR_CORE_TARGET_H
#define PERFCTR_CORE_TARGET_H

#include "core/unit.h"

/* One CONFIGURE's attempt to put a set on its target. */
struct attachment {
	struct set *set;
	const struct perfctr_config *config;
	struct perfctr_refusal *refusal;
	void *target_data;	  /* the target's own, from `prepare` to `finish` */
	struct list_head company; /* of sets, by in_company; sets_lock */
};

/* One row of a read, and a function that takes such rows. */
struct reading {
	struct perfctr_row row;
	struct total *totals;
};

typedef int visit_fn(void *context, const struct reading *reading);

/*
 * None of these runs at a context switch, or when a thread starts, stops or reads a set that counts
 * only itself. One that fails returns an errno, and may put a reason in the refusal.
 */
struct target_ops {
	/* Whether the request's pid, mask, flags and records make sense for this target. */
	bool (*accepts)(const struct perfctr_config *config);

	/* Finds the target, checks the caller's right to it, and allocates. No lock is held. */
	int (*prepare)(struct attachment *at);

	/* Lists the sets that are on the same tasks already, under sets_lock. May be NULL. */
	void (*find_company)(struct attachment *at);

	/* Whether a set that isn't in that company may count on a CPU at the same time as this one. */
	bool (*may_meet)(const struct set *set, const struct set *other);

	/* The hooks that only this kind of target needs, as a bit per enum hook. May be NULL. */
	unsigned int (*hooks)(const struct set *set);

	/* Gives the set its units. Under sets_lock, once it has its plans. */
	int (*attach)(struct attachment *at);

	/* Frees what the attach left of `target_data`, after a `prepare` that worked. May be NULL. */
	void (*finish)(struct attachment *at);

	/* During a walk that began at `first`: runs `fn` for each unit, as the unit's owner. */
	void (*call_each)(struct set *set, struct unit *first, unit_fn *fn, void *arg);

	/* During such a walk: visits each unit's row, until a visit fails. */
	int (*gather)(struct set *set, struct unit *first, visit_fn *visit, void *context);

	/* Visits the rows of a split by targets, if those are not the units'. May be NULL. */
	int (*gather_targets)(struct set *set, visit_fn *visit, void *context);

	/* Zeroes what the target keeps beside its units, once those are reset. May be NULL. */
	void (*reset)(struct set *set);

	/* Takes every unit off the target. No lock but handle.lock is held. */
	void (*detach)(struct set *set);

	/* Frees set->target_data. May be NULL. */
	void (*free)(struct set *set);

	u32 flags;	    /* PERFCTR_SET_* that the target implies */
	bool counts_cpus;   /* so it sees everyone's tasks, and has a ring for each CPU */
	bool is_caller;	    /* so it can have a state page */
	bool is_one_thread; /* so it can have overflow signals */
};

#endif
