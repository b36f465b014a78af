// SPDX-License-Identifier: GPL-2.0
/* What CPUID says about the PMU, and the leaf that tells tests the truth. */
#include "qemu/osdep.h"
#include "cpu.h"
#include "pmu.h"

#define TRUTH_LEAF 0x40000f00
#define TRUTH_SIGNATURE_SUBLEAF 0x100
#define TRUTH_TRACE_INTERRUPT_SUBLEAF 0x200

#define LEAF_7_EDX_HYBRID BIT(15)
#define LEAF_7_1_EAX_PERFMON_LEAF BIT(8)
#define LEAF_A_EDX_NO_ANY_THREAD BIT(15)
#define ARCHITECTURAL_EVENTS 7
#define TRACE_ECX_TOPA_TABLES 0x3

/* Fetches and ops, a writable 27-bit op count, the check of the IP, and Zen 4's sources. */
#define IBS_FEATURES 0x8df

struct cpuid {
	uint32_t eax, ebx, ecx, edx;
};

/* As if PT had filled a region of its buffer. */
static bool raise_trace_interrupt(struct pmu *pmu)
{
	if (!pmu->model->trace)
		return false;
	pmu->regs->status |= GLOBAL_TRACE;
	pmu_interrupt(pmu);
	return true;
}

static struct cpuid truth_leaf(struct pmu *pmu, uint32_t subleaf)
{
	uint64_t total = subleaf < TRUTH_TOTALS ? pmu->truth[subleaf] : 0;

	if (subleaf == TRUTH_SIGNATURE_SUBLEAF)
		return (struct cpuid){ 0, ldl_le_p("perf"), ldl_le_p("ctr-"), ldl_le_p("rig!") };
	if (subleaf == TRUTH_TRACE_INTERRUPT_SUBLEAF)
		return (struct cpuid){ .eax = raise_trace_interrupt(pmu) };
	for (int context = 0; subleaf == TRUTH_INSN && context < PMU_CONTEXTS; context++)
		total += pmu->env->tally.count[context][PMU_INSN];
	return (struct cpuid){ .eax = total, .edx = total >> 32 };
}

/* Leaf 0xa gives only the counters that every core has, up to the first gap. */
static struct cpuid perfmon_leaf(const struct pmu_model *model)
{
	const struct pmu_core *other = model->odd_core ?: model->core;
	uint32_t general = model->core->general & other->general;
	uint32_t fixed = model->core->fixed & other->fixed;
	bool v5 = model->version >= 5;

	return (struct cpuid){
		.eax = model->version | cto32(general) << 8 | model->width << 16 |
		       ARCHITECTURAL_EVENTS << 24,
		.ecx = v5 ? fixed : 0,
		.edx = cto32(fixed) | model->width << 5 | (v5 ? LEAF_A_EDX_NO_ANY_THREAD : 0),
	};
}

static struct cpuid extended_perfmon_leaf(const struct pmu_core *core, uint32_t subleaf)
{
	switch (subleaf) {
	case 0: /* subleaves 0, 1 and 3 exist; so do the second umask and the equal bit */
		return (struct cpuid){ .eax = 0xb, .ebx = 0x3 };
	case 1:
		return (struct cpuid){ .eax = core->general, .ebx = core->fixed };
	case 3:
		return (struct cpuid){ .eax = BIT(ARCHITECTURAL_EVENTS) - 1 };
	default:
		return (struct cpuid){};
	}
}

static void intel_leaf(const struct pmu *pmu, uint32_t leaf, uint32_t subleaf, struct cpuid *r)
{
	const struct pmu_model *model = pmu->model;

	switch (leaf) {
	case 1:
		if (!model->faulty)
			r->ecx |= CPUID_EXT_PDCM;
		if (model->pebs_format) {
			r->ecx |= CPUID_EXT_DTES64;
			r->edx |= CPUID_DTS;
		}
		break;
	case 7:
		if (subleaf == 0 && model->trace)
			r->ebx |= CPUID_7_0_EBX_INTEL_PT;
		if (subleaf == 0 && model->odd_core)
			r->edx |= LEAF_7_EDX_HYBRID;
		if (subleaf == 0 && model->extended_leaf)
			r->eax = MAX(r->eax, 1);
		if (subleaf == 1 && model->extended_leaf)
			r->eax |= LEAF_7_1_EAX_PERFMON_LEAF;
		break;
	case 0xa:
		*r = perfmon_leaf(model);
		break;
	case TRACE_LEAF:
		if (subleaf == 0 && model->trace)
			r->ecx = TRACE_ECX_TOPA_TABLES;
		break;
	case 0x1a:
		r->eax = pmu->core->hybrid_id;
		break;
	case 0x23:
		if (model->extended_leaf)
			*r = extended_perfmon_leaf(pmu->core, subleaf);
		break;
	}
}

static void amd_leaf(const struct pmu *pmu, uint32_t leaf, struct cpuid *r)
{
	if (leaf == 0x80000001 && pmu->model->version >= AMD_CORE_EXTENSION)
		r->ecx |= CPUID_EXT3_PERFCORE;
	if (leaf == 0x80000001 && pmu->model->ibs)
		r->ecx |= CPUID_EXT3_IBS;
	if (leaf == 0x8000001b && pmu->model->ibs)
		*r = (struct cpuid){ .eax = IBS_FEATURES };
	if (leaf == 0x80000022 && pmu->model->version >= AMD_PERFMON_V2)
		*r = (struct cpuid){ .eax = 1, .ebx = ctpop32(pmu->core->general) };
}

void pmu_cpuid(CPUX86State *env, uint32_t *eax, uint32_t *ebx, uint32_t *ecx, uint32_t *edx)
{
	uint32_t leaf = env->regs[R_EAX], subleaf = env->regs[R_ECX];
	struct cpuid r = { *eax, *ebx, *ecx, *edx };
	struct pmu *pmu = env->tally.pmu;

	if (leaf == TRUTH_LEAF)
		r = truth_leaf(pmu, subleaf);
	else if (pmu->model->family == PMU_INTEL && leaf <= env->cpuid_level)
		intel_leaf(pmu, leaf, subleaf, &r);
	else if (pmu->model->family == PMU_AMD)
		amd_leaf(pmu, leaf, &r);
	*eax = r.eax;
	*ebx = r.ebx;
	*ecx = r.ecx;
	*edx = r.edx;
}
