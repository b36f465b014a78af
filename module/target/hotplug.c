// SPDX-License-Identifier: GPL-2.0
/* CPUs that go away and come back: hotplug, system sleep and shutdown. */
#include <linux/cpu.h>
#include <linux/pm_domain.h>
#include <linux/reboot.h>

#include "core/lock.h"
#include "count/tick.h"
#include "count/unit.h"
#include "target/hotplug.h"

static enum cpuhp_state hotplug_state;

/* The units that are halted here stay started. */
static void halt_all(struct local_cpu *cpu)
{
	struct unit *unit;

	lockdep_assert_irqs_disabled();
	for_each_unit_here(unit, cpu) {
		if (unit->live)
			unit_halt(cpu, unit);
	}
}

static void resume_all(struct local_cpu *cpu)
{
	struct unit *unit;

	lockdep_assert_irqs_disabled();
	for_each_unit_here(unit, cpu) {
		if (unit->started)
			unit_resume(cpu, unit);
		else
			page_publish(cpu, unit);
	}
}

static void note_sibling(void *has_sibling)
{
	struct local_cpu *cpu = this_local_cpu();
	struct unit *unit;

	cpu->pmu->has_sibling = *(bool *)has_sibling;
	for_each_unit_here(unit, cpu) {
		if (unit->live && unit->set->plans && unit->set->plans->needs_whole_core)
			unit_reload(cpu, unit);
	}
}

/* Tells each thread of the core whether it has a sibling, once `leaving` of them have gone. */
static void tell_siblings(unsigned int id, unsigned int leaving)
{
	const struct cpumask *core = topology_sibling_cpumask(id);
	bool has_sibling = cpumask_weight(core) - leaving > 1;

	on_each_cpu_mask(core, note_sibling, &has_sibling, true);
}

/*
 * The scheduler uses a CPU only after cpu_came_online(). Before 5.11 it may still run a monitored
 * thread after cpu_goes_offline(), and that thread's counts are then marked partial.
 */
static int cpu_came_online(unsigned int id)
{
	tell_siblings(id, 0);
	pmu_cpu_online();
	local_irq_disable();
	tick_online(this_local_cpu());
	resume_all(this_local_cpu());
	local_irq_enable();
	return 0;
}

static int cpu_goes_offline(unsigned int id)
{
	local_irq_disable();
	halt_all(this_local_cpu());
	local_irq_enable();
	pmu_cpu_offline();
	tell_siblings(id, 1);
	tick_offline(per_cpu_ptr(&local_cpus, id));
	return 0;
}

/* Software events go on afterwards, and the state page shows what the registers then hold. */
static void change_pmu_here(void *change)
{
	struct local_cpu *cpu = this_local_cpu();

	halt_all(cpu);
	((void (*)(void))change)();
	resume_all(cpu);
}

static int device_suspends(struct device *device)
{
	on_each_cpu(change_pmu_here, pmu_cpu_suspend, true);
	return 0;
}

static int device_resumes(struct device *device)
{
	on_each_cpu(change_pmu_here, pmu_cpu_resume, true);
	return 0;
}

static int machine_shuts_down(struct notifier_block *block, unsigned long action, void *data)
{
	sets_lock();
	cpus_read_lock();
	on_each_cpu(change_pmu_here, pmu_cpu_shut_down, true);
	cpus_read_unlock();
	sets_unlock();
	return NOTIFY_DONE;
}

static struct notifier_block reboot_notifier = { .notifier_call = machine_shuts_down };

static struct dev_pm_domain sleep_domain = {
	.ops.suspend = device_suspends,
	.ops.freeze = device_suspends,
	.ops.resume = device_resumes,
	.ops.thaw = device_resumes,
	.ops.restore = device_resumes,
};

/* A PM notifier would come after the tasks are thawed, and they would run on cleared counters. */
void hotplug_follow_sleep(struct device *device)
{
	dev_pm_domain_set(device, &sleep_domain);
}

int hotplug_init(void)
{
	unsigned int id;
	int state;

	for_each_possible_cpu(id) {
		struct local_cpu *cpu = per_cpu_ptr(&local_cpus, id);

		cpu->pmu = per_cpu_ptr(&pmu_cpus, id);
		INIT_LIST_HEAD(&cpu->units);
	}
	state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "perfctr:online", cpu_came_online,
				  cpu_goes_offline);
	if (state < 0)
		return state;
	hotplug_state = state;
	register_reboot_notifier(&reboot_notifier);
	return 0;
}

void hotplug_exit(void)
{
	unregister_reboot_notifier(&reboot_notifier);
	cpuhp_remove_state(hotplug_state);
}
