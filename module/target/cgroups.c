// SPDX-License-Identifier: GPL-2.0
/* The target that is some cgroups. It is a set of CPUs, whose counts cgroup_rows.c shares out. */
#include <linux/ktime.h>
#include <linux/slab.h>

#include "core/lock.h"
#include "target/cgroup_rows.h"
#include "target/cgroups.h"
#include "target/cpus.h"
#include "target/hooks.h"

static size_t share_size(const struct set *set)
{
	return struct_size((struct share *)NULL, event, set->nr_events);
}

static void *alloc_shares(const struct set *set)
{
	return kvcalloc(cpumask_weight(set->cpus), L1_CACHE_ALIGN(share_size(set)),
			GFP_KERNEL_ACCOUNT);
}

static struct share *share_on(const struct set *set, void *shares, unsigned int cpu)
{
	return share_of(shares, per_cpu_ptr(set->cgroups->cpus, cpu));
}

/* A sample's values would be the whole CPU's. */
static bool cgroups_accepts(const struct perfctr_config *config)
{
	return cpus_target.accepts(config) && !(config->sample_type & PERFCTR_SAMPLE_READ);
}

static int cgroups_prepare(struct attachment *at)
{
	struct cgroup_rows *rows = kvzalloc(sizeof(*rows), GFP_KERNEL_ACCOUNT);
	struct set *set = at->set;
	struct unit *unit;
	size_t nr = 0;
	int err;

	if (!rows)
		return -ENOMEM;
	set->cgroups = rows;
	rows->set = set;
	idr_init(&rows->by_id);
	err = cpus_target.prepare(at);
	if (err)
		return err;
	rows->cpus = alloc_percpu_gfp(struct cgroup_cpu, GFP_KERNEL_ACCOUNT);
	rows->settled = alloc_shares(set);
	rows->total.shares = alloc_shares(set);
	if (!rows->cpus || !rows->settled || !rows->total.shares)
		return -ENOMEM;
	list_for_each_entry(unit, &set->units, in_set) {
		struct cgroup_cpu *cpu = per_cpu_ptr(rows->cpus, unit->cpu);

		cpu->offset = nr++ * L1_CACHE_ALIGN(share_size(set));
		seqcount_init(&cpu->writing);
		share_of(rows->total.shares, cpu)->counts = true;
		unit->ignores_task = true;
	}
	return 0;
}

static bool cgroups_may_meet(const struct set *set, const struct set *other)
{
	return cpus_target.may_meet(set, other);
}

static unsigned int cgroups_hooks(const struct set *set)
{
	return cpus_target.hooks(set) | BIT(HOOK_SWITCH) | BIT(HOOK_CGROUP_MOVE);
}

static int cgroups_attach(struct attachment *at)
{
	struct cgroup_rows *rows = at->set->cgroups;
	int err = cpus_target.attach(at);

	rows->watches_migrations = !err && at->set->sources[SOURCE_MIGRATIONS];
	if (rows->watches_migrations)
		cgroup_rows_watch_migrations(rows);
	return err;
}

static void cgroups_call_each(struct set *set, struct unit *first, unit_fn *fn, void *arg)
{
	cpus_target.call_each(set, first, fn, arg);
}

/* After the rows have changed. A new one, `arg`, counts from here on. */
static void take_up_rows(struct local_cpu *cpu, struct unit *unit, void *arg)
{
	struct cgroup_row *new = arg;

	cgroup_rows_settle(cpu, unit);
	if (new)
		share_on(unit->set, new->shares, unit->cpu)->counts = true;
	cgroup_rows_follow(cpu, unit, cpu ? current : NULL);
}

static void settle_here(struct local_cpu *cpu, struct unit *unit, void *unused)
{
	cgroup_rows_settle(cpu, unit);
}

static void add_share(const struct set *set, const struct share *share, unsigned int cpu,
		      struct total *totals)
{
	for (unsigned int event = 0; event < set->nr_events; event++) {
		u64 idle = clamp_t(s64, share->event[event].idle, 0, share->enabled);
		struct total *total = &totals[event];

		total->count += share->event[event].count;
		total->by_core[pmu_core_type_of(cpu)] += share->event[event].count;
		total->enabled += share->enabled;
		total->running += share->enabled - idle;
		total->partial |= share->partial >> event & 1;
		total->counted |= share->enabled > idle || share->event[event].count;
	}
}

/* `copy` is room for one share. */
static void sum_row(const struct cgroup_rows *rows, const struct cgroup_row *row,
		    struct share *copy, struct total *totals)
{
	const struct set *set = rows->set;
	unsigned int cpu, event, sequence;

	memset(totals, 0, set->nr_events * sizeof(*totals));
	for_each_cpu(cpu, set->cpus) {
		const seqcount_t *writing = &per_cpu_ptr(rows->cpus, cpu)->writing;

		do {
			sequence = raw_read_seqcount_begin(writing);
			memcpy(copy, share_on(set, row->shares, cpu), share_size(set));
		} while (read_seqcount_retry(writing, sequence));
		add_share(set, copy, cpu, totals);
	}
	for_each_bit(event, set->sources[SOURCE_MIGRATIONS]) {
		totals[event].count = atomic64_read(&row->migrations);
		memset(totals[event].by_core, 0, sizeof(totals[event].by_core));
	}
}

static int visit_row(struct set *set, const struct cgroup_row *row, int id, visit_fn *visit,
		     void *context)
{
	struct share *copy = kmalloc(share_size(set), GFP_KERNEL);
	struct reading reading = {
		.row = { id, -1,
			 row->cgroup && cgroup_is_removed(row->cgroup) ? PERFCTR_ROW_GONE : 0,
			 .time = ktime_get_mono_fast_ns() },
		.totals = set->gathered,
	};

	if (!copy)
		return -ENOMEM;
	sum_row(set->cgroups, row, copy, reading.totals);
	kfree(copy);
	return visit(context, &reading);
}

struct visitor {
	const struct set *set;
	visit_fn *visit;
	void *context;
};

/* Of a CPU's own figures, only what became of its samples belongs to the cgroups' total. */
static int visit_samples(void *context, const struct reading *reading)
{
	const struct visitor *visitor = context;

	for (unsigned int event = 0; event < visitor->set->nr_events; event++) {
		struct total *total = &reading->totals[event];

		*total = (struct total){ .samples = total->samples,
					 .lost = total->lost,
					 .throttled = total->throttled };
	}
	return visitor->visit(visitor->context, reading);
}

static int cgroups_gather(struct set *set, struct unit *first, visit_fn *visit, void *context)
{
	struct visitor visitor = { set, visit, context };
	int err = set->sampling ? cpus_target.gather(set, first, visit_samples, &visitor) : 0;

	cgroups_call_each(set, NULL, settle_here, NULL);
	return err ?: visit_row(set, &set->cgroups->total, -1, visit, context);
}

static int cgroups_gather_targets(struct set *set, visit_fn *visit, void *context)
{
	struct cgroup_row *row;
	int id, err;

	cgroups_call_each(set, NULL, settle_here, NULL);
	idr_for_each_entry(&set->cgroups->by_id, row, id) {
		err = visit_row(set, row, id, visit, context);
		if (err)
			return err;
		cond_resched();
	}
	return 0;
}

static void zero_share(const struct set *set, struct cgroup_row *row, unsigned int cpu)
{
	struct share *share = share_on(set, row->shares, cpu);

	memset(share, 0, share_size(set));
	share->counts = true;
}

/* The unit has just gone back to zero, and the shares may have had a negative slice since. */
static void zero_shares(struct local_cpu *cpu, struct unit *unit, void *unused)
{
	struct cgroup_rows *rows = unit->set->cgroups;
	struct cgroup_row *row;
	unsigned int bucket;

	memset(share_on(unit->set, rows->settled, unit->cpu), 0, share_size(unit->set));
	cgroup_rows_settle(cpu, unit);
	hash_for_each(rows->table, bucket, row, in_table)
		zero_share(unit->set, row, unit->cpu);
	zero_share(unit->set, &rows->total, unit->cpu);
}

static void cgroups_reset(struct set *set)
{
	struct cgroup_row *row;
	int id;

	cgroups_call_each(set, NULL, zero_shares, NULL);
	idr_for_each_entry(&set->cgroups->by_id, row, id)
		atomic64_set(&row->migrations, 0);
	atomic64_set(&set->cgroups->total.migrations, 0);
}

static void free_row(struct cgroup_row *row)
{
	cgroup_put(row->cgroup);
	kvfree(row->shares);
	kfree(row);
}

static void free_row_after_grace(struct rcu_head *rcu)
{
	free_row(container_of(rcu, struct cgroup_row, rcu));
}

/* Returns the row's id. */
static int list_row(struct cgroup_rows *rows, struct cgroup_row *row)
{
	int id;

	if (cgroup_rows_find(rows, row->cgroup))
		return -EEXIST;
	if (rows->nr == PERFCTR_MAX_CGROUPS)
		return -E2BIG;
	row->shares = alloc_shares(rows->set);
	id = row->shares ? idr_alloc_cyclic(&rows->by_id, row, 0, 0, GFP_KERNEL_ACCOUNT) : -ENOMEM;
	if (id < 0)
		return id;
	hash_add_rcu(rows->table, &row->in_table, (unsigned long)row->cgroup);
	rows->nr++;
	return id;
}

int cgroups_add(struct set *set, unsigned int fd)
{
	struct cgroup_row *row;
	struct cgroup *cgroup;
	int id;

	if (!set->cgroups)
		return -EINVAL;
	if (set->detached)
		return -ENODATA;
	cgroup = cgroup_get_from_fd(fd);
	if (IS_ERR(cgroup))
		return PTR_ERR(cgroup);
	row = kzalloc(sizeof(*row), GFP_KERNEL_ACCOUNT);
	if (!row) {
		cgroup_put(cgroup);
		return -ENOMEM;
	}
	row->cgroup = cgroup;
	id = list_row(set->cgroups, row);
	if (id < 0)
		free_row(row);
	else
		cgroups_call_each(set, NULL, take_up_rows, row);
	return id;
}

int cgroups_remove(struct set *set, unsigned long id)
{
	struct cgroup_row *row;

	if (!set->cgroups)
		return -EINVAL;
	row = idr_remove(&set->cgroups->by_id, id);
	if (!row)
		return -ENOENT;
	hash_del_rcu(&row->in_table);
	set->cgroups->nr--;
	cgroups_call_each(set, NULL, take_up_rows, NULL);
	call_rcu(&row->rcu, free_row_after_grace);
	return 0;
}

static void cgroups_detach(struct set *set)
{
	struct cgroup_rows *rows = set->cgroups;

	cpus_target.detach(set);
	if (!rows || !rows->watches_migrations)
		return;
	sets_lock();
	cgroup_rows_unwatch_migrations(rows);
	sets_unlock();
	synchronize_rcu();
}

static void cgroups_free(struct set *set)
{
	struct cgroup_rows *rows = set->cgroups;
	struct cgroup_row *row;
	int id;

	cpus_target.free(set);
	if (!rows)
		return;
	idr_for_each_entry(&rows->by_id, row, id)
		free_row(row);
	idr_destroy(&rows->by_id);
	kvfree(rows->total.shares);
	kvfree(rows->settled);
	free_percpu(rows->cpus);
	kvfree(rows);
}

const struct target_ops cgroups_target = {
	.accepts = cgroups_accepts,
	.prepare = cgroups_prepare,
	.may_meet = cgroups_may_meet,
	.hooks = cgroups_hooks,
	.attach = cgroups_attach,
	.call_each = cgroups_call_each,
	.gather = cgroups_gather,
	.gather_targets = cgroups_gather_targets,
	.reset = cgroups_reset,
	.detach = cgroups_detach,
	.free = cgroups_free,
	.counts_cpus = true,
};
