// SPDX-License-Identifier: GPL-2.0
/* RDMSR, WRMSR and RDPMC: which registers a model has, and which of their bits. */
#include "qemu/osdep.h"
#include "cpu.h"
#include "tcg/helper-tcg.h"
#include "reg.h"

#define MISC_ENABLE_PERFMON BIT(7)
#define MISC_ENABLE_NO_BTS BIT(11)
#define MISC_ENABLE_NO_PEBS BIT(12)

#define RDPMC_METRICS BIT(29)
#define RDPMC_FIXED BIT(30)
#define RDPMC_LOW_HALF BIT(31)

#define PLATFORM_BASE_RATIO (20 << 8)

/* On, the two modes, ToPA, the TSC, no return compression and branches. */
#define TRACE_CTL_BITS 0x2d0dULL
#define TRACE_STATUS_BITS 0x37ULL
#define TRACE_BASE_BITS MAKE_64BIT_MASK(7, TCG_PHYS_ADDR_BITS - 7)

#define WRMSR_LENGTH 2

static bool has_any_thread(const struct pmu *pmu)
{
	return pmu->model->version == 3 || pmu->model->version == 4;
}

static uint64_t select_bits(const struct pmu *pmu)
{
	uint64_t bits = UINT32_MAX & ~SELECT_ANY_THREAD;

	if (pmu->model->family == PMU_AMD && pmu->model->version == AMD_LEGACY)
		return bits;
	if (pmu->model->family == PMU_AMD)
		return (bits & ~SELECT_PIN) | SELECT_EVENT | SELECT_AMD_GUEST | SELECT_AMD_HOST;
	return bits | (has_any_thread(pmu) ? SELECT_ANY_THREAD : 0) |
	       (pmu_adaptive(pmu) ? SELECT_ADAPTIVE : 0) |
	       (pmu->model->extended_leaf ? SELECT_EQUAL | SELECT_UMASK2 : 0);
}

static uint64_t fixed_ctrl_bits(const struct pmu *pmu)
{
	uint64_t bits = 0, each = FIXED_KERNEL | FIXED_USER | FIXED_INTERRUPT |
				  (has_any_thread(pmu) ? FIXED_ANY_THREAD : 0) |
				  (pmu_adaptive(pmu) ? FIXED_ADAPTIVE : 0);

	for_each_counter(i, pmu->core->fixed)
		bits |= each << 4 * i;
	return bits;
}

static uint64_t global_bits(const struct pmu *pmu)
{
	return pmu_counters(pmu) | (pmu->core->metrics ? GLOBAL_METRICS : 0);
}

/* Beside the counters' bits: buffer and condition; from v3 uncore; from v4 the freeze bits. */
static uint64_t status_bits(const struct pmu *pmu)
{
	int version = pmu->model->version;

	return global_bits(pmu) | MAKE_64BIT_MASK(62, 2) | (version >= 3 ? BIT(61) : 0) |
	       (version >= 4 ? MAKE_64BIT_MASK(58, 3) : 0) | (pmu->model->trace ? GLOBAL_TRACE : 0);
}

static uint64_t pebs_enable_bits(const struct pmu *pmu)
{
	if (pmu_adaptive(pmu))
		return pmu_counters(pmu);
	return pmu->core->general | (uint64_t)pmu->core->general << 32;
}

static uint64_t capabilities(const struct pmu *pmu)
{
	const struct pmu_model *model = pmu->model;
	/* Before v6 a hybrid reports only what all its cores have. */
	bool metrics = pmu->core->metrics && (!model->odd_core || model->version >= 6);

	/* Bits 6 and 7: PEBS is trap-like, and saves the registers. */
	return (model->pebs_format ? 0xc0 : 0) | model->pebs_format << 8 |
	       model->full_width_writes << 13 | pmu_adaptive(pmu) << 14 | metrics << 15;
}

static uint64_t counters_in_use(const struct pmu *pmu)
{
	uint64_t used = 0;

	for_each_counter(i, pmu->core->general)
		used |= (uint8_t)pmu->regs->select[i] ? BIT(i) : 0;
	for_each_counter(i, pmu->core->fixed)
		used |= extract64(pmu->regs->fixed_ctrl, 4 * i, 2) ? BIT(PMU_FIXED + i) : 0;
	return used;
}

static struct reg select_if(bool exists, struct pmu *pmu, int counter)
{
	if (!exists || !has_counter(pmu, counter))
		return (struct reg){ ABSENT };
	return (struct reg){ SELECT, &pmu->regs->select[counter], select_bits(pmu) };
}

static struct reg extra_msr(struct pmu *pmu, enum pmu_extra which)
{
	uint64_t valid = pmu->core->extra[which].valid;

	if (pmu->model->ignores_extra_msrs)
		return reg_if(true, IGNORES_WRITES, NULL, UINT64_MAX);
	return reg_if(valid, PLAIN, pmu_extra(pmu, which), valid);
}

/* From v6 each counter has four MSRs: itself, its select register, and two that we lack. */
static struct reg v6_msr(struct pmu *pmu, int counter, int which)
{
	bool v6 = pmu->model->family == PMU_INTEL && pmu->model->version >= 6;

	if (which == 0)
		return counter_if(v6, pmu, counter);
	return select_if(v6 && which == 1 && counter < PMU_FIXED, pmu, counter);
}

static struct reg intel_msr(struct pmu *pmu, uint32_t msr)
{
	bool intel = pmu->model->family == PMU_INTEL, v4 = intel && pmu->model->version >= 4;
	bool pebs = pmu->model->pebs_format, trace = pmu->model->trace;
	struct pmu_registers *regs = pmu->regs;

	switch (msr) {
	case 0x11 ... 0x13:   /* the Pentium's */
	case 0x300 ... 0x308: /* NetBurst's */
	case 0x360 ... 0x371:
		return (struct reg){ ABSENT };
	case 0xc1 ... 0xc1 + PMU_MAX_GENERAL - 1: /* IA32_PMCx */
		return reg_if(intel && has_counter(pmu, msr - 0xc1), COUNTER_32,
			      &regs->counter[msr - 0xc1], UINT64_MAX);
	case 0xce: /* MSR_PLATFORM_INFO, which Linux reads for PT */
		return trace ? constant_if(true, PLATFORM_BASE_RATIO) : (struct reg){ FOREIGN };
	case 0x186 ... 0x186 + PMU_MAX_GENERAL - 1: /* IA32_PERFEVTSELx */
		return select_if(intel, pmu, msr - 0x186);
	case 0x1a6 ... 0x1a7: /* MSR_OFFCORE_RSP_x */
		return extra_msr(pmu, PMU_OFFCORE_0 + msr - 0x1a6);
	case 0x309 ... 0x309 + PMU_MAX_FIXED - 1: /* IA32_FIXED_CTRx */
		return counter_if(intel, pmu, PMU_FIXED + msr - 0x309);
	case 0x329: /* PERF_METRICS */
		return reg_if(pmu->core->metrics, PLAIN, &regs->metrics, UINT64_MAX);
	case 0x345: /* IA32_PERF_CAPABILITIES */
		return constant_if(intel, capabilities(pmu));
	case 0x38d: /* IA32_FIXED_CTR_CTRL */
		return reg_if(intel, PLAIN, &regs->fixed_ctrl, fixed_ctrl_bits(pmu));
	case 0x38e: /* IA32_PERF_GLOBAL_STATUS */
		return reg_if(intel, READ_ONLY, &regs->status, 0);
	case 0x38f: /* IA32_PERF_GLOBAL_CTRL */
		return reg_if(intel, PLAIN, &regs->global_ctrl, global_bits(pmu));
	case 0x390: /* IA32_PERF_GLOBAL_OVF_CTRL */
		return reg_if(intel, CLEARS_STATUS, NULL, status_bits(pmu));
	case 0x391: /* IA32_PERF_GLOBAL_STATUS_SET */
		return reg_if(v4, SETS_STATUS, NULL, status_bits(pmu) & ~BIT(63));
	case 0x392: /* IA32_PERF_GLOBAL_INUSE */
		return constant_if(v4, counters_in_use(pmu));
	case 0x3f1: /* IA32_PEBS_ENABLE */
		return reg_if(pebs, PLAIN, &regs->pebs_enable, pebs_enable_bits(pmu));
	case 0x3f2: /* MSR_PEBS_DATA_CFG */
		return reg_if(pmu_adaptive(pmu), PLAIN, &regs->pebs_groups,
			      PEBS_GROUP_MEMORY | PEBS_GROUP_REGISTERS | PEBS_GROUP_XMM);
	case 0x3f6: /* MSR_PEBS_LD_LAT */
		return extra_msr(pmu, PMU_LATENCY);
	case 0x3f7: /* MSR_PEBS_FRONTEND */
		return extra_msr(pmu, PMU_FRONTEND);
	case 0x4c1 ... 0x4c1 + PMU_MAX_GENERAL - 1: /* IA32_A_PMCx */
		return counter_if(pmu->model->full_width_writes, pmu, msr - 0x4c1);
	case 0x560: /* IA32_RTIT_OUTPUT_BASE */
		return reg_if(trace, PLAIN, &regs->trace_base, TRACE_BASE_BITS);
	case 0x561: /* IA32_RTIT_OUTPUT_MASK_PTRS */
		return reg_if(trace, PLAIN, &regs->trace_position, UINT64_MAX);
	case 0x570: /* IA32_RTIT_CTL */
		return reg_if(trace, PLAIN, &regs->trace_ctl, TRACE_CTL_BITS);
	case 0x571: /* IA32_RTIT_STATUS */
		return reg_if(trace, PLAIN, &regs->trace_status, TRACE_STATUS_BITS);
	case 0x572: /* PT's filters */
	case 0x580 ... 0x587:
		return (struct reg){ ABSENT };
	case 0x600: /* IA32_DS_AREA */
		return reg_if(pebs, ADDRESS, &regs->ds_area, UINT64_MAX);
	case 0x1900 ... 0x19ff:
		return v6_msr(pmu, (msr - 0x1900) / 4, msr % 4);
	default:
		return (struct reg){ FOREIGN };
	}
}

static struct reg amd_msr(struct pmu *pmu, uint32_t msr)
{
	bool amd = pmu->model->family == PMU_AMD;
	bool extended = amd && pmu->model->version >= AMD_CORE_EXTENSION;
	bool v2 = amd && pmu->model->version >= AMD_PERFMON_V2;
	uint64_t counters = pmu->core->general;

	switch (msr) {
	case 0xc0000300: /* PerfCntrGlobalStatus */
		return reg_if(v2, READ_ONLY, &pmu->regs->status, 0);
	case 0xc0000301: /* PerfCntrGlobalCtl */
		return reg_if(v2, PLAIN, &pmu->regs->global_ctrl, counters);
	case 0xc0000302: /* PerfCntrGlobalStatusClr, to which Linux writes all ones */
		return reg_if(v2, CLEARS_STATUS, NULL, UINT64_MAX);
	case 0xc0000303: /* PerfCntrGlobalStatusSet */
		return reg_if(v2, SETS_STATUS, NULL, counters);
	case 0xc0010000 ... 0xc0010003: /* PERF_LEGACY_CTL */
		return select_if(amd, pmu, msr - 0xc0010000);
	case 0xc0010004 ... 0xc0010007: /* PERF_LEGACY_CTR */
		return counter_if(amd, pmu, msr - 0xc0010004);
	case 0xc0010200 ... 0xc001020f: /* PERF_CTL and PERF_CTR, interleaved */
		return msr % 2 ? counter_if(extended, pmu, msr % 16 / 2) :
				 select_if(extended, pmu, msr % 16 / 2);
	case IBS_FIRST_MSR ... 0xc001103d:
		return pmu_ibs_msr(pmu, msr);
	default:
		return (struct reg){ FOREIGN };
	}
}

/* The enable bit of select 0 is for both counters, and select 1 has none. */
static struct reg p6_msr(struct pmu *pmu, uint32_t msr)
{
	uint64_t bits = UINT32_MAX & ~SELECT_ANY_THREAD;

	switch (msr) {
	case 0xc1 ... 0xc2:
		return reg_if(true, COUNTER_32, &pmu->regs->counter[msr - 0xc1], UINT64_MAX);
	case 0x186:
		return reg_if(true, SELECT, &pmu->regs->select[0], bits);
	case 0x187:
		return reg_if(true, SELECT, &pmu->regs->select[1], bits & ~SELECT_ENABLE);
	default:
		return (struct reg){ FOREIGN };
	}
}

static struct reg old_msr(struct pmu *pmu, uint32_t msr)
{
	switch (pmu->model->family) {
	case PMU_P5:
	case PMU_WINCHIP:
		return pmu_p5_msr(pmu, msr);
	case PMU_C3:
		return pmu_c3_msr(pmu, msr);
	case PMU_P6:
		return p6_msr(pmu, msr);
	case PMU_NETBURST:
		return pmu_netburst_msr(pmu, msr);
	default:
		return (struct reg){ FOREIGN };
	}
}

static struct reg find_msr(struct pmu *pmu, uint32_t msr)
{
	struct reg reg = old_msr(pmu, msr);

	if (reg.behaviour == FOREIGN)
		reg = msr >= 0xc0000000 ? amd_msr(pmu, msr) : intel_msr(pmu, msr);
	if (reg.behaviour != FOREIGN && pmu->model->faulty)
		reg.behaviour = ABSENT;
	return reg;
}

static void set_result(CPUX86State *env, uint64_t value)
{
	env->regs[R_EAX] = (uint32_t)value;
	env->regs[R_EDX] = value >> 32;
}

static void read_reg(struct pmu *pmu, struct reg reg, int total, uintptr_t ra)
{
	if (reg.behaviour == ABSENT)
		raise_exception_err_ra(pmu->env, EXCP0D_GPF, 0, ra);
	pmu->truth[total]++;
	pmu_settle(pmu);
	set_result(pmu->env, reg.storage ? *reg.storage : reg.value);
}

static bool has_misc_enable(const struct pmu *pmu)
{
	return pmu->model->family == PMU_INTEL || pmu->model->family == PMU_NETBURST;
}

bool pmu_rdmsr(CPUX86State *env, uintptr_t ra)
{
	struct pmu *pmu = env->tally.pmu;
	uint32_t msr = env->regs[R_ECX];
	struct reg reg = find_msr(pmu, msr);

	if (msr == MSR_IA32_MISC_ENABLE && has_misc_enable(pmu)) {
		set_result(env, env->msr_ia32_misc_enable | MISC_ENABLE_PERFMON |
					MISC_ENABLE_NO_BTS |
					(pmu->model->pebs_format ? 0 : MISC_ENABLE_NO_PEBS));
		return true;
	}
	if (reg.behaviour == FOREIGN)
		return false;
	read_reg(pmu, reg, TRUTH_RDMSR, ra);
	return true;
}

static struct reg rdpmc_reg(struct pmu *pmu, uint32_t index)
{
	bool works = !pmu->model->faulty;

	if (pmu->model->family == PMU_C3 && index == 0)
		return pmu_c3_msr(pmu, 0xc1);
	if (index == RDPMC_METRICS)
		return reg_if(pmu->core->metrics, PLAIN, &pmu->regs->metrics, 0);
	if (index & RDPMC_FIXED)
		return counter_if(works, pmu, PMU_FIXED + (index & ~RDPMC_FIXED));
	return counter_if(works && index < PMU_FIXED, pmu, index);
}

void pmu_rdpmc(CPUX86State *env, uintptr_t ra)
{
	struct pmu *pmu = env->tally.pmu;
	uint32_t index = env->regs[R_ECX];
	bool low_half = pmu->model->family == PMU_NETBURST && (index & RDPMC_LOW_HALF);

	read_reg(pmu, rdpmc_reg(pmu, low_half ? index & ~RDPMC_LOW_HALF : index), TRUTH_RDPMC, ra);
	if (low_half)
		env->regs[R_EDX] = 0;
}

static bool write_faults(const CPUX86State *env, struct reg reg, uint64_t value)
{
	int address_bits = env->cr[4] & CR4_LA57_MASK ? 57 : 48;

	return reg.behaviour == ABSENT || reg.behaviour == READ_ONLY || (value & ~reg.valid) ||
	       (reg.behaviour == ADDRESS && value != sextract64(value, 0, address_bits));
}

/* Hardware takes such a write and then misbehaves now and then. A fault makes that certain. */
static bool write_is_unsafe(const struct pmu *pmu, struct reg reg, uint64_t value)
{
	if (reg.behaviour == SELECT)
		return pmu_select_write_is_unsafe(pmu, reg.storage - pmu->regs->select, value);
	if (reg.behaviour == COUNTER || reg.behaviour == COUNTER_32)
		return pmu_counter_write_is_unsafe(pmu, reg.storage - pmu->regs->counter, value);
	return false;
}

bool pmu_wrmsr(CPUX86State *env, uintptr_t ra)
{
	uint64_t value = deposit64(env->regs[R_EAX], 32, 32, env->regs[R_EDX]);
	struct pmu *pmu = env->tally.pmu;
	struct reg reg = find_msr(pmu, env->regs[R_ECX]);

	if (reg.behaviour == FOREIGN)
		return false;
	if (reg.behaviour == COUNTER_32)
		value = (int32_t)value & pmu_counter_max(pmu);
	if (write_faults(env, reg, value) || write_is_unsafe(pmu, reg, value))
		raise_exception_err_ra(env, EXCP0D_GPF, 0, ra);

	pmu->truth[TRUTH_WRMSR]++;
	if (pmu->model->family == PMU_NETBURST) {
		pmu_netburst_write(pmu, reg, value);
		return true;
	}
	pmu_retire(pmu, env->eip + WRMSR_LENGTH);
	pmu_settle_for_write(pmu);
	switch (reg.behaviour) {
	case IGNORES_WRITES:
		break;
	case CLEARS_STATUS:
		pmu->regs->status &= ~value;
		break;
	case SETS_STATUS:
		pmu->regs->status |= value;
		break;
	case COUNTER_32:
	case COUNTER:
		pmu->regs->pebs_armed &= ~BIT(reg.storage - pmu->regs->counter);
		/* fall through */
	default:
		*reg.storage = value;
	}
	pmu_follow_late_records(pmu);
	pmu_replan(pmu);
	return true;
}
