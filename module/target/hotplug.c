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
	struct unit *unit;

	tell_siblings(id, 0);
	pmu_cpu_online();
	list_for_each_entry(unit, &this_local_cpu()->units, in_owner) {
		if (unit->set->shared)
			unit->set->shared->came_online(unit);
	}
	local_irq_disable();
	this_local_cpu()->clock_scale = pmu_tick_scale();
	tick_online(this_local_cpu());
	this_local_cpu()->online = true;
	units_resume_here(this_local_cpu());
	local_irq_enable();
	return 0;
}

static int cpu_goes_offline(unsigned int id)
{
	local_irq_disable();
	units_halt_here(this_local_cpu());
	this_local_cpu()->online = false;
	local_irq_enable();
	pmu_cpu_offline();
	tell_siblings(id, 1);
	tick_offline(per_cpu_ptr(&local_cpus, id));
	return 0;
}

static void change_here(void *change)
{
	units_change_halted(change);
}

/* The TSC may stop, jump or run on during sleep, so meanwhile the kernel's clock times the units. */
static void suspend_cpu(struct local_cpu *cpu)
{
	pmu_cpu_suspend();
	cpu->asleep = true;
	cpu->clock_scale = 0;
}

static void resume_cpu(struct local_cpu *cpu)
{
	pmu_cpu_resume();
	cpu->asleep = false;
	cpu->clock_scale = pmu_tick_scale();
}

static void shut_cpu_down(struct local_cpu *cpu)
{
	pmu_cpu_shut_down();
}

static int device_suspends(struct device *device)
{
	on_each_cpu(change_here, suspend_cpu, true);
	return 0;
}

static int device_resumes(struct device *device)
{
	on_each_cpu(change_here, resume_cpu, true);
	return 0;
}

static int machine_shuts_down(struct notifier_block *block, unsigned long action, void *data)
{
	sets_lock();
	cpus_read_lock();
	on_each_cpu(change_here, shut_cpu_down, true);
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
