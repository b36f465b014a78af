// SPDX-License-Identifier: GPL-2.0
#include "core/local_cpu.h"
#include "core/values.h"

void unit_peek(struct local_cpu *cpu, const struct unit *unit, u64 *__restrict values)
{
	const struct set *set = unit->set;
	unsigned int event;

	for (event = 0; event < set->nr_events; event++)
		values[event] = unit_stored(unit, event);
	if (!unit->live)
		return;
	if (unit->hw.plan)
		pmu_peek(cpu->pmu, &unit->hw, values);
	for_each_bit(event, set->sources[SOURCE_TSC])
		values[event] += pmu_ticks() - unit->tsc_since;
	for_each_bit(event, set->sources[SOURCE_CLOCK])
		values[event] += unit_clock() - unit->since;
}

void unit_identify(struct unit *unit)
{
	unit->pid = task_tgid_nr_ns(unit->task, unit->set->pid_ns);
	unit->tid = task_pid_nr_ns(unit->task, unit->set->pid_ns);
	unit->row_id = unit->row_id ?: unit->tid;
}

void totals_add(const struct set *set, struct total *__restrict sum, const struct total *totals)
{
	unsigned int event;

	for (event = 0; event < set->nr_events; event++) {
		sum[event].count += totals[event].count;
		sum[event].enabled += totals[event].enabled;
		sum[event].running += totals[event].running;
		sum[event].partial |= totals[event].partial;
		sum[event].counted |= totals[event].counted;
	}
	for_each_bit(event, set->sampling) {
		sum[event].samples += totals[event].samples;
		sum[event].lost += totals[event].lost;
		sum[event].throttled += totals[event].throttled;
	}
	for (event = 0; pmu_has_several_core_types() && event < set->nr_events; event++) {
		for (unsigned int type = 0; type < PERFCTR_MAX_CORE_TYPES; type++)
			sum[event].by_core[type] += totals[event].by_core[type];
	}
}
