// SPDX-License-Identifier: GPL-2.0
#include <linux/file.h>
#include <linux/pid_namespace.h>
#include <linux/ptrace.h>
#include <linux/sched/mm.h>
#include <linux/security.h>

#include "core/procfs.h"
#include "core/target.h"
#include "target/access.h"

/* Counts of time and of scheduling say the same in either mode, and /proc shows them to all. */
static bool reveals_kernel(const struct set *set, unsigned int index)
{
	u64 harmless = set->sources[SOURCE_CLOCK] | set->sources[SOURCE_TSC] |
		       set->sources[SOURCE_SWITCHES] | set->sources[SOURCE_MIGRATIONS];

	return set->event[index].flags & PERFCTR_EVENT_KERNEL &&
	       !(harmless & ~set->sampling & BIT_ULL(index));
}

bool access_check(struct set *set, struct perfctr_refusal *refusal)
{
	set->privileged = perfmon_capable();
	if (set->target->counts_cpus && !set->privileged) {
		refusal->reason = PERFCTR_TARGET_DENIED;
		return false;
	}
	for (unsigned int index = 0; index < set->nr_events; index++) {
		if (!reveals_kernel(set, index))
			continue;
		if (set->privileged && !security_locked_down(LOCKDOWN_PERF))
			return true;
		refusal->reason = set->privileged ? PERFCTR_LOCKED_DOWN : PERFCTR_KERNEL_DENIED;
		refusal->event = index;
		return false;
	}
	return true;
}

/* A process lives on after its first thread has exited, and any other thread then stands for it. */
static struct task_struct *live_thread(const struct task_access *access)
{
	struct task_struct *task = access->task, *member;

	if (!access->whole_process || !(task->flags & PF_EXITING) || !pid_alive(task))
		return task;
	for_each_thread(task, member) {
		if (!(member->flags & PF_EXITING))
			return member;
	}
	return task;
}

/* For a tracer, ptrace has already put the question to the kernel and its security modules. */
static bool needs_no_asking(const struct set *set, const struct task_access *access)
{
	struct task_struct *tracer;
	bool traced;

	if (set->privileged || same_thread_group(access->task, current))
		return true;
	rcu_read_lock();
	tracer = ptrace_parent(live_thread(access));
	traced = tracer && same_thread_group(tracer, current);
	rcu_read_unlock();
	return traced;
}

/*
 * The kernel doesn't export its ptrace check, but makes it when a task's `mem` file is opened. The
 * two steps leave out the file's mode, which would refuse the owner of a user namespace.
 */
static bool may_open_memory(struct task_struct *task)
{
	pid_t tid = procfs_tid(task);
	struct file *name, *file;
	char path[24];

	snprintf(path, sizeof(path), "%d/mem", tid);
	name = procfs_open(path, O_PATH);
	if (IS_ERR(name))
		return false;
	file = dentry_open(&name->f_path, O_RDONLY, current_cred());
	fput(name);
	if (IS_ERR(file))
		return false;
	fput(file);
	return procfs_tid(task) == tid; /* an exec can give the id to another task */
}

static struct mm_struct *grab_mm(struct task_struct *task)
{
	struct mm_struct *mm;

	task_lock(task);
	mm = task->mm;
	if (mm)
		mmgrab(mm);
	task_unlock(task);
	return mm;
}

int access_ask_for_task(const struct set *set, struct task_access *access)
{
	struct task_struct *thread;
	int err;

	if (needs_no_asking(set, access))
		return 0;
	if (!(set->flags & PERFCTR_SET_IF_TRACEABLE))
		return -EACCES;

	rcu_read_lock();
	thread = get_task_struct(live_thread(access));
	rcu_read_unlock();
	if (thread->flags & PF_EXITING) {
		put_task_struct(thread);
		return -ESRCH;
	}
	access->traceable_mm = grab_mm(thread);
	err = access->traceable_mm && may_open_memory(thread) ? 0 : -EACCES;
	if (thread->flags & PF_EXITING || READ_ONCE(thread->mm) != access->traceable_mm)
		err = -EAGAIN;
	put_task_struct(thread);
	return err;
}

int access_recheck_task(const struct set *set, const struct task_access *access)
{
	if (access->traceable_mm)
		return live_thread(access)->mm == access->traceable_mm ? 0 : -EAGAIN;
	return needs_no_asking(set, access) ? 0 : -EACCES;
}

void access_forget_task(struct task_access *access)
{
	if (access->traceable_mm)
		mmdrop(access->traceable_mm);
	access->traceable_mm = NULL;
}

s32 access_holder_pid(const struct set *set, const struct set *holder)
{
	pid_t pid = 0;

	if (!set->privileged && !uid_eq(set->owner_uid, holder->owner_uid))
		return -1;
	rcu_read_lock();
	if (pid_task(holder->owner_process, PIDTYPE_TGID))
		pid = pid_nr_ns(holder->owner_process, set->pid_ns);
	rcu_read_unlock();
	return pid ?: -1;
}
