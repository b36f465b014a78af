// SPDX-License-Identifier: GPL-2.0
#include "core/local_cpu.h"
#include "core/values.h"

/* On i386 perf's NMI handler may change a base between the loads of its two halves. */
static __always_inline u64 read_stored(const struct unit *unit, unsigned int event)
{
	u64 value = unit_stored(unit, event), again;

	while (BITS_PER_LONG < 64) {
		barrier();
		again = unit_stored(unit, event);
		if (again == value)
			break;
		value = again;
	}
	return value;
}

void unit_peek(struct local_cpu *cpu, const struct unit *unit, u64 *__restrict values)
{
	const struct set *set = unit->set;
	unsigned int event;

	for (event = 0; event < set->nr_events; event++)
		values[event] = read_stored(unit, event);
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
