// SPDX-License-Identifier: GPL-2.0
/*
 * A kernel thread on each CPU that forces a real switch of address space there. Only such a switch
 * makes CR4.PCE follow an mm's RDPMC count, and makes perf clear its dirty counters.
 *
 * The threads have top priority, since an ordinary worker never gets past a SCHED_FIFO task.
 */
#include <linux/percpu.h>
#include <linux/smpboot.h>
#include <linux/wait.h>

#include "x86/perf/dirty.h"
#include "x86/perf/switcher.h"

struct switcher {
	atomic_t requested;
	int done; /* the last request that was carried out; written by the thread */
};

static DEFINE_PER_CPU(struct switcher, switchers);
static DEFINE_PER_CPU(struct task_struct *, switcher_tasks);
static DECLARE_WAIT_QUEUE_HEAD(switched);

static bool is_done(struct switcher *switcher, int request)
{
	/* Pairs with the release in switch_address_space(). */
	return smp_load_acquire(&switcher->done) - request >= 0;
}

static int has_request(unsigned int cpu)
{
	struct switcher *switcher = per_cpu_ptr(&switchers, cpu);

	return !is_done(switcher, atomic_read(&switcher->requested));
}

static void switch_address_space(unsigned int cpu)
{
	struct switcher *switcher = per_cpu_ptr(&switchers, cpu);
	int request = atomic_read_acquire(&switcher->requested);

	dirty_clear_here();
	leave_address_space();
	smp_store_release(&switcher->done, request); /* pairs with is_done() */
	wake_up_all(&switched);
}

void switcher_request(unsigned int cpu)
{
	atomic_inc(&per_cpu(switchers, cpu).requested);
	wake_up_process(per_cpu(switcher_tasks, cpu));
}

int switcher_wait(const struct cpumask *cpus, long timeout)
{
	unsigned int cpu;

	for_each_cpu_and(cpu, cpus, cpu_online_mask) {
		struct switcher *switcher = per_cpu_ptr(&switchers, cpu);
		int request = atomic_read(&switcher->requested);

		if (is_done(switcher, request))
			continue;
		timeout = wait_event_timeout(switched, is_done(switcher, request), timeout);
		if (!timeout)
			return cpu;
	}
	return -1;
}

static void raise_priority(unsigned int cpu)
{
	sched_set_top_priority(per_cpu(switcher_tasks, cpu));
}

static struct smp_hotplug_thread switcher_threads = {
	.store = &switcher_tasks,
	.thread_should_run = has_request,
	.thread_fn = switch_address_space,
	.create = raise_priority,
	.thread_comm = "perfctr/%u",
};

int switcher_init(void)
{
	return smpboot_register_percpu_thread(&switcher_threads);
}

void switcher_exit(void)
{
	smpboot_unregister_percpu_thread(&switcher_threads);
}
