// SPDX-License-Identifier: GPL-2.0
/* Refilling a CPU's budget of samples, and pausing its sampling when the budget runs out. */
#include <linux/ktime.h>
#include <linux/math64.h>

#include "core/globals.h"
#include "count/alarm.h"
#include "count/throttle.h"
#include "count/unit.h"
#include "output/budget.h"

/*
 * When this many samples come before an ordinary interrupt gets through, they are a storm, and the
 * pause is a few times as long as they took. The pause has a limit, since any long spell with
 * interrupts off looks the same.
 */
#define STORM_SAMPLES 16
#define STORM_FACTOR 4
#define MAX_STORM_COST (100 * NSEC_PER_MSEC / BUDGET_BURST)

static void end_throttle(struct local_cpu *cpu, u64 now)
{
	struct unit *unit;

	lockdep_assert_irqs_disabled();
	cpu->throttled_until = 0;
	cpu->refilled_at = now;
	WRITE_ONCE(cpu->budget, BUDGET_BURST);
	barrier(); /* with the NMI handler, which must not throttle again for want of budget */
	pmu_throttle(cpu->pmu, false);
	for_each_unit_here(unit, cpu) {
		if (unit->live && unit->set->sampling & (unit->set->hardware | unit->set->tagged))
			unit_reload(cpu, unit);
	}
}

void throttle_tick(struct local_cpu *cpu, u64 now)
{
	if (cpu->throttled_until && cpu->throttled_until <= now)
		end_throttle(cpu, now);
	else if (cpu->throttled_until)
		alarm_fire_by(cpu, cpu->throttled_until);
}

/* The time that earns one sample. Samples that held the refill up show how long each one takes. */
static u64 sample_cost(struct local_cpu *cpu, u64 now)
{
	u64 asked_at = local64_xchg(&cpu->asked_at, 0), storm = 0;
	int since = BUDGET_BURST / 2 - READ_ONCE(cpu->budget);

	if (asked_at && asked_at < now && since >= STORM_SAMPLES)
		storm = min_t(u64, div_u64(STORM_FACTOR * (now - asked_at), since), MAX_STORM_COST);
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

	/* A low budget needs the timer too: no sample asks for a refill before it runs out. */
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

void throttle_online(struct local_cpu *cpu)
{
	lockdep_assert_irqs_disabled();
	cpu->refill = IRQ_WORK_INIT_HARD(refill_budget);
	cpu->budget = BUDGET_BURST;
	cpu->throttled_until = 0;
	pmu_throttle(cpu->pmu, false);
}

void throttle_offline(struct local_cpu *cpu)
{
	irq_work_sync(&cpu->refill);
}
