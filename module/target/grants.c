// SPDX-License-Identifier: GPL-2.0
/*
 * Who may use RDPMC. The instruction reads any counter of the CPU, so a process without
 * CAP_PERFMON gets a limited grant, and two rules keep other people's counts from it:
 *
 * - A secret set counts CPUs, or kernel mode in tasks that may be anyone's. It runs while such a
 *   process does, so every limited grant is withheld for as long as a secret set exists.
 * - A thread's stopped counters are wiped when it leaves the CPU, unless no other process has a
 *   limited grant: see rdpmc_watcher.
 *
 * RDPMC can therefore go off while a thread is in mid-read. A kretprobe on the kernel's handling of
 * the fault then skips the instruction, and the thread's loop finds the state page changed.
 */
#include <linux/kprobes.h>
#include <linux/sched/mm.h>

#include "core/globals.h"
#include "core/lock.h"
#include "core/target.h"
#include "count/unit.h"
#include "target/grants.h"

#define FAULTS_AT_ONCE 256

/* All under sets_lock. */
static LIST_HEAD(limited);
static unsigned int nr_limited, nr_secret;
static struct mm_struct *first_mm; /* that of some limited grant */
static unsigned int nr_of_first;   /* the limited grants that first_mm has */
static struct cpumask affected_cpus;
static bool fault_hook_tried, fault_hook_on;

/* The kernel's function takes the user's registers and the trap, and says whether it is mended. */
static int fault_entered(struct kretprobe_instance *call, struct pt_regs *regs)
{
	bool mended = false;
	struct local_cpu *cpu;
	unsigned long flags;
	struct unit *unit;

	local_irq_save(flags);
	cpu = this_local_cpu();
	for_each_unit_here(unit, cpu) {
		if (!unit->state || !unit->has_shown_counters)
			continue;
		mended = mended || pmu_skip_refused_rdpmc((void *)regs_get_kernel_argument(regs, 0),
							  regs_get_kernel_argument(regs, 1));
		if (mended)
			page_write(cpu, unit);
	}
	local_irq_restore(flags);
	return !mended;
}

static int fault_returns(struct kretprobe_instance *call, struct pt_regs *regs)
{
	regs_set_return_value(regs, true);
	return 0;
}

static struct kretprobe fault_hook = {
	.kp.symbol_name = "fixup_vdso_exception",
	.entry_handler = fault_entered,
	.handler = fault_returns,
	.maxactive = FAULTS_AT_ONCE,
};

/* It stays on until the module goes, so that only the first grant patches code. */
static void hook_faults(void)
{
	int err;

	assert_sets_locked();
	if (fault_hook_tried)
		return;
	err = register_kretprobe(&fault_hook);
	fault_hook_on = !err;
	WRITE_ONCE(fault_hook_tried, err != -ENOMEM);
}

static bool has_stopped_values(int cpu, void *unused)
{
	return pmu_may_hold_values(cpu);
}

static void hide_here(void *unused)
{
	units_hide_stopped(this_local_cpu());
}

static void hide_stopped_everywhere(void)
{
	smp_mb(); /* a CPU that loads counters after this look sees the new rdpmc_watcher */
	on_each_cpu_cond(has_stopped_values, hide_here, NULL, true);
}

static void update_watcher(void)
{
	WRITE_ONCE(rdpmc_watcher, nr_of_first == nr_limited ? first_mm : SEVERAL_WATCHERS);
}

static void add_limited(struct grant *grant)
{
	struct mm_struct *before = rdpmc_watcher;

	assert_sets_locked();
	list_add(&grant->in_limited, &limited);
	nr_limited++;
	first_mm = first_mm ?: grant->mm;
	nr_of_first += grant->mm == first_mm;
	update_watcher();
	if (rdpmc_watcher != before)
		hide_stopped_everywhere();
	if (!nr_secret)
		pmu_rdpmc_get(grant->mm);
}

static void remove_limited(struct grant *grant)
{
	struct grant *other;

	assert_sets_locked();
	/*
	 * A thread that is never switched out would keep RDPMC. No other thread can count on its CPU
	 * before the switch, and a secret set waits for it.
	 */
	if (!nr_secret) {
		pmu_rdpmc_put(grant->mm);
		if (!pmu_rdpmc_is_granted(grant->mm))
			pmu_rdpmc_spread(mm_cpumask(grant->mm), false);
	}
	list_del(&grant->in_limited);
	nr_limited--;
	if (grant->mm == first_mm && !--nr_of_first) {
		first_mm = nr_limited ? list_first_entry(&limited, struct grant, in_limited)->mm :
					NULL;
		list_for_each_entry(other, &limited, in_limited)
			nr_of_first += other->mm == first_mm;
	}
	update_watcher();
}

void grant_give(struct grant *grant)
{
	grant->limited = !perfmon_capable();
	if (grant->limited || !READ_ONCE(fault_hook_tried)) {
		if (sets_lock_killable())
			return;
		hook_faults();
		if (grant->limited && fault_hook_on) {
			grant->mm = current->mm;
			add_limited(grant);
		}
		sets_unlock();
	}
	if (!grant->limited) {
		grant->mm = current->mm;
		pmu_rdpmc_get(grant->mm);
	}
	if (grant->mm) {
		mmgrab(grant->mm);
		pmu_rdpmc_spread(mm_cpumask(grant->mm), true);
	}
}

void grant_take_back(struct grant *grant)
{
	if (!grant->mm)
		return;
	if (grant->limited) {
		sets_lock();
		remove_limited(grant);
		sets_unlock();
	} else {
		pmu_rdpmc_put(grant->mm);
	}
	mmdrop(grant->mm);
	grant->mm = NULL;
}

static bool is_secret(const struct set *set)
{
	unsigned int event;

	if (set->shared)
		return true; /* perf's other users count beside it */
	if (set->target->is_caller && !set_inherits(set))
		return false;
	for_each_bit(event, set->hardware) {
		if (set->target->counts_cpus || set->event[event].flags & PERFCTR_EVENT_KERNEL)
			return true;
	}
	return false;
}

static const struct cpumask *change_limited(void (*change)(struct mm_struct *))
{
	struct grant *grant;

	cpumask_clear(&affected_cpus);
	list_for_each_entry(grant, &limited, in_limited) {
		change(grant->mm);
		cpumask_or(&affected_cpus, &affected_cpus, mm_cpumask(grant->mm));
	}
	return &affected_cpus;
}

bool grants_protect(struct set *set, struct perfctr_refusal *refusal)
{
	int starved;

	assert_sets_locked();
	set->secret = is_secret(set);
	if (!set->secret || nr_secret++)
		return true;
	pmu_rdpmc_spread(change_limited(pmu_rdpmc_put), false);
	starved = pmu_rdpmc_await_switches();
	if (starved < 0)
		return true;
	grants_unprotect(set);
	refusal->reason = PERFCTR_CPU_STARVED;
	refusal->detail = starved;
	return false;
}

void grants_unprotect(struct set *set)
{
	assert_sets_locked();
	if (set->secret && !--nr_secret && nr_limited) {
		hide_stopped_everywhere();
		pmu_rdpmc_spread(change_limited(pmu_rdpmc_get), true);
	}
	set->secret = false;
}

void grants_exit(void)
{
	if (fault_hook_on)
		unregister_kretprobe(&fault_hook);
}
