// SPDX-License-Identifier: GPL-2.0
/*
 * perf writes two registers only when it wants another value in them, and doesn't know that system
 * sleep clears them. A shared set would then count nothing on a fixed counter, or get PEBS records
 * of the wrong format. The other CPUs go offline for the sleep, so only the boot CPU's are put back.
 */
#include <linux/syscore_ops.h>

#include "x86/perf/sleep.h"
#include "x86/registers.h"

static struct cached_register {
	u32 msr;
	bool is_saved;
	u64 value;
} fixed_ctrl = { MSR_CORE_PERF_FIXED_CTR_CTRL }, pebs_format = { MSR_DATA_CFG };

static void save(struct cached_register *cached, bool exists)
{
	cached->is_saved = exists && !rdmsrq_safe(cached->msr, &cached->value);
}

static void restore(const struct cached_register *cached)
{
	if (cached->is_saved)
		wrmsrq_safe(cached->msr, cached->value);
}

/* These two run with one CPU online and interrupts off, so perf changes nothing between them. */
static int before_sleep(SYSCORE_ARGS)
{
	save(&fixed_ctrl, pmu.core[this_cpu_read(pmu_cpus.core_type)].pmu.slots & ~GENERAL_SLOTS);
	save(&pebs_format, pmu.pebs_format >= 4);
	return 0;
}

static void after_sleep(SYSCORE_ARGS)
{
	restore(&fixed_ctrl);
	restore(&pebs_format);
}

DEFINE_SYSCORE(sleep_hooks, .suspend = before_sleep, .resume = after_sleep);

void sleep_init(void)
{
	register_syscore(&sleep_hooks);
}

void sleep_exit(void)
{
	unregister_syscore(&sleep_hooks);
}
