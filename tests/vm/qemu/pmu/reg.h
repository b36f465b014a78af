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

/* ibs.c */
struct reg pmu_ibs_msr(struct pmu *pmu, uint32_t msr);

#endif
