// SPDX-License-Identifier: GPL-2.0
#include <linux/pid_namespace.h>
#include <linux/slab.h>

#include "api/control.h"
#include "api/request.h"
#include "api/rings.h"
#include "core/handle.h"
#include "core/lock.h"
#include "count/members.h"
#include "count/throttle.h"
#include "count/unit.h"
#include "output/signals.h"
#include "shared/events.h"
#include "shared/ibs.h"
#include "shared/mode.h"
#include "target/grants.h"
#include "target/hooks.h"
#include "target/mappings.h"
#include "target/placement.h"
#include "target/spares.h"

static u32 new_epoch(void)
{
	static atomic_t last_epoch;

	return atomic_inc_return(&last_epoch);
}

static void wake_pollers(struct irq_work *work)
{
	wake_up_all(&container_of(work, struct set, wake)->handle->wait);
}

struct set *set_alloc(struct handle *handle, unsigned int nr_events)
{
	size_t size = struct_size((struct set *)NULL, event, nr_events);
	struct set *set = kzalloc(size + 2 * nr_events * sizeof(struct total), GFP_KERNEL_ACCOUNT);

	if (!set)
		return NULL;
	set->handle = handle;
	set->nr_events = nr_events;
	set->cpus = cpu_present_mask;
	set->exited = (void *)set + size;
	set->gathered = set->exited + nr_events;
	set->epoch = new_epoch();
	set->pid_ns = get_pid_ns(task_active_pid_ns(current));
	set->owner = get_pid(task_pid(current));
	set->owner_process = get_pid(task_tgid(current));
	set->owner_uid = current_uid();
	raw_spin_lock_init(&set->lock);
	INIT_LIST_HEAD(&set->units);
	INIT_LIST_HEAD(&set->to_retire);
	INIT_LIST_HEAD(&set->in_sets);
	init_irq_work(&set->wake, wake_pollers);
	signal_init(set);
	return set;
}

void set_start(struct set *set, bool start)
{
	lockdep_assert_held(&set->handle->lock);
	raw_spin_lock_irq(&set->lock);
	set->started = start;
	set->exec_started = false;
	set->starts_on_exec = false;
	members_call_each(set, start ? unit_start : unit_stop, NULL);
	mappings_flush(set);
}

void set_reset(struct set *set)
{
	lockdep_assert_held(&set->handle->lock);
	WRITE_ONCE(set->epoch, new_epoch());
	atomic64_set(&set->lost_records, 0);
	atomic64_set(&set->awaiting_signal, 0);
	raw_spin_lock_irq(&set->lock);
	memset(set->exited, 0, set->nr_events * sizeof(*set->exited));
	members_call_each(set, unit_reset, NULL);
	if (set->target->reset)
		set->target->reset(set);
}

int set_change_period(struct set *set, unsigned int event, u64 period)
{
	s32 bound;

	lockdep_assert_held(&set->handle->lock);
	if (event >= set->nr_events || !(set->sampling & BIT_ULL(event)))
		return -EINVAL;
	if (set->tagged & BIT_ULL(event))
		event = __ffs64(set->tagged); /* whose period the others share */
	if (!request_check_period(set, event, period, &bound))
		return -ERANGE;
	raw_spin_lock_irq(&set->lock);
	WRITE_ONCE(set->event[event].period, period);
	members_call_each(set, unit_change_period, &event);
	return 0;
}

static void note_started(struct local_cpu *cpu, struct unit *unit, void *started)
{
	if (unit->started && (unit->task || unit->cpu >= 0))
		WRITE_ONCE(*(bool *)started, true);
}

bool set_freeze(struct set *set, bool *was_armed)
{
	bool started;

	lockdep_assert_held(&set->handle->lock);
	raw_spin_lock_irq(&set->lock);
	*was_armed = set->starts_on_exec;
	set->starts_on_exec = false;

	/* A walk alone could miss tasks that each create the next and exit. */
	started = set->exec_started || (set_inherits(set) && set->started && set->nr_attached);
	members_call_each(set, note_started, &started);
	return !started;
}

void set_thaw(struct set *set, bool was_armed)
{
	raw_spin_lock_irq(&set->lock);
	set->starts_on_exec = was_armed;
	raw_spin_unlock_irq(&set->lock);
}

int set_counts_caller(struct set *set)
{
	bool here = false, started = false;
	struct local_cpu *cpu;
	struct unit *unit;

	local_irq_disable();
	cpu = this_local_cpu();
	for_each_unit_here(unit, cpu)
		here |= unit->set == set && unit->live && !unit->ignores_task;
	local_irq_enable();
	if (here)
		return 1;
	raw_spin_lock_irq(&set->lock);
	members_call_each(set, note_started, &started);
	return started ? 0 : -ENODATA;
}

/* Only such a set can hold up interrupts, and so earn a CPU a long throttle. */
static bool samples_the_kernel(const struct set *set)
{
	unsigned int event;

	for_each_bit(event, set->sampling & (set->hardware | set->tagged)) {
		if (set->event[event].flags & PERFCTR_EVENT_KERNEL)
			return true;
	}
	return false;
}

void set_detach(struct set *set)
{
	if (set->detached)
		return;
	set->detached = true;
	set->target->detach(set);
	shared_close(set);
	sets_lock();
	grants_unprotect(set);
	placement_remove(set);
	mode_put(set);
	ibs_put(set);
	hooks_put(set->hooks);
	sets_unlock();
	if (set->privileged && samples_the_kernel(set))
		throttles_end();
}

void set_destroy(struct set *set)
{
	struct unit *unit, *next;

	set_detach(set);
	mappings_free(set);
	irq_work_sync(&set->wake);
	irq_work_sync(&set->send_signal);
	list_for_each_entry_safe(unit, next, &set->units, in_set)
		unit_free(unit);
	spares_free(set);
	rings_free(set);
	pmu_free_plans(set->plans);
	if (set->target->free)
		set->target->free(set);
	if (set->tracee)
		put_task_struct(set->tracee);
	put_pid(set->owner);
	put_pid(set->owner_process);
	put_pid_ns(set->pid_ns);
	kfree(set);
}
