// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "core/software.h"
#include "core/values.h"
#include "count/alarm.h"
#include "count/shortcuts.h"
#include "count/unit.h"
#include "output/switches.h"

static size_t tallies_size(const struct set *set)
{
	return set->sampling ? set->nr_events * sizeof(struct tally) : 0;
}

/* Of the three arrays that follow a unit's counts. */
static size_t arrays_size(const struct set *set)
{
	size_t shares = pmu_may_be_hybrid ? sizeof(u64[PERFCTR_MAX_CORE_TYPES]) : 0;

	return set->nr_events * (sizeof(u64) + shares) + tallies_size(set);
}

struct unit *unit_alloc(struct set *set, gfp_t gfp)
{
	size_t counts = set->nr_events * sizeof(struct pmu_count);
	struct unit *unit = kzalloc(sizeof(*unit) + counts + arrays_size(set), gfp | __GFP_ACCOUNT);

	if (!unit)
		return NULL;
	unit->set = set;
	unit->cpu = -1;
	unit->samples = set->sampling;
	unit->timed = set->timed;
	unit->idle = (void *)unit->hw.count + counts;
	unit->tally = (void *)(unit->idle + set->nr_events);
	unit->by_core = (void *)unit->tally + tallies_size(set);
	unit->turn_end = TURN_NS;
	return unit;
}

/* For a frequency, a child goes on from the period that its parent has found. */
void unit_init_counts(struct unit *unit, const struct unit *parent)
{
	struct set *set = unit->set;
	unsigned int event;

	unit->is_out = parent;
	unit->exec_id = unit->task ? unit->task->self_exec_id : 0;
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
		u64 *by_core = unit->by_core[event], rest = unit_stored(unit, event);

		for (unsigned int type = 0; type < PERFCTR_MAX_CORE_TYPES; type++)
			rest -= by_core[type];
		by_core[unit->core_type] += rest;
	}
	unit->core_type = core_type;
}

static u64 events_that_miss_work(const struct local_cpu *cpu, const struct set *set)
{
	const struct pmu_cpu *pc = cpu->pmu;
	u64 events = set->plans->absent[pc->core_type];
	unsigned int event;

	if (!set->shared && pmu_refuses(pc, set->plans))
		return set->hardware;

	/* While the machine goes to sleep and wakes up, only the kernel runs. */
	for_each_bit(event, cpu->asleep ? set->hardware : 0) {
		if (set->event[event].flags & PERFCTR_EVENT_KERNEL)
			events |= BIT_ULL(event);
	}
	return events;
}

void unit_take_plan(struct local_cpu *cpu, struct unit *unit, const struct plan *plan)
{
	struct pmu_cpu *pc = cpu->pmu;
	const struct plans *plans = unit->set->plans;

	if (unit->core_type != pc->core_type)
		change_core_type(unit, pc->core_type);
	if (!plans)
		return;
	unit->hw.plan = plan;
	pmu_forget(&unit->hw);
	unit_mark_partial(unit, events_that_miss_work(cpu, unit->set));
	if (plan)
		unit->counted |= plan->events;
	unit->idle_events = unit->set->hardware & ~(plan ? plan->events : 0);
	shortcuts_choose_for_unit(unit);
}

static noinline void start_software(struct local_cpu *cpu, struct unit *unit)
{
	if (unit->set->catches_up)
		software_follow(cpu, current);
	if (unit->set->sources[SOURCE_TSC])
		unit->tsc_since = pmu_ticks();
	if (unlikely(unit->set->reports_switches) && unit->is_out)
		switches_report_in(unit, NULL);
	if (unlikely(unit->set->tag_ops))
		unit->set->tag_ops->resume(cpu, unit);
}

void unit_resume_slow(struct local_cpu *cpu, struct unit *unit)
{
	const struct set *set = unit->set;
	struct pmu_cpu *pc = cpu->pmu;
	const struct plan *plan = NULL;

	if (likely(set->plans && !pmu_refuses(pc, set->plans)))
		plan = pmu_plan_here(pc, set->plans, unit->round);
	if (unlikely(!plan || plan != unit->hw.plan))
		unit_take_plan(cpu, unit, plan);
	unit->simple = unit->may_be_simple;
	if (unlikely(pmu_may_restart(pc) || READ_ONCE(set->shares_counters)))
		shortcuts_withdraw(unit);
	if (set->has_software)
		start_software(cpu, unit);
	if (unit->timed) {
		unit->since = unit_clock();
		if (unlikely(set->has_alarms))
			alarm_arm_for(cpu, unit, ALARM_GAP_NS);
	}
	unit->live = true;

	/* Last, so that a kernel-mode count holds as little of this as can be. */
	if (plan)
		pmu_start(pc, &unit->hw);
	else if (set->shared)
		set->shared->resume(cpu, unit);
	page_publish(cpu, unit);
}

static void add_time(struct unit *unit, u64 elapsed)
{
	unsigned int event;

	unit->sums[SOURCE_CLOCK] += elapsed;
	for_each_bit(event, unit->idle_events)
		unit->idle[event] += elapsed;
}

void unit_halt_slow(struct local_cpu *cpu, struct unit *unit)
{
	const struct set *set = unit->set;

	if (unit->hw.plan)
		pmu_stop(cpu->pmu, &unit->hw);
	else if (set->shared)
		set->shared->halt(cpu, unit);
	if (unlikely(set->tag_ops))
		set->tag_ops->halt(unit);
	if (unlikely(unit->hw.lost))
		unit_mark_partial(unit, set->hardware);
	if (set->catches_up)
		software_catch_up(cpu);

	/* The TSC may start over when the machine wakes. */
	if (set->sources[SOURCE_TSC])
		unit->sums[SOURCE_TSC] += max_t(s64, pmu_ticks() - unit->tsc_since, 0);
	if (unit->timed)
		add_time(unit, unit_clock() - unit->since);
	unit->live = false;
}

void unit_switch_out_slow(struct local_cpu *cpu, struct unit *unit)
{
	unit_halt_slow(cpu, unit);
	if (unlikely(unit->set->reports_switches))
		switches_report_out(cpu, unit, NULL);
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
	memset(unit->idle, 0, arrays_size(set));
	memset(unit->sums, 0, sizeof(unit->sums));
	unit->turn_end = TURN_NS;
	unit->throttling = 0;
	unit->partial = 0;
	unit->counted = 0;
	unit->marks &= ~PERFCTR_MARK_PARTIAL;
	unit->hw.lost = false;
	unit->hw.plan = NULL; /* so that `partial` and `counted` are found again */
	shortcuts_choose_for_unit(unit);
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
	unit->tally[event].last_sample = unit->sums[SOURCE_CLOCK];
}

void unit_change_period(struct local_cpu *cpu, struct unit *unit, void *event)
{
	change_halted(cpu, unit, restart_period, event);
}

void unit_sync(struct local_cpu *cpu, struct unit *unit)
{
	if (!unit->live || unit->simple)
		return;
	if (unit->set->catches_up)
		software_catch_up(cpu);
	if (unit->hw.plan)
		pmu_sync(cpu->pmu, &unit->hw);
	else if (unit->set->shared)
		unit->set->shared->sync(cpu, unit);
	if (unit->set->tag_ops)
		unit->set->tag_ops->sync(cpu, unit);
	if (unit->hw.lost)
		unit_mark_partial(unit, unit->set->hardware);
}

void units_hide_stopped(struct local_cpu *cpu)
{
	struct unit *unit;

	lockdep_assert_irqs_disabled();
	pmu_wipe_stopped(cpu->pmu);
	for_each_unit_here(unit, cpu) {
		if (unit->live && unit->hands_over)
			unit_reload(cpu, unit); /* its counters may hold other tasks' work too */
		page_check(cpu, unit);
	}
}

void units_halt_here(struct local_cpu *cpu)
{
	struct unit *unit;

	lockdep_assert_irqs_disabled();
	for_each_unit_here(unit, cpu) {
		if (unit->live)
			unit_halt(cpu, unit);
	}
}

void units_resume_here(struct local_cpu *cpu)
{
	struct unit *unit;

	lockdep_assert_irqs_disabled();
	for_each_unit_here(unit, cpu) {
		if (unit->started)
			unit_resume(cpu, unit);
		else
			page_publish(cpu, unit);
	}
}

void units_change_halted(void (*change)(struct local_cpu *cpu))
{
	struct local_cpu *cpu = this_local_cpu();

	units_halt_here(cpu);
	change(cpu);

	/* The units of a CPU that is on its way up or down stay halted. */
	if (cpu->online)
		units_resume_here(cpu);
}
