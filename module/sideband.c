// SPDX-License-Identifier: GPL-2.0
/* The records that give samples their meaning: tasks and their names. */
#include "sideband.h"
#include "thread.h"

/* A task may rename only the threads of its own process. */
void probe_rename(void *data, struct task_struct *task, const char *name)
{
	struct local_cpu *cpu;
	unsigned long flags;
	struct unit *unit;

	local_irq_save(flags);
	cpu = this_local_cpu();
	pmu_deliver_pebs(cpu->pmu);
	for_each_unit_here(unit, cpu) {
		if (unit->set->records & PERFCTR_RECORD_TASKS)
			tasks_record_name(unit, task, name);
	}
	local_irq_restore(flags);
}
