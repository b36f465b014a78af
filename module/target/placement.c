// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/smt.h>

#include "core/handle.h"
#include "core/lock.h"
#include "target/access.h"
#include "target/placement.h"

/*
 * The attached sets that have plans. A wide one counts CPUs or uses an MSR that CPUs share, so any
 * new set must look at it. A narrow one only matters on its own threads, and to sets of CPUs.
 */
static LIST_HEAD(wide_sets);
static LIST_HEAD(narrow_sets);

/* Adds what another set uses to the request, and makes it the holder if it is in the way. */
static void work_around(struct plan_request *request, const struct set *set,
			const struct set *other, bool meets, const struct set **holder)
{
	if (other->handle != set->handle && other->plans &&
	    pmu_add_usage(request, other->plans, meets))
		*holder = other;
}

/* Returns one of the sets that are in the way, or NULL. */
static const struct set *add_others(struct attachment *at, struct plan_request *request)
{
	const struct set *set = at->set, *other, *holder = NULL;

	list_for_each_entry(other, &wide_sets, in_sets)
		work_around(request, set, other, set->target->may_meet(set, other), &holder);
	list_for_each_entry(other, &at->company, in_company)
		work_around(request, set, other, true, &holder);
	if (set->target->counts_cpus) {
		list_for_each_entry(other, &narrow_sets, in_sets)
			work_around(request, set, other, true, &holder);
	}
	return holder;
}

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
	const struct set *holder = add_others(at, &request);
	int err = pmu_plan(&request, room, refusal);
	struct perfctr_refusal alone = { .event = -1 };

	if (!holder ||
	    (refusal->reason != PERFCTR_NO_COUNTER && refusal->reason != PERFCTR_EXTRA_CONFLICT))
		return err;

	/* Another set is to blame only if the events would fit without it. */
	memset(request.taken, 0, sizeof(request.taken));
	pmu_plan(&request, room, &alone);
	if (alone.reason)
		*refusal = alone;
	else
		refusal->detail = access_holder_pid(set, holder);
	return err;
}

int placement_plan(struct attachment *at, const struct perfctr_event *events, struct plans *room)
{
	struct set *set = at->set;
	int err;

	assert_sets_locked();
	INIT_LIST_HEAD(&at->company);
	if (set->target->find_company)
		set->target->find_company(at);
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
	if (!set->plans)
		return;
	list_add(&set->in_sets, set->target->counts_cpus || pmu_reaches_neighbours(set->plans) ?
					&wide_sets :
					&narrow_sets);
}

void placement_remove(struct set *set)
{
	assert_sets_locked();
	list_del(&set->in_sets);
	if (set->plans)
		pmu_lease_put();
}
