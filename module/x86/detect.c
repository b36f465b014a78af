// SPDX-License-Identifier: GPL-2.0
/* Which PMU this machine has. Nothing here touches a counter. */
#include <linux/cpu.h>
#include <linux/sched/smt.h>
#include <asm/cpufeature.h>

#include "x86/detect.h"
#include "x86/family/amd.h"
#include "x86/family/centaur.h"
#include "x86/family/intel.h"
#include "x86/family/netburst.h"
#include "x86/family/p5.h"
#include "x86/family/p6.h"
#include "x86/nmi.h"
#include "x86/perf/bracket.h"
#include "x86/perf/guard.h"
#include "x86/perf/ibs.h"
#include "x86/perf/sleep.h"
#include "x86/perf/switcher.h"

static const struct pmu_vendor *vendor;

static const struct pmu_vendor *const vendors[] = {
	[PMU_INTEL] = &intel_vendor,	 [PMU_ZHAOXIN] = &intel_vendor,
	[PMU_AMD] = &amd_vendor,	 [PMU_P5] = &p5_vendor,
	[PMU_P6] = &p6_vendor,		 [PMU_NETBURST] = &netburst_vendor,
	[PMU_WINCHIP] = &centaur_vendor, [PMU_C3] = &centaur_vendor,
};

static enum cpu_vendor boot_cpu_vendor(void)
{
	switch (boot_cpu_data.x86_vendor) {
	case X86_VENDOR_INTEL:
		return VENDOR_INTEL;
	case X86_VENDOR_AMD:
		return VENDOR_AMD;
	case X86_VENDOR_HYGON:
		return VENDOR_HYGON;
	case X86_VENDOR_CYRIX:
		return VENDOR_CYRIX;
	case X86_VENDOR_CENTAUR:
	case X86_VENDOR_ZHAOXIN:
		return VENDOR_CENTAUR;
	default:
		return VENDOR_OTHER;
	}
}

/* A hypervisor may give a new PMU an old model's number. */
static bool only_looks_old(const struct cpu_signature *signature)
{
	if (pmu.kind == PMU_P6 || pmu.kind == PMU_NETBURST)
		return boot_cpu_has(X86_FEATURE_ARCH_PERFMON);
	return pmu.kind == PMU_AMD && signature->family == 6 && boot_cpu_has(X86_FEATURE_LM);
}

static enum perfctr_reason detect_family(void)
{
	struct cpu_signature signature = {
		.vendor = boot_cpu_vendor(),
		.family = boot_cpu_data.x86,
		.model = boot_cpu_data.x86_model,
		.stepping = boot_cpu_data.x86_stepping,
		.mmx = boot_cpu_has(X86_FEATURE_MMX),
	};
	enum perfctr_reason reason;

	if (signature.vendor == VENDOR_INTEL)
		signature.hybrid = boot_cpu_data.cpuid_level >= 7 && cpuid_edx(7) & BIT(15);
	pmu.hybrid = signature.hybrid;
	pmu.type = cpu_type_find(&signature);
	pmu.kind = event_table_kind(pmu.type->tables[PERFCTR_CORE_MAIN]);
	vendor = vendors[pmu.kind];
	if (!vendor)
		return PERFCTR_UNSUPPORTED_PMU;

	pmu.max_period = BIT_ULL(PERFCTR_RDPMC_BITS - 1) - 1;
	pmu.polled = !boot_cpu_has(X86_FEATURE_APIC);
	reason = only_looks_old(&signature) ? PERFCTR_UNSUPPORTED_PMU : vendor->detect();
	if (reason && reason != PERFCTR_TSC_IN_USE)
		pmu.type = cpu_type_generic();
	return reason;
}

void detect_this_cpu(struct pmu_cpu *pc)
{
	struct core_desc *core;

	if (!pmu.absent)
		pc->core_type = cpu_type_core(pmu.type, vendor->core_id ? vendor->core_id() : 0);
	pc->plan_index = !pmu.absent && vendor->thread ? vendor->thread() : pc->core_type;
	pc->global_ctrl_msr = pmu.global_ctrl;
	pc->guarded = pmu.guarded;
	core = &pmu.core[pc->core_type];
	if (!(pmu_core_types() & BIT(pc->core_type))) {
		core->pmu.table = pmu.type->tables[pc->core_type];
		if (!pmu.absent)
			vendor->describe_core(core);
		/* Pairs with pmu_core_types(). */
		smp_store_release(&pmu_known_core_types, pmu_known_core_types | BIT(pc->core_type));
	}
}

u32 pmu_tick_scale(void)
{
	u64 scale, before, cycles, after;

	if (!pmu_has_ticks() || !tsc_khz)
		return 0;
	scale = div_u64((u64)NSEC_PER_MSEC << PERFCTR_CLOCK_SHIFT, tsc_khz);
	before = rdtsc_ordered();
	cycles = clocksource_cycles();
	after = rdtsc_ordered();
	return before <= cycles && cycles <= after && scale <= U32_MAX ? scale : 0;
}

void pmu_get_info(struct perfctr_info *info)
{
	unsigned int type, cpu;

	strscpy(info->cpu_type, pmu.type->name, sizeof(info->cpu_type));
	info->features |= (pmu.hybrid ? PERFCTR_HAS_HYBRID : 0) |
			  (sched_smt_active() ? PERFCTR_HAS_SMT : 0) |
			  (pmu.guarded ? PERFCTR_HAS_GUARD : 0) |
			  (ibs_is_present() ? PERFCTR_HAS_IBS : 0) |
			  (lease_is_held() ? PERFCTR_HAS_LEASE : 0) |
			  (boot_cpu_has(X86_FEATURE_HYPERVISOR) ? PERFCTR_HAS_HYPERVISOR : 0);
	if (!pmu.absent)
		info->features |= (pmu.polled ? PERFCTR_LACKS_INTERRUPT : 0) |
				  (pmu.no_modes ? PERFCTR_LACKS_MODES : 0) |
				  (pmu.no_rdpmc ? PERFCTR_LACKS_RDPMC : 0);
	if (!info->lease.reason)
		info->lease.reason = pmu.absent;

	info->core_types = pmu_core_types();
	for_each_bit(type, info->core_types) {
		const struct core_desc *core = &pmu.core[type];
		struct perfctr_core_info *out = &info->core[type];
		u64 slots = core->pmu.slots & ~lease_unusable_slots(type);

		strscpy(out->table, event_table_name(core->pmu.table), sizeof(out->table));
		out->general = lower_32_bits(slots);
		out->fixed = upper_32_bits(slots);
		out->arch_events = core->pmu.arch_events;
		out->version = core->pmu.version;
		out->general_width = core->general_width;
		out->fixed_width = core->fixed_width;
		out->pebs_format = core->pmu.pebs_format;
	}
	for_each_online_cpu(cpu)
		info->core[per_cpu(pmu_cpus, cpu).core_type].nr_cpus++;
}

int pmu_init(void)
{
	unsigned int cpu;
	int err;

	pmu.absent = detect_family();
	for (int type = PERFCTR_CORE_MAIN + 1; type < PERFCTR_MAX_CORE_TYPES; type++)
		pmu_may_be_hybrid |= !!pmu.type->tables[type];
	for_each_possible_cpu(cpu)
		per_cpu(pmu_cpus, cpu).generation = (cpu + 1ULL) << 48;
	if (pmu.absent)
		return 0;

	static_call_update(family_load, pmu.family->load);
	static_call_update(family_start, pmu.family->start);
	static_call_update(family_stop, pmu.family->stop);
	static_call_update(family_hold, pmu.family->hold);
	static_call_update(family_acknowledge, pmu.family->acknowledge);
	err = switcher_init();
	if (err)
		return err;
	err = pmu.polled ? 0 : nmi_handler_init();
	if (err) {
		switcher_exit();
		return err;
	}
	guard_init();
	bracket_init();
	ibs_detect();
	sleep_init();
	return 0;
}

void pmu_exit(void)
{
	if (pmu.absent)
		return;
	sleep_exit();
	guard_exit();
	if (!pmu.polled)
		nmi_handler_exit();
	bracket_exit();
	switcher_exit();
}
