// SPDX-License-Identifier: GPL-2.0
/*
 * When KVM switches SVM on or off, perf enables every counter of AMD's PerfMonV2. Probes on both
 * ends of perf's two functions tell the CPU to expect that, so that it needn't check at each start
 * and stop. Without the probes it always checks.
 */
#include <linux/kprobes.h>

#include "count/unit.h"
#include "target/svm.h"

static bool hooked;

static void expect_restart(struct local_cpu *cpu)
{
	pmu_expect_restart(cpu->pmu);
}

static void end_restart(struct local_cpu *cpu)
{
	pmu_end_restart(cpu->pmu);
}

static int change_with_irqs_off(void (*change)(struct local_cpu *cpu))
{
	unsigned long flags;

	local_irq_save(flags);
	units_change_halted(change);
	local_irq_restore(flags);
	return 0;
}

static int switch_begins(struct kretprobe_instance *call, struct pt_regs *regs)
{
	return change_with_irqs_off(expect_restart);
}

static int switch_ends(struct kretprobe_instance *call, struct pt_regs *regs)
{
	return change_with_irqs_off(end_restart);
}

static struct kretprobe enabling = { .kp.symbol_name = "amd_pmu_enable_virt" };
static struct kretprobe disabling = { .kp.symbol_name = "amd_pmu_disable_virt" };
static struct kretprobe *probes[] = { &enabling, &disabling };

void svm_init(void)
{
	unsigned int id;

	if (!pmu_is_disturbed_by_svm())
		return;
	for (unsigned int i = 0; i < ARRAY_SIZE(probes); i++) {
		probes[i]->entry_handler = switch_begins;
		probes[i]->handler = switch_ends;
		probes[i]->maxactive = 2 * num_possible_cpus();
	}
	hooked = !register_kretprobes(probes, ARRAY_SIZE(probes));
	if (hooked)
		return;
	for_each_possible_cpu(id)
		pmu_expect_restart(per_cpu(local_cpus, id).pmu);
}

void svm_exit(void)
{
	if (hooked)
		unregister_kretprobes(probes, ARRAY_SIZE(probes));
}
