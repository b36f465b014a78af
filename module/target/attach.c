// SPDX-License-Identifier: GPL-2.0
/* Putting a new set on the calling thread, or on threads that already run. */
#include <linux/slab.h>
#include <linux/stop_machine.h>

#include "core/globals.h"
#include "core/lock.h"
#include "core/values.h"
#include "count/members.h"
#include "count/unit.h"
#include "target/access.h"
#include "target/attach.h"
#include "target/thread.h"

/* For threads that are created while we allocate. */
#define EXTRA_THREADS 16

#define MIN_REST_MS 20
#define REST_FACTOR 9 /* so that the machine stands for a tenth of the time at most */

/* The memory that one task needs to join a set. */
struct newcomer {
	struct unit *unit;
	struct thread *thread;
};

/* An attachment's target_data. It is charged to the caller, and so allocated before sets_lock. */
struct recruits {
	struct task_access access;
	u64 stopped_ns;
	unsigned int nr;
	struct newcomer newcomer[];
};

/* An attach stops every CPU for a while, so the next unprivileged one waits until then. */
static u64 rest_until; /* sets_lock */

/* Numbers the attaches. A set that has a thread in common with the current one gets its number. */
static u64 attach_serial; /* sets_lock */

static bool stops_machine(const struct task_access *access)
{
	return access->task != access->caller || access->whole_process;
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

/* Gives the task a unit, and takes from `new` the memory that it needs. */
static void join_task(struct set *set, struct task_struct *task, struct thread *thread,
		      struct newcomer *new)
{
	struct unit *unit = new->unit;

	lockdep_assert_irqs_disabled();
	new->unit = NULL;
	if (!thread) {
		thread = new->thread;
		new->thread = NULL;
		thread_link(thread, task);
	}
	unit->listed = true;
	unit->task = task;
	unit->thread = thread;
	unit_identify(unit);
	unit_init_counts(unit, NULL);
	raw_spin_lock(&set->lock);
	members_add(set, unit);
	raw_spin_unlock(&set->lock);
	thread_join(thread, unit);
	if (!set_inherits(set))
		set->lone = unit;
}

/* Whether the thread can take the set. -EAGAIN if it has one that the placement didn't know of. */
static int check_room(const struct set *set, struct thread *thread, struct perfctr_refusal *refusal)
{
	unsigned int nr = 0;
	struct unit *unit;

	if (!thread)
		return 0;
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

static int attach_self(struct attachment *at)
{
	struct recruits *recruits = at->target_data;
	struct thread *thread;
	int err;

	local_irq_disable();
	thread = this_local_cpu()->thread;
	err = check_room(at->set, thread, at->refusal);
	if (!err)
		join_task(at->set, current, thread, recruits->newcomer);
	local_irq_enable();
	return err;
}

/* A task that is exiting may be past the probe that would detach it. */
static bool is_target(const struct task_access *access, const struct task_struct *member)
{
	return !(member->flags & PF_EXITING) && (access->whole_process || member == access->task);
}

static int check_targets(struct attachment *at)
{
	struct recruits *recruits = at->target_data;
	const struct task_access *access = &recruits->access;
	struct task_struct *member;
	unsigned int nr = 0;
	int err;

	if (!pid_alive(access->task))
		return -ESRCH;
	err = access_recheck_task(at->set, access);
	if (err)
		return err;
	for_each_thread(access->task, member) {
		if (!is_target(access, member))
			continue;
		err = check_room(at->set, thread_find(member), at->refusal);
		if (err)
			return err;

		/* Nothing tells whether a new task has already inherited its sets. */
		if (task_is_new(member) || ++nr > recruits->nr)
			return -EAGAIN;
	}
	return nr ? 0 : -ESRCH;
}

/* No task runs, so none creates a thread, exits or walks its notifiers. */
static int attach_stopped(void *data)
{
	struct attachment *at = data;
	struct recruits *recruits = at->target_data;
	struct newcomer *next = recruits->newcomer;
	u64 began = ktime_get_mono_fast_ns();
	struct task_struct *member;
	int err;

	rcu_read_lock();
	err = check_targets(at);
	if (!err) {
		for_each_thread(recruits->access.task, member) {
			if (is_target(&recruits->access, member))
				join_task(at->set, member, thread_find(member), next++);
		}
	}
	rcu_read_unlock();
	recruits->stopped_ns = ktime_get_mono_fast_ns() - began;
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
	int err;

	assert_sets_locked();
	if (!stops_machine(&recruits->access))
		return attach_self(at);
	err = stop_machine(attach_stopped, at, NULL);
	if (!at->set->privileged)
		rest_until = ktime_get_ns() + max_t(u64, MIN_REST_MS * NSEC_PER_MSEC,
						    REST_FACTOR * recruits->stopped_ns);
	return give_reason(at, err);
}

static void note_sets_of(struct task_struct *task)
{
	struct thread *thread = thread_find(task);
	struct unit *unit;

	if (!thread)
		return;
	raw_spin_lock_irq(&thread->lock);
	list_for_each_entry(unit, &thread->units, in_owner)
		unit->set->met_by_attach = attach_serial;
	raw_spin_unlock_irq(&thread->lock);
}

static void note_sets_on_target(const struct task_access *access)
{
	struct task_struct *member;

	attach_serial++;
	rcu_read_lock();
	if (!access->whole_process) {
		note_sets_of(access->task);
	} else if (pid_alive(access->task)) {
		for_each_thread(access->task, member)
			note_sets_of(member);
	}
	rcu_read_unlock();
}

/* A thread may run on any CPU, so it meets every set that counts CPUs. */
bool attach_may_meet(const struct set *set, const struct set *other)
{
	assert_sets_locked();
	return other->target->counts_cpus || other->met_by_attach == attach_serial;
}

/* Waits until this attach is allowed to stop the machine. */
int attach_lock(struct attachment *at)
{
	const struct task_access *access = &((struct recruits *)at->target_data)->access;
	bool waits = !at->set->privileged && stops_machine(access);

	while (!sets_lock_killable()) {
		s64 left = waits ? rest_until - ktime_get_ns() : 0;

		if (left <= 0) {
			note_sets_on_target(access);
			return 0;
		}
		sets_unlock();
		schedule_timeout_killable(nsecs_to_jiffies(left) + 1);
		if (fatal_signal_pending(current))
			break;
	}
	return -EINTR;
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
	bool needs_thread = stops_machine(access) || !this_cpu_read(local_cpus.thread);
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

int attach_prepare(struct attachment *at)
{
	struct task_access access = {
		.task = get_target(at->config),
		.caller = current,
		.whole_process = at->config->target == PERFCTR_TARGET_PROCESS,
	};
	int err;

	if (!access.task)
		return give_reason(at, -ESRCH);
	err = access_ask_for_task(at->set, &access) ?: alloc_recruits(at, &access);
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
