// SPDX-License-Identifier: GPL-2.0
/* Detecting AMD's and Hygon's core counters: the legacy four, the extended six, and PerfMonV2. */
#include <asm/cpufeature.h>

#include "x86/family/amd.h"
#include "x86/family/global.h"
#include "x86/family/selects.h"

#define LEAF_AMD_PERFMON 0x80000022
#define MSR_GLOBAL_CTRL 0xc0000301
#define MSR_GLOBAL_STATUS_CLEAR 0xc0000302

static bool has_perfmon_v2(void)
{
	return boot_cpu_has(X86_FEATURE_PERFCTR_CORE) &&
	       boot_cpu_data.extended_cpuid_level >= LEAF_AMD_PERFMON &&
	       cpuid_eax(LEAF_AMD_PERFMON) & BIT(0);
}

static enum perfctr_reason amd_detect(void)
{
	if (boot_cpu_has(X86_FEATURE_PERFCTR_CORE)) {
		pmu.select_base = MSR_F15H_PERF_CTL;
		pmu.counter_base = MSR_F15H_PERF_CTR;
		pmu.stride = 2;
	} else {
		pmu.select_base = MSR_K7_EVNTSEL0;
		pmu.counter_base = MSR_K7_PERFCTR0;
		pmu.stride = 1;
		pmu.unannounced = true;
	}
	if (has_perfmon_v2()) {
		pmu.global_ctrl = MSR_GLOBAL_CTRL;
		pmu.global_ack = MSR_GLOBAL_STATUS_CLEAR;
		pmu.family = &svm_family;
	} else {
		pmu.family = &selects_family;
	}

	/*
	 * Only PerfMonV2 is known to leave LVTPC unmasked, since Linux rewrites it on all the others.
	 * A hypervisor's APIC may mask it whatever the vendor.
	 */
	pmu.masks_lvt = !has_perfmon_v2() || boot_cpu_has(X86_FEATURE_HYPERVISOR);
	return PERFCTR_OK;
}

static void amd_describe_core(struct core_desc *core)
{
	unsigned int counters = pmu.stride == 2 ? 6 : 4;

	if (has_perfmon_v2())
		counters = cpuid_ebx(LEAF_AMD_PERFMON) & 0xf;
	core->pmu.version = has_perfmon_v2() ? 2 : 1;
	core->pmu.slots = BIT_ULL(counters) - 1;
	core->general_width = 48;
}

const struct pmu_vendor amd_vendor = {
	.detect = amd_detect,
	.describe_core = amd_describe_core,
};
