// SPDX-License-Identifier: GPL-2.0
/*
 * While the rdpmc setting is 0, perf can't be made to clear its dirty counters, but it will do so
 * as soon as someone raises the setting. In that one case a kretprobe shields our counts: it stops
 * every counter before perf's function and loads them again after it.
 */
#include <linux/kprobes.h>

#include "x86/perf/dirty.h"
#include "x86/perf/shield.h"
#include "x86/pmu.h"

static bool raised; /* changes with the lease */

/* Interrupts are off in both handlers. `data` holds one slot of each context that was running. */
static int stop_contexts(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct pmu_cpu *pc = this_cpu_ptr(&pmu_cpus);
	u64 *stopped = (u64 *)call->data;

	if (!this_cpu_xchg(dirty_may_exist, false))
		return 1;
	for (*stopped = 0; pc->active;) {
		unsigned int slot = __ffs64(pc->active);

		*stopped |= BIT_ULL(slot);
		pmu_stop(pc, pc->owner[slot].context);
	}
	return 0;
}

static int restart_contexts(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct pmu_cpu *pc = this_cpu_ptr(&pmu_cpus);
	unsigned int slot;

	pc->generation++;
	for_each_bit(slot, *(u64 *)call->data)
		pmu_start(pc, pc->owner[slot].context);
	return 0;
}

static struct kretprobe clearing;

bool shield_raise(void)
{
	unsigned int cpu;
	bool needed = false;
	int err;

	for_each_online_cpu(cpu)
		needed |= READ_ONCE(per_cpu(dirty_may_exist, cpu));
	if (!needed)
		return true;
	clearing = (struct kretprobe){
		.kp.symbol_name = "perf_clear_dirty_counters",
		.entry_handler = stop_contexts,
		.handler = restart_contexts,
		.data_size = sizeof(u64),
		.maxactive = 2 * num_possible_cpus(),
	};
	err = register_kretprobe(&clearing);
	WRITE_ONCE(raised, !err);
	return !err || err == -ENOENT; /* an older perf has no dirty counters */
}

void shield_lower(void)
{
	if (raised)
		unregister_kretprobe(&clearing);
	WRITE_ONCE(raised, false);
}

bool shield_is_raised(void)
{
	return READ_ONCE(raised);
}

bool shield_covers_this_cpu(void)
{
	return !this_cpu_read(dirty_may_exist) || READ_ONCE(raised);
}
