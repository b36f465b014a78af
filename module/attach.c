// SPDX-License-Identifier: GPL-2.0
/* Putting a new set on the calling thread, or on threads that already run. */
#include <linux/slab.h>
#include <linux/stop_machine.h>

#include "thread.h"

/* For threads that are created while we allocate. */
#define EXTRA_THREADS 16

#define MIN_REST_MS 20
#define REST_FACTOR 9 /* so that the machine stands for a tenth of the time at most */

struct newcomer {
	struct unit *unit;
	struct thread *thread;
};

/* Memory for an attach. It is charged to the caller, and so allocated before sets_lock. */
struct stock {
	unsigned int nr;
	struct newcomer newcomer[];
};

struct attachment {
	struct set *set;
	struct task_struct *task, *caller;
	struct perfctr_refusal *refusal;
	struct stock *stock;
	u64 stopped_ns;
};

/* An attach stops every CPU for a while, so the next unprivileged one waits until then. */
static u64 rest_until; /* sets_lock */

static bool stops_machine(const struct set *set, const struct task_struct *task)
{
	return task != current || set->target == PERFCTR_TARGET_PROCESS;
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

/* With interrupts off. Takes from `new` what it needs. */
static void join_task(struct set *set, struct task_struct *task, struct thread *thread,
		      struct newcomer *new)
{
	struct unit *unit = new->unit;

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

/* -EAGAIN if the thread has a set that the placement didn't know of. */
static int check_room(const struct set *set, struct thread *thread, struct perfctr_refusal *refusal)
{
	unsigned int nr = 0;
	struct unit *unit;

	if (!thread)
		return 0;
	list_for_each_entry(unit, &thread->units, in_owner) {
		if (!unit->set->on_target)
			return -EAGAIN;
		nr += unit->set->handle != set->handle; /* not the one that it replaces */
	}
	if (nr < PERFCTR_MAX_SETS)
		return 0;
	refusal->reason = PERFCTR_TOO_MANY_SETS;
	return -EMFILE;
}

static int attach_self(struct set *set, struct stock *stock, struct perfctr_refusal *refusal)
{
	struct thread *thread;
	int err;

	local_irq_disable();
	thread = this_local_cpu()->thread;
	err = check_room(set, thread, refusal);
	if (!err)
		join_task(set, current, thread, stock->newcomer);
	local_irq_enable();
	return err;
}

/* A task that is exiting may be past the probe that would detach it. */
static bool is_target(const struct attachment *at, const struct task_struct *member)
{
	return !(member->flags & PF_EXITING) &&
	       (at->set->target == PERFCTR_TARGET_PROCESS || member == at->task);
}

static int check_targets(struct attachment *at)
{
	struct task_struct *member;
	unsigned int nr = 0;
	int err;

	if (!pid_alive(at->task))
		return -ESRCH;
	err = access_recheck_task(at->set, at->task, at->caller);
	if (err)
		return err;
	for_each_thread(at->task, member) {
		if (!is_target(at, member))
			continue;
		err = check_room(at->set, thread_find(member), at->refusal);
		if (err)
			return err;

		/* Whether a new task has already inherited its sets can't be told. */
		if (task_is_new(member) || ++nr > at->stock->nr)
			return -EAGAIN;
	}
	return nr ? 0 : -ESRCH;
}

/* No task runs, so none creates a thread, exits or walks its notifiers. */
static int attach_stopped(void *data)
{
	struct attachment *at = data;
	struct newcomer *next = at->stock->newcomer;
	u64 began = ktime_get_mono_fast_ns();
	struct task_struct *member;
	int err;

	rcu_read_lock();
	err = check_targets(at);
	if (!err) {
		for_each_thread(at->task, member) {
			if (is_target(at, member))
				join_task(at->set, member, thread_find(member), next++);
		}
	}
	rcu_read_unlock();
	at->stopped_ns = ktime_get_mono_fast_ns() - began;
	return err;
}

/* Under sets_lock. */
int attach_tasks(struct set *set, struct task_struct *task, struct stock *stock,
		 struct perfctr_refusal *refusal)
{
	struct attachment at = { set, task, current, refusal, stock };
	int err;

	if (!stops_machine(set, task))
		return attach_self(set, stock, refusal);
	err = stop_machine(attach_stopped, &at, NULL);
	if (!set->privileged)
		rest_until = ktime_get_ns() +
			     max_t(u64, MIN_REST_MS * NSEC_PER_MSEC, REST_FACTOR * at.stopped_ns);
	return err;
}

/* Takes sets_lock, at a time when this attach is allowed. */
int attach_lock(const struct set *set, const struct task_struct *task)
{
	while (!sets_lock_killable()) {
		s64 left = set->privileged || !stops_machine(set, task) ?
				   0 :
				   rest_until - ktime_get_ns();

		if (left <= 0)
			return 0;
		sets_unlock();
		schedule_timeout_killable(nsecs_to_jiffies(left) + 1);
		if (fatal_signal_pending(current))
			break;
	}
	return -EINTR;
}

void attach_finish(struct stock *stock)
{
	for (unsigned int i = 0; i < stock->nr; i++)
		newcomer_free(&stock->newcomer[i]);
	kvfree(stock);
}

struct stock *attach_prepare(struct set *set, struct task_struct *task,
			     struct perfctr_refusal *refusal)
{
	/* If the caller has a thread, it stays: only the caller can drop it. */
	bool needs_thread = stops_machine(set, task) || !this_cpu_read(local_cpus.thread);
	struct stock *stock;
	unsigned int nr = 1;

	if (set->target == PERFCTR_TARGET_PROCESS) {
		nr = get_nr_threads(task);
		if (nr > max_tasks) {
			refusal->reason = PERFCTR_TOO_MANY_TASKS;
			refusal->detail = max_tasks;
			return ERR_PTR(-E2BIG);
		}
		nr += nr / 4 + EXTRA_THREADS;
	}
	stock = kvmalloc(struct_size(stock, newcomer, nr),
			 nr > 1 ? GFP_KERNEL_ACCOUNT : GFP_KERNEL);
	if (!stock)
		return ERR_PTR(-ENOMEM);
	for (stock->nr = 0; stock->nr < nr;) {
		if (!newcomer_alloc(set, &stock->newcomer[stock->nr++], needs_thread)) {
			attach_finish(stock);
			return ERR_PTR(-ENOMEM);
		}
	}
	return stock;
}
