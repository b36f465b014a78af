// SPDX-License-Identifier: GPL-2.0
#include "count/members.h"
#include "count/totals.h"
#include "count/unit.h"

void members_add(struct set *set, struct unit *unit)
{
	lockdep_assert_held(&set->lock);
	unit->epoch = READ_ONCE(set->epoch);
	list_add(&unit->in_set, &set->units);
	set->nr_units++;
	WRITE_ONCE(set->nr_attached, set->nr_attached + 1);
}

/* Adds an exited unit to the set's sum of those, and frees it. No walk is under way. */
static void retire_unit(struct set *set, struct unit *unit)
{
	lockdep_assert_held(&set->lock);
	unit_add_totals(unit, set->exited);
	list_del(&unit->in_set);
	set->nr_units--;
	unit_free(unit);
}

void members_note_exit(struct unit *unit)
{
	struct set *set = unit->set;

	lockdep_assert_irqs_disabled();
	raw_spin_lock(&set->lock);
	smp_store_release(&unit->thread, NULL); /* pairs with thread_call() */
	if (!unit->listed && set->walking)
		list_add(&unit->in_owner, &set->to_retire);
	else if (!unit->listed)
		retire_unit(set, unit);
	WRITE_ONCE(set->nr_attached, set->nr_attached - 1);
	if (!set->nr_attached && !set->closing)
		irq_work_queue(&set->wake);
	raw_spin_unlock(&set->lock);
}

struct unit *members_begin_walk(struct set *set) __releases(&set->lock)
{
	struct unit *first = list_first_entry(&set->units, struct unit, in_set);

	lockdep_assert_held(&set->lock);
	set->walking = true;
	raw_spin_unlock_irq(&set->lock);
	return first;
}

void members_end_walk(struct set *set)
{
	raw_spin_lock_irq(&set->lock);
	set->walking = false;
	while (!list_empty(&set->to_retire)) {
		struct unit *unit = list_first_entry(&set->to_retire, struct unit, in_owner);

		list_del(&unit->in_owner);
		retire_unit(set, unit);
		raw_spin_unlock_irq(&set->lock);
		cond_resched();
		raw_spin_lock_irq(&set->lock);
	}
	raw_spin_unlock_irq(&set->lock);
}

void members_call_each(struct set *set, unit_fn *fn, void *arg) __releases(&set->lock)
{
	set->target->call_each(set, members_begin_walk(set), fn, arg);
	members_end_walk(set);
}
