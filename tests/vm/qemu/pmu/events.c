// SPDX-License-Identifier: GPL-2.0
/* Work out from the control registers what a counter counts. */
#include "qemu/osdep.h"
#include "qemu/xxhash.h"
#include "cpu.h"
#include "pmu.h"

/*
 * No real CPU has this event. It wraps a counter of any width every 2^26 instructions. Without an
 * interrupt it takes 2^29, so that a timer can still catch each half of the way.
 */
#define FAST_EVENT 0xffbf
#define FAST_EVENT_WRAP_BITS 26
#define FAST_EVENT_TIMED_WRAP_BITS 29

#define HASHED_RATES 250
#define HASHED_RATES_32_BITS 7

#define AMD_PAIRED_EVENT 0x003
#define AMD_MERGE_EVENT 0xf000000ffULL

#define SELECT_CONTROLS \
	(SELECT_USER | SELECT_KERNEL | SELECT_PIN | SELECT_INTERRUPT | SELECT_ENABLE)

/* The general counters' spelling of what each fixed counter counts. */
static const uint16_t fixed_encodings[PMU_MAX_FIXED] = {
	0x00c0, 0x003c, 0x013c, 0x01a4, 0x0073, 0x019c, 0x02c2,
};

static bool can_count(const struct pmu *pmu, int counter, uint64_t select)
{
	const struct pmu_model *model = pmu->model;
	uint64_t event = select & (model->family == PMU_AMD ? SELECT_EVENT : 0xff);
	uint8_t umask = select >> 8;

	if (model->family == PMU_AMD && model->version != AMD_LEGACY) {
		if (event == AMD_MERGE_EVENT)
			return false;
		if (event == AMD_PAIRED_EVENT)
			return counter % 2 == 0 &&
			       (pmu->regs->select[counter + 1] & SELECT_EVENT) == AMD_MERGE_EVENT;
	}
	/* Intel's event 0 exists only as Linux's name for fixed counters. */
	if (model->family == PMU_INTEL && !event)
		return false;
	for (const struct pmu_constraint *c = pmu->core->constraints; c && c->counters; c++) {
		if (event >= c->first && event <= c->last && (!c->umask || c->umask == umask))
			return c->counters & BIT(counter);
	}
	return true;
}

static void decode_fixed(const struct pmu *pmu, int index, struct pmu_plan *plan)
{
	uint64_t ctrl = pmu->regs->fixed_ctrl >> 4 * index;

	plan->encoding = fixed_encodings[index];
	plan->contexts = pmu_ring_contexts(ctrl & FIXED_KERNEL, ctrl & FIXED_USER);
	plan->interrupt = ctrl & FIXED_INTERRUPT;
	plan->adaptive = ctrl & FIXED_ADAPTIVE;
}

static void decode_general(const struct pmu *pmu, int counter, struct pmu_plan *plan)
{
	uint64_t select = pmu->regs->select[counter];
	uint64_t enable = pmu->model->family == PMU_P6 ? pmu->regs->select[0] : select;

	if (!(enable & SELECT_ENABLE) || !can_count(pmu, counter, select))
		return;
	plan->encoding = select & ~SELECT_CONTROLS;
	plan->contexts = pmu_ring_contexts(select & SELECT_KERNEL, select & SELECT_USER);
	plan->interrupt = select & SELECT_INTERRUPT;
	if (pmu->model->family != PMU_AMD) {
		plan->adaptive = select & SELECT_ADAPTIVE;
		plan->encoding &= ~SELECT_ADAPTIVE;
		return;
	}

	plan->paired = pmu->model->version != AMD_LEGACY &&
		       (select & SELECT_EVENT) == AMD_PAIRED_EVENT;
	plan->encoding &= ~(SELECT_AMD_GUEST | SELECT_AMD_HOST);
	switch (select & (SELECT_AMD_GUEST | SELECT_AMD_HOST)) {
	case SELECT_AMD_GUEST:
		plan->contexts &= BIT(PMU_GUEST) | BIT(PMU_GUEST | PMU_USER);
		break;
	case SELECT_AMD_HOST:
		plan->contexts &= BIT(0) | BIT(PMU_USER);
		break;
	}
}

/* Before adaptive PEBS, load latency has an enable bit of its own for each counter. */
static bool measures_latency(const struct pmu *pmu, int counter, const struct pmu_plan *plan)
{
	return plan->pebs && plan->encoding == pmu->core->extra[PMU_LATENCY].encoding &&
	       (pmu_adaptive(pmu) || (pmu->regs->pebs_enable & BIT(32 + counter)));
}

uint64_t pmu_fast_rate(const struct pmu *pmu)
{
	return BIT(pmu->model->width -
		   (pmu_can_interrupt(pmu) ? FAST_EVENT_WRAP_BITS : FAST_EVENT_TIMED_WRAP_BITS));
}

/*
 * A whole multiple of instructions, so that no fraction is lost when a counter is saved and
 * restored, and two tools that program the same thing agree exactly. It is small where only a timer
 * can keep up with 32 bits.
 */
uint64_t pmu_hashed_rate(const struct pmu *pmu, uint64_t encoding, uint64_t qualifier)
{
	bool narrow = pmu->model->family == PMU_C3 || pmu->model->family == PMU_P6;
	int rates = narrow && !pmu_can_interrupt(pmu) ? HASHED_RATES_32_BITS : HASHED_RATES;

	return 2 + qemu_xxhash4(encoding, qualifier) % rates;
}

static uint64_t arbitrary_rate(struct pmu *pmu, uint64_t encoding)
{
	const struct pmu_extra_msr *extra = pmu->core->extra;
	uint64_t qualifier = 0;

	for (int which = 0; which < PMU_EXTRAS; which++) {
		if (!extra[which].valid || (uint16_t)encoding != extra[which].encoding)
			continue;
		qualifier = *pmu_extra(pmu, which);
		/* The two offcore events differ only in their MSR. */
		if (which == PMU_OFFCORE_1)
			encoding = deposit64(encoding, 0, 16, extra[PMU_OFFCORE_0].encoding);
		break;
	}
	return pmu_hashed_rate(pmu, encoding, qualifier);
}

static unsigned int exact_kinds(const struct pmu_exact_event *list, uint64_t encoding)
{
	for (; list && list->kinds; list++) {
		if (list->encoding == encoding)
			return list->kinds;
	}
	return 0;
}

static void choose_source(struct pmu *pmu, int counter, struct pmu_plan *plan)
{
	unsigned int exact = exact_kinds(pmu->core->exact, plan->encoding);

	if (pmu->model->family == PMU_INTEL)
		exact |= exact_kinds(pmu_intel_events, plan->encoding);
	if (pmu->model->family == PMU_AMD)
		exact |= exact_kinds(pmu_amd_events, plan->encoding);
	plan->kinds = BIT(PMU_INSN);
	plan->rate = 1;
	if (exact) {
		plan->kinds = exact;
	} else if (measures_latency(pmu, counter, plan)) {
		plan->kinds = BIT(PMU_LOAD);
		plan->min_latency = *pmu_extra(pmu, PMU_LATENCY) + 1;
	} else if (pmu_adaptive(pmu) && pmu->core->needs_auxiliary_event &&
		   plan->encoding == LOAD_AUXILIARY_EVENT) {
		plan->contexts = 0;
	} else if (plan->encoding == (pmu->model->fast_event ?: FAST_EVENT)) {
		plan->rate = pmu_fast_rate(pmu);
	} else {
		plan->rate = arbitrary_rate(pmu, plan->encoding);
	}
}

/* Returns whether the counter is enabled for an event that it can count. */
bool pmu_plan_counter(struct pmu *pmu, int counter, struct pmu_plan *plan)
{
	enum pmu_family family = pmu->model->family;

	*plan = (struct pmu_plan){};
	/* Where there is no global control, it keeps its value from reset. */
	if (pmu->model->dead || !(pmu->regs->global_ctrl & BIT(counter)))
		return false;

	if (family == PMU_NETBURST)
		return pmu_netburst_plan(pmu, counter, plan);
	if (family == PMU_P5)
		pmu_p5_decode(pmu, counter, plan);
	else if (family == PMU_WINCHIP || family == PMU_C3)
		pmu_centaur_decode(pmu, counter, plan);
	else if (counter >= PMU_FIXED)
		decode_fixed(pmu, counter - PMU_FIXED, plan);
	else
		decode_general(pmu, counter, plan);
	if (!plan->contexts)
		return false;

	plan->pebs = (pmu->regs->pebs_enable & BIT(counter)) &&
		     (counter < PMU_FIXED || pmu_adaptive(pmu));
	choose_source(pmu, counter, plan);
	return true;
}
