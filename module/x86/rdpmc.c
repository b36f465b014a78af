// SPDX-License-Identifier: GPL-2.0
/*
 * Two jobs that need a real switch of address space on a given CPU, which only a kernel thread
 * can force:
 *
 * - CR4.PCE follows an mm's RDPMC count only at such a switch.
 * - perf marks each counter that it has used, and zeroes the marked ones at the next switch into
 *   an mm with RDPMC, whoever runs them by then. So the marks are spent before we count.
 *
 * The threads have top priority, since an ordinary worker never gets past a SCHED_FIFO task.
 */
#include <linux/kthread.h>
#include <linux/pid_namespace.h>
#include <linux/sched/mm.h>
#include <linux/smpboot.h>
#include <linux/wait.h>

#include "x86/hardware.h"

#define SPEND_TIMEOUT (2 * HZ)
#define SPREAD_TIMEOUT (HZ / 10)

struct switcher {
	atomic_t requested;
	int done;   /* the last request served; written by the thread */
	bool marks; /* written on its own CPU */
};

static DEFINE_PER_CPU(struct switcher, switchers);
static DEFINE_PER_CPU(struct task_struct *, switcher_tasks);
static DECLARE_WAIT_QUEUE_HEAD(served);

void marks_may_exist(void)
{
	this_cpu_write(switchers.marks, true);
}

static void leave_address_space(void)
{
	preempt_disable();
	leave_mm();
	preempt_enable();
}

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

/* In a kernel thread bound to the CPU. Any mm will do, and init's is always there. */
void marks_spend_here(void)
{
	struct mm_struct *mm = get_init_mm();

	if (!mm)
		return;
	atomic_inc(&mm->context.perf_rdpmc_allowed);
	leave_address_space();
	kthread_use_mm(mm);

	/* With the rdpmc setting at 0 the marks stay, but can't strike either. */
	if (pmu_rdpmc_is_on())
		this_cpu_write(switchers.marks, false);
	kthread_unuse_mm(mm);
	atomic_dec(&mm->context.perf_rdpmc_allowed);
	leave_address_space();
	mmput(mm);
}

static bool is_served(struct switcher *switcher, int request)
{
	/* Pairs with the release in serve(). */
	return smp_load_acquire(&switcher->done) - request >= 0;
}

static int has_request(unsigned int cpu)
{
	struct switcher *switcher = per_cpu_ptr(&switchers, cpu);

	return !is_served(switcher, atomic_read(&switcher->requested));
}

static void serve(unsigned int cpu)
{
	struct switcher *switcher = per_cpu_ptr(&switchers, cpu);
	int request = atomic_read_acquire(&switcher->requested);

	if (READ_ONCE(switcher->marks))
		marks_spend_here();
	else
		leave_address_space();
	smp_store_release(&switcher->done, request); /* pairs with is_served() */
	wake_up_all(&served);
}

static void request_switch(unsigned int cpu)
{
	atomic_inc(&per_cpu(switchers, cpu).requested);
	wake_up_process(per_cpu(switcher_tasks, cpu));
}

/* Under cpus_read_lock(). Returns a CPU whose thread never got to run, or -1. */
int marks_spend_everywhere(void)
{
	unsigned int cpu;

	for_each_online_cpu(cpu) {
		if (READ_ONCE(per_cpu(switchers, cpu).marks))
			request_switch(cpu);
	}
	for_each_online_cpu(cpu) {
		struct switcher *switcher = per_cpu_ptr(&switchers, cpu);
		int request = atomic_read(&switcher->requested);

		if (READ_ONCE(switcher->marks) &&
		    !wait_event_timeout(served, is_served(switcher, request), SPEND_TIMEOUT))
			return cpu;
	}
	return -1;
}

static void switch_unless_on(void *unused)
{
	if (!pmu_rdpmc_is_on())
		request_switch(smp_processor_id());
}

/* A CPU outside the mask has yet to switch to the mm, and will then see the count. */
bool pmu_rdpmc_has_spread(struct mm_struct *mm)
{
	unsigned int cpu;

	for_each_cpu_and(cpu, mm_cpumask(mm), cpu_online_mask) {
		if (has_request(cpu))
			return false;
	}
	return true;
}

void pmu_rdpmc_get(struct mm_struct *mm)
{
	mmgrab(mm);
	atomic_inc(&mm->context.perf_rdpmc_allowed);
	smp_mb__after_atomic(); /* with switch_mm(), which joins the mask and then reads the count */
	on_each_cpu_mask(mm_cpumask(mm), switch_unless_on, NULL, true);
	wait_event_timeout(served, pmu_rdpmc_has_spread(mm), SPREAD_TIMEOUT);
}

void pmu_rdpmc_put(struct mm_struct *mm)
{
	atomic_dec(&mm->context.perf_rdpmc_allowed);
	mmdrop(mm);
}

static void raise_priority(unsigned int cpu)
{
	sched_set_top_priority(per_cpu(switcher_tasks, cpu));
}

static struct smp_hotplug_thread switcher_threads = {
	.store = &switcher_tasks,
	.thread_should_run = has_request,
	.thread_fn = serve,
	.create = raise_priority,
	.thread_comm = "perfctr/%u",
};

int rdpmc_init(void)
{
	return smpboot_register_percpu_thread(&switcher_threads);
}

void rdpmc_exit(void)
{
	smpboot_unregister_percpu_thread(&switcher_threads);
}
