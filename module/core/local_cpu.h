/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_CORE_LOCAL_CPU_H
#define PERFCTR_CORE_LOCAL_CPU_H

#include <linux/hrtimer.h>
#include <asm/local64.h>

#include "core/thread.h"
#include "core/unit.h"

/* What the module keeps for each CPU. That CPU touches it with interrupts off, unless noted. */
struct local_cpu {
	struct thread *thread; /* the monitored thread that is switched in */
	struct pmu_cpu *pmu;
	u32 clock_scale; /* from pmu_tick_scale(); changes while no unit is live here */
	bool asleep; /* the machine is on its way to sleep or back, and nothing can be counted */
	struct list_head units; /* of CPU targets; while offline, under sets_lock */

	struct task_struct *fault_task; /* whose fault counts follow; never dereferenced */
	unsigned long minor, major;
	bool fault_is_user;	/* the mode of the fault that will complete next */
	atomic_long_t arrivals; /* migrations to this CPU, added by any CPU */

	struct hrtimer timer;
	bool online; /* its units may be resumed, and its timer started */

	int budget;	     /* samples until the throttle; the NMI handler takes from it */
	int software_budget; /* samples left to the current fault or tick */
	u64 refilled_at, throttled_until;
	local64_t asked_at; /* when a sample that interrupted the kernel asked for a refill, or 0 */
	struct irq_work refill;
};

DECLARE_PER_CPU_ALIGNED(struct local_cpu, local_cpus);

static __always_inline struct local_cpu *this_local_cpu(void)
{
	return this_cpu_ptr(&local_cpus);
}

/*
 * The clock for units' times, in ns. Only readings on one CPU can be compared. It is the scaled
 * TSC where that is sound, which is cheap and which the state page's reader can follow.
 */
static __always_inline u64 unit_clock(void)
{
	u32 scale = this_cpu_read(local_cpus.clock_scale);

	return likely(scale) ? pmu_scaled_ticks(scale) : ktime_get_mono_fast_ns();
}

static __always_inline struct unit *next_unit_here(struct local_cpu *cpu, struct list_head *link)
{
	link = link->next;
	if (link == &cpu->units) {
		if (!cpu->thread)
			return NULL;
		link = cpu->thread->units.next;
	}
	if (cpu->thread && link == &cpu->thread->units)
		return NULL;
	return list_entry(link, struct unit, in_owner);
}

/* The units that see what happens on this CPU now: the CPU's, then those of its thread. */
#define for_each_unit_here(unit, cpu)                             \
	for ((unit) = next_unit_here(cpu, &(cpu)->units); (unit); \
	     (unit) = next_unit_here(cpu, &(unit)->in_owner))

#endif
