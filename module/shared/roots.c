// SPDX-License-Identifier: GPL-2.0
/*
 * perf can't copy an event whose core type has no CPU online, and then fails the fork. So inherited
 * sets give up that type's events before its last CPU goes. Later work there is marked as missing.
 *
 * Workers release them, because that takes locks that a user can hold, and inside which perf may
 * wait for the hotplug to end. The hotplug waits for the workers, but not for ever.
 */
#include <linux/cpu.h>
#include <linux/slab.h>

#include "shared/roots.h"
#include "x86/pmu.h"

#define PATIENCE (2 * HZ)

struct root {
	struct list_head in_events;
	struct perf_event *event;
	unsigned int core_type;
};

static DEFINE_SPINLOCK(inherited_lock);
static LIST_HEAD(inherited_roots);
static struct cpumask staying_cpus;

static struct workqueue_struct *queue;
static atomic_t nr_releasing;
static DECLARE_WAIT_QUEUE_HEAD(released);
static enum cpuhp_state hotplug_state;

bool core_type_is_online(unsigned int core_type)
{
	unsigned int cpu;

	for_each_cpu_and(cpu, &staying_cpus, cpu_online_mask) {
		if (pmu_core_type_of(cpu) == core_type)
			return true;
	}
	return false;
}

static void release_types(struct roots *roots, unsigned long core_types)
{
	struct root *root, *next;

	mutex_lock(&roots->lock);
	list_for_each_entry_safe(root, next, &roots->events, in_events) {
		if (!(core_types & BIT(root->core_type)))
			continue;
		list_del(&root->in_events);
		perf_event_release_kernel(root->event);
		kfree(root);
	}
	mutex_unlock(&roots->lock);
}

static void release_lost_types(struct work_struct *work)
{
	struct roots *roots = container_of(work, struct roots, release);

	release_types(roots, READ_ONCE(roots->lost_types));
	if (atomic_dec_and_test(&nr_releasing))
		wake_up(&released);
}

void roots_open(struct roots *roots, bool inherited)
{
	mutex_init(&roots->lock);
	INIT_LIST_HEAD(&roots->events);
	INIT_LIST_HEAD(&roots->in_inherited);
	INIT_WORK(&roots->release, release_lost_types);
	if (!inherited)
		return;
	spin_lock(&inherited_lock);
	list_add(&roots->in_inherited, &inherited_roots);
	spin_unlock(&inherited_lock);
}

void roots_close(struct roots *roots)
{
	/* First, so that a core type that goes meanwhile waits for this. */
	release_types(roots, ~0UL);
	spin_lock(&inherited_lock);
	list_del(&roots->in_inherited);
	spin_unlock(&inherited_lock);
	flush_work(&roots->release);
}

int roots_add(struct roots *roots, struct perf_event *event, unsigned int core_type)
{
	struct root *root = kmalloc(sizeof(*root), GFP_KERNEL_ACCOUNT);
	bool is_kept;

	mutex_lock(&roots->lock);
	is_kept = root && !test_bit(core_type, &roots->lost_types);
	if (is_kept) {
		*root = (struct root){ .event = event, .core_type = core_type };
		list_add(&root->in_events, &roots->events);
	} else {
		perf_event_release_kernel(event);
		kfree(root);
	}
	mutex_unlock(&roots->lock);
	return root ? 0 : -ENOMEM;
}

void roots_switch(struct roots *roots, bool on)
{
	struct root *root;

	mutex_lock(&roots->lock);
	list_for_each_entry(root, &roots->events, in_events)
		switch_event(root->event, on);
	mutex_unlock(&roots->lock);
}

static int cpu_came_online(unsigned int cpu)
{
	cpumask_set_cpu(cpu, &staying_cpus);
	return 0;
}

static int cpu_goes_offline(unsigned int cpu)
{
	unsigned int core_type = pmu_core_type_of(cpu);
	struct roots *roots;

	/* In a suspend, the CPU is back before anyone can fork. */
	if (cpuhp_tasks_frozen)
		return 0;
	cpumask_clear_cpu(cpu, &staying_cpus);
	if (core_type_is_online(core_type))
		return 0;

	spin_lock(&inherited_lock);
	list_for_each_entry(roots, &inherited_roots, in_inherited) {
		set_bit(core_type, &roots->lost_types);
		atomic_inc(&nr_releasing);
		if (!queue_work(queue, &roots->release))
			atomic_dec(&nr_releasing);
	}
	spin_unlock(&inherited_lock);
	if (!wait_event_timeout(released, !atomic_read(&nr_releasing), PATIENCE))
		pr_notice(
			"perfctr: some counted tasks can't fork until perf has released their events for CPU %u\n",
			cpu);
	return 0;
}

int roots_init(void)
{
	int state;

	queue = alloc_workqueue("perfctr-roots", WQ_UNBOUND, 0);
	if (!queue)
		return -ENOMEM;
	state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "perfctr/roots:online", cpu_came_online,
				  cpu_goes_offline);
	if (state < 0)
		destroy_workqueue(queue);
	hotplug_state = state;
	return min(state, 0);
}

void roots_exit(void)
{
	cpuhp_remove_state_nocalls(hotplug_state);
	destroy_workqueue(queue);
}
