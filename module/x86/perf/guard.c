// SPDX-License-Identifier: GPL-2.0
/*
 * The lease on perfmon v6, where perf ignores the reservation. A pinned, exclusive perf event on
 * each CPU keeps perf from scheduling any other, at the price of one counter.
 */
#include <linux/kprobes.h>
#include <linux/perf_event.h>

#include "x86/perf/guard.h"
#include "x86/registers.h"

struct guard {
	struct perf_event *event;
	int slot;
	u64 enabled; /* by perf, in the global control */
};

/* Written under the lease's rules; read by its own CPU while that is part of the lease. */
static DEFINE_PER_CPU(struct guard, guards);

/*
 * perf goes on writing the global control, with the counters that it knows of. A kernel that is
 * older than the CPU may not know them all, and would stop the others under us.
 */
static void read_global_ctrl(void *info)
{
	struct guard *guard = info;

	guard->enabled = native_rdmsrq(pmu.global_ctrl);
}

/* perf reserves the PMU for its first event only, which is how we learn that it has no user. */
static struct task_struct *asker;
static bool perf_was_idle, watching;

static int perf_reserves(struct kprobe *probe, struct pt_regs *regs)
{
	if (READ_ONCE(asker) == current)
		perf_was_idle = true;
	return 0;
}

static struct kprobe reservation = { .symbol_name = "reserve_evntsel_nmi",
				     .pre_handler = perf_reserves };

void guard_init(void)
{
	watching = pmu.guarded && !register_kprobe(&reservation);
}

void guard_exit(void)
{
	if (watching)
		unregister_kprobe(&reservation);
}

bool guard_is_harmless(void)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_HARDWARE, .disabled = true };
	struct perf_event *event;

	perf_was_idle = false;
	WRITE_ONCE(asker, current);
	event = pmu_create_perf_event(&attr, cpumask_first(cpu_online_mask), NULL, NULL, NULL);
	WRITE_ONCE(asker, NULL);
	if (!IS_ERR(event))
		perf_event_release_kernel(event);
	return perf_was_idle;
}

bool guard_create(unsigned int cpu)
{
	struct guard *guard = per_cpu_ptr(&guards, cpu);
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_BRANCH_MISSES, /* needs a general counter */
		.disabled = true,
		.pinned = true,
		.exclusive = true,
		.exclude_user = true,
		.exclude_kernel = true,
	};
	struct perf_event *event = pmu_create_perf_event(&attr, cpu, NULL, NULL, NULL);

	if (IS_ERR(event))
		return false;
	/*
	 * perf would take counter 0, the only one for some events. But it keeps an event where it
	 * last ran, so name the highest, which no event depends on.
	 */
	event->hw.idx = __fls(pmu.core[per_cpu(pmu_cpus, cpu).core_type].pmu.slots & GENERAL_SLOTS);
	perf_event_enable(event);
	guard->slot = READ_ONCE(event->hw.idx);
	if (READ_ONCE(event->state) != PERF_EVENT_STATE_ACTIVE || guard->slot < 0 ||
	    smp_call_function_single(cpu, read_global_ctrl, guard, true)) {
		perf_event_release_kernel(event);
		return false;
	}
	WRITE_ONCE(guard->event, event);
	return true;
}

void guard_destroy(unsigned int cpu)
{
	struct perf_event *event = xchg(&per_cpu(guards, cpu).event, NULL);

	if (event)
		perf_event_release_kernel(event);
}

u64 guard_slots(void)
{
	struct guard *guard = this_cpu_ptr(&guards);

	return guard->event ? BIT_ULL(guard->slot) | ~guard->enabled : 0;
}

bool guard_is_intact(void)
{
	struct guard *guard = this_cpu_ptr(&guards);

	if (!pmu.guarded)
		return true;
	return guard->event && guard->event->state == PERF_EVENT_STATE_ACTIVE &&
	       guard->event->hw.idx == guard->slot;
}
