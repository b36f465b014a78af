// SPDX-License-Identifier: GPL-2.0
/*
 * AMD's instruction-based sampling. Each instruction is one fetch, one op and one cycle. When a
 * count reaches its maximum, an instruction is described in the MSRs, whatever its mode, and the
 * count rests until the valid bit is cleared.
 */
#include "qemu/osdep.h"
#include "qemu/xxhash.h"
#include "cpu.h"
#include "reg.h"

#define FETCH_MAXIMUM 0xffffULL
#define FETCH_COUNT_SHIFT 16
#define FETCH_ENABLE BIT(48)
#define FETCH_VALID BIT(49)
#define FETCH_COMPLETE BIT(50)
#define FETCH_PHYSICAL_VALID BIT(52)
#define FETCH_L3_MISSES_ONLY BIT(59)
#define FETCH_BITS MAKE_64BIT_MASK(0, 62)

#define OP_L3_MISSES_ONLY BIT(16)
#define OP_ENABLE BIT(17)
#define OP_VALID BIT(18)
#define OP_COUNT_SHIFT 32
#define OP_COUNT_WIDTH 27
#define OP_RANDOM_COUNT 0x7f
#define OP_BITS (MAKE_64BIT_MASK(0, 27) | MAKE_64BIT_MASK(OP_COUNT_SHIFT, OP_COUNT_WIDTH))

/* Real timing varies. Without this delay, a period could meet the same op of a loop each time. */
#define OP_DELAYS 16

#define DATA_TAG_TO_RETIRE_SHIFT 16
#define DATA_BRANCH BIT(37)

#define DATA2_L3 1
#define DATA2_RAM 3
#define DATA2_CLEAN_HIT BIT(5)

#define DATA3_LOAD BIT(0)
#define DATA3_STORE BIT(1)
#define DATA3_TLB_MISSES (BIT(2) | BIT(3))
#define DATA3_L1_MISS BIT(7)
#define DATA3_LOCKED BIT(15)
#define DATA3_LINEAR_VALID BIT(17)
#define DATA3_PHYSICAL_VALID BIT(18)
#define DATA3_L2_MISS BIT(20)
#define DATA3_LATENCY_SHIFT 32

#define LVT_OFFSET 0
#define LVT_OFFSET_VALID BIT(8)

struct reg pmu_ibs_msr(struct pmu *pmu, uint32_t msr)
{
	uint64_t *regs = pmu->regs->ibs;
	bool ibs = pmu->model->ibs;
	int index = msr - IBS_FIRST_MSR;

	switch (index) {
	case IBS_FETCH_CTL:
		return reg_if(ibs, PLAIN, &regs[index], FETCH_BITS);
	case IBS_OP_CTL:
		return reg_if(ibs, PLAIN, &regs[index], OP_BITS);
	case IBS_CTL:
		return constant_if(ibs, LVT_OFFSET_VALID | LVT_OFFSET);
	default:
		return index < IBS_CTL ? reg_if(ibs, PLAIN, &regs[index], UINT64_MAX) :
					 (struct reg){ ABSENT };
	}
}

static bool fetches_count(const struct pmu *pmu)
{
	return (pmu->regs->ibs[IBS_FETCH_CTL] & (FETCH_ENABLE | FETCH_VALID)) == FETCH_ENABLE;
}

static bool ops_count(const struct pmu *pmu)
{
	return (pmu->regs->ibs[IBS_OP_CTL] & (OP_ENABLE | OP_VALID)) == OP_ENABLE;
}

bool pmu_ibs_counts(const struct pmu *pmu)
{
	return fetches_count(pmu) || ops_count(pmu);
}

/* Returns whether the address is still mapped. */
static bool translate(struct pmu *pmu, uint64_t linear, uint64_t *physical)
{
	hwaddr page = cpu_get_phys_page_debug(env_cpu(pmu->env), linear & TARGET_PAGE_MASK);

	if (page == -1)
		return false;
	*physical = page | (linear & ~TARGET_PAGE_MASK);
	return true;
}

/* The register shows the count in sixteens. No fetch misses a cache. */
static void count_fetch(struct pmu *pmu)
{
	uint64_t *regs = pmu->regs->ibs, *ctl = &regs[IBS_FETCH_CTL];
	uint64_t count = extract64(*ctl, FETCH_COUNT_SHIFT, 16);

	if (++pmu->regs->ibs_fetches % 16 || (*ctl & FETCH_L3_MISSES_ONLY))
		return;
	*ctl = deposit64(*ctl, FETCH_COUNT_SHIFT, 16, ++count);
	if (count < (*ctl & FETCH_MAXIMUM))
		return;
	*ctl |= FETCH_VALID | FETCH_COMPLETE;
	regs[IBS_FETCH_LINEAR] = pmu->insn_ip;
	if (translate(pmu, pmu->insn_ip, &regs[IBS_FETCH_PHYSICAL]))
		*ctl |= FETCH_PHYSICAL_VALID;
	pmu_extended_interrupt(pmu, LVT_OFFSET);
}

/* Only a load that misses has a latency, and only one that misses L2 has a source. */
static void describe_access(struct pmu *pmu, unsigned int kinds, const struct pmu_access *access)
{
	uint64_t *regs = pmu->regs->ibs, data3 = DATA3_LINEAR_VALID;
	bool load = kinds & BIT(PMU_LOAD);

	regs[IBS_DATA_LINEAR] = access->address;
	if (translate(pmu, access->address, &regs[IBS_DATA_PHYSICAL]))
		data3 |= DATA3_PHYSICAL_VALID;
	data3 |= (load ? DATA3_LOAD : 0) | (kinds & BIT(PMU_STORE) ? DATA3_STORE : 0) |
		 (kinds & PMU_LOCKED ? DATA3_LOCKED : 0) |
		 (access->tlb_miss ? DATA3_TLB_MISSES : 0) |
		 (access->level > PMU_L1 ? DATA3_L1_MISS : 0) |
		 (access->level > PMU_L2 ? DATA3_L2_MISS : 0);
	if (load && access->level > PMU_L1)
		data3 |= (uint64_t)access->latency << DATA3_LATENCY_SHIFT;
	if (load && access->level > PMU_L2)
		regs[IBS_OP_DATA2] = access->level == PMU_L3 ? DATA2_L3 | DATA2_CLEAN_HIT :
							       DATA2_RAM;
	regs[IBS_OP_DATA3] = data3;
}

/* The addresses of an earlier op stay in their registers, as on hardware. */
static void describe_op(struct pmu *pmu, unsigned int kinds, const struct pmu_access *access)
{
	uint64_t *regs = pmu->regs->ibs, cycles = 1 + (access ? access->latency : 0);

	regs[IBS_OP_IP] = pmu->insn_ip;
	regs[IBS_OP_DATA] = cycles << DATA_TAG_TO_RETIRE_SHIFT |
			    (kinds & BIT(PMU_BRANCH) ? DATA_BRANCH : 0);
	regs[IBS_OP_DATA2] = 0;
	regs[IBS_OP_DATA3] = 0;
	if (access)
		describe_access(pmu, kinds, access);
}

static void count_op(struct pmu *pmu, unsigned int kinds, const struct pmu_access *access)
{
	uint64_t *ctl = &pmu->regs->ibs[IBS_OP_CTL];
	uint64_t maximum = extract64(*ctl, 0, 16) << 4 | extract64(*ctl, 20, 7) << 20;
	uint32_t random;

	if (extract64(*ctl, OP_COUNT_SHIFT, OP_COUNT_WIDTH) < maximum) {
		*ctl += BIT(OP_COUNT_SHIFT);
		return;
	}
	if (pmu->regs->ibs_delay) {
		pmu->regs->ibs_delay--;
		return;
	}

	random = qemu_xxhash2(++pmu->regs->ibs_tags);
	pmu->regs->ibs_delay = (random >> 16) % OP_DELAYS;
	*ctl = deposit64(*ctl, OP_COUNT_SHIFT, OP_COUNT_WIDTH, random & OP_RANDOM_COUNT);
	if ((*ctl & OP_L3_MISSES_ONLY) && (!access || access->level != PMU_RAM))
		return;
	*ctl |= OP_VALID;
	describe_op(pmu, kinds, access);
	pmu_extended_interrupt(pmu, LVT_OFFSET);
}

/* An instruction that loads and stores is described by its load. */
void pmu_ibs_retire(struct pmu *pmu, unsigned int kinds, const struct pmu_access access[PMU_KINDS])
{
	int kind = kinds & BIT(PMU_LOAD) ? PMU_LOAD : PMU_STORE;

	if (fetches_count(pmu))
		count_fetch(pmu);
	if (ops_count(pmu))
		count_op(pmu, kinds, kinds & PMU_MEMORY ? &access[kind] : NULL);
}
