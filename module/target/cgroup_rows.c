// SPDX-License-Identifier: GPL-2.0
#include "core/lock.h"
#include "core/values.h"
#include "count/unit.h"
#include "target/cgroup_rows.h"

static LIST_HEAD(counting_migrations);

struct cgroup_row *cgroup_rows_find(struct cgroup_rows *rows, const struct cgroup *cgroup)
{
	struct cgroup_row *row;

	hash_for_each_possible_rcu(rows->table, row, in_table, (unsigned long)cgroup, true) {
		if (row->cgroup == cgroup)
			return row;
	}
	return NULL;
}

static __always_inline struct cgroup_row *innermost_row(struct cgroup_rows *rows,
							struct cgroup *cgroup)
{
	struct cgroup_row *row = NULL;

	while (cgroup && !(row = cgroup_rows_find(rows, cgroup)))
		cgroup = cgroup_parent(cgroup);
	return row;
}

/* A row, then each row above it, then the total. */
static __always_inline struct cgroup_row *next_row(struct cgroup_rows *rows, struct cgroup_row *row)
{
	if (row == &rows->total)
		return NULL;
	return innermost_row(rows, cgroup_parent(row->cgroup)) ?: &rows->total;
}

/* What the unit has counted since it was last settled. */
struct slice {
	u64 enabled;
	u64 count[PERFCTR_MAX_EVENTS];
};

static __always_inline void add_slice(struct share *share, const struct unit *unit,
				      const struct slice *slice)
{
	share->enabled += slice->enabled;
	share->partial |= unit->partial;
	for (unsigned int event = 0; event < unit->set->nr_events; event++)
		share->event[event].count += slice->count[event];
}

/* The same for the times without a counter, which few sets have. */
static noinline void settle_idle_times(struct unit *unit, u64 now)
{
	struct cgroup_rows *rows = unit->set->cgroups;
	struct cgroup_cpu *here = per_cpu_ptr(rows->cpus, unit->cpu);
	struct share *settled = share_of(rows->settled, here);
	unsigned int event;

	for_each_bit(event, unit->set->hardware) {
		u64 idle = unit_time(unit, now) - unit_running(unit, event, now) -
			   settled->event[event].idle;
		struct cgroup_row *row = here->running;

		settled->event[event].idle += idle;
		for (; row && idle; row = next_row(rows, row)) {
			struct share *share = share_of(row->shares, here);

			if (share->counts)
				share->event[event].idle += idle;
		}
	}
}

void cgroup_rows_settle(struct local_cpu *cpu, struct unit *unit)
{
	const struct set *set = unit->set;
	struct cgroup_rows *rows = set->cgroups;
	struct cgroup_cpu *here = per_cpu_ptr(rows->cpus, unit->cpu);
	struct share *settled = share_of(rows->settled, here);
	struct slice slice __uninitialized;
	u64 now = 0;

	unit_sync(cpu, unit);
	unit_peek(cpu, unit, slice.count);
	for (unsigned int event = 0; event < set->nr_events; event++) {
		slice.count[event] -= settled->event[event].count;
		settled->event[event].count += slice.count[event];
	}
	if (set->timed && unit->live)
		now = unit_clock();
	slice.enabled = unit_time(unit, unit->timed ? now : unit->since) - settled->enabled;
	settled->enabled += slice.enabled;

	raw_write_seqcount_begin(&here->writing);
	for (struct cgroup_row *row = here->running; row; row = next_row(rows, row)) {
		struct share *share = share_of(row->shares, here);

		if (likely(share->counts))
			add_slice(share, unit, &slice);
	}
	if (unlikely(set->timed && (set->multiplexed || unit->partial)))
		settle_idle_times(unit, now);
	raw_write_seqcount_end(&here->writing);
}

void cgroup_rows_follow(struct local_cpu *cpu, struct unit *unit, struct task_struct *task)
{
	struct cgroup_rows *rows = unit->set->cgroups;
	struct cgroup_cpu *here = per_cpu_ptr(rows->cpus, unit->cpu);
	struct cgroup_row *row = task ? innermost_row(rows, task_cgroup_v2(task)) : NULL;

	if (row == here->running)
		return;
	cgroup_rows_settle(cpu, unit);
	here->running = row;
	WRITE_ONCE(unit->ignores_task, !row);
}

void cgroup_rows_count_migration(struct task_struct *task, unsigned int to)
{
	struct cgroup_rows *rows;

	rcu_read_lock();
	list_for_each_entry_rcu(rows, &counting_migrations, in_counting_migrations) {
		struct cgroup_row *row;

		if (!READ_ONCE(rows->set->started) || !cpumask_test_cpu(to, rows->set->cpus))
			continue;
		for (row = innermost_row(rows, task_cgroup_v2(task)); row;
		     row = next_row(rows, row))
			atomic64_inc(&row->migrations);
	}
	rcu_read_unlock();
}

void cgroup_rows_watch_migrations(struct cgroup_rows *rows)
{
	assert_sets_locked();
	list_add_rcu(&rows->in_counting_migrations, &counting_migrations);
}

void cgroup_rows_unwatch_migrations(struct cgroup_rows *rows)
{
	assert_sets_locked();
	list_del_rcu(&rows->in_counting_migrations);
}
