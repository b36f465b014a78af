// SPDX-License-Identifier: GPL-2.0
/* Fitting a new set's events around the sets that it will share a CPU with. */
#include <linux/sched/smt.h>

#include "request.h"
#include "thread.h"

static LIST_HEAD(sets); /* the attached ones */

static void note_sets_of(struct task_struct *task)
{
	struct thread *thread = thread_find(task);
	struct unit *unit;

	if (!thread)
		return;
	raw_spin_lock_irq(&thread->lock);
	list_for_each_entry(unit, &thread->units, in_owner)
		unit->set->on_target = true;
	raw_spin_unlock_irq(&thread->lock);
}

static void note_sets_on_target(const struct set *set, struct task_struct *task)
{
	struct task_struct *member;
	struct set *other;

	list_for_each_entry(other, &sets, in_sets)
		other->on_target = false;
	rcu_read_lock();
	if (set->target != PERFCTR_TARGET_PROCESS) {
		note_sets_of(task);
	} else if (pid_alive(task)) {
		for_each_thread(task, member)
			note_sets_of(member);
	}
	rcu_read_unlock();
}

/* A thread may run on any CPU, so it meets every CPU set. */
static bool may_meet(const struct set *set, const struct set *other)
{
	bool mine = set->target == PERFCTR_TARGET_CPUS,
	     theirs = other->target == PERFCTR_TARGET_CPUS;

	if (mine && theirs)
		return cpumask_intersects(set->cpus, other->cpus);
	return mine || theirs || other->on_target;
}

static int plan_hardware(struct set *set, const struct perfctr_event *events,
			 const struct set *replaced, struct plans *room,
			 struct perfctr_refusal *refusal)
{
	struct plan_request request = {
		.events = events,
		.nr_events = set->nr_events,
		.hardware = set->hardware,
		.sample_type = set->sample_type,
		.multiplex = set->flags & PERFCTR_SET_MULTIPLEX,
		.smt = sched_smt_active(),
	};
	const struct set *other, *holder = NULL;
	int err;

	list_for_each_entry(other, &sets, in_sets) {
		if (other != replaced && other->plans &&
		    pmu_add_usage(&request, other->plans, may_meet(set, other)))
			holder = other;
	}
	err = pmu_plan(&request, room, refusal);
	if (!err) {
		set->plans = room;
		set->precise = room->precise;
		set->multiplexed = room->nr_rounds > 1;
	}
	if (holder &&
	    (refusal->reason == PERFCTR_NO_COUNTER || refusal->reason == PERFCTR_EXTRA_CONFLICT))
		refusal->detail = access_holder_pid(set, holder);
	return request_errno(refusal->reason) ?: err;
}

/* On success a set with hardware events has its plans, and with them a share in the lease. */
int placement_plan(struct set *set, const struct perfctr_event *events, const struct set *replaced,
		   struct task_struct *task, struct plans *room, struct perfctr_refusal *refusal)
{
	int err;

	if (task)
		note_sets_on_target(set, task);
	if (!set->hardware)
		return 0;
	if (!pmu_lease_get(refusal)) {
		refusal->event = __ffs64(set->hardware);
		return request_errno(refusal->reason);
	}
	err = plan_hardware(set, events, replaced, room, refusal);
	if (err)
		pmu_lease_put();
	return err;
}

void placement_add(struct set *set)
{
	list_add(&set->in_sets, &sets);
}

void placement_remove(struct set *set)
{
	list_del(&set->in_sets);
	if (set->plans)
		pmu_lease_put();
}
