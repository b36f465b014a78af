// SPDX-License-Identifier: GPL-2.0
/* Putting a new set on the calling thread, or on threads that already run. */
#include <linux/slab.h>

#include "core/globals.h"
#include "core/lock.h"
#include "core/values.h"
#include "count/members.h"
#include "count/unit.h"
#include "output/signals.h"
#include "target/access.h"
#include "target/attach.h"
#include "target/enlist.h"
#include "target/thread.h"

/* For threads that are created while we allocate. */
#define EXTRA_THREADS 16

/* The memory that one task needs to join a set. */
struct newcomer {
	struct unit *unit;
	struct thread *thread;
};

/* An attachment's target_data. It is charged to the caller, and so allocated before sets_lock. */
struct recruits {
	struct task_access access;
	unsigned int nr, nr_used;
	struct newcomer newcomer[];
};

/* Numbers the attaches. A set that has a thread in common with the current one gets its number. */
static u64 attach_serial; /* sets_lock */

static bool is_only_the_caller(const struct task_access *access)
{
	return access->task == current && !access->whole_process;
}

static bool newcomer_alloc(struct set *set, struct newcomer *new, bool needs_thread)
{
	new->unit = unit_alloc(set, GFP_KERNEL);
	new->thread = needs_thread ? thread_alloc(GFP_KERNEL) : NULL;
	return new->unit && (new->thread || !needs_thread);
}

static void newcomer_free(struct newcomer *new)
{
	kfree(new->unit);
	kfree(new->thread);
}

/* Whether the thread can take the set. -EAGAIN if it has one that the placement didn't know of. */
static int check_room(const struct set *set, struct thread *thread, struct perfctr_refusal *refusal)
{
	unsigned int nr = 0;
	struct unit *unit;

	list_for_each_entry(unit, &thread->units, in_owner) {
		if (unit->set->met_by_attach != attach_serial)
			return -EAGAIN;
		nr += unit->set->handle != set->handle; /* not the one that it replaces */
	}
	if (nr < PERFCTR_MAX_SETS)
		return 0;
	refusal->reason = PERFCTR_TOO_MANY_SETS;
	return -EMFILE;
}

struct joining {
	struct attachment *at;
	int err;
};

/* As the owner of the units of unit->thread: puts the next newcomer's unit there. */
static void join_thread(struct local_cpu *cpu, struct unit *unit, void *arg)
{
	struct joining *joining = arg;
	struct recruits *recruits = joining->at->target_data;
	struct thread *thread = unit->thread;
	struct set *set = unit->set;

	if (thread_is_in_set(thread, set))
		return; /* it has just inherited the set */
	joining->err = check_room(set, thread, joining->at->refusal);
	if (joining->err)
		return;
	recruits->newcomer[recruits->nr_used++].unit = NULL;
	unit->listed = true;
	unit->task = thread->task;
	unit_identify(unit);
	unit_init_counts(unit, NULL);
	raw_spin_lock(&set->lock);
	members_add(set, unit);
	raw_spin_unlock(&set->lock);
	thread_join(thread, unit);
	if (!set_inherits(set))
		set->lone = unit;
}

static int join_caller(struct attachment *at)
{
	struct newcomer *new = ((struct recruits *)at->target_data)->newcomer;
	struct joining joining = { at };
	struct thread *thread;

	local_irq_disable();
	thread = thread_of_current(this_local_cpu()) ?: thread_get(current, &new->thread, true);
	joining.err = PTR_ERR_OR_ZERO(thread);
	if (!joining.err) {
		new->unit->thread = thread;
		raw_spin_lock(&thread->lock);
		join_thread(this_local_cpu(), new->unit, &joining);
		raw_spin_unlock(&thread->lock);
	}
	local_irq_enable();
	return joining.err;
}

static bool has_joined(const struct set *set, struct task_struct *task)
{
	struct thread *thread = thread_find(task);
	bool joined;

	if (!thread)
		return false;
	raw_spin_lock_irq(&thread->lock);
	joined = thread_is_in_set(thread, set);
	raw_spin_unlock_irq(&thread->lock);
	return joined;
}

/* Under rcu_read_lock(). A task that is exiting is left out. */
static int join_task(struct attachment *at, struct task_struct *task)
{
	struct recruits *recruits = at->target_data;
	struct newcomer *new = &recruits->newcomer[recruits->nr_used];
	struct joining joining = { at };
	struct thread *thread;

	if (task->flags & PF_EXITING || has_joined(at->set, task))
		return 0;
	if (recruits->nr_used == recruits->nr)
		return -EAGAIN;
	do {
		local_irq_disable();
		thread = thread_get(task, &new->thread, false);
		local_irq_enable();
		if (IS_ERR(thread))
			return PTR_ERR(thread) == -ESRCH ? 0 : PTR_ERR(thread);
		new->unit->thread = thread;
	} while (!thread_try_call(thread, new->unit, join_thread, &joining));
	return joining.err;
}

/*
 * A thread that has joined passes the set on to those that it creates, but one that hasn't yet may
 * create others. So the process is complete only after a pass that finds nobody new.
 */
static int join_process(struct attachment *at, struct task_struct *task)
{
	struct recruits *recruits = at->target_data;
	struct task_struct *member;
	unsigned int before;

	do {
		before = recruits->nr_used;
		for_each_thread(task, member) {
			int err = join_task(at, member);

			if (err)
				return err;
		}
	} while (recruits->nr_used != before);
	return 0;
}

static int join_others(struct attachment *at)
{
	struct recruits *recruits = at->target_data;
	const struct task_access *access = &recruits->access;
	struct task_struct *task = access->task;
	int err = -ESRCH;

	/* Such a task may yet inherit sets from a process that the placement hasn't looked at. */
	if (task_is_new(task))
		return -EAGAIN;

	rcu_read_lock();
	if (pid_alive(task))
		err = access->whole_process ? join_process(at, task) : join_task(at, task);
	if (!err && !recruits->nr_used)
		err = -ESRCH;
	smp_mb(); /* an exec that this check doesn't see finds the units, and detaches them if it must */
	if (!err)
		err = access_recheck_task(at->set, access);
	rcu_read_unlock();
	return err;
}

static int give_reason(struct attachment *at, int err)
{
	if (err == -EACCES || err == -ESRCH)
		at->refusal->reason = err == -ESRCH ? PERFCTR_NO_TASK : PERFCTR_TARGET_DENIED;
	return err;
}

int attach_tasks(struct attachment *at)
{
	struct recruits *recruits = at->target_data;
	int err, enlisted;

	assert_sets_locked();
	if (is_only_the_caller(&recruits->access))
		return join_caller(at);
	err = join_others(at);
	enlisted = enlist_threads();
	if (!err && enlisted && enlisted != -ENOMEM)
		at->refusal->reason = PERFCTR_NO_HOOK;
	return give_reason(at, err) ?: enlisted;
}

static void note_sets_of(struct attachment *at, struct task_struct *task)
{
	struct thread *thread = thread_find(task);
	struct unit *unit;

	if (!thread)
		return;
	raw_spin_lock_irq(&thread->lock);
	list_for_each_entry(unit, &thread->units, in_owner) {
		if (unit->set->met_by_attach != attach_serial)
			list_add(&unit->set->in_company, &at->company);
		unit->set->met_by_attach = attach_serial;
	}
	raw_spin_unlock_irq(&thread->lock);
}

void attach_find_company(struct attachment *at)
{
	const struct task_access *access = &((struct recruits *)at->target_data)->access;
	struct task_struct *member;

	assert_sets_locked();
	attach_serial++;
	rcu_read_lock();
	if (!access->whole_process) {
		note_sets_of(at, access->task);
	} else if (pid_alive(access->task)) {
		for_each_thread(access->task, member)
			note_sets_of(at, member);
	}
	rcu_read_unlock();
}

/* A thread may run on any CPU, so it meets every set that counts CPUs. */
bool attach_may_meet(const struct set *set, const struct set *other)
{
	return other->target->counts_cpus;
}

static void free_recruits(struct recruits *recruits)
{
	for (unsigned int i = 0; i < recruits->nr; i++)
		newcomer_free(&recruits->newcomer[i]);
	kvfree(recruits);
}

static int alloc_recruits(struct attachment *at, const struct task_access *access)
{
	/* If the caller has a thread, it stays: only the caller can drop it. */
	bool needs_thread = !is_only_the_caller(access) || !this_cpu_read(local_cpus.thread);
	struct recruits *recruits;
	unsigned int nr = 1;

	if (access->whole_process) {
		nr = get_nr_threads(access->task);
		if (nr > max_tasks) {
			at->refusal->reason = PERFCTR_TOO_MANY_TASKS;
			at->refusal->detail = max_tasks;
			return -E2BIG;
		}
		nr += nr / 4 + EXTRA_THREADS;
	}
	recruits = kvmalloc(struct_size(recruits, newcomer, nr),
			    nr > 1 ? GFP_KERNEL_ACCOUNT : GFP_KERNEL);
	if (!recruits)
		return -ENOMEM;
	recruits->access = *access;
	recruits->nr_used = 0;
	for (recruits->nr = 0; recruits->nr < nr;) {
		if (!newcomer_alloc(at->set, &recruits->newcomer[recruits->nr++], needs_thread)) {
			free_recruits(recruits);
			return -ENOMEM;
		}
	}
	at->target_data = recruits;
	return 0;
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

static void put_target(struct task_access *access)
{
	access_forget_task(access);
	put_task_struct(access->task);
}

/* A signal for another thread is for its tracer to catch. */
static int aim_signal(struct attachment *at, struct task_struct *task)
{
	struct set *set = at->set;

	if (!set->signal || set->target->is_caller)
		return 0;
	if (!signal_is_for_tracer(set, task)) {
		at->refusal->reason = PERFCTR_BAD_REQUEST;
		return -EINVAL;
	}
	set->tracee = get_task_struct(task);
	return 0;
}

int attach_prepare(struct attachment *at)
{
	struct task_access access = {
		.task = get_target(at->config),
		.whole_process = at->config->target == PERFCTR_TARGET_PROCESS,
	};
	int err;

	if (!access.task)
		return give_reason(at, -ESRCH);
	err = aim_signal(at, access.task)		    ?:
		      access_ask_for_task(at->set, &access) ?:
							      alloc_recruits(at, &access);
	if (err)
		put_target(&access);
	return give_reason(at, err);
}

void attach_finish(struct attachment *at)
{
	struct recruits *recruits = at->target_data;

	put_target(&recruits->access);
	free_recruits(recruits);
}
