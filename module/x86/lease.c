// SPDX-License-Identifier: GPL-2.0
/* The lease on the PMU. perf and we can't program it at once, so our sets share one lease. */
#include <linux/cpu.h>

#include "x86/claim.h"
#include "x86/detect.h"
#include "x86/family/takeover.h"
#include "x86/perf/dirty.h"
#include "x86/perf/guard.h"
#include "x86/perf/record_size.h"
#include "x86/perf/reserve.h"
#include "x86/perf/shield.h"
#include "x86/perf/switcher.h"

/*
 * The callers serialise `users`. The rest, and `lease`, change under cpus_read_lock(), in a hotplug
 * callback, or while tasks are frozen.
 */
static unsigned int users;
static bool asleep, shut_down;
static unsigned int serial;	   /* of the lease */
static unsigned long tested_types; /* the core types whose second MSRs were tested */

static DEFINE_PER_CPU(struct claim_result, claim_results);
static DEFINE_PER_CPU(unsigned int, last_lease); /* the serial of the last that it took part in */

static void claim_here(void *unused)
{
	struct claim_result *result = this_cpu_ptr(&claim_results);

	claim_this_cpu(result);
	if (result->perf_was_here || pmu.guarded)
		this_cpu_write(dirty_may_exist, !pmu.never_dirty);
	this_cpu_write(last_lease, serial);
}

static void release_here(void *unused)
{
	release_this_cpu();
}

static void give_lease_back(void)
{
	WRITE_ONCE(lease.held, false);
	on_each_cpu(release_here, NULL, true);
	unreserve_pmu();
}

static void test_here(void *unused)
{
	lease.faulty_extra_regs |= takeover_test_extra_regs();
}

/* One CPU at a time, since neighbours may share these registers. */
static void test_extra_regs(void)
{
	unsigned int cpu;

	if (tested_types == pmu_core_types())
		return;
	for_each_online_cpu(cpu) {
		if (!__test_and_set_bit(per_cpu(pmu_cpus, cpu).core_type, &tested_types))
			smp_call_function_single(cpu, test_here, NULL, true);
	}
}

static enum perfctr_reason claim_everywhere(s32 *detail)
{
	bool dirty = false;
	unsigned int cpu;
	int starved;

	serial++;
	test_extra_regs();
	on_each_cpu(claim_here, NULL, true);
	memset(lease.unusable_slots, 0, sizeof(lease.unusable_slots));
	for_each_online_cpu(cpu) {
		const struct claim_result *result = per_cpu_ptr(&claim_results, cpu);

		if (result->fault)
			return result->fault;
		lease.unusable_slots[per_cpu(pmu_cpus, cpu).core_type] |= result->unusable;
		lease.faulty_extra_regs |= result->extra_faults;
		if (READ_ONCE(per_cpu(dirty_may_exist, cpu))) {
			switcher_request(cpu);
			dirty = true;
		}
	}
	starved = dirty ? switcher_wait(cpu_online_mask, STARVED_TIMEOUT) : -1;
	if (starved < 0)
		return PERFCTR_OK;
	*detail = starved;
	return PERFCTR_CPU_STARVED;
}

/* The shield restarts each counter for one owner. */
bool pmu_can_share(void)
{
	return !pmu.family->one_owner && !shield_is_raised();
}

bool pmu_lease_is_held(void)
{
	return lease_is_held();
}

bool pmu_lease_is_possible(struct perfctr_refusal *refusal)
{
	refusal->reason = pmu.absent;

	/* Its lease takes RDTSC from everyone, and such a caller could count nothing with it. */
	if (!refusal->reason && pmu.kind == PMU_WINCHIP && !perfmon_capable())
		refusal->reason = PERFCTR_CANNOT_FILTER;
	if (!refusal->reason && !lease_is_held() && reserve_is_ignored_by_kvm())
		refusal->reason = PERFCTR_PMU_BUSY;
	return !refusal->reason;
}

static enum perfctr_reason take_lease(s32 *detail)
{
	enum perfctr_reason reason = PERFCTR_PMU_BUSY;

	if (shut_down)
		return reason;

	cpus_read_lock();
	if (reserve_pmu()) {
		reason = claim_everywhere(detail);
		if (reason)
			give_lease_back();
		else
			WRITE_ONCE(lease.held, true);
	}
	cpus_read_unlock();
	return reason;
}

bool pmu_lease_get(struct perfctr_refusal *refusal)
{
	if (!users) {
		refusal->reason = take_lease(&refusal->detail);
		if (refusal->reason)
			return false;
	}
	if (users++ || shield_raise())
		return true;
	pmu_lease_put();
	refusal->reason = PERFCTR_NO_HOOK;
	return false;
}

void pmu_lease_put(void)
{
	if (--users)
		return;
	cpus_read_lock();
	give_lease_back();
	cpus_read_unlock();
	shield_lower();
}

/*
 * For a CPU that comes up or wakes during the lease. If the counters that the plans use aren't free
 * there, it stays out of the lease, and whatever runs on it is marked partial.
 */
static void claim_again(void)
{
	struct pmu_cpu *pc = this_cpu_ptr(&pmu_cpus);
	struct claim_result result = {};

	if (guard_is_intact() && shield_covers_this_cpu() && !shut_down)
		claim_this_cpu(&result);
	if (pc->ready && !lease.unusable_slots[pc->core_type] && pmu.guarded)
		lease.unusable_slots[pc->core_type] =
			result.unusable; /* the first CPU of its type */
	if (result.unusable & ~lease.unusable_slots[pc->core_type] ||
	    result.extra_faults & ~lease.faulty_extra_regs)
		release_this_cpu();
	pc->refused = !pc->ready;
}

void pmu_cpu_online(void)
{
	this_cpu_write(pmu_cpus.refused, false);
	detect_this_cpu(this_cpu_ptr(&pmu_cpus));
	if (pmu.absent)
		return;

	record_size_cpu_online();

	/* The registers were reset, so they no longer tell whether perf has used them. */
	if (!lease.held || this_cpu_read(last_lease) != serial)
		this_cpu_write(dirty_may_exist, !pmu.never_dirty);
	if (!lease.held)
		return;
	if (pmu.guarded)
		guard_create(smp_processor_id());
	dirty_clear_here();
	this_cpu_write(last_lease, serial);
	if (!asleep) {
		local_irq_disable();
		claim_again();
		local_irq_enable();
	}
}

void pmu_cpu_offline(void)
{
	local_irq_disable();
	release_this_cpu();
	this_cpu_write(pmu_cpus.refused, true);
	local_irq_enable();
	guard_destroy(smp_processor_id());
}

void pmu_cpu_suspend(void)
{
	WRITE_ONCE(asleep, true);
	release_this_cpu();
}

void pmu_cpu_resume(void)
{
	WRITE_ONCE(asleep, false);
	if (lease.held)
		claim_again();
	else
		this_cpu_write(dirty_may_exist, !pmu.never_dirty);
}

/* The next kernel would take enabled counters for firmware's, and PEBS would write to its memory. */
void pmu_cpu_shut_down(void)
{
	WRITE_ONCE(shut_down, true);
	release_this_cpu();
	this_cpu_write(pmu_cpus.refused, true);
}
