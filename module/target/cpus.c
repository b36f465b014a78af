// SPDX-License-Identifier: GPL-2.0
/* The target that is some CPUs, with whatever runs on them. */
#include <linux/cpu.h>
#include <linux/ktime.h>
#include <linux/slab.h>

#include "core/lock.h"
#include "count/members.h"
#include "count/totals.h"
#include "count/unit.h"
#include "target/cpus.h"
#include "target/hooks.h"

#define MAX_MASK_BYTES 8192

struct counted_cpu {
	struct unit *unit;
	struct reading reading; /* from the last gather */
};

/* A set's target_data. */
struct counted_cpus {
	struct cpumask mask;
	struct total *totals;	  /* a row for each CPU in the mask */
	bool attached;		  /* sets_lock */
	bool wants_all;		  /* the mask is of the CPUs that were present */
	struct counted_cpu cpu[]; /* by CPU number */
};

static bool cpus_accepts(const struct perfctr_config *config)
{
	return !config->pid && (config->cpus || !config->cpus_size) &&
	       !(config->flags & (PERFCTR_SET_INHERIT | PERFCTR_SET_START_ON_EXEC)) &&
	       !(config->records & PERFCTR_RECORD_READS);
}

static int parse_mask(struct cpumask *cpus, const struct perfctr_config *config,
		      struct perfctr_refusal *refusal)
{
	unsigned int bits = config->cpus_size * BITS_PER_BYTE, cpu;
	unsigned long *mask;
	int err = 0;

	if (!config->cpus) {
		cpumask_copy(cpus, cpu_present_mask);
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
		cpumask_set_cpu(cpu, cpus);
	}
	bitmap_free(mask);
	if (!err && (cpu < bits || cpumask_empty(cpus))) {
		refusal->reason = PERFCTR_BAD_CPU;
		refusal->detail = cpu < bits ? (int)cpu : -1;
		err = -EINVAL;
	}
	return err;
}

static int alloc_units(struct set *set, struct counted_cpus *cpus)
{
	unsigned int nr = cpumask_weight(&cpus->mask);

	cpus->totals = kvcalloc(nr, set->nr_events * sizeof(struct total), GFP_KERNEL_ACCOUNT);
	if (!cpus->totals)
		return -ENOMEM;

	/* Backwards, so that the set lists them in order. */
	for (int id = nr_cpu_ids - 1; id >= 0; id--) {
		struct unit *unit;

		if (!cpumask_test_cpu(id, &cpus->mask))
			continue;
		unit = unit_alloc(set, GFP_KERNEL);
		if (!unit)
			return -ENOMEM;
		unit->cpu = id;
		unit->listed = true;
		cpus->cpu[id] = (struct counted_cpu){
			.unit = unit,
			.reading.row = { .id = id, .pid = -1 },
			.reading.totals = cpus->totals + --nr * set->nr_events,
		};
		raw_spin_lock_irq(&set->lock);
		members_add(set, unit);
		raw_spin_unlock_irq(&set->lock);
	}
	return 0;
}

static int cpus_prepare(struct attachment *at)
{
	struct counted_cpus *cpus = kvzalloc(struct_size(cpus, cpu, nr_cpu_ids),
					     GFP_KERNEL_ACCOUNT);

	if (!cpus)
		return -ENOMEM;
	at->set->target_data = cpus;
	at->set->cpus = &cpus->mask;
	cpus->wants_all = !at->config->cpus;
	return parse_mask(&cpus->mask, at->config, at->refusal) ?: alloc_units(at->set, cpus);
}

static void cpus_free(struct set *set)
{
	struct counted_cpus *cpus = set->target_data;

	if (cpus)
		kvfree(cpus->totals);
	kvfree(cpus);
}

static bool cpus_may_meet(const struct set *set, const struct set *other)
{
	return !other->target->counts_cpus || cpumask_intersects(set->cpus, other->cpus);
}

/* A thread's switches and migrations come from its preempt notifier, but a CPU has none. */
static unsigned int cpus_hooks(const struct set *set)
{
	bool follows_tasks = set_counts_completed_faults(set) || set->precise ||
			     set->reports_switches;

	return (follows_tasks || set->sources[SOURCE_SWITCHES] ? BIT(HOOK_SWITCH) : 0) |
	       (set->sources[SOURCE_MIGRATIONS] ? BIT(HOOK_MIGRATE) : 0);
}

struct cpu_call {
	struct counted_cpus *cpus;
	unit_fn *fn;
	void *arg;
};

static void call_on_this_cpu(void *data)
{
	struct cpu_call *call = data;

	call->fn(this_local_cpu(), call->cpus->cpu[smp_processor_id()].unit, call->arg);
}

/* On all the online CPUs at once. */
static void cpus_call_each(struct set *set, struct unit *first, unit_fn *fn, void *arg)
{
	struct cpu_call call = { set->target_data, fn, arg };
	unsigned int id;

	cpus_read_lock();
	/* A CPU that has been plugged in since has no unit. */
	if (call.cpus->wants_all && !cpumask_subset(cpu_present_mask, set->cpus))
		WRITE_ONCE(set->incomplete, true);
	on_each_cpu_mask(set->cpus, call_on_this_cpu, &call, true);
	if (!cpumask_subset(set->cpus, cpu_online_mask)) {
		for_each_cpu(id, set->cpus) {
			if (!cpu_online(id))
				fn(NULL, call.cpus->cpu[id].unit, arg);
		}
	}
	cpus_read_unlock();
}

static void gather_cpu(struct local_cpu *cpu, struct unit *unit, void *cpus)
{
	struct reading *reading = &((struct counted_cpus *)cpus)->cpu[unit->cpu].reading;

	unit_get_totals(cpu, unit, reading->totals);
	reading->row.flags = cpu ? 0 : PERFCTR_ROW_GONE;
	reading->row.time = ktime_get_mono_fast_ns();
}

static int cpus_gather(struct set *set, struct unit *unit, visit_fn *visit, void *context)
{
	struct counted_cpus *cpus = set->target_data;

	cpus_call_each(set, unit, gather_cpu, cpus);
	list_for_each_entry_from(unit, &set->units, in_set) {
		int err = visit(context, &cpus->cpu[unit->cpu].reading);

		if (err)
			return err;
	}
	return 0;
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

/* Whether a CPU can take the set. A set that is being replaced doesn't count. */
static bool has_room(const struct set *set, unsigned int cpu)
{
	unsigned int nr = 0;
	struct unit *unit;

	assert_sets_locked();
	list_for_each_entry(unit, &per_cpu(local_cpus, cpu).units, in_owner)
		nr += unit->set->handle != set->handle;
	return nr < PERFCTR_MAX_SETS;
}

static int cpus_attach(struct attachment *at)
{
	struct counted_cpus *cpus = at->set->target_data;
	unsigned int id;

	for_each_cpu(id, &cpus->mask) {
		if (!has_room(at->set, id)) {
			at->refusal->reason = PERFCTR_TOO_MANY_SETS;
			return -EMFILE;
		}
		unit_init_counts(cpus->cpu[id].unit, NULL);
	}
	cpus_call_each(at->set, NULL, join_cpu, NULL);
	cpus->attached = true;
	return 0;
}

static void cpus_detach(struct set *set)
{
	struct counted_cpus *cpus = set->target_data;

	if (!cpus || !cpus->attached)
		return;
	sets_lock();
	cpus_call_each(set, NULL, leave_cpu, NULL);
	sets_unlock();
	WRITE_ONCE(set->nr_attached, 0);
}

const struct target_ops cpus_target = {
	.accepts = cpus_accepts,
	.prepare = cpus_prepare,
	.may_meet = cpus_may_meet,
	.hooks = cpus_hooks,
	.attach = cpus_attach,
	.call_each = cpus_call_each,
	.gather = cpus_gather,
	.detach = cpus_detach,
	.free = cpus_free,
	.counts_cpus = true,
};
