// SPDX-License-Identifier: GPL-2.0
/* The exclusive lease on the PMU: perf and we can't program it at once. */
#include <linux/cpu.h>
#include <linux/file.h>
#include <linux/fs_struct.h>
#include <linux/pid_namespace.h>
#include <asm/nmi.h>

#include "x86/hardware.h"

/*
 * The callers serialise `users`. The rest changes under cpus_read_lock(), in a hotplug callback,
 * or while tasks are frozen.
 */
static unsigned int users;
static bool asleep, shut_down;
static unsigned int serial;	   /* of the lease */
static unsigned long tested_types; /* the core types whose second MSRs were tested */
static u64 reserved;

static DEFINE_PER_CPU(struct claim_result, claim_results);
static DEFINE_PER_CPU(unsigned int, last_lease); /* the serial of the last that it took part in */

#ifdef CONFIG_PERF_GUEST_MEDIATED_PMU
/*
 * From init's root, since the caller may have mounted anything there. The kernel's helper for that
 * is for files that it loads, and IPE warns of any other.
 */
static bool parameter_is_on(const char *path)
{
	struct task_struct *init;
	struct path root = {};
	struct file *file;
	char value = 0;

	rcu_read_lock();
	init = READ_ONCE(init_pid_ns.child_reaper);
	task_lock(init);
	if (init->fs)
		get_fs_root(init->fs, &root);
	task_unlock(init);
	rcu_read_unlock();
	if (!root.mnt)
		return false;
	file = file_open_root(&root, path, O_RDONLY, 0);
	path_put(&root);
	if (IS_ERR(file))
		return false;
	kernel_read(file, &value, 1, &(loff_t){ 0 });
	fput(file);
	return value == 'Y';
}
#else
static bool parameter_is_on(const char *path)
{
	return false;
}
#endif

/* KVM's mediated PMU hands the registers to guests, whoever has reserved them. */
static bool reserve_is_ignored_by_kvm(void)
{
	return parameter_is_on(boot_cpu_data.x86_vendor == X86_VENDOR_INTEL ?
				       "/sys/module/kvm_intel/parameters/enable_mediated_pmu" :
				       "/sys/module/kvm_amd/parameters/enable_mediated_pmu");
}

static void unreserve_pmu(void)
{
	unsigned int slot, cpu;

	for_each_bit(slot, reserved)
		release_evntsel_nmi(select_msr(slot));
	reserved = 0;
	if (pmu.guarded) {
		for_each_online_cpu(cpu)
			guard_destroy(cpu);
	}
}

static bool try_to_reserve(void)
{
	unsigned int type, slot, cpu;
	u64 slots = 0;

	if (pmu.guarded) {
		for_each_online_cpu(cpu) {
			if (!guard_create(cpu))
				return false;
		}
		return true;
	}
	for_each_bit(type, pmu_core_types())
		slots |= pmu.core[type].pmu.slots & GENERAL_SLOTS;
	for_each_bit(slot, slots) {
		if (!reserve_evntsel_nmi(select_msr(slot)))
			return false;
		reserved |= BIT_ULL(slot);
	}
	return true;
}

static void claim_here(void *unused)
{
	struct claim_result *result = this_cpu_ptr(&claim_results);

	claim_this_cpu(result);
	if (result->perf_was_here || pmu.guarded)
		this_cpu_write(dirty_may_exist, true);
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

bool pmu_lease_is_possible(struct perfctr_refusal *refusal)
{
	refusal->reason = pmu.absent;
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
	if (!try_to_reserve()) {
		unreserve_pmu();
	} else {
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
 * The plans were made without this CPU's registers in view. If they turn out not to be free, it
 * stays out of the lease, and whatever runs on it is marked partial.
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

	/* The registers were reset, so they no longer tell whether perf has used them. */
	if (!lease.held || this_cpu_read(last_lease) != serial)
		this_cpu_write(dirty_may_exist, true);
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
		this_cpu_write(dirty_may_exist, true);
}

/* The next kernel would take enabled counters for firmware's, and PEBS would write to its memory. */
void pmu_cpu_shut_down(void)
{
	WRITE_ONCE(shut_down, true);
	release_this_cpu();
	this_cpu_write(pmu_cpus.refused, true);
}
