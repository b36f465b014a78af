// SPDX-License-Identifier: GPL-2.0
/* Work out what a Pentium 4's counter counts of one thread. No instruction is ever bogus. */
#include "qemu/osdep.h"
#include "cpu.h"
#include "pmu.h"

#define EVENT(unit, code) ((unit) << 8 | (code))
#define GLOBAL_POWER_EVENTS EVENT(UNIT_FSB, 0x13)
#define INSTR_RETIRED EVENT(UNIT_CRU_0, 0x02)
#define INSTR_COMPLETED EVENT(UNIT_CRU_0, 0x07)
#define BRANCH_RETIRED EVENT(UNIT_CRU_2, 0x06)
#define RETIRED_BRANCH_TYPE EVENT(UNIT_TBPU, 0x04)
#define FRONT_END_EVENT EVENT(UNIT_CRU_2, 0x08)
#define REPLAY_EVENT EVENT(UNIT_CRU_2, 0x09)
#define EXECUTION_EVENT EVENT(UNIT_CRU_2, 0x0c)
#define UOP_TYPE EVENT(UNIT_RAT, 0x02)
#define TC_DELIVER_MODE EVENT(UNIT_TC, 0x01)
#define PAGE_WALK_TYPE EVENT(UNIT_PMH, 0x01)
#define FSB_DATA_ACTIVITY EVENT(UNIT_FSB, 0x17)
#define WC_BUFFER EVENT(UNIT_DAC, 0x05)

#define UOP_TYPE_LOADS BIT(1)
#define UOP_TYPE_STORES BIT(2)

#define CCCR_FILTER (CCCR_COMPARE | CCCR_COMPLEMENT | CCCR_THRESHOLD | CCCR_EDGE)
/* No event happens more than 15 times in a cycle. One filter always holds, and one never does. */
#define FILTER_EVERY_CYCLE (CCCR_COMPARE | CCCR_THRESHOLD | CCCR_COMPLEMENT)
#define FILTER_FAST (CCCR_COMPARE | CCCR_THRESHOLD | CCCR_EDGE)

/* The MSR of the ESCR that a CCCR selects, or 0. */
static uint32_t wired_escr(int counter, uint64_t cccr)
{
	static const uint16_t units[][8] = {
		{ UNIT_BPU, UNIT_IS, UNIT_MOB, UNIT_ITLB, UNIT_PMH, UNIT_IX, UNIT_FSB, UNIT_BSU },
		{ UNIT_MS, UNIT_TC, UNIT_TBPU },
		{ UNIT_FLAME, UNIT_FIRM, UNIT_SAAT, UNIT_U2L, 0, UNIT_DAC },
		{ UNIT_IQ, UNIT_ALF, UNIT_RAT, UNIT_SSU, UNIT_CRU_0, UNIT_CRU_2, UNIT_CRU_4 },
	};
	uint32_t unit = units[MIN(counter / 4, 3)][CCCR_ESCR(cccr)];
	bool odd = counter < 16 ? counter & 2 : counter & 1;

	return unit ? unit + odd : 0;
}

static uint64_t escr_at(const struct pmu *pmu, uint32_t msr)
{
	return pmu->regs->netburst.escr[msr - FIRST_ESCR];
}

static uint32_t event_at(const struct pmu *pmu, uint32_t msr)
{
	return EVENT(msr & ~1, ESCR_EVENT(escr_at(pmu, msr)));
}

static uint64_t encoding_at(const struct pmu *pmu, uint32_t msr)
{
	return (uint64_t)event_at(pmu, msr) << 32 | ESCR_MASK(escr_at(pmu, msr));
}

static bool is_shared_by_threads(uint32_t event)
{
	return event >> 8 == UNIT_FIRM || event == TC_DELIVER_MODE || event == PAGE_WALK_TYPE ||
	       event == FSB_DATA_ACTIVITY || event == WC_BUFFER;
}

static unsigned int contexts_at(const struct pmu *pmu, uint32_t msr)
{
	uint64_t escr = escr_at(pmu, msr), kernel = ESCR_KERNEL(pmu->thread);
	uint64_t user = ESCR_USER(pmu->thread);

	if (is_shared_by_threads(event_at(pmu, msr))) {
		kernel = ESCR_KERNEL(0) | ESCR_KERNEL(1);
		user = ESCR_USER(0) | ESCR_USER(1);
	}
	return pmu_ring_contexts(escr & kernel, escr & user);
}

/* The kinds that uop_type tags, in some of these contexts. Narrows the contexts to those. */
static unsigned int front_end_tags(const struct pmu *pmu, unsigned int *contexts)
{
	unsigned int kinds = 0, tagged = 0;

	for (uint32_t msr = UNIT_RAT; msr <= UNIT_RAT + 1; msr++) {
		uint64_t mask = ESCR_MASK(escr_at(pmu, msr));

		if (event_at(pmu, msr) != UOP_TYPE || !(contexts_at(pmu, msr) & *contexts))
			continue;
		kinds |= (mask & UOP_TYPE_LOADS ? BIT(PMU_LOAD) : 0) |
			 (mask & UOP_TYPE_STORES ? BIT(PMU_STORE) : 0);
		tagged |= contexts_at(pmu, msr);
	}
	*contexts &= tagged;
	return kinds;
}

/* The sum of the encodings that set one of these tag bits, or 0. Narrows the contexts likewise. */
static uint64_t execution_tags(const struct pmu *pmu, uint64_t tags, unsigned int *contexts)
{
	unsigned int tagged = 0;
	uint64_t sum = 0;

	for (uint32_t msr = FIRST_ESCR; msr <= LAST_ESCR; msr++) {
		uint64_t escr = escr_at(pmu, msr);

		if ((escr & ESCR_TAGS) && (ESCR_TAG(escr) & tags) &&
		    (contexts_at(pmu, msr) & *contexts)) {
			sum += encoding_at(pmu, msr);
			tagged |= contexts_at(pmu, msr);
		}
	}
	*contexts &= tagged;
	return sum;
}

/* The kinds that an event counts exactly, or 0. */
static unsigned int exact_kinds(const struct pmu *pmu, uint32_t event, uint64_t mask,
				unsigned int contexts)
{
	switch (event) {
	case GLOBAL_POWER_EVENTS:
		return mask == 1 ? BIT(PMU_INSN) : 0;
	case INSTR_RETIRED: /* bit 0 is for the untagged, and bit 1 for the tagged */
		return (mask & 1) && ((mask & 2) || !front_end_tags(pmu, &contexts)) ?
			       BIT(PMU_INSN) :
			       0;
	case INSTR_COMPLETED:
		return (mask & 1) && pmu->model->version >= PRESCOTT ? BIT(PMU_INSN) : 0;
	case BRANCH_RETIRED:
		return mask == 0xf ? BIT(PMU_BRANCH) : 0;
	case RETIRED_BRANCH_TYPE:
		return mask == 0x1e ? BIT(PMU_BRANCH) : 0;
	case FRONT_END_EVENT:
		return mask & 1 ? front_end_tags(pmu, &contexts) : 0;
	default:
		return 0;
	}
}

/*
 * An event that counts tagged uops needs something to tag them, and counts only in the contexts
 * where that does. Returns what the tags add to the event's hash.
 */
static uint64_t follow_tags(const struct pmu *pmu, uint32_t event, uint64_t mask,
			    unsigned int *contexts)
{
	const struct netburst_registers *regs = &pmu->regs->netburst;

	switch (event) {
	case FRONT_END_EVENT:
		if (!front_end_tags(pmu, contexts))
			*contexts = 0;
		return 0;
	case EXECUTION_EVENT:
		return execution_tags(pmu, (mask | mask >> 4) & 0xf, contexts);
	case REPLAY_EVENT:
		if (!(regs->replay_causes & REPLAY_TAGS) || !regs->replay_uops)
			*contexts = 0;
		return regs->replay_causes << 32 | regs->replay_uops;
	case UOP_TYPE: /* only tags */
		*contexts = 0;
		return 0;
	default:
		return 0;
	}
}

static void choose_source(struct pmu *pmu, uint32_t msr, uint64_t filter, struct pmu_plan *plan)
{
	uint64_t mask = ESCR_MASK(escr_at(pmu, msr)), tags;
	uint32_t event = event_at(pmu, msr);
	unsigned int exact;

	if (!mask || !ESCR_EVENT(escr_at(pmu, msr)))
		plan->contexts = 0;
	tags = follow_tags(pmu, event, mask, &plan->contexts);
	exact = filter ? 0 : exact_kinds(pmu, event, mask, plan->contexts);
	if (exact)
		plan->kinds = exact;
	else
		plan->rate = pmu_hashed_rate(pmu, encoding_at(pmu, msr) | filter, tags);
}

bool pmu_netburst_plan(struct pmu *pmu, int counter, struct pmu_plan *plan)
{
	uint64_t cccr = pmu->regs->select[counter];
	uint64_t filter = cccr & CCCR_COMPARE ? cccr & CCCR_FILTER : 0;
	uint32_t msr = wired_escr(counter, cccr);

	if (!(cccr & CCCR_ENABLE) || (cccr & CCCR_ANY_THREAD) != CCCR_ANY_THREAD || !msr)
		return false;
	plan->contexts = contexts_at(pmu, msr);
	plan->kinds = BIT(PMU_INSN);
	plan->rate = filter == FILTER_FAST ? pmu_fast_rate(pmu) : 1;
	if (filter != FILTER_FAST && filter != FILTER_EVERY_CYCLE)
		choose_source(pmu, msr, filter, plan);
	return plan->contexts;
}
