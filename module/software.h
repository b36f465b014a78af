/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_SOFTWARE_H
#define PERFCTR_SOFTWARE_H

#include "unit.h"

static __always_inline void software_add(struct unit *unit, enum source source, u64 amount)
{
	unsigned int event;

	for_each_bit(event, unit->set->sources[source])
		unit->hw.count[event].base += amount;
}

/* Gives the live units here the faults and arrivals that no probe has seen happen. */
void software_catch_up(struct local_cpu *cpu);

/* The same, before another unit goes live. */
void software_sync(struct local_cpu *cpu);

/* Tracepoint probes, on while a set needs them. */
void probe_user_fault(void *data, unsigned long address, struct pt_regs *regs, unsigned long error);
void probe_kernel_fault(void *data, unsigned long address, struct pt_regs *regs,
			unsigned long error);
void probe_switch(void *data, SWITCH_PROBE_ARGS(prev, next));
void probe_migration(void *data, struct task_struct *task, int to);

#endif
