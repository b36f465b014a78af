// SPDX-License-Identifier: GPL-2.0
/*
 * With PREEMPT_RT the fork probe may not call the allocator at all, so there each inheriting set
 * keeps a stock of units and threads, which a worker refills.
 */
#include <linux/slab.h>

#include "count/unit.h"
#include "target/spares.h"
#include "target/thread.h"

#define NR_SPARES 64

/* The arrays are guarded by set.lock. */
struct spares {
	struct set *set;
	struct work_struct refill;
	unsigned int nr_units, nr_threads;
	struct unit *unit[NR_SPARES];
	struct thread *thread[NR_SPARES];
};

/* Only one caller adds at a time, so a place that was free stays free. */
static int stock_up(struct spares *spares)
{
	struct set *set = spares->set;

	while (READ_ONCE(spares->nr_units) < NR_SPARES) {
		bool needs_thread = READ_ONCE(spares->nr_threads) < NR_SPARES;
		struct thread *thread = needs_thread ? thread_alloc(GFP_KERNEL) : NULL;
		struct unit *unit = unit_alloc(set, GFP_KERNEL);

		if (!unit || (needs_thread && !thread)) {
			kfree(unit);
			kfree(thread);
			return -ENOMEM;
		}
		raw_spin_lock_irq(&set->lock);
		spares->unit[spares->nr_units++] = unit;
		if (thread)
			spares->thread[spares->nr_threads++] = thread;
		raw_spin_unlock_irq(&set->lock);
	}
	return 0;
}

static void restock(struct work_struct *work)
{
	stock_up(container_of(work, struct spares, refill));
}

int spares_prepare(struct set *set)
{
	if (!IS_ENABLED(CONFIG_PREEMPT_RT) || !set_inherits(set))
		return 0;
	set->spares = kzalloc(sizeof(*set->spares), GFP_KERNEL_ACCOUNT);
	if (!set->spares)
		return -ENOMEM;
	set->spares->set = set;
	INIT_WORK(&set->spares->refill, restock);
	return stock_up(set->spares);
}

void spares_free(struct set *set)
{
	struct spares *spares = set->spares;

	if (!spares)
		return;
	cancel_work_sync(&spares->refill);
	while (spares->nr_units)
		kfree(spares->unit[--spares->nr_units]);
	while (spares->nr_threads)
		kfree(spares->thread[--spares->nr_threads]);
	kfree(spares);
}

static bool take_from_stock(struct set *set, struct unit **unit, struct thread **thread)
{
	struct spares *spares = set->spares;
	bool taken;

	raw_spin_lock(&set->lock);
	taken = spares->nr_units && (!thread || spares->nr_threads);
	if (taken) {
		*unit = spares->unit[--spares->nr_units];
		if (thread)
			*thread = spares->thread[--spares->nr_threads];
	}
	raw_spin_unlock(&set->lock);
	queue_work(system_highpri_wq, &spares->refill);
	return taken;
}

bool spares_take(struct set *set, struct unit **unit, struct thread **thread)
{
	lockdep_assert_irqs_disabled();
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		return take_from_stock(set, unit, thread);

	*unit = unit_alloc(set, GFP_ATOMIC | __GFP_NOWARN);
	if (!*unit || !thread)
		return *unit;
	*thread = thread_alloc(GFP_ATOMIC | __GFP_NOWARN);
	if (!*thread)
		kfree(*unit);
	return *thread;
}
