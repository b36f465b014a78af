/* SPDX-License-Identifier: GPL-2.0 */
/* The module is written for the newest kernel. Everything that older ones need is here. */
#ifndef PERFCTR_COMPAT_H
#define PERFCTR_COMPAT_H

#include <linux/cgroup.h>
#include <linux/fs.h>
#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/mm.h>
#include <linux/mmu_context.h>
#include <linux/sched.h>
#include <linux/sched/coredump.h>
#include <linux/timekeeping.h>
#include <uapi/linux/sched/types.h>
#include <asm/msr.h>

#include "kernel_features.h"

#ifdef HAVE_CPUID_API
#include <asm/cpuid/api.h>
#endif

#ifdef HAVE_GENERIC_FAULT_EVENTS
#define FAULT_EVENTS_HEADER "trace/events/exceptions.h"
#else
#define FAULT_EVENTS_HEADER "asm/trace/exceptions.h"
#endif

#ifdef HAVE_EXEC_STATE
#include <linux/sched/exec_state.h>
#endif

/* Enterprise kernels have backported these one by one. */
#ifndef HAVE_NATIVE_WRMSRQ
#define native_wrmsrq native_wrmsrl
#endif

#ifndef HAVE_NATIVE_RDMSRQ
#define native_rdmsrq __rdmsr
#endif

#ifndef HAVE_RDMSRQ_SAFE
#define rdmsrq_safe rdmsrl_safe
#endif

#ifndef HAVE_WRMSRQ_SAFE
#define wrmsrq_safe wrmsrl_safe
#endif

#ifndef HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#ifndef HAVE_VM_FLAGS_MOD
static inline void vm_flags_mod(struct vm_area_struct *vma, unsigned long set, unsigned long clear)
{
	vma->vm_flags = (vma->vm_flags | set) & ~clear;
}
#endif

#ifndef HAVE_FILE_USER_PATH
#define file_user_path(file) (&(file)->f_path)
#endif

#ifndef HAVE_FILE_OPEN_ROOT_MNT
#define file_open_root_mnt(mount, ...) file_open_root((mount)->mnt_root, mount, __VA_ARGS__)
#endif

/* Where the charge is kept in the page's type, a charged page can't be mapped. */
#ifdef HAVE_KMEMCG_PAGE_TYPE
#define GFP_MAPPABLE_ACCOUNT GFP_KERNEL
#else
#define GFP_MAPPABLE_ACCOUNT GFP_KERNEL_ACCOUNT
#endif

#define KERNEL_CHECKS_CALL_TYPES (IS_ENABLED(CONFIG_CFI) || IS_ENABLED(CONFIG_CFI_CLANG))

#ifndef HAVE_LEAVE_MM_VOID
static inline void leave_mm_here(void)
{
	leave_mm(smp_processor_id());
}

#undef leave_mm
#define leave_mm leave_mm_here
#endif

#ifndef __uninitialized
#define __uninitialized
#endif

#ifndef IRQ_WORK_INIT_HARD
#define IRQ_WORK_INIT_HARD(function) \
	((struct irq_work){ .flags = ATOMIC_INIT(IRQ_WORK_HARD_IRQ), .func = (function) })
#endif

#ifdef HAVE_EXIT_GROUP_DEAD
#define EXIT_PROBE_ARGS(task) struct task_struct *task, bool group_dead
#else
#define EXIT_PROBE_ARGS(task) struct task_struct *task
#endif

#ifdef HAVE_NEWTASK_U64
#define NEWTASK_PROBE_ARGS(child, clone_flags) struct task_struct *child, u64 clone_flags
#else
#define NEWTASK_PROBE_ARGS(child, clone_flags) struct task_struct *child, unsigned long clone_flags
#endif

#ifdef HAVE_SWITCH_PREV_STATE
#define SWITCH_PROBE_ARGS(prev, next) \
	bool preempt, struct task_struct *prev, struct task_struct *next, unsigned int prev_state
#else
#define SWITCH_PROBE_ARGS(prev, next) \
	bool preempt, struct task_struct *prev, struct task_struct *next
#endif

static inline unsigned int task_run_state(struct task_struct *task)
{
#ifdef HAVE_TASK_STATE_RENAMED
	return READ_ONCE(task->__state);
#else
	return READ_ONCE(task->state);
#endif
}

/* Visible already, but still in the hands of fork. */
static inline bool task_is_new(struct task_struct *task)
{
	return task_run_state(task) == TASK_NEW;
}

/* For a task other than `current`. */
static inline bool task_is_on_cpu(struct task_struct *task)
{
#ifdef CONFIG_SMP
	return smp_load_acquire(&task->on_cpu); /* pairs with the scheduler's finish_task() */
#else
	return false;
#endif
}

static inline bool current_is_dumpable(void)
{
#ifdef HAVE_EXEC_STATE
	/* Only the task itself replaces the pointer, and the kernel's accessor isn't exported. */
	return READ_ONCE(rcu_dereference_raw(current->exec_state)->dumpable) == TASK_DUMPABLE_OWNER;
#else
	return get_dumpable(current->mm) == SUID_DUMP_USER;
#endif
}

static inline void sched_set_top_priority(struct task_struct *task)
{
#ifdef HAVE_SCHED_SETATTR_NOCHECK
	struct sched_attr attr = { .sched_policy = SCHED_FIFO, .sched_priority = MAX_RT_PRIO - 1 };

	WARN_ON_ONCE(sched_setattr_nocheck(task, &attr));
#else
	sched_set_fifo(task);
#endif
}

/* The raw reading of the clock by which the kernel keeps time, or 0 if that can't be had. */
static inline u64 clocksource_cycles(void)
{
	struct system_time_snapshot snapshot = {};

#ifdef HAVE_KTIME_GET_SNAPSHOT
	ktime_get_snapshot(&snapshot);
#elif defined(HAVE_KTIME_GET_SNAPSHOT_ID)
	ktime_get_snapshot_id(CLOCK_MONOTONIC, &snapshot);
#endif
	return snapshot.cycles;
}

/* The context that holds the hardware events of `current`, or NULL. Interrupts are off. */
static inline struct perf_event_context *current_perf_context(void)
{
#ifdef HAVE_ONE_PERF_CONTEXT
	return rcu_dereference_raw(current->perf_event_ctxp);
#else
	return rcu_dereference_raw(current->perf_event_ctxp[perf_hw_context]);
#endif
}

#ifdef HAVE_INHERIT_THREAD
#define perf_inherit_only_threads(attr) ((attr)->inherit_thread = true)
#else
#define perf_inherit_only_threads(attr) ((void)(attr))
#endif

/* The kernels that say which fields of a sample are filled in are also those that decode IBS's. */
#ifdef HAVE_SAMPLE_FLAGS
#define PERF_DECODES_IBS true
#define perf_sample_has(data, field) ((data)->sample_flags & (field))
#else
#define PERF_DECODES_IBS false
#define perf_sample_has(data, field) ((void)(data), (void)(field), false)
#endif

#ifdef HAVE_CR4_UPDATE_IRQSOFF
#define KERNEL_EXPORTS_CR4 true
#else
#define KERNEL_EXPORTS_CR4 false
#endif

#ifdef HAVE_SYSCORE_DATA
#define SYSCORE_ARGS void *data
#define DEFINE_SYSCORE(name, ...)                                     \
	static const struct syscore_ops name##_ops = { __VA_ARGS__ }; \
	static struct syscore name = { .ops = &name##_ops }
#else
#define SYSCORE_ARGS void
#define DEFINE_SYSCORE(name, ...) static struct syscore_ops name = { __VA_ARGS__ }
#define register_syscore register_syscore_ops
#define unregister_syscore unregister_syscore_ops
#endif

#ifdef HAVE_TAI_FAST
#define KERNEL_HAS_FAST_TAI true
#else
#define KERNEL_HAS_FAST_TAI false
#define ktime_get_tai_fast_ns() 0ULL
#endif

/* With interrupts off, the cgroup of a task can't be freed, and a cgroup keeps its ancestors. */
#ifdef CONFIG_CGROUPS
#define task_cgroup_v2(task) (rcu_dereference_raw((task)->cgroups)->dfl_cgrp)
#define cgroup_is_removed(cgroup) (!(READ_ONCE((cgroup)->self.flags) & CSS_ONLINE))
#else
#define task_cgroup_v2(task) ((void)(task), (struct cgroup *)NULL)
#define cgroup_is_removed(cgroup) ((void)(cgroup), false)
#define cgroup_get_from_fd(fd) ((void)(fd), (struct cgroup *)ERR_PTR(-EBADF))
#define cgroup_put(cgroup) ((void)(cgroup))
#endif

#endif
