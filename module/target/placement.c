// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/smt.h>
#include <linux/slab.h>

#include "core/handle.h"
#include "core/lock.h"
#include "count/unit.h"
#include "target/access.h"
#include "target/placement.h"

/*
 * The attached sets that have plans. A wide one counts CPUs or uses an MSR that CPUs share, so any
 * new set must look at it. A narrow one only matters on its own threads, and to sets of CPUs.
 */
static LIST_HEAD(wide_sets);
static LIST_HEAD(narrow_sets);

/* `meets` says whether the other set may count on a CPU at the same time as the new one. */
typedef void other_fn(struct set *other, bool meets, void *arg);

static void visit_other(struct attachment *at, struct set *other, bool meets, other_fn *fn,
			void *arg)
{
	if (other->handle != at->set->handle && other->plans)
		fn(other, meets, arg);
}

static void for_other_sets(struct attachment *at, other_fn *fn, void *arg)
{
	struct set *other;

	list_for_each_entry(other, &wide_sets, in_sets)
		visit_other(at, other, at->set->target->may_meet(at->set, other), fn, arg);
	list_for_each_entry(other, &at->company, in_company)
		visit_other(at, other, true, fn, arg);
	if (!at->set->target->counts_cpus)
		return;
	list_for_each_entry(other, &narrow_sets, in_sets)
		visit_other(at, other, true, fn, arg);
}

struct placement {
	struct plan_request request;
	const struct set *holder; /* one of the sets that are in the way, or NULL */
	struct plans *room;
	struct perfctr_refusal *refusal;
};

static void add_usage(struct set *other, bool meets, void *arg)
{
	struct placement *placement = arg;

	if (pmu_add_usage(&placement->request, other->plans, meets))
		placement->holder = other;
}

static int plan_again(struct placement *placement)
{
	*placement->refusal = (struct perfctr_refusal){ .event = -1 };
	pmu_clear_plans(placement->room);
	return pmu_plan(&placement->request, placement->room, placement->refusal);
}

static void add_offers(struct set *other, bool meets, void *offers)
{
	if (meets)
		pmu_add_offers(offers, other->plans);
}

static void note_sharing(struct set *other, bool meets, void *plans)
{
	if (meets && pmu_plans_overlap(other->plans, plans))
		WRITE_ONCE(other->shares_counters, true);
}

static void forget_counters(struct local_cpu *cpu)
{
	pmu_forget_all(cpu->pmu);
}

static void resume_afresh(void *unused)
{
	units_change_halted(forget_counters);
}

/* Plans one round that uses other sets' counters wherever they count the same. */
static int plan_with_sharing(struct attachment *at, struct placement *placement)
{
	struct offers *offers = kzalloc(sizeof(*offers), GFP_KERNEL);
	int err;

	if (!offers)
		return -ENOMEM;
	for_other_sets(at, add_offers, offers);
	placement->request.offers = offers;
	err = plan_again(placement);
	placement->request.offers = NULL;
	kfree(offers);
	if (err)
		return err;

	/* The other sets' units give up their shortcuts when they are next resumed, so do that now. */
	at->set->shares_counters = true;
	for_other_sets(at, note_sharing, placement->room);
	on_each_cpu(resume_afresh, NULL, true);
	return 0;
}

static bool lacks_counters(const struct perfctr_refusal *refusal)
{
	return refusal->reason == PERFCTR_NO_COUNTER || refusal->reason == PERFCTR_EXTRA_CONFLICT;
}

/* Counters of its own are best, since sharing makes switches dearer; taking turns is worst. */
static int plan_beside_others(struct attachment *at, struct placement *placement)
{
	struct perfctr_refusal beside;
	int err;

	placement->request.multiplex = false;
	err = pmu_plan(&placement->request, placement->room, at->refusal);
	if (!lacks_counters(at->refusal))
		return err;
	/* In shared mode each event is a perf event, which needs a counter of its own. */
	if (!at->set->shared && pmu_can_share()) {
		err = plan_with_sharing(at, placement);
		if (err != -EINVAL)
			return err;
	}
	placement->request.multiplex = at->set->flags & PERFCTR_SET_MULTIPLEX;
	err = plan_again(placement);
	if (!lacks_counters(at->refusal))
		return err;

	/* Another set is to blame only if the events would fit without it. */
	beside = *at->refusal;
	memset(placement->request.taken, 0, sizeof(placement->request.taken));
	plan_again(placement);
	if (!at->refusal->reason) {
		*at->refusal = beside;
		at->refusal->detail = access_holder_pid(at->set, placement->holder);
	}
	return err;
}

static int plan_hardware(struct attachment *at, const struct perfctr_event *events,
			 struct plans *room)
{
	const struct set *set = at->set;
	struct placement placement = {
		.request.events = events,
		.request.nr_events = set->nr_events,
		.request.hardware = set->hardware,
		.request.sample_type = set->sample_type,
		.request.multiplex = set->flags & PERFCTR_SET_MULTIPLEX,
		.request.smt = sched_smt_active(),
		.room = room,
		.refusal = at->refusal,
	};

	for_other_sets(at, add_usage, &placement);
	return placement.holder ? plan_beside_others(at, &placement) :
				  pmu_plan(&placement.request, room, at->refusal);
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
	err = plan_hardware(at, events, room);
	if (err)
		return err;
	set->plans = room;

	/* perf's other users can make a set take turns that would fit by itself. */
	set->multiplexed = room->nr_rounds > 1 ||
			   (set->shared && set->flags & PERFCTR_SET_MULTIPLEX && !set->sampling);
	return 0;
}

void placement_add(struct set *set)
{
	bool wide = set->target->counts_cpus || (set->plans && pmu_reaches_neighbours(set->plans));

	assert_sets_locked();
	if (set->plans)
		list_add(&set->in_sets, wide ? &wide_sets : &narrow_sets);
}

void placement_remove(struct set *set)
{
	assert_sets_locked();
	list_del(&set->in_sets);
}
