// SPDX-License-Identifier: GPL-2.0
/* What a CPU's timer does: it takes clock samples, polls counters, changes rounds and ends throttles. */
#include <linux/ktime.h>
#include <asm/irq_regs.h>

#include "count/alarm.h"
#include "count/throttle.h"
#include "count/tick.h"
#include "count/unit.h"
#include "output/budget.h"

/* In shared mode, the read is what keeps perf from missing a wrap of its counter. */
static void poll_unit(struct local_cpu *cpu, struct unit *unit)
{
	unit_sync(cpu, unit);
	if (unit->hw.plan && pmu_has_overflowed(&unit->hw))
		unit_reload(cpu, unit);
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
		unit->turn_end = unit->sums[SOURCE_CLOCK] + TURN_NS;
		unit_resume(cpu, unit);
	} else if (set->polled) {
		poll_unit(cpu, unit);
	}
}

static enum hrtimer_restart timer_fired(struct hrtimer *timer)
{
	struct local_cpu *cpu = container_of(timer, struct local_cpu, timer);
	u64 began = ktime_get_mono_fast_ns(), ended;
	struct unit *unit;

	cpu->software_budget = SOFTWARE_BURST;
	for_each_unit_here(unit, cpu) {
		if (unit->live && unit->set->has_alarms)
			tick_unit(cpu, unit, unit_clock());
	}
	throttle_tick(cpu, began);

	/* However slow a sample is, the CPU gets at least as long again for its own work. */
	ended = ktime_get_mono_fast_ns();
	for_each_unit_here(unit, cpu) {
		if (unit->live && unit->set->has_alarms)
			alarm_arm_for(cpu, unit, ended - began + ALARM_GAP_NS);
	}
	return HRTIMER_NORESTART;
}

void tick_online(struct local_cpu *cpu)
{
	hrtimer_setup(&cpu->timer, timer_fired, CLOCK_MONOTONIC, ALARM_MODE);
	throttle_online(cpu);
}

void tick_offline(struct local_cpu *cpu)
{
	throttle_offline(cpu);
	hrtimer_cancel(&cpu->timer);
}
