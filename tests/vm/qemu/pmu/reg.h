/* SPDX-License-Identifier: GPL-2.0 */
/* How an MSR answers RDMSR and WRMSR. */
#ifndef PMU_REG_H
#define PMU_REG_H

#include "pmu.h"

enum behaviour {
	FOREIGN, /* not the PMU's: QEMU handles it */
	ABSENT,
	PLAIN,
	READ_ONLY,
	IGNORES_WRITES,
	SELECT,
	COUNTER,
	COUNTER_32, /* a write sign-extends its low half */
	ADDRESS,
	CLEARS_STATUS,
	SETS_STATUS,
};

struct reg {
	enum behaviour behaviour;
	uint64_t *storage; /* NULL: reads as @value */
	uint64_t valid;	   /* writing any other bit faults */
	uint64_t value;
};

static inline struct reg reg_if(bool exists, enum behaviour behaviour, uint64_t *storage,
				uint64_t valid)
{
	return (struct reg){ exists ? behaviour : ABSENT, storage, valid };
}

static inline struct reg constant_if(bool exists, uint64_t value)
{
	return (struct reg){ .behaviour = exists ? READ_ONLY : ABSENT, .value = value };
}

static inline bool has_counter(const struct pmu *pmu, uint64_t counter)
{
	return counter < PMU_COUNTERS && (pmu_counters(pmu) & BIT(counter));
}

static inline struct reg counter_if(bool exists, struct pmu *pmu, uint64_t counter)
{
	if (!exists || !has_counter(pmu, counter))
		return (struct reg){ ABSENT };
	return (struct reg){ COUNTER, &pmu->regs->counter[counter], pmu_counter_max(pmu) };
}

/* ibs.c */
struct reg pmu_ibs_msr(struct pmu *pmu, uint32_t msr);

/* netburst.c */
struct reg pmu_netburst_msr(struct pmu *pmu, uint32_t msr);
void pmu_netburst_write(struct pmu *pmu, struct reg reg, uint64_t value);

/* p5.c */
struct reg pmu_p5_msr(struct pmu *pmu, uint32_t msr);
struct reg pmu_c3_msr(struct pmu *pmu, uint32_t msr);

#endif
