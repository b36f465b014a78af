// SPDX-License-Identifier: GPL-2.0
/* Nobody cancels a CPU's timer: when it finds nothing to do, it just isn't started again. */
#include "count/alarm.h"

void alarm_fire_by(struct local_cpu *cpu, u64 time)
{
	lockdep_assert_irqs_disabled();
	if (cpu->online &&
	    (!hrtimer_is_queued(&cpu->timer) || time < hrtimer_get_expires(&cpu->timer)))
		hrtimer_start(&cpu->timer, time, ALARM_MODE);
}

/* How much longer the unit has to be live, from `since`, until something is due. */
static s64 time_left(const struct unit *unit)
{
	const struct set *set = unit->set;
	s64 left = S64_MAX;
	unsigned int event;

	if (set->multiplexed)
		left = unit->turn_end - unit->sums[SOURCE_CLOCK];
	for_each_bit(event, set->sources[SOURCE_CLOCK] & set->sampling)
		left = min_t(s64, left, unit->hw.count[event].next - unit_stored(unit, event));
	return left;
}

void alarm_arm_for(struct local_cpu *cpu, struct unit *unit, u64 gap)
{
	s64 left = time_left(unit) - (unit_clock() - unit->since);

	if (unit->set->polled)
		left = min_t(s64, left, PMU_POLL_NS);
	alarm_fire_by(cpu, ktime_get_mono_fast_ns() + max_t(s64, left, gap));
}
