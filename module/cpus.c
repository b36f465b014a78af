// SPDX-License-Identifier: GPL-2.0
/* Sets that count CPUs, and CPUs that go away and come back. */
#include <linux/cpu.h>
#include <linux/pm_domain.h>
#include <linux/reboot.h>
#include <linux/slab.h>

#include "cpus.h"
#include "state.h"
#include "thread.h"

#define MAX_MASK_BYTES 8192

static enum cpuhp_state hotplug_state;

int cpus_parse(struct set *set, const struct perfctr_config *config,
	       struct perfctr_refusal *refusal)
{
	unsigned int bits = config->cpus_size * BITS_PER_BYTE, cpu;
	unsigned long *mask;
	int err = 0;

	if (!zalloc_cpumask_var(&set->cpus, GFP_KERNEL_ACCOUNT))
		return -ENOMEM;
	if (!config->cpus) {
		cpumask_copy(set->cpus, cpu_present_mask);
		return 0;
	}
	if (config->cpus_size > MAX_MASK_BYTES) {
		refusal->reason = PERFCTR_BAD_REQUEST;
		return -EINVAL;
	}
	mask = bitmap_zalloc(bits, GFP_KERNEL);
	if (!mask)
		return -ENOMEM;
	if (copy_from_user(mask, u64_to_user_ptr(config->cpus), config->cpus_size))
		err = -EFAULT;
	for (cpu = 0; !err && cpu < bits; cpu++) {
		if (!test_bit(cpu, mask))
			continue;
		if (cpu >= nr_cpu_ids || !cpu_possible(cpu))
			break;
		cpumask_set_cpu(cpu, set->cpus);
	}
	bitmap_free(mask);
	if (!err && (cpu < bits || cpumask_empty(set->cpus))) {
		refusal->reason = PERFCTR_BAD_CPU;
		refusal->detail = cpu < bits ? (int)cpu : -1;
		err = -EINVAL;
	}
	return err;
}

void cpus_free(struct set *set)
{
	if (set->target != PERFCTR_TARGET_CPUS)
		return;
	kvfree(set->cpu_units);
	kvfree(set->cpu_rows);
	free_cpumask_var(set->cpus);
}

struct cpu_call {
	struct set *set;
	unit_fn *fn;
	void *arg;
};

static void call_on_this_cpu(void *data)
{
	struct cpu_call *call = data;

	call->fn(this_local_cpu(), call->set->cpu_units[smp_processor_id()], call->arg);
}

void cpus_call(struct set *set, unit_fn *fn, void *arg)
{
	struct cpu_call call = { set, fn, arg };
	unsigned int cpu;

	cpus_read_lock();
	on_each_cpu_mask(set->cpus, call_on_this_cpu, &call, true);
	if (!cpumask_subset(set->cpus, cpu_online_mask)) {
		for_each_cpu(cpu, set->cpus) {
			if (!cpu_online(cpu))
				fn(NULL, set->cpu_units[cpu], arg);
		}
	}
	cpus_read_unlock();
}

static void join_cpu(struct local_cpu *cpu, struct unit *unit, void *unused)
{
	list_add_tail(&unit->in_owner, &per_cpu(local_cpus, unit->cpu).units);
}

static void leave_cpu(struct local_cpu *cpu, struct unit *unit, void *unused)
{
	if (unit->started)
		WRITE_ONCE(unit->set->incomplete, true);
	unit_stop(cpu, unit, NULL);
	list_del(&unit->in_owner);
}

/* The lists change under sets_lock alone. A set that is being replaced doesn't count. */
static bool has_room(const struct set *set, unsigned int cpu)
{
	unsigned int nr = 0;
	struct unit *unit;

	list_for_each_entry(unit, &per_cpu(local_cpus, cpu).units, in_owner)
		nr += unit->set->handle != set->handle;
	return nr < PERFCTR_MAX_SETS;
}

int cpus_prepare(struct set *set)
{
	unsigned int nr = cpumask_weight(set->cpus);

	set->cpu_units = kvcalloc(nr_cpu_ids, sizeof(*set->cpu_units), GFP_KERNEL_ACCOUNT);
	set->cpu_rows = kvcalloc(nr, set->nr_events * sizeof(struct total), GFP_KERNEL_ACCOUNT);
	if (!set->cpu_units || !set->cpu_rows)
		return -ENOMEM;

	/* Backwards, so that the set lists them in order. */
	for (int cpu = nr_cpu_ids - 1; cpu >= 0; cpu--) {
		struct unit *unit;

		if (!cpumask_test_cpu(cpu, set->cpus))
			continue;
		unit = unit_alloc(set, GFP_KERNEL);
		if (!unit)
			return -ENOMEM;
		unit->cpu = cpu;
		unit->listed = true;
		unit->row = set->cpu_rows + --nr * set->nr_events;
		set->cpu_units[cpu] = unit;
		members_add(set, unit); /* nobody else knows the set yet */
	}
	return 0;
}

int cpus_attach(struct set *set, struct perfctr_refusal *refusal)
{
	unsigned int cpu;

	for_each_cpu(cpu, set->cpus) {
		if (!has_room(set, cpu)) {
			refusal->reason = PERFCTR_TOO_MANY_SETS;
			return -EMFILE;
		}
		unit_init_counts(set->cpu_units[cpu], NULL);
	}
	cpus_call(set, join_cpu, NULL);
	return 0;
}

void cpus_detach(struct set *set)
{
	if (!list_empty(&set->in_sets))
		cpus_call(set, leave_cpu, NULL);
}

/* With interrupts off. The units that are halted here stay started. */
static void halt_all(struct local_cpu *cpu)
{
	struct unit *unit;

	for_each_unit_here(unit, cpu) {
		if (unit->live)
			unit_halt(cpu, unit);
	}
}

static void resume_all(struct local_cpu *cpu)
{
	struct unit *unit;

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

/* Tells each thread of the core whether it has company, once `leaving` of them have gone. */
static void tell_siblings(unsigned int id, unsigned int leaving)
{
	const struct cpumask *core = topology_sibling_cpumask(id);
	bool has_sibling = cpumask_weight(core) - leaving > 1;

	on_each_cpu_mask(core, note_sibling, &has_sibling, true);
}

/*
 * The scheduler uses a CPU only after the first of these two. Before 5.11 it may still run a
 * monitored thread after the second, whose counts are then marked partial.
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
