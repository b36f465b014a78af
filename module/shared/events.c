// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/slab.h>

#include "core/target.h"
#include "count/members.h"
#include "shared/events.h"
#include "shared/overflow.h"
#include "target/thread.h"

/* Threads that come faster than this catches them have no perf events, and are marked partial. */
#define MAX_PASSES 8

static void describe_event(struct shared_event *ours, const struct perfctr_event *event)
{
	const struct set *set = ours->shared->set;
	struct perf_event_attr *attr = &ours->attr;
	int flags = pmu_describe_to_perf(event, ours->core_type, attr);

	if (flags < 0)
		return;
	attr->size = sizeof(*attr);
	attr->exclude_user = !(event->flags & PERFCTR_EVENT_USER);
	attr->exclude_kernel = !(event->flags & PERFCTR_EVENT_KERNEL);
	attr->inherit = set_inherits(set);
	if (attr->inherit && !(set->flags & PERFCTR_SET_INHERIT_PROCESSES))
		perf_inherit_only_threads(attr);
	attr->sample_period = event->period ?: attr->sample_period;
	attr->freq = !!(event->flags & PERFCTR_EVENT_FREQUENCY);

	/* Without this, perf would gather PEBS records for a ring that doesn't exist. */
	attr->wakeup_events = 1;
	ours->has_memory_data = flags & (HW_LOAD_LATENCY | HW_STORE);
	if (ours->has_memory_data)
		attr->sample_type = PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC;
}

static struct shared_set *shared_alloc(struct set *set, const struct perfctr_event *events)
{
	size_t cpu_size = struct_size((struct shared_cpu *)NULL, reading, set->nr_events);
	struct shared_set *shared;
	unsigned int type, index;

	shared = kvzalloc(struct_size(shared, event, PERFCTR_MAX_CORE_TYPES * set->nr_events),
			  GFP_KERNEL_ACCOUNT);
	if (!shared)
		return NULL;
	shared->cpus = __alloc_percpu_gfp(cpu_size, sizeof(u64), GFP_KERNEL_ACCOUNT);
	if (!shared->cpus) {
		kvfree(shared);
		return NULL;
	}
	shared->set = set;
	roots_open(&shared->roots, set_inherits(set));
	for_each_bit(type, pmu_core_types()) {
		for_each_bit(index, set->hardware & ~set->plans->absent[type]) {
			struct shared_event *ours = &shared->event[type * set->nr_events + index];

			*ours = (struct shared_event){ shared, .index = index, .core_type = type };
			describe_event(ours, &events[index]);
		}
	}
	return shared;
}

/* NULL if there is nothing to count: the core type lacks the event, or the target is gone. */
static struct perf_event *create_event(struct shared_event *ours, int cpu, struct task_struct *task,
				       struct perfctr_refusal *refusal)
{
	struct perf_event_attr attr = ours->attr;
	struct perf_event *event;

	if (!attr.size)
		return NULL;
	event = pmu_create_perf_event(&attr, cpu, task, shared_overflow, ours);
	if (!IS_ERR(event) || PTR_ERR(event) == -ENOMEM)
		return event;
	if (PTR_ERR(event) == -ESRCH)
		return NULL;
	*refusal = (struct perfctr_refusal){ PERFCTR_PERF_REFUSED, ours->index, -PTR_ERR(event) };
	return event;
}

static int open_on_task(struct shared_set *shared, struct task_struct *task,
			struct perfctr_refusal *refusal)
{
	for (unsigned int i = 0; i < PERFCTR_MAX_CORE_TYPES * shared->set->nr_events; i++) {
		struct shared_event *ours = &shared->event[i];
		struct perf_event *event;
		int err;

		if (!core_type_is_online(ours->core_type))
			continue;
		event = create_event(ours, -1, task, refusal);

		/* That is also perf's answer if the core type has gone offline meanwhile. */
		if (event == ERR_PTR(-ENOMEM) && !core_type_is_online(ours->core_type))
			continue;
		if (IS_ERR(event))
			return PTR_ERR(event);
		err = event ? roots_add(&shared->roots, event, ours->core_type) : 0;
		if (err)
			return err;
	}
	return 0;
}

static void get_bare_task(struct local_cpu *cpu, struct unit *unit, void *task)
{
	if (unit->task && !unit->has_perf_events)
		*(struct task_struct **)task = get_task_struct(unit->task);
}

static void note_events(struct local_cpu *cpu, struct unit *unit, void *unused)
{
	unit->has_perf_events = true;
}

/* Returns how many threads it has given events to, or an errno. */
static int open_on_bare_tasks(struct shared_set *shared, struct perfctr_refusal *refusal)
{
	struct set *set = shared->set;
	int nr = 0, err = 0;
	struct unit *unit;

	raw_spin_lock_irq(&set->lock);
	unit = members_begin_walk(set);
	list_for_each_entry_from(unit, &set->units, in_set) {
		struct task_struct *task = NULL;

		thread_call(unit, get_bare_task, &task);
		if (!task)
			continue;
		err = fatal_signal_pending(current) ? -EINTR : open_on_task(shared, task, refusal);
		put_task_struct(task);
		if (err)
			break;
		thread_call(unit, note_events, NULL);
		nr++;
	}
	members_end_walk(set);
	return err ?: nr;
}

static void close_on_cpu(struct shared_set *shared, unsigned int cpu)
{
	struct shared_cpu *there = per_cpu_ptr(shared->cpus, cpu);
	unsigned int index;

	for_each_bit(index, shared->set->hardware) {
		struct perf_event *event = xchg(&there->reading[index].cpu_event, NULL);

		if (event)
			perf_event_release_kernel(event);
	}
}

static int open_on_cpu(struct shared_set *shared, unsigned int cpu, struct perfctr_refusal *refusal)
{
	struct shared_event *first = &shared->event[pmu_core_type_of(cpu) * shared->set->nr_events];
	struct shared_cpu *there = per_cpu_ptr(shared->cpus, cpu);
	unsigned int index;

	close_on_cpu(shared, cpu);
	for_each_bit(index, shared->set->hardware) {
		struct perf_event *event = create_event(&first[index], cpu, NULL, refusal);

		if (IS_ERR(event))
			return PTR_ERR(event);
		WRITE_ONCE(there->reading[index].cpu_event, event);
	}
	return 0;
}

static int open_on_cpus(struct shared_set *shared, struct perfctr_refusal *refusal)
{
	unsigned int cpu;
	int err = 0;

	cpus_read_lock();
	for_each_cpu_and(cpu, shared->set->cpus, cpu_online_mask)
		err = err ?: open_on_cpu(shared, cpu, refusal);
	cpus_read_unlock();
	return err;
}

int shared_open(struct set *set, const struct perfctr_event *events,
		struct perfctr_refusal *refusal)
{
	struct shared_set *shared = shared_alloc(set, events);
	int nr = 1;

	if (!shared)
		return -ENOMEM;
	if (set->precise & set->hardware)
		pmu_prepare_perf_for_pebs();
	smp_store_release(&set->shared_set, shared); /* pairs with the acquires in shared/ */
	if (set->target->counts_cpus)
		return open_on_cpus(shared, refusal);
	for (int pass = 0; pass < MAX_PASSES && nr > 0; pass++)
		nr = open_on_bare_tasks(shared, refusal);
	return min(nr, 0);
}

void shared_keep_counters(struct set *set, bool keep)
{
	struct shared_set *shared = set->shared_set;
	unsigned int cpu, index;

	if (!shared)
		return;
	roots_switch(&shared->roots, keep);
	if (!set->target->counts_cpus)
		return;
	cpus_read_lock();
	for_each_cpu_and(cpu, set->cpus, cpu_online_mask) {
		for_each_bit(index, set->hardware)
			switch_event(per_cpu_ptr(shared->cpus, cpu)->reading[index].cpu_event,
				     keep);
	}
	cpus_read_unlock();
}

/* An event that perf refuses now has no counter, and is marked. */
void shared_cpu_online(struct unit *unit)
{
	struct shared_set *shared =
		smp_load_acquire(&unit->set->shared_set); /* see shared_open() */

	if (shared)
		open_on_cpu(shared, unit->cpu, &(struct perfctr_refusal){});
}

void shared_close(struct set *set)
{
	struct shared_set *shared = set->shared_set;
	unsigned int cpu;

	if (!shared)
		return;
	roots_close(&shared->roots);
	for_each_cpu(cpu, set->target->counts_cpus ? set->cpus : cpu_none_mask)
		close_on_cpu(shared, cpu);
	set->shared_set = NULL;
	free_percpu(shared->cpus);
	kvfree(shared);
}
