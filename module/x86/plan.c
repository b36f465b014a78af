// SPDX-License-Identifier: GPL-2.0
/* From a list of events to every register value that counting them takes. */
#include <linux/slab.h>

#include "x86/hardware.h"

#define COMPANION 0xff			    /* in place of an event's index */
#define MAX_PLACED (PERFCTR_MAX_EVENTS + 1) /* with the auxiliary event */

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
	unsigned int nr_placed;
	u8 event[MAX_PLACED];
	struct hw_event hw[MAX_PLACED];
	struct hw_place places[MAX_PLACED];

	struct hw_event resolved[]; /* [event * PERFCTR_MAX_CORE_TYPES + core type] */
};

static bool reject(struct planner *p, enum perfctr_reason reason, int event, int detail)
{
	*p->refusal = (struct perfctr_refusal){ reason, event, detail };
	return false;
}

static bool resolve_on(struct planner *p, unsigned int index, unsigned int type)
{
	const struct perfctr_event *event = &p->request->events[index];
	struct hw_event *hw = &p->resolved[index * PERFCTR_MAX_CORE_TYPES + type];
	bool precise = event->period && event->flags & PERFCTR_EVENT_PRECISE;
	enum perfctr_reason reason;

	reason = events_resolve(&p->core[type], event->type, &event->code[event->cores ? type : 0],
				precise, hw);
	if (reason == PERFCTR_NO_PEBS && pmu.pebs_format > 6)
		return reject(p, PERFCTR_PEBS_FORMAT, index, pmu.pebs_format);
	if (reason)
		return reject(p, reason, index, type);
	if (hw->extra_regs & lease_faulty_extra_regs())
		return reject(p, PERFCTR_FAULTY_PMU, index, type);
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
	    !events_assign(&core, p->hw, p->nr_placed, &p->usage, p->places, failed))
		return PERFCTR_OK;
	return events_assign(&p->core[type], p->hw, p->nr_placed, &p->usage, p->places, failed);
}

static bool place_events(struct planner *p, u64 events, unsigned int type)
{
	unsigned int index, failed, n = 0;
	enum perfctr_reason reason;
	int needs_aux = -1;

	for_each_bit(index, events & p->counted[type]) {
		p->event[n] = index;
		p->hw[n] = p->resolved[index * PERFCTR_MAX_CORE_TYPES + type];
		if (p->hw[n++].flags & HW_NEEDS_AUX)
			needs_aux = index;
	}
	if (needs_aux >= 0) {
		p->event[n] = COMPANION;
		events_auxiliary(&p->core[type], &p->hw[n++]);
	}
	p->nr_placed = n;
	p->usage = p->taken[type];
	if (!n)
		return true;
	reason = assign_counters(p, type, &failed);
	if (reason)
		return reject(p, reason,
			      p->event[failed] == COMPANION ? needs_aux : p->event[failed], 0);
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

static unsigned int usage_shared_regs(const struct core_pmu *core, bool smt)
{
	return event_table_core_shared_regs(core->table) |
	       (smt ? event_table_shared_regs(core->table) : 0);
}

static void usage_add_extras(struct hw_usage *to, const struct hw_usage *from, unsigned int regs)
{
	unsigned int reg;

	to->extra_blocked |= from->extra_blocked & regs;
	for_each_bit(reg, from->extra_used & regs) {
		if (to->extra_used & BIT(reg) && to->extra[reg] != from->extra[reg])
			to->extra_blocked |= BIT(reg);
		to->extra_used |= BIT(reg);
		to->extra[reg] = from->extra[reg];
	}
}

/* Siblings take their turns apart, so an MSR that they share keeps its value in every round. */
static void pin_shared_regs(struct planner *p, u64 round)
{
	unsigned int type;

	for_each_bit(type, p->core_types) {
		if (place_events(p, round, type))
			usage_add_extras(&p->taken[type], &p->usage,
					 usage_shared_regs(&p->core[type], p->request->smt));
	}
}

/* Each round takes what still waits, then whatever else fits: an event in every round is exact. */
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

static struct plan_counter *add_counter(struct plan *plan, const struct core_desc *core,
					unsigned int slot, u64 select)
{
	struct plan_counter *counter = &plan->counter[plan->nr_all++];
	bool fixed = slot >= SLOT_FIXED;

	counter->slot = slot;
	counter->rdpmc = fixed ? RDPMC_FIXED | (slot - SLOT_FIXED) : slot;
	counter->counter_msr = counter_msr(slot);
	counter->width_mask = GENMASK_ULL((fixed ? core->fixed_width : core->general_width) - 1, 0);
	plan->slots |= BIT_ULL(slot);
	if (select & SELECT_KERNEL)
		plan->kernel_slots |= BIT_ULL(slot);
	if (fixed) {
		plan->registers.fixed_mask |= FIXED_FIELD(slot, 0xf);
		plan->registers.fixed_ctrl |=
			FIXED_FIELD(slot, (select & SELECT_USER ? FIXED_USER : 0) |
						  (select & SELECT_KERNEL ? FIXED_KERNEL : 0) |
						  FIXED_INTERRUPT);
	} else {
		counter->select_msr = select_msr(slot);
		counter->select = select | SELECT_ENABLE;
	}
	return counter;
}

/* A batch has no registers, no values of the moment and, before format 3, no time. */
static bool can_batch(const struct plan_request *request, const struct perfctr_event *event)
{
	u64 needs_interrupt = PERFCTR_SAMPLE_CALLCHAIN | PERFCTR_SAMPLE_READ |
			      (pmu.pebs_format < 3 ? PERFCTR_SAMPLE_TIME : 0);

	return !(request->sample_type & needs_interrupt) &&
	       !(event->flags & (PERFCTR_EVENT_FREQUENCY | PERFCTR_EVENT_SIGNAL));
}

static void add_event(struct planner *p, struct plan *plan, unsigned int type, unsigned int i)
{
	const struct perfctr_event *event = &p->request->events[p->event[i]];
	const struct hw_place *place = &p->places[i];
	const struct hw_event *hw = &p->hw[i];
	struct plan_counter *counter;
	u64 select = place->select | (event->flags & PERFCTR_EVENT_USER ? SELECT_USER : 0) |
		     (event->flags & PERFCTR_EVENT_KERNEL ? SELECT_KERNEL : 0);

	if (hw->flags & HW_PEBS) {
		select |= pmu.pebs_format >= 4 ? SELECT_ADAPTIVE : 0;
		plan->pebs_slots |= BIT_ULL(place->slot);
		plan->pebs_enable |= BIT_ULL(place->slot) |
				     (hw->flags & HW_ENABLE_LATENCY ? BIT_ULL(32 + place->slot) :
								      0) |
				     (hw->flags & HW_ENABLE_STORE ? BIT_ULL(63) : 0);
		plan->pebs_batch &= can_batch(p->request, event);
	} else {
		select |= SELECT_INTERRUPT;
	}
	if (place->extra_reg >= 0) {
		plan->registers.extra_used |= BIT(place->extra_reg);
		plan->registers.extra[place->extra_reg] = hw->extra;
	}
	counter = add_counter(plan, &pmu.core[type], place->slot, select);
	counter->event = p->event[i];
	counter->flags = hw->flags;
	counter->least_distance = hw->least_distance;
	plan->events |= BIT_ULL(p->event[i]);
}

/* Fills in the plan for the last place_events(). */
static void make_plan(struct planner *p, struct plan *plan, unsigned int type)
{
	u64 modes = 0;
	unsigned int i;

	plan->pebs_batch = true;
	for (i = 0; i < p->nr_placed && p->event[i] != COMPANION; i++) {
		add_event(p, plan, type, i);
		if (p->hw[i].flags & HW_NEEDS_AUX)
			modes |= plan->counter[i].select & (SELECT_USER | SELECT_KERNEL);
	}
	plan->nr = plan->nr_all;
	for (i = 0; i < p->nr_placed; i++) {
		const struct hw_place *place = &p->places[i];

		if (p->event[i] == COMPANION)
			add_counter(plan, &pmu.core[type], place->slot, place->select | modes);
		else if (p->hw[i].flags & HW_PAIR)
			add_counter(plan, &pmu.core[type], place->slot + 1, SELECT_MERGE);
	}

	/* A simple plan's values stay in its stopped counters, which these CPUs don't leave alone. */
	plan->simple = !pmu.svm_enables_all && !pmu.scrubs && !pmu.by_select && !plan->pebs_slots;
	plan->on_any_core = !(plan->slots & ~p->common_slots);
}

static void note_plan(struct planner *p, struct plans *plans, const struct plan *plan,
		      unsigned int type)
{
	struct hw_usage own = { .extra_used = plan->registers.extra_used };

	memcpy(own.extra, plan->registers.extra, sizeof(own.extra));
	usage_add_extras(&plans->usage[type], &own, own.extra_used);
	plans->usage[type].slots |= plan->slots;
	for (unsigned int i = 0; i < plan->nr; i++) {
		u32 *least = &plans->min_period[p->event[i]];

		*least = max3(*least, p->hw[i].min_period, (u32)PERFCTR_MIN_PERIOD);
		if (p->hw[i].flags & HW_PEBS)
			plans->precise |= BIT_ULL(p->event[i]);
		if (p->hw[i].flags & HW_CORRUPTS_SIBLING)
			plans->needs_whole_core = true;
	}
	if (!p->request->smt &&
	    plan->registers.extra_used & event_table_shared_regs(p->core[type].table))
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

static size_t plans_size(unsigned int nr_rounds, unsigned int nr_events)
{
	size_t size = plans_header_size(nr_rounds);
	unsigned int type;

	for_each_bit(type, pmu_core_types())
		size += nr_rounds * plan_size(type, nr_events);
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
		for_each_bit(type, p->core_types) {
			if (!place_events(p, p->rounds[round], type))
				return -EINVAL;
			if (!p->nr_placed)
				continue;
			make_plan(p, plan, type);
			plans->plan[round * PERFCTR_MAX_CORE_TYPES + type] = plan;
			note_plan(p, plans, plan, type);
			plan = (void *)plan + plan_size(type, nr_events);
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

bool pmu_add_usage(struct plan_request *request, const struct plans *plans, bool shares_cpu)
{
	struct hw_usage *taken = request->taken;
	bool added = shares_cpu;
	unsigned int type;

	for_each_bit(type, pmu_core_types()) {
		const struct hw_usage *usage = &plans->usage[type];
		unsigned int regs = shares_cpu ?
					    ~0U :
					    usage_shared_regs(&pmu.core[type].pmu, request->smt);

		if (shares_cpu)
			taken[type].slots |= usage->slots;
		usage_add_extras(&taken[type], usage, regs);
		added |= usage->extra_used & regs;
	}
	return added;
}
