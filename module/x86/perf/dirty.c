// SPDX-License-Identifier: GPL-2.0
/*
 * perf notes each counter that it has used as dirty. It zeroes those at the next switch into an mm
 * that may use RDPMC, even if they are ours by then. So we make such a switch before we count.
 */
#include <linux/kthread.h>
#include <linux/pid_namespace.h>
#include <linux/sched/mm.h>

#include "x86/perf/dirty.h"
#include "x86/pmu.h"

DEFINE_PER_CPU(bool, dirty_may_exist);

static struct mm_struct *get_init_mm(void)
{
	struct task_struct *init;
	struct mm_struct *mm;

	rcu_read_lock();
	init = pid_task(find_pid_ns(1, &init_pid_ns), PIDTYPE_PID);
	mm = init ? get_task_mm(init) : NULL;
	rcu_read_unlock();
	return mm;
}

/* Any mm will do, and init's is always there. */
void dirty_clear_here(void)
{
	struct mm_struct *mm = this_cpu_read(dirty_may_exist) ? get_init_mm() : NULL;

	if (!mm)
		return;
	atomic_inc(&mm->context.perf_rdpmc_allowed);
	leave_address_space();
	kthread_use_mm(mm);

	/* With the rdpmc setting at 0, perf clears nothing. */
	if (pmu_rdpmc_is_on())
		this_cpu_write(dirty_may_exist, false);
	kthread_unuse_mm(mm);
	atomic_dec(&mm->context.perf_rdpmc_allowed);
	leave_address_space();
	mmput(mm);
}
