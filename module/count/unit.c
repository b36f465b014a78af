// SPDX-License-Identifier: GPL-2.0
#include <linux/ktime.h>
#include <linux/slab.h>

#include "core/software.h"
#include "count/alarm.h"
#include "count/unit.h"

struct unit *unit_alloc(struct set *set, gfp_t gfp)
{
	size_t counts = set->nr_events * sizeof(struct pmu_count);
	struct unit *unit;

	unit = kzalloc(sizeof(*unit) + counts + set->nr_events * sizeof(struct tally),
		       gfp | __GFP_ACCOUNT);
	if (!unit)
		return NULL;
	unit->set = set;
	unit->cpu = -1;
	unit->samples = set->sampling;
	unit->tally = (void *)unit->hw.count + counts;
	unit->turn_end = TURN_NS;
	return unit;
}

/* For a frequency, a child goes on from the period that its parent has found. */
void unit_init_counts(struct unit *unit, const struct unit *parent)
{
	struct set *set = unit->set;
	unsigned int event;

	unit->marks = set->precise ? PERFCTR_MARK_ESTIMATED : 0;
	for_each_bit(event, set->sampling) {
		struct pmu_count *count = &unit->hw.count[event];

		if (parent && set->event[event].flags & PERFCTR_EVENT_FREQUENCY)
			count->period = READ_ONCE(parent->hw.count[event].period);
		else
			count->period = sample_first_period(set, event);
		count->next = count->period;
	}
}

static void free_after_grace(struct rcu_head *rcu)
{
	kfree(container_of(rcu, struct unit, rcu));
}

void unit_free(struct unit *unit)
{
	call_rcu(&unit->rcu, free_after_grace);
}

/* Credits what was counted since the last change to the core type that the unit leaves. */
static void change_core_type(struct unit *unit, unsigned int core_type)
{
	for (unsigned int event = 0; event < unit->set->nr_events; event++) {
		u64 *by_core = unit->tally[event].by_core, rest = unit_stored(unit, event);

		for (unsigned int type = 0; type < PERFCTR_MAX_CORE_TYPES; type++)
			rest -= by_core[type];
		by_core[unit->core_type] += rest;
	}
	unit->core_type = core_type;
}

static void mark_partial(struct unit *unit, u64 events)
{
	unit->partial |= events;
	if (events)
		unit->marks |= PERFCTR_MARK_PARTIAL;
}

/* The plan for this CPU and the unit's round, or NULL. Events that can't count here get a mark. */
static const struct plan *choose_plan(struct pmu_cpu *pc, struct unit *unit)
{
	const struct plans *plans = unit->set->plans;
	const struct plan *plan;
	bool refused;

	if (unlikely(unit->core_type != pc->core_type))
		change_core_type(unit, pc->core_type);
	if (!plans)
		return NULL;
	refused = pmu_refuses(pc, plans);
	plan = unlikely(refused) ? NULL : pmu_plan_here(pc, plans, unit->round);
	if (plan != unit->hw.plan)
		pmu_forget(&unit->hw);
	mark_partial(unit, refused ? unit->set->hardware : plans->absent[pc->core_type]);
	if (plan)
		unit->counted |= plan->events;
	return plan;
}

void unit_resume_slow(struct local_cpu *cpu, struct unit *unit)
{
	const struct plan *plan = choose_plan(cpu->pmu, unit);
	struct set *set = unit->set;

	unit->hw.plan = plan;
	unit->simple = plan && plan->simple && !set->plans->needs_whole_core && !set->timed &&
		       !set->has_software;
	if (set->has_software) {
		software_follow(cpu, current);
		unit->tsc_since = pmu_ticks();
	}
	if (set->timed)
		unit->since = ktime_get_mono_fast_ns();
	unit->live = true;
	if (set->timed)
		alarm_arm_for(cpu, unit, unit->since + ALARM_GAP_NS);

	/* Last, so that a kernel-mode count holds as little of this as can be. */
	if (plan)
		pmu_start(cpu->pmu, &unit->hw);
	page_publish(cpu, unit);
}

static void add_time(struct unit *unit, u64 elapsed)
{
	unsigned int event;

	unit->enabled += elapsed;
	software_add(unit, SOURCE_CLOCK, elapsed);
	for_each_bit(event, unit->hw.plan ? unit->hw.plan->events : 0)
		unit->tally[event].running += elapsed;
}

void unit_halt_slow(struct local_cpu *cpu, struct unit *unit)
{
	struct set *set = unit->set;

	if (unit->hw.plan)
		pmu_stop(cpu->pmu, &unit->hw);
	if (unlikely(unit->hw.lost))
		mark_partial(unit, set->hardware);
	if (set->has_software) {
		software_catch_up(cpu);
		/* The TSC may start over at a resume. */
		software_add(unit, SOURCE_TSC, max_t(s64, pmu_ticks() - unit->tsc_since, 0));
	}
	if (set->timed)
		add_time(unit, ktime_get_mono_fast_ns() - unit->since);
	unit->live = false;
}

void unit_reload(struct local_cpu *cpu, struct unit *unit)
{
	unit_halt(cpu, unit);
	pmu_forget(&unit->hw);
	unit_resume(cpu, unit);
}

/* Lets `change` work on a halted unit, whose registers are then out of date. */
static void change_halted(struct local_cpu *cpu, struct unit *unit,
			  void (*change)(struct unit *, void *), void *arg)
{
	bool live = unit->live;

	if (live)
		unit_halt(cpu, unit);
	change(unit, arg);
	pmu_forget(&unit->hw);
	if (live)
		unit_resume(cpu, unit);
	else
		page_publish(cpu, unit);
}

static void zero_counts(struct unit *unit, void *unused)
{
	struct set *set = unit->set;

	for (unsigned int event = 0; event < set->nr_events; event++) {
		struct pmu_count *count = &unit->hw.count[event];

		count->base = 0;
		count->raw = 0;
		count->next = count->period;
	}
	memset(unit->tally, 0, set->nr_events * sizeof(*unit->tally));
	unit->enabled = 0;
	unit->turn_end = TURN_NS;
	unit->partial = 0;
	unit->counted = 0;
	unit->marks &= ~PERFCTR_MARK_PARTIAL;
	unit->hw.lost = false;
	unit->epoch = set->epoch;
}

void unit_reset(struct local_cpu *cpu, struct unit *unit, void *unused)
{
	change_halted(cpu, unit, zero_counts, NULL);
}

static void restart_period(struct unit *unit, void *arg)
{
	unsigned int event = *(unsigned int *)arg;
	struct pmu_count *count = &unit->hw.count[event];

	sample_write_off(unit);
	count->period = sample_first_period(unit->set, event);
	count->next = unit_stored(unit, event) + count->period;
	unit->tally[event].last_sample = unit->enabled;
}

void unit_change_period(struct local_cpu *cpu, struct unit *unit, void *event)
{
	change_halted(cpu, unit, restart_period, event);
}

void unit_sync(struct local_cpu *cpu, struct unit *unit)
{
	if (!unit->live || unit->simple)
		return;
	if (unit->set->has_software)
		software_catch_up(cpu);
	if (unit->hw.plan)
		pmu_sync(cpu->pmu, &unit->hw);
	if (unit->hw.lost)
		mark_partial(unit, unit->set->hardware);
}

void units_hide_stopped(struct local_cpu *cpu)
{
	struct unit *unit;

	lockdep_assert_irqs_disabled();
	pmu_wipe_stopped(cpu->pmu);
	for_each_unit_here(unit, cpu)
		page_check(cpu, unit);
}
