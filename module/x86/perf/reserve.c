// SPDX-License-Identifier: GPL-2.0
/* Keeping perf off the PMU: by the kernel's reservation of each counter, or by the guard. */
#include <linux/cpu.h>
#include <linux/file.h>
#include <linux/fs_struct.h>
#include <linux/pid_namespace.h>
#include <asm/nmi.h>

#include "x86/perf/guard.h"
#include "x86/perf/reserve.h"
#include "x86/registers.h"

static u64 reserved; /* slots; changes with the lease */

#ifdef CONFIG_PERF_GUEST_MEDIATED_PMU
/*
 * Opens the file from init's root, since the caller may have mounted anything over it. The kernel's
 * helper for that is meant for files that it loads, and IPE warns of any other.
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

bool reserve_is_ignored_by_kvm(void)
{
	return parameter_is_on(boot_cpu_data.x86_vendor == X86_VENDOR_INTEL ?
				       "/sys/module/kvm_intel/parameters/enable_mediated_pmu" :
				       "/sys/module/kvm_amd/parameters/enable_mediated_pmu");
}

static bool reserve_slot(unsigned int slot)
{
	if (pmu.reservation == RESERVE_COUNTERS)
		return reserve_perfctr_nmi(counter_msr(slot));
	return reserve_evntsel_nmi(select_msr(slot));
}

static void unreserve_slot(unsigned int slot)
{
	if (pmu.reservation == RESERVE_COUNTERS)
		release_perfctr_nmi(counter_msr(slot));
	else
		release_evntsel_nmi(select_msr(slot));
}

void unreserve_pmu(void)
{
	unsigned int slot, cpu;

	for_each_bit(slot, reserved)
		unreserve_slot(slot);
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

	if (pmu.reservation == RESERVE_NOTHING)
		return true;
	if (pmu.guarded) {
		if (!guard_is_harmless())
			return false;
		for_each_online_cpu(cpu) {
			if (!guard_create(cpu))
				return false;
		}
		return true;
	}
	for_each_bit(type, pmu_core_types())
		slots |= pmu.core[type].pmu.slots & GENERAL_SLOTS;
	for_each_bit(slot, slots) {
		if (!reserve_slot(slot))
			return false;
		reserved |= BIT_ULL(slot);
	}
	return true;
}

bool reserve_pmu(void)
{
	if (try_to_reserve())
		return true;
	unreserve_pmu();
	return false;
}
