// SPDX-License-Identifier: GPL-2.0
/* The targets that are tasks: the caller, another thread, and a process. */
#include <linux/ktime.h>

#include "count/members.h"
#include "count/totals.h"
#include "target/attach.h"
#include "target/tasks.h"
#include "target/thread.h"

static bool task_accepts(const struct perfctr_config *config)
{
	return !config->cpus && !config->cpus_size;
}

static bool self_accepts(const struct perfctr_config *config)
{
	return !config->pid && task_accepts(config);
}

static void tasks_call_each(struct set *set, struct unit *unit, unit_fn *fn, void *arg)
{
	list_for_each_entry_from(unit, &set->units, in_set) {
		thread_call(unit, fn, arg);
		cond_resched();
	}
}

static void gather_thread(struct local_cpu *cpu, struct unit *unit, void *arg)
{
	struct reading *reading = arg;

	unit_get_totals(cpu, unit, unit->set->gathered);
	reading->totals = unit->set->gathered;
	reading->row = (struct perfctr_row){
		.id = unit->listed || unit->task ? unit->row_id : -1,
		.pid = unit->listed || unit->task ? unit->pid : -1,
		.flags = unit->task ? 0 : PERFCTR_ROW_GONE,
		.time = ktime_get_mono_fast_ns(),
	};
}

static int tasks_gather(struct set *set, struct unit *unit, visit_fn *visit, void *context)
{
	struct reading reading;

	list_for_each_entry_from(unit, &set->units, in_set) {
		int err;

		thread_call(unit, gather_thread, &reading);
		cond_resched();
		err = visit(context, &reading);
		if (err)
			return err;
	}
	if (!set_inherits(set))
		return 0;
	reading.totals = set->exited;
	reading.row = (struct perfctr_row){ -1, -1, PERFCTR_ROW_GONE,
					    .time = ktime_get_mono_fast_ns() };
	return visit(context, &reading);
}

static void detach_thread(struct local_cpu *cpu, struct unit *unit, void *unused)
{
	if (!unit->task)
		return;
	if (unit->started)
		WRITE_ONCE(unit->set->incomplete, true);
	thread_leave(cpu, unit);
}

static void tasks_detach(struct set *set)
{
	raw_spin_lock_irq(&set->lock);
	set->closing = true;
	set->exec_started = false;
	set->starts_on_exec = false;
	members_call_each(set, detach_thread, NULL);
	thread_tidy();
}

#define TASK_OPERATIONS                                                               \
	.prepare = attach_prepare, .find_company = attach_find_company,               \
	.may_meet = attach_may_meet, .attach = attach_tasks, .finish = attach_finish, \
	.call_each = tasks_call_each, .gather = tasks_gather, .detach = tasks_detach

const struct target_ops self_target = {
	TASK_OPERATIONS,
	.accepts = self_accepts,
	.is_caller = true,
	.is_one_thread = true,
};

const struct target_ops thread_target = {
	TASK_OPERATIONS,
	.accepts = task_accepts,
	.is_one_thread = true,
};

const struct target_ops process_target = {
	TASK_OPERATIONS,
	.accepts = task_accepts,
	.flags = PERFCTR_SET_INHERIT_THREADS,
};
