// SPDX-License-Identifier: GPL-2.0
/*
 * Follow the instructions one by one, for PEBS and IBS.
 *
 * An instruction is known to have retired only when the next one starts or an interrupt arrives,
 * which is also when the registers are as a record must show them.
 */
#include "qemu/osdep.h"
#include "cpu.h"
#include "exec/helper-proto.h"
#include "pmu.h"

/* The caches see nothing else, so that a timer tick doesn't change a user-mode latency. */
static bool is_sampled(const struct pmu *pmu, int context)
{
	for_each_counter(i, pmu->precise) {
		if (pmu->plan[i].contexts & BIT(context))
			return true;
	}
	return pmu_ibs_counts(pmu);
}

void pmu_retire(struct pmu *pmu, uint64_t next_ip)
{
	unsigned int kinds = pmu->insn_kinds;
	struct pmu_access access[PMU_KINDS];

	pmu->insn_kinds = 0;
	if (!kinds || !is_sampled(pmu, pmu->insn_context))
		return;
	for (int kind = PMU_LOAD; kind <= PMU_STORE; kind++) {
		if (kinds & BIT(kind))
			access[kind] = pmu_cache_access(pmu->cache, pmu->env->tally.address[kind]);
	}
	if (pmu->precise)
		pmu_pebs_retire(pmu, kinds, access, next_ip);
	else
		pmu_ibs_retire(pmu, kinds, access);
}

void helper_pmu_step(CPUX86State *env, target_ulong ip, uint32_t kinds)
{
	struct pmu *pmu = env->tally.pmu;

	if (kinds & PMU_AMEND) {
		pmu->insn_kinds ^= kinds & ~PMU_AMEND;
		return;
	}
	pmu_retire(pmu, ip);
	pmu->insn_kinds = kinds;
	pmu->insn_context = pmu_context(env->hflags);
	pmu->insn_ip = ip;
}

void pmu_before_interrupt(CPUX86State *env, uint64_t ip)
{
	pmu_retire(env->tally.pmu, ip);
}
