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
#include "x86/pmu.h"

struct ring;
struct unit;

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

int read_snapshot(struct set *set, struct perfctr_stamp *stamp, u64 *values);
int read_rows(struct set *set, struct perfctr_rows *rows);

#endif
