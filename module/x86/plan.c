// SPDX-License-Identifier: GPL-2.0
/* From a list of events to plans: which events run together in a round, and on which counters. */
#include <linux/slab.h>

#include "x86/family/family.h"
#include "x86/usage.h"

/* Four general counters and three fixed ones. */
#define LEAST_HYBRID_SLOTS (0xfULL | 0x7ULL << SLOT_FIXED)

struct planner {
	const struct plan_request *request;
	struct perfctr_refusal *refusal;
	unsigned long core_types;
	u64 common_slots; /* that every core type has */
	struct core_pmu core[PERFCTR_MAX_CORE_TYPES];
	struct hw_usage taken[PERFCTR_MAX_CORE_TYPES];
	u64 counted[PERFCTR_MAX_CORE_TYPES]; /* the events that each core type has */
	u64 rounds[PERFCTR_MAX_EVENTS];
	unsigned int nr_rounds;

	/* The result of the last place_events(). */
	struct hw_usage usage;
	struct placed_events placed;

	struct hw_event resolved[]; /* [event * PERFCTR_MAX_CORE_TYPES + core type] */
};

static bool reject(struct planner *p, enum perfctr_reason reason, int event, int detail)
{
	*p->refusal = (struct perfctr_refusal){ reason, event, detail };
	return false;
}

/* Ties the event to a counter that another set has for the same, and frees that for it. */
static void accept_offer(struct planner *p, const struct perfctr_event *event, struct hw_event *hw,
			 unsigned int type)
{
	int slot = usage_find_offer(p->request->offers, type, event, hw, p->taken[type].slots);

	if (slot < 0)
		return;
	hw->slots = BIT_ULL(slot);
	p->taken[type].slots &= ~BIT_ULL(slot);
}

static bool resolve_on(struct planner *p, unsigned int index, unsigned int type)
{
	const struct perfctr_event *event = &p->request->events[index];
	struct hw_event *hw = &p->resolved[index * PERFCTR_MAX_CORE_TYPES + type];
	bool precise = event->period && event->flags & PERFCTR_EVENT_PRECISE;
	enum perfctr_reason reason;

	if (event->period && pmu.polled)
		return reject(p, PERFCTR_CANNOT_SAMPLE, index, 0);
	reason = events_resolve(&p->core[type], event->type, &event->code[event->cores ? type : 0],
				precise, hw);
	if (reason == PERFCTR_NO_PEBS && pmu.pebs_format > 6)
		return reject(p, PERFCTR_PEBS_FORMAT, index, pmu.pebs_format);
	if (reason)
		return reject(p, reason, index, type);
	if (pmu.no_modes && ~event->flags & (PERFCTR_EVENT_USER | PERFCTR_EVENT_KERNEL))
		return reject(p, PERFCTR_CANNOT_FILTER, index, 0);
	hw->slots &= ~(u64)PERFCTR_BARRED_ON(type, event->barred);
	if (!hw->slots)
		return reject(p, PERFCTR_UNSUPPORTED_EVENT, index, type);
	if (hw->extra_regs & lease_faulty_extra_regs())
		return reject(p, PERFCTR_FAULTY_PMU, index, type);
	if (p->request->offers)
		accept_offer(p, event, hw, type);
	p->counted[type] |= BIT_ULL(index);
	return true;
}

static bool resolve_events(struct planner *p)
{
	unsigned int index, type;

	for_each_bit(index, p->request->hardware) {
		u32 cores = p->request->events[index].cores;

		if (cores && !(cores & p->core_types))
			return reject(p, PERFCTR_UNSUPPORTED_EVENT, index, __ffs(p->core_types));
		for_each_bit(type, cores ? cores & p->core_types : p->core_types) {
			if (!resolve_on(p, index, type))
				return false;
		}
	}
	return true;
}

/* The state page can only show counters that every core type has, so those are tried first. */
static enum perfctr_reason assign_counters(struct planner *p, unsigned int type,
					   unsigned int *failed)
{
	struct core_pmu core = p->core[type];

	core.slots &= p->common_slots;
	if (core.slots != p->core[type].slots &&
	    !events_assign(&core, p->placed.hw, p->placed.nr, &p->usage, p->placed.places, failed))
		return PERFCTR_OK;
	return events_assign(&p->core[type], p->placed.hw, p->placed.nr, &p->usage,
			     p->placed.places, failed);
}

static bool place_events(struct planner *p, u64 events, unsigned int type)
{
	unsigned int index, failed, n = 0;
	enum perfctr_reason reason;
	int needs_aux = -1;

	for_each_bit(index, events & p->counted[type]) {
		p->placed.event[n] = index;
		p->placed.hw[n] = p->resolved[index * PERFCTR_MAX_CORE_TYPES + type];
		if (p->placed.hw[n++].flags & HW_NEEDS_AUX)
			needs_aux = index;
	}
	if (needs_aux >= 0) {
		p->placed.event[n] = COMPANION;
		events_auxiliary(&p->core[type], &p->placed.hw[n++]);
	}
	p->placed.nr = n;
	p->placed.core = &pmu.core[type];
	p->usage = p->taken[type];
	if (!n)
		return true;
	reason = assign_counters(p, type, &failed);
	if (reason)
		return reject(p, reason,
			      p->placed.event[failed] == COMPANION ? needs_aux :
								     p->placed.event[failed],
			      0);
	return true;
}

/* The refusal names the first event that doesn't fit, on whichever core type. */
static bool events_fit(struct planner *p, u64 events)
{
	bool everywhere = true;
	unsigned int type;

	for_each_bit(type, p->core_types) {
		if (place_events(p, events, type))
			continue;
		everywhere = false;
		events &= BIT_ULL(p->refusal->event) - 1;
	}
	return everywhere;
}

/* The hardware events of the group that holds the lowest event of `events`. */
static u64 first_group(const struct plan_request *request, u64 events)
{
	unsigned int index = __ffs64(events);
	u64 group = BIT_ULL(index);

	while (++index < request->nr_events && request->events[index].flags & PERFCTR_EVENT_GROUPED)
		group |= BIT_ULL(index);
	return group & request->hardware;
}

static u64 add_groups(struct planner *p, u64 round, u64 candidates)
{
	while (candidates) {
		u64 group = first_group(p->request, candidates);

		if (events_fit(p, round | group))
			round |= group;
		candidates &= ~group;
		cond_resched();
	}
	return round;
}

/* Neighbours change rounds at different times, so an MSR that they share keeps one value in all. */
static void pin_shared_regs(struct planner *p, u64 round)
{
	unsigned int type;

	for_each_bit(type, p->core_types) {
		if (place_events(p, round, type))
			usage_add_extras(&p->taken[type], &p->usage,
					 usage_shared_regs(&p->core[type], p->request->smt));
	}
}

/* A round takes events that have none, then any others that fit: one in all rounds is exact. */
static bool make_rounds(struct planner *p)
{
	u64 all = p->request->hardware, waiting = all;

	if (!p->request->multiplex) {
		p->rounds[p->nr_rounds++] = all;
		return !pmu.hybrid || events_fit(p, all);
	}
	while (waiting) {
		u64 round = first_group(p->request, waiting);

		if (!events_fit(p, round))
			return false;
		round = add_groups(p, round, waiting & ~round);
		round = add_groups(p, round, all & ~waiting);
		pin_shared_regs(p, round);
		p->rounds[p->nr_rounds++] = round;
		waiting &= ~round;
	}
	*p->refusal = (struct perfctr_refusal){ .event = -1 };
	return true;
}

/* Adds what the plan of the last place_events() uses and demands to the set's plans. */
static void note_plan(struct planner *p, struct plans *plans, const struct plan *plan,
		      unsigned int type)
{
	struct hw_usage own = { .extra_used = plan->registers.extra_used };

	memcpy(own.extra, plan->registers.extra, sizeof(own.extra));
	usage_add_extras(&plans->usage[type], &own, own.extra_used);
	plans->usage[type].slots |= plan->slots | (p->usage.slots & ~p->taken[type].slots);
	plans->usage[type].escrs |= p->usage.escrs & ~p->taken[type].escrs;
	for (unsigned int i = 0; i < plan->nr; i++) {
		u32 *least = &plans->min_period[p->placed.event[i]];

		*least = max3(*least, p->placed.hw[i].min_period, (u32)PERFCTR_MIN_PERIOD);
		if (p->request->events[p->placed.event[i]].period)
			plans->sampling |= BIT_ULL(p->placed.event[i]);
		if (p->placed.hw[i].flags & HW_CORRUPTS_SIBLING)
			plans->needs_whole_core = true;
	}
	if (!p->request->smt &&
	    (pmu.family->splits_core ||
	     plan->registers.extra_used & event_table_shared_regs(p->core[type].table)))
		plans->needs_whole_core = true;
}

/* An event takes at most two counters, and the auxiliary event one more. */
static size_t plan_size(unsigned int type, unsigned int nr_events)
{
	unsigned int counters = hweight64(pmu.core[type].pmu.slots);

	return struct_size((struct plan *)NULL, counter, min(2 * nr_events + 1, counters));
}

static size_t plans_header_size(unsigned int nr_rounds)
{
	return struct_size((struct plans *)NULL, plan, nr_rounds * PERFCTR_MAX_CORE_TYPES);
}

/* For each round and core type. A family that splits the core has one core type. */
static unsigned int nr_thread_plans(void)
{
	return pmu.family && pmu.family->splits_core ? 2 : 1;
}

static size_t plans_size(unsigned int nr_rounds, unsigned int nr_events)
{
	size_t size = plans_header_size(nr_rounds);
	unsigned int type;

	for_each_bit(type, pmu_core_types())
		size += nr_rounds * nr_thread_plans() * plan_size(type, nr_events);
	return size;
}

bool pmu_make_room(struct plans **room, unsigned int nr_events)
{
	size_t size = plans_size(*room ? (*room)->nr_rounds : 1, nr_events);

	pmu_free_plans(*room);
	*room = kvzalloc(size, GFP_KERNEL_ACCOUNT);
	if (*room)
		(*room)->size = size;
	return *room;
}

/* False if the plan would share counters, and can't. */
static bool encode_for_thread(struct planner *p, struct plan *plan, unsigned int thread)
{
	p->placed.thread = thread;
	pmu.family->encode(plan, &p->placed);
	plan->hands_over = plan->nr == plan->nr_all && !plan->pebs_slots;
	plan->on_any_core = !(plan->slots & ~p->common_slots);
	return !p->request->offers || plan->hands_over;
}

static int make_plans(struct planner *p, struct plans *plans)
{
	unsigned int type, nr_events = hweight64(p->request->hardware);
	struct plan *plan = (void *)plans + plans_header_size(p->nr_rounds);

	plans->nr_rounds = p->nr_rounds;
	if (plans->size < plans_size(p->nr_rounds, nr_events))
		return -ENOBUFS;
	for (type = 0; type < PERFCTR_MAX_CORE_TYPES; type++)
		plans->absent[type] = p->request->hardware & ~p->counted[type];

	for (unsigned int round = 0; round < p->nr_rounds; round++) {
		struct plan **index = &plans->plan[round * PERFCTR_MAX_CORE_TYPES];

		for_each_bit(type, p->core_types) {
			if (!place_events(p, p->rounds[round], type))
				return -EINVAL;
			if (!p->placed.nr)
				continue;
			for (unsigned int thread = 0; thread < nr_thread_plans(); thread++) {
				if (!encode_for_thread(p, plan, thread))
					return -EINVAL;
				index[type + thread] = plan;
				plan = (void *)plan + plan_size(type, nr_events);
			}
			note_plan(p, plans, index[type], type);
		}
	}
	return 0;
}

int pmu_plan(const struct plan_request *request, struct plans *plans,
	     struct perfctr_refusal *refusal)
{
	struct planner *p;
	unsigned int type;
	int err;

	p = kzalloc(struct_size(p, resolved, request->nr_events * PERFCTR_MAX_CORE_TYPES),
		    GFP_KERNEL);
	if (!p)
		return -ENOMEM;
	p->request = request;
	p->placed.request = request;
	p->refusal = refusal;
	p->core_types = pmu_core_types();

	/* A hybrid's other core type may yet come online. */
	p->common_slots = pmu.hybrid && is_power_of_2(p->core_types) ? LEAST_HYBRID_SLOTS : U64_MAX;
	for_each_bit(type, p->core_types) {
		p->core[type] = pmu.core[type].pmu;
		p->common_slots &= p->core[type].slots;
		p->core[type].smt = request->smt;
		p->taken[type] = request->taken[type];
		p->taken[type].slots |= lease_unusable_slots(type);
	}
	err = resolve_events(p) && make_rounds(p) ? make_plans(p, plans) : -EINVAL;
	kfree(p);
	return err;
}

void pmu_free_plans(struct plans *plans)
{
	kvfree(plans);
}

void pmu_clear_plans(struct plans *plans)
{
	size_t size = plans->size;

	memset(plans, 0, size);
	plans->size = size;
}
