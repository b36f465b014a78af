// SPDX-License-Identifier: GPL-2.0
#include <linux/binfmts.h>
#include <linux/kprobes.h>
#include <linux/sched/mm.h>
#include <linux/tracepoint.h>
#include <trace/events/sched.h>
#include <trace/events/task.h>

#include "core/lock.h"
#include "core/target.h"
#include "target/guests.h"
#include "target/hooks.h"
#include "target/inherit.h"
#include "target/mappings.h"
#include "target/probes.h"
#include "target/thread.h"
#include FAULT_EVENTS_HEADER

#ifdef CONFIG_CGROUPS
#include <trace/events/cgroup.h>
#endif

/* These stay on, so that opening a set patches no code. They cost other tasks a few loads. */
#define PERMANENT (BIT(HOOK_FORK) | BIT(HOOK_EXEC) | BIT(HOOK_EXIT))

/* No tracepoint reports a new mapping, but the kernel tells perf of each. */
static int mmap_entered(struct kprobe *probe, struct pt_regs *regs)
{
	mappings_on_mmap((void *)regs_get_kernel_argument(regs, 0));
	return 0;
}

static int perf_exit_entered(struct kprobe *probe, struct pt_regs *regs)
{
	probe_shared_exit();
	return 0;
}

static struct hook_state {
	const char *name; /* of a tracepoint, or of a function if there is a `kprobe_handler` */
	void *probe;
	kprobe_pre_handler_t kprobe_handler;
	int (*on)(void); /* for a hook with no name */
	void (*off)(void);
	struct tracepoint *tracepoint;
	struct kprobe kprobe;
	unsigned int users;
} hooks[NR_HOOKS] = {
	[HOOK_FORK] = { "task_newtask", inherit_on_fork },
	[HOOK_EXEC] = { "sched_process_exec", inherit_on_exec },
	[HOOK_EXIT] = { "sched_process_exit", inherit_on_exit },
	[HOOK_USER_FAULT] = { "page_fault_user", probe_user_fault },
	[HOOK_KERNEL_FAULT] = { "page_fault_kernel", probe_kernel_fault },
	[HOOK_SWITCH] = { "sched_switch", probe_switch },
	[HOOK_SHARED_SWITCH] = { "sched_switch", probe_shared_switch },
	[HOOK_LINK] = { "sched_switch", thread_on_switch },
	[HOOK_MIGRATE] = { "sched_migrate_task", probe_migration },
	[HOOK_CGROUP_MOVE] = { "cgroup_attach_task", probe_cgroup_move },
	[HOOK_RENAME] = { "task_rename", probe_rename },
	[HOOK_MMAP] = { "perf_event_mmap", .kprobe_handler = mmap_entered },
	[HOOK_SHARED_EXIT] = { "perf_event_exit_task", .kprobe_handler = perf_exit_entered },
	[HOOK_GUESTS] = { .on = guests_watch, .off = guests_unwatch },
};

/* Registering by pointer is untyped, so these empty functions have the compiler do the check. */
static void check_probe_types(void)
{
	check_trace_callback_type_task_newtask(inherit_on_fork);
	check_trace_callback_type_sched_process_exec(inherit_on_exec);
	check_trace_callback_type_sched_process_exit(inherit_on_exit);
	check_trace_callback_type_page_fault_user(probe_user_fault);
	check_trace_callback_type_page_fault_kernel(probe_kernel_fault);
	check_trace_callback_type_sched_switch(probe_switch);
	check_trace_callback_type_sched_switch(thread_on_switch);
	check_trace_callback_type_sched_switch(probe_shared_switch);
	check_trace_callback_type_sched_migrate_task(probe_migration);
	check_trace_callback_type_task_rename(probe_rename);
#ifdef CONFIG_CGROUPS
	check_trace_callback_type_cgroup_attach_task(probe_cgroup_move);
#endif
}

static int attach_probe(struct hook_state *hook)
{
	if (hook->on)
		return hook->on();
	if (hook->kprobe_handler) {
		hook->kprobe = (struct kprobe){ .symbol_name = hook->name,
						.pre_handler = hook->kprobe_handler };
		return register_kprobe(&hook->kprobe);
	}
	return hook->tracepoint ? tracepoint_probe_register(hook->tracepoint, hook->probe, NULL) :
				  -ENOENT;
}

static int get_hook(struct hook_state *hook)
{
	int err = hook->users ? 0 : attach_probe(hook);

	if (!err)
		hook->users++;
	return err;
}

int hooks_get(unsigned int wanted)
{
	unsigned int index;

	assert_sets_locked();
	for_each_bit(index, wanted) {
		int err = get_hook(&hooks[index]);

		if (err) {
			hooks_put(wanted & (BIT(index) - 1));
			return err;
		}
	}
	return 0;
}

/* The kernel leaves the kprobe in place if it gets no memory, as a task that the OOM killer chose may not. */
static void remove_kprobe(struct kprobe *kprobe)
{
	unsigned int flags = memalloc_noreclaim_save();

	unregister_kprobe(kprobe);
	memalloc_noreclaim_restore(flags);
}

void hooks_put(unsigned int held)
{
	unsigned int index;

	assert_sets_locked();
	for_each_bit(index, held) {
		struct hook_state *hook = &hooks[index];

		if (--hook->users)
			continue;
		if (hook->off)
			hook->off();
		else if (hook->kprobe_handler)
			remove_kprobe(&hook->kprobe);
		else
			tracepoint_probe_unregister(hook->tracepoint, hook->probe, NULL);
	}
}

unsigned int hooks_needed(const struct set *set)
{
	unsigned int needed = set->target->hooks ? set->target->hooks(set) : 0;
	bool completed = set_counts_completed_faults(set);

	if (completed || set->sources[SOURCE_FAULTS])
		needed |= BIT(HOOK_KERNEL_FAULT);
	if (completed || set->sources[SOURCE_FAULTS + 1])
		needed |= BIT(HOOK_USER_FAULT);
	if (set->records & PERFCTR_RECORD_TASKS)
		needed |= BIT(HOOK_RENAME);
	if (set->records & RECORD_MAPS)
		needed |= BIT(HOOK_MMAP);
	if (set->shared && !set->target->counts_cpus)
		needed |= BIT(HOOK_SHARED_SWITCH) | BIT(HOOK_SHARED_EXIT);
	if (set->precise & set->hardware && !set->shared)
		needed |= BIT(HOOK_GUESTS);
	return needed;
}

static void match_tracepoint(struct tracepoint *tracepoint, void *unused)
{
	for (struct hook_state *hook = hooks; hook < hooks + NR_HOOKS; hook++) {
		if (hook->name && !strcmp(hook->name, tracepoint->name))
			hook->tracepoint = tracepoint;
	}
}

int hooks_init(void)
{
	int err;

	check_probe_types();
	for_each_kernel_tracepoint(match_tracepoint, NULL);
	sets_lock();
	err = hooks_get(PERMANENT);
	sets_unlock();
	return err;
}

void hooks_exit(void)
{
	sets_lock();
	hooks_put(PERMANENT);
	sets_unlock();
	tracepoint_synchronize_unregister();
	kick_all_cpus_sync(); /* for the calls that probe_cgroup_move() has sent */
}
