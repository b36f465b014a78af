// SPDX-License-Identifier: GPL-2.0
/* The counters that have no interrupt: the Pentium's, its clones', and the C3's. */
#include "qemu/osdep.h"
#include "cpu.h"
#include "tcg/helper-tcg.h"
#include "reg.h"

/* One register, kept in select[0], has 16 bits for each of the two counters. */
#define P5_KERNEL BIT(6)
#define P5_USER BIT(7)
#define P5_PIN BIT(9)
#define P5_MODES (P5_KERNEL | P5_USER)

/* These codes mean one event on counter 0, and another on counter 1. */
#define P5_FIRST_DUAL_EVENT 0x2a
#define P5_LAST_DUAL_EVENT 0x3b
#define P5_ON_COUNTER_1 BIT(16)

#define C3_SELECT_0 0x470079
#define C3_TSC_BITS 40

static uint64_t half(uint64_t selects, int counter)
{
	return extract64(selects, 16 * counter, 16);
}

static uint64_t event_of(uint64_t select)
{
	return select & ~(P5_MODES | P5_PIN);
}

struct reg pmu_p5_msr(struct pmu *pmu, uint32_t msr)
{
	uint64_t bits = pmu->model->select_bits;

	switch (msr) {
	case 0x11: /* CESR */
		return reg_if(true, SELECT, &pmu->regs->select[0], bits << 16 | bits);
	case 0x12 ... 0x13:
		return counter_if(true, pmu, msr - 0x12);
	default:
		return (struct reg){ FOREIGN };
	}
}

/* Counter 0 is the TSC. */
struct reg pmu_c3_msr(struct pmu *pmu, uint32_t msr)
{
	switch (msr) {
	case 0xc1:
		return constant_if(true, extract64(pmu_tsc(pmu), 0, C3_TSC_BITS));
	case 0xc2:
		return counter_if(true, pmu, 1);
	case 0x186:
		return constant_if(true, C3_SELECT_0);
	case 0x187:
		return reg_if(true, SELECT, &pmu->regs->select[1], pmu->model->select_bits);
	default:
		return (struct reg){ FOREIGN };
	}
}

void pmu_p5_decode(const struct pmu *pmu, int counter, struct pmu_plan *plan)
{
	uint64_t select = half(pmu->regs->select[0], counter), event = event_of(select);
	bool dual = event >= P5_FIRST_DUAL_EVENT && event <= P5_LAST_DUAL_EVENT;

	plan->encoding = event | (dual && counter ? P5_ON_COUNTER_1 : 0);
	plan->contexts = pmu_ring_contexts(select & P5_KERNEL, select & P5_USER);
}

/* A WinChip's or C3's select is only an event: the counter runs in every mode, and never stops. */
void pmu_centaur_decode(const struct pmu *pmu, int counter, struct pmu_plan *plan)
{
	const uint64_t *select = pmu->regs->select;

	plan->encoding = pmu->model->family == PMU_C3 ? select[1] : half(select[0], counter);
	plan->contexts = pmu_ring_contexts(true, true);
}

/* A counter must be stopped before it is given another event. */
bool pmu_p5_changes_a_running_event(const struct pmu *pmu, uint64_t selects)
{
	for (int counter = 0; counter < 2; counter++) {
		uint64_t before = half(pmu->regs->select[0], counter);
		uint64_t after = half(selects, counter);

		if ((before & P5_MODES) && (after & P5_MODES) &&
		    event_of(before) != event_of(after))
			return true;
	}
	return false;
}

void pmu_check_rdpmc(CPUX86State *env, uintptr_t ra)
{
	if (env->tally.pmu->model->no_rdpmc)
		raise_exception_ra(env, EXCP06_ILLOP, ra);
}

/* A WinChip makes its TSC of the two counters, and can hang if they count something else. */
void pmu_check_rdtsc(CPUX86State *env, uintptr_t ra)
{
	const struct pmu *pmu = env->tally.pmu;

	if (pmu->model->family == PMU_WINCHIP && pmu->regs->select[0])
		raise_exception_err_ra(env, EXCP0D_GPF, 0, ra);
}
