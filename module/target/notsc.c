// SPDX-License-Identifier: GPL-2.0
/* After PR_SET_TSC, a thread's state pages must stop asking it to execute RDTSC. */
#include <linux/kprobes.h>

#include "output/page.h"
#include "target/notsc.h"

static bool hooked;

static int tsc_mode_changed(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct local_cpu *cpu;
	unsigned long flags;
	struct unit *unit;

	local_irq_save(flags);
	cpu = this_local_cpu();
	for_each_unit_here(unit, cpu)
		page_publish(cpu, unit);
	local_irq_restore(flags);
	return 0;
}

static struct kretprobe probe = { .kp.symbol_name = "set_tsc_mode", .handler = tsc_mode_changed };

void notsc_init(void)
{
	hooked = !register_kretprobe(&probe);
}

void notsc_exit(void)
{
	if (hooked)
		unregister_kretprobe(&probe);
}
