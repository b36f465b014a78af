// SPDX-License-Identifier: GPL-2.0
/* Detecting Intel's architectural performance monitoring, version 1 and later, and Zhaoxin's. */
#include <asm/cpufeature.h>

#include "x86/family/global.h"
#include "x86/family/intel.h"
#include "x86/family/p6.h"
#include "x86/family/selects.h"
#include "x86/registers.h"

#define LEAF_PERFMON 0x0a
#define LEAF_HYBRID 0x1a
#define LEAF_PERFMON_EXT 0x23

#define CAP_PEBS_FORMAT(cap) ((cap) >> 8 & 0xf)
#define PEBS_ARCHITECTURAL 0xf /* as a format: the records don't go through the debug store */
#define CAP_FULL_WIDTH BIT_ULL(13)
#define CAP_PEBS_BASELINE BIT_ULL(14)

#define MSR_V6_COUNTER 0x1900
#define MSR_V6_SELECT 0x1901
#define MSR_V6_FIXED 0x1980

#define GOLDEN_COVE_ID 0x40000001
#define MODEL_CORE_DUO 0x0e
#define ZHAOXIN_CYCLES 0x82

#define SLOTS(general, fixed) ((BIT_ULL(general) - 1) | (BIT_ULL(fixed) - 1) << SLOT_FIXED)

/* More counters than these exist only where the extended leaf lists them. */
#define LEGACY_SLOTS SLOTS(8, 4)

static bool is_intel(void)
{
	return boot_cpu_data.x86_vendor == X86_VENDOR_INTEL;
}

static u8 perfmon_version(void)
{
	return boot_cpu_data.cpuid_level >= LEAF_PERFMON ? cpuid_eax(LEAF_PERFMON) & 0xff : 0;
}

/* Sandy Bridge's PEBS needs a microcode update, and only the shipping steppings got one. */
static bool pebs_is_broken(void)
{
	u32 microcode = boot_cpu_data.microcode, stepping = boot_cpu_data.x86_stepping;

	if (boot_cpu_data.x86 != 6)
		return false;
	if (boot_cpu_data.x86_model == 0x2a)
		return stepping != 7 || microcode < 0x28;
	if (boot_cpu_data.x86_model != 0x2d)
		return false;
	return !(stepping == 6 && microcode >= 0x618) && !(stepping == 7 && microcode >= 0x70c);
}

static void detect_pebs(u64 capabilities)
{
	u64 misc;

	if (IS_ENABLED(CONFIG_X86_32))
		return;
	if (pmu.guarded && CAP_PEBS_FORMAT(capabilities) == PEBS_ARCHITECTURAL) {
		pmu.pebs_format = PEBS_ARCHITECTURAL;
		return;
	}
	if (!boot_cpu_has(X86_FEATURE_DS) || !boot_cpu_has(X86_FEATURE_DTES64) ||
	    rdmsrq_safe(MSR_IA32_MISC_ENABLE, &misc) || misc & MSR_IA32_MISC_ENABLE_PEBS_UNAVAIL)
		return;
	pmu.pebs_format = CAP_PEBS_FORMAT(capabilities);
	if (pmu.pebs_format >= 4)
		pmu.pebs_usable = pmu.pebs_format <= 6 && capabilities & CAP_PEBS_BASELINE;
	else
		pmu.pebs_usable = pmu.pebs_format >= 1;
	if (pmu.guarded || pmu.polled || !pmu.global_ctrl || !is_intel() || pebs_is_broken())
		pmu.pebs_usable = false;
}

static const struct pmu_family *choose_family(void)
{
	if (!pmu.global_ctrl && boot_cpu_data.x86 == 6 && boot_cpu_data.x86_model == MODEL_CORE_DUO)
		return &p6_family;
	if (!pmu.global_ctrl)
		return &selects_family;
	if (pmu.guarded || !is_intel())
		return &guarded_family;
	if (event_table_needs_scrub(pmu.type->tables[PERFCTR_CORE_MAIN]))
		return &scrubbed_family;
	return &global_family;
}

static enum perfctr_reason intel_detect(void)
{
	u8 version = perfmon_version();
	u64 capabilities;

	if (!version || !(cpuid_eax(LEAF_PERFMON) >> 8 & 0xff))
		return PERFCTR_NO_PMU;
	if ((cpuid_eax(LEAF_PERFMON) >> 16 & 0xff) < PERFCTR_RDPMC_BITS)
		return PERFCTR_UNSUPPORTED_PMU;
	if (!boot_cpu_has(X86_FEATURE_PDCM) ||
	    rdmsrq_safe(MSR_IA32_PERF_CAPABILITIES, &capabilities))
		capabilities = 0;

	pmu.guarded = version >= 6;
	if (pmu.guarded) {
		pmu.select_base = MSR_V6_SELECT;
		pmu.counter_base = MSR_V6_COUNTER;
		pmu.fixed_base = MSR_V6_FIXED;
		pmu.stride = 4;
	} else {
		pmu.select_base = MSR_P6_EVNTSEL0;
		pmu.counter_base = capabilities & CAP_FULL_WIDTH ? MSR_IA32_PMC0 :
								   MSR_IA32_PERFCTR0;
		pmu.fixed_base = MSR_CORE_PERF_FIXED_CTR0;
		pmu.stride = 1;
	}
	if (pmu.counter_base == MSR_IA32_PERFCTR0)
		pmu.max_period = S32_MAX; /* a write takes 32 bits and extends their sign */
	if (version >= 2) {
		pmu.global_ctrl = MSR_CORE_PERF_GLOBAL_CTRL;
		pmu.global_ack = MSR_CORE_PERF_GLOBAL_OVF_CTRL;
	}
	for (enum extra_reg reg = 0; reg < NR_EXTRA; reg++)
		pmu.extra_msr[reg] = event_table_extra_msr(pmu.type->tables[PERFCTR_CORE_MAIN],
							   reg);
	if (pmu.kind == PMU_ZHAOXIN)
		pmu.test_event = ZHAOXIN_CYCLES; /* not all of them can count instructions */
	pmu.family = choose_family();
	pmu.masks_lvt = true;
	detect_pebs(capabilities);
	return PERFCTR_OK;
}

/* Leaf 0xa tells only what all core types have in common. This one is each core's own. */
static void read_extended_leaf(struct core_pmu *core)
{
	u32 subleaves, eax, ebx, ecx, edx;

	if (boot_cpu_data.cpuid_level < LEAF_PERFMON_EXT)
		return;
	cpuid_count(7, 1, &eax, &ebx, &ecx, &edx);
	if (!(eax & BIT(8)))
		return;
	cpuid_count(LEAF_PERFMON_EXT, 0, &subleaves, &ebx, &ecx, &edx);
	core->select_features = ebx;
	if (subleaves & BIT(1)) {
		cpuid_count(LEAF_PERFMON_EXT, 1, &eax, &ebx, &ecx, &edx);
		core->slots = eax | (u64)ebx << SLOT_FIXED;
	}
	if (subleaves & BIT(3))
		cpuid_count(LEAF_PERFMON_EXT, 3, &core->arch_events, &ebx, &ecx, &edx);
}

/* With this microcode a TSX transaction overwrites counter 3, unless transactions always abort. */
static bool tsx_takes_counter_3(void)
{
	u32 edx = boot_cpu_data.cpuid_level >= 7 ? cpuid_edx(7) : 0;

	return edx & BIT(13) && !(edx & BIT(11));
}

static u64 low_bits(unsigned int n)
{
	return BIT_ULL(min(n, 32U)) - 1;
}

static u32 intel_core_id(void)
{
	return boot_cpu_data.cpuid_level >= LEAF_HYBRID ? cpuid_eax(LEAF_HYBRID) : 0;
}

static void intel_describe_core(struct core_desc *desc)
{
	struct core_pmu *core = &desc->pmu;
	u32 eax, ebx, ecx, edx;
	u64 fixed = 0;

	cpuid(LEAF_PERFMON, &eax, &ebx, &ecx, &edx);
	core->version = eax & 0xff;
	core->arch_events = ~ebx & low_bits(eax >> 24);
	desc->general_width = min(eax >> 16 & 0xff, 64U);
	desc->fixed_width = min(edx >> 5 & 0xff, 64U);
	if (core->version >= 2)
		fixed = low_bits(edx & 0x1f) | (core->version >= 5 ? ecx : 0);
	core->slots = low_bits(eax >> 8 & 0xff) | fixed << SLOT_FIXED;

	/* Alder and Raptor Lake have no extended leaf, and their P-cores report too few. */
	if (pmu.hybrid && intel_core_id() == GOLDEN_COVE_ID && core->slots == SLOTS(6, 3))
		core->slots = SLOTS(8, 4);
	if (!pmu.guarded)
		core->slots &= LEGACY_SLOTS;
	read_extended_leaf(core);

	core->slots &= GENMASK_ULL(NR_SLOTS - 1, 0);
	if (desc->fixed_width < PERFCTR_RDPMC_BITS)
		core->slots &= GENERAL_SLOTS;
	if (tsx_takes_counter_3())
		core->slots &= ~BIT_ULL(3);
	if (pmu.pebs_usable || pmu_precision_needs_perf())
		core->pebs_format = pmu.pebs_format;
}

const struct pmu_vendor intel_vendor = {
	.detect = intel_detect,
	.describe_core = intel_describe_core,
	.core_id = intel_core_id,
};
