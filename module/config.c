// SPDX-License-Identifier: GPL-2.0
/* PERFCTR_CONFIGURE: making a set, and putting it in the place of the file's old one. */
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "cpus.h"
#include "hooks.h"
#include "inherit.h"
#include "mappings.h"
#include "request.h"
#include "ring.h"
#include "state.h"
#include "user.h"

/* An attach is tried again when it catches its target in the midst of creating threads. */
#define MAX_ATTEMPTS 100

/* A step below fails with an errno, or with a reason in the refusal, which then decides. */
static int refuse(struct perfctr_refusal *refusal, enum perfctr_reason reason)
{
	refusal->reason = reason;
	return request_errno(reason);
}

static struct perfctr_event *copy_events(const struct perfctr_config *config)
{
	struct perfctr_event *events;
	int err = user_check_size(config->event_size, PERFCTR_EVENT_SIZE_V1);

	if (err)
		return ERR_PTR(err);
	if (config->event_size == sizeof(*events))
		return memdup_user(u64_to_user_ptr(config->events),
				   config->nr_events * sizeof(*events));

	events = kmalloc_array(config->nr_events, sizeof(*events), GFP_KERNEL);
	if (!events)
		return ERR_PTR(-ENOMEM);
	for (unsigned int i = 0; i < config->nr_events && !err; i++)
		err = copy_struct_from_user(&events[i], sizeof(*events),
					    u64_to_user_ptr(config->events) +
						    i * config->event_size,
					    config->event_size);
	if (!err)
		return events;
	kfree(events);
	return ERR_PTR(err);
}

static struct task_struct *get_target(const struct perfctr_config *config)
{
	struct task_struct *task = current;

	rcu_read_lock();
	if (config->target != PERFCTR_TARGET_SELF)
		task = pid_task(find_vpid(config->pid), PIDTYPE_PID);
	task = task && !(task->flags & PF_KTHREAD) ? get_task_struct(task) : NULL;
	rcu_read_unlock();
	return task;
}

static int alloc_rings(struct set *set)
{
	unsigned int nr = set->target == PERFCTR_TARGET_CPUS || set_inherits(set) ? nr_cpu_ids : 1;

	if (!set->records && !(set->sampling && set->sample_type))
		return 0;
	set->rings = kvcalloc(nr, sizeof(*set->rings), GFP_KERNEL_ACCOUNT);
	if (!set->rings)
		return -ENOMEM;
	set->nr_rings = nr;
	return mappings_prepare(set);
}

/* What an attach needs beside the set. All of its memory is allocated before sets_lock is taken. */
struct installation {
	const struct perfctr_event *events;
	struct perfctr_refusal *refusal;
	struct task_struct *task; /* NULL for CPUs */
	struct stock *stock;
	struct plans *room; /* for the plans; the set's once they are made */
};

/* Under sets_lock. Fails with -ENOBUFS if the plans need more room. */
static int place_and_attach(struct set *set, struct installation *in)
{
	unsigned int hooks;
	int err;

	err = placement_plan(set, in->events, set->handle->set, in->task, in->room, in->refusal) ?:
		      refuse(in->refusal, request_check_plans(set, in->refusal));
	if (err)
		return err;

	hooks = hooks_needed(set);
	err = hooks_get(hooks);
	if (err)
		return err == -ENOMEM ? err : refuse(in->refusal, PERFCTR_NO_HOOK);
	set->hooks = hooks;
	if (!grants_protect(set, in->refusal))
		return request_errno(in->refusal->reason);

	err = in->task ? attach_tasks(set, in->task, in->stock, in->refusal) :
			 cpus_attach(set, in->refusal);
	if (!err)
		placement_add(set);
	return err;
}

static int install(struct set *set, struct installation *in)
{
	int err = alloc_rings(set) ?: spares_prepare(set);

	if (!err && set->hardware && !pmu_lease_is_possible(in->refusal)) {
		in->refusal->event = __ffs64(set->hardware);
		err = request_errno(in->refusal->reason);
	}
	if (err)
		return err;
	do {
		if (set->hardware && !pmu_make_room(&in->room, hweight64(set->hardware)))
			return -ENOMEM;
		err = in->task ? attach_lock(set, in->task) : sets_lock_killable();
		if (err)
			break;
		err = place_and_attach(set, in);
		sets_unlock();
	} while (err == -ENOBUFS);
	if (!set->plans)
		pmu_free_plans(in->room);
	return err;
}

static int install_on_task(struct set *set, struct installation *in)
{
	int err = access_ask_for_task(set, in->task);

	if (!err) {
		in->stock = attach_prepare(set, in->task, in->refusal);
		err = PTR_ERR_OR_ZERO(in->stock);
	}
	if (!err) {
		err = install(set, in);
		attach_finish(in->stock);
	}
	access_forget_task(set);
	if (err == -EACCES || err == -ESRCH)
		in->refusal->reason = err == -ESRCH ? PERFCTR_NO_TASK : PERFCTR_TARGET_DENIED;
	return err;
}

static int build_set(struct set *set, struct perfctr_config *config,
		     const struct perfctr_event *events)
{
	struct perfctr_refusal *refusal = &config->refusal;
	int err = refuse(refusal, request_describe(set, config, events, refusal));
	struct installation in = { events, refusal };

	if (err)
		return err;
	if (!access_check(set, refusal))
		return request_errno(refusal->reason);
	if (set->target == PERFCTR_TARGET_CPUS)
		return cpus_parse(set, config, refusal) ?: cpus_prepare(set) ?: install(set, &in);

	in.task = get_target(config);
	if (!in.task)
		return refuse(refusal, PERFCTR_NO_TASK);
	err = install_on_task(set, &in);
	put_task_struct(in.task);
	return err;
}

static struct set *create_set(struct handle *handle, struct perfctr_config *config)
{
	struct perfctr_event *events = copy_events(config);
	struct set *set = NULL;
	int err = -EAGAIN;

	if (IS_ERR(events))
		return ERR_CAST(events);
	for (unsigned int attempt = 0; err == -EAGAIN && attempt < MAX_ATTEMPTS; attempt++) {
		if (attempt)
			schedule_timeout_killable(1);
		set = set_alloc(handle, config->nr_events);
		err = set ? build_set(set, config, events) : -ENOMEM;
		if (err && set)
			set_destroy(set);
	}
	kfree(events);
	return err ? ERR_PTR(err) : set;
}

/* Keeps mmap and the unlocked ioctls away. False if the old set has a ring. */
static bool begin_change(struct handle *handle)
{
	bool has_ring;

	WRITE_ONCE(handle->own, NULL);
	mutex_lock(&handle->map_lock);
	handle->configuring = true;
	has_ring = handle->set && rings_exist(handle->set);
	mutex_unlock(&handle->map_lock);
	return !has_ring;
}

static void end_change(struct handle *handle)
{
	struct set *set = handle->set;

	mutex_lock(&handle->map_lock);
	handle->configuring = false;
	state_connect(handle);
	mutex_unlock(&handle->map_lock);
	if (set && !(set->flags & PERFCTR_SET_START_ON_EXEC))
		smp_store_release(&handle->own, set->lone); /* pairs with own_unit() */
}

static void replace_set(struct handle *handle, struct set *set)
{
	struct set *old = handle->set;

	mutex_lock(&handle->map_lock);
	handle->set = set;
	mutex_unlock(&handle->map_lock);
	if (old)
		set_destroy(old);
}

int config_apply(struct handle *handle, struct perfctr_config *config)
{
	struct set *old = handle->set, *set;
	bool was_armed = false;
	int err;

	config->refusal = (struct perfctr_refusal){ .event = -1 };
	config->nr_rings = 0;
	err = refuse(&config->refusal, request_check(config));
	if (err)
		return err;

	if (!begin_change(handle)) {
		end_change(handle);
		return refuse(&config->refusal, PERFCTR_SET_IN_USE);
	}
	if (old && !set_freeze(old, &was_armed))
		set = ERR_PTR(refuse(&config->refusal, PERFCTR_SET_IN_USE));
	else
		set = create_set(handle, config);

	if (!IS_ERR(set)) {
		config->nr_rings = set->nr_rings;
		replace_set(handle, set);
	} else if (old) {
		set_thaw(old, was_armed);
	}
	end_change(handle);
	return PTR_ERR_OR_ZERO(set);
}
