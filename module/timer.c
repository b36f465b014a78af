// SPDX-License-Identifier: GPL-2.0
/*
 * One timer per CPU rotates multiplexed units, takes clock samples and ends the throttle. Nobody
 * cancels it: a timer that finds nothing to do just isn't started again.
 *
 * The throttle is a budget of samples that only an ordinary interrupt refills, so a storm of NMIs
 * that lets nothing else run ends by itself.
 */
#include <linux/math64.h>
#include <asm/irq_regs.h>

#include "thread.h"
#include "timer.h"

#define MODE HRTIMER_MODE_ABS_PINNED_HARD
#define MIN_GAP_NS 2000

/*
 * So many samples before an interrupt gets through are a storm, and earn a pause a few times as
 * long. The pause has a limit, since any long spell with interrupts off looks the same.
 */
#define STORM_SAMPLES 16
#define STORM_FACTOR 4
#define MAX_STORM_COST (100 * NSEC_PER_MSEC / BUDGET_BURST)

static void alarm_fire_by(struct local_cpu *cpu, u64 time)
{
	if (cpu->online &&
	    (!hrtimer_is_queued(&cpu->timer) || time < hrtimer_get_expires(&cpu->timer)))
		hrtimer_start(&cpu->timer, time, MODE);
}

/* How much longer the unit has to be live, from `since`, until something is due. */
static s64 time_left(const struct unit *unit)
{
	const struct set *set = unit->set;
	s64 left = S64_MAX;
	unsigned int event;

	if (set->multiplexed)
		left = unit->turn_end - unit->enabled;
	for_each_bit(event, set->sources[SOURCE_CLOCK] & set->sampling)
		left = min_t(s64, left, unit->hw.count[event].next - unit_stored(unit, event));
	return left;
}

static void alarm_arm_for(struct local_cpu *cpu, struct unit *unit, u64 earliest)
{
	s64 left = time_left(unit);

	if (left != S64_MAX)
		alarm_fire_by(cpu, max_t(s64, unit->since + left, earliest));
}

void timer_serve(struct local_cpu *cpu, struct unit *unit)
{
	alarm_arm_for(cpu, unit, unit->since + MIN_GAP_NS);
}

static void tick_unit(struct local_cpu *cpu, struct unit *unit, u64 now)
{
	const struct set *set = unit->set;
	struct pt_regs *regs = get_irq_regs();
	unsigned int event;

	for_each_bit(event, regs ? set->sources[SOURCE_CLOCK] & set->sampling : 0)
		sample_software(cpu, unit, event, unit_stored(unit, event) + (now - unit->since),
				regs, 0);
	if (set->multiplexed && unit_time(unit, now) >= unit->turn_end) {
		unit_halt(cpu, unit);
		unit->round = (unit->round + 1) % set->plans->nr_rounds;
		unit->turn_end = unit->enabled + TURN_NS;
		unit_resume(cpu, unit);
	}
}

static void end_throttle(struct local_cpu *cpu, u64 now)
{
	struct unit *unit;

	cpu->throttled_until = 0;
	cpu->refilled_at = now;
	WRITE_ONCE(cpu->budget, BUDGET_BURST);
	barrier(); /* with the NMI handler, which must not throttle again for want of budget */
	pmu_throttle(cpu->pmu, false);
	for_each_unit_here(unit, cpu) {
		if (unit->live && unit->set->sampling & unit->set->hardware)
			unit_reload(cpu, unit);
	}
}

static enum hrtimer_restart timer_fired(struct hrtimer *timer)
{
	struct local_cpu *cpu = container_of(timer, struct local_cpu, timer);
	u64 began = ktime_get_mono_fast_ns(), ended;
	struct unit *unit;

	cpu->software_budget = SOFTWARE_BURST;
	for_each_unit_here(unit, cpu) {
		if (unit->live && unit->set->timed)
			tick_unit(cpu, unit, began);
	}
	if (cpu->throttled_until && cpu->throttled_until <= began)
		end_throttle(cpu, began);
	else if (cpu->throttled_until)
		alarm_fire_by(cpu, cpu->throttled_until);

	/* However slow a sample is, the CPU gets at least as long again for its own work. */
	ended = ktime_get_mono_fast_ns();
	for_each_unit_here(unit, cpu) {
		if (unit->live && unit->set->timed)
			alarm_arm_for(cpu, unit, ended + (ended - began) + MIN_GAP_NS);
	}
	return HRTIMER_NORESTART;
}

/* The time that earns one sample. Samples that held the refill up show how long each one takes. */
static u64 sample_cost(struct local_cpu *cpu, u64 now)
{
	u64 asked_at = xchg(&cpu->asked_at, 0), storm = 0;
	int since = BUDGET_BURST / 2 - READ_ONCE(cpu->budget);

	if (asked_at && asked_at < now && since >= STORM_SAMPLES)
		storm = min_t(u64, STORM_FACTOR * (now - asked_at) / since, MAX_STORM_COST);
	return max_t(u64, storm, NSEC_PER_SEC / READ_ONCE(max_sample_rate));
}

static void refill_budget(struct irq_work *work)
{
	struct local_cpu *cpu = container_of(work, struct local_cpu, refill);
	u64 now = ktime_get_mono_fast_ns(), cost = sample_cost(cpu, now);

	if (!pmu_is_throttled(cpu->pmu)) {
		u64 earned = div64_u64(now - cpu->refilled_at, cost);

		/* An NMI in between gets its sample for free. */
		WRITE_ONCE(cpu->budget, min_t(u64, READ_ONCE(cpu->budget) + earned, BUDGET_BURST));
		cpu->refilled_at = now;
	}

	/* Also when some is left: nothing else would top it up before it runs out, however late. */
	if ((pmu_is_throttled(cpu->pmu) || READ_ONCE(cpu->budget) <= BUDGET_BURST / 2) &&
	    !cpu->throttled_until) {
		cpu->throttled_until = now + BUDGET_BURST * cost;
		alarm_fire_by(cpu, cpu->throttled_until);
	}
}

static void end_throttle_here(void *unused)
{
	struct local_cpu *cpu = this_local_cpu();

	if (cpu->online && cpu->throttled_until)
		end_throttle(cpu, ktime_get_mono_fast_ns());
}

void throttles_end(void)
{
	on_each_cpu(end_throttle_here, NULL, true);
}

void timer_init_cpu(struct local_cpu *cpu)
{
	hrtimer_setup(&cpu->timer, timer_fired, CLOCK_MONOTONIC, MODE);
	cpu->refill = IRQ_WORK_INIT_HARD(refill_budget);
}

/* With interrupts off. */
void tick_online(struct local_cpu *cpu)
{
	cpu->online = true;
	cpu->budget = BUDGET_BURST;
	cpu->throttled_until = 0;
	cpu->pmu->throttled = false;
}

void tick_offline(struct local_cpu *cpu)
{
	WRITE_ONCE(cpu->online, false);
	irq_work_sync(&cpu->refill);
	hrtimer_cancel(&cpu->timer);
}
