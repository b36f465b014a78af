// SPDX-License-Identifier: GPL-2.0
/* What real CPUs ask of a driver beyond their reserved bits, each at its least forgiving. */
#include "qemu/osdep.h"
#include "cpu.h"
#include "pmu.h"

#define PREC_DIST_EVENT 0x01c0
#define PREC_DIST_DISTANCE 100

static bool is_enabled(const struct pmu *pmu, int counter)
{
	if (counter < PMU_FIXED)
		return pmu->regs->select[counter] & SELECT_ENABLE;
	return pmu->regs->fixed_ctrl >> 4 * (counter - PMU_FIXED) & (FIXED_KERNEL | FIXED_USER);
}

/* Before adaptive PEBS, the upper half of PEBS_ENABLE is for load latency. */
static bool runs_with_pebs(const struct pmu *pmu, int counter)
{
	if (counter >= PMU_FIXED && !pmu_adaptive(pmu))
		return false;
	return pmu->regs->pebs_enable & pmu->regs->global_ctrl & BIT(counter);
}

bool pmu_select_write_is_unsafe(const struct pmu *pmu, int counter, uint64_t value)
{
	if (pmu->model->family == PMU_P5)
		return pmu_p5_changes_a_running_event(pmu, value);
	return runs_with_pebs(pmu, counter) && value != pmu->regs->select[counter];
}

bool pmu_counter_write_is_unsafe(const struct pmu *pmu, int counter, uint64_t value)
{
	uint64_t distance = pmu_counter_max(pmu) - value + 1;

	if (!is_enabled(pmu, counter))
		return false;
	if (pmu->model->erratum_hsw11 && counter < PMU_FIXED &&
	    (uint16_t)pmu->regs->select[counter] == PREC_DIST_EVENT &&
	    distance < PREC_DIST_DISTANCE)
		return true;
	return runs_with_pebs(pmu, counter) || distance < pmu->model->least_distance;
}

bool pmu_status_interrupts(const struct pmu *pmu)
{
	if (pmu->model->family == PMU_NETBURST)
		return pmu_netburst_interrupts(pmu);
	for_each_counter(i, pmu->regs->status & pmu_counters(pmu)) {
		if (i < PMU_FIXED ? pmu->regs->select[i] & SELECT_INTERRUPT :
				    pmu->regs->fixed_ctrl >> 4 * (i - PMU_FIXED) & FIXED_INTERRUPT)
			return true;
	}
	return pmu->regs->status & GLOBAL_PEBS_BUFFER;
}

/* A bit for each of the three events that clear Nehalem's counters, or 0. */
static unsigned int scrub_event(uint64_t encoding)
{
	return (encoding == 0xb5) | (encoding == 0xd2) << 1 | (encoding == 0xb1) << 2;
}

/* Of the counters that are about to run, those that stand still under erratum AAK100. */
uint64_t pmu_stuck_counters(struct pmu *pmu, uint64_t counters)
{
	uint64_t *last = pmu->regs->last_event, stuck = 0;
	unsigned int scrubs = 0;

	if (!pmu->model->erratum_aak100)
		return 0;
	counters &= pmu->core->general;
	for_each_counter(i, counters)
		scrubs |= scrub_event(pmu->plan[i].encoding);
	for_each_counter(i, counters) {
		uint64_t event = pmu->plan[i].encoding;

		if (scrubs == 7 && scrub_event(event))
			last[i] = 0;
		else if (!last[i])
			last[i] = event;
		else if (last[i] != event)
			stuck |= BIT(i);
	}
	return stuck;
}
