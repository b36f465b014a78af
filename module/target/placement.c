// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/smt.h>

#include "core/handle.h"
#include "core/lock.h"
#include "target/access.h"
#include "target/placement.h"

static LIST_HEAD(sets); /* the attached ones */

static int plan_hardware(struct attachment *at, const struct perfctr_event *events,
			 struct plans *room)
{
	struct perfctr_refusal *refusal = at->refusal;
	struct set *set = at->set;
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
		if (other != set->handle->set && other->plans &&
		    pmu_add_usage(&request, other->plans, set->target->may_meet(set, other)))
			holder = other;
	}
	err = pmu_plan(&request, room, refusal);
	if (holder &&
	    (refusal->reason == PERFCTR_NO_COUNTER || refusal->reason == PERFCTR_EXTRA_CONFLICT))
		refusal->detail = access_holder_pid(set, holder);
	return err;
}

int placement_plan(struct attachment *at, const struct perfctr_event *events, struct plans *room)
{
	struct set *set = at->set;
	int err;

	assert_sets_locked();
	if (!set->hardware)
		return 0;
	if (!pmu_lease_get(at->refusal)) {
		at->refusal->event = __ffs64(set->hardware);
		return -EBUSY;
	}
	err = plan_hardware(at, events, room);
	if (err) {
		pmu_lease_put();
		return err;
	}
	set->plans = room;
	set->precise = room->precise;
	set->multiplexed = room->nr_rounds > 1;
	return 0;
}

void placement_add(struct set *set)
{
	assert_sets_locked();
	list_add(&set->in_sets, &sets);
}

void placement_remove(struct set *set)
{
	assert_sets_locked();
	list_del(&set->in_sets);
	if (set->plans)
		pmu_lease_put();
}
