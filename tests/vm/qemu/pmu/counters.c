// SPDX-License-Identifier: GPL-2.0
/* Keep the counters up with the tallies, and raise their overflows in time. */
#include "qemu/osdep.h"
#include "cpu.h"
#include "exec/helper-proto.h"
#include "pmu.h"

/* Far enough to cost nothing, and near enough that events times rate fits 64 bits. */
#define MAX_DEADLINE BIT(32)

#define LATE_INTERRUPT_INSNS 16

static uint64_t selected_tallies(const struct pmu *pmu, const struct pmu_plan *plan)
{
	uint64_t sum = 0;

	for (int context = 0; context < PMU_CONTEXTS; context++) {
		for (int kind = 0; kind < PMU_KINDS; kind++) {
			if ((plan->contexts & BIT(context)) && (plan->kinds & BIT(kind)))
				sum += pmu->env->tally.count[context][kind];
		}
	}
	return sum;
}

/* The counter's events since the last call. */
uint64_t pmu_take_events(struct pmu *pmu, int counter)
{
	uint64_t before = pmu->seen[counter];

	pmu->seen[counter] = selected_tallies(pmu, &pmu->plan[counter]);
	return pmu->seen[counter] - before;
}

/* Returns whether the counter overflowed. */
bool pmu_advance(struct pmu *pmu, int counter, uint64_t events)
{
	uint64_t value = pmu->regs->counter[counter] + events * pmu->plan[counter].rate;

	pmu->regs->counter[counter] = value & pmu_counter_max(pmu);
	if (value <= pmu_counter_max(pmu))
		return false;
	if (pmu->plan[counter].paired) {
		uint64_t *high = &pmu->regs->counter[counter + 1];

		*high = (uint16_t)(*high + 1);
		if (*high)
			return false;
	}
	pmu->regs->status |= BIT(counter);
	return true;
}

/* Each context gets an equal share of the instructions that a counter needs to overflow. */
void pmu_set_deadlines(struct pmu *pmu)
{
	struct pmu_tally *tally = &pmu->env->tally;

	for (int context = 0; context < PMU_CONTEXTS; context++) {
		uint64_t nearest = pmu->regs->interrupt_in_flight ? LATE_INTERRUPT_INSNS :
								    MAX_DEADLINE;

		for_each_counter(i, pmu->running) {
			const struct pmu_plan *plan = &pmu->plan[i];
			uint64_t room = pmu_counter_max(pmu) - pmu->regs->counter[i];
			uint64_t pace = plan->rate * ctpop32(plan->kinds) * ctpop32(plan->contexts);

			if (pmu->regs->netburst.awaiting & BIT(i))
				room = 0;
			if (plan->contexts & BIT(context))
				nearest = MIN(nearest, room / pace + 1);
		}
		tally->deadline[context] = tally->count[context][PMU_INSN] + nearest;
	}
}

/* Returns the contexts of the counters whose overflow asks for an interrupt. */
static unsigned int advance_all(struct pmu *pmu)
{
	unsigned int contexts = 0;

	for_each_counter(i, pmu->running) {
		if (pmu_advance(pmu, i, pmu_take_events(pmu, i)) && pmu->plan[i].interrupt)
			contexts |= pmu->plan[i].contexts;
	}
	return contexts;
}

/* The running instruction must be past its last fault, since a counter can't give it back. */
void pmu_settle(struct pmu *pmu)
{
	bool interrupt;

	if (pmu->model->family == PMU_NETBURST) {
		pmu_netburst_settle(pmu);
		return;
	}
	interrupt = advance_all(pmu) || pmu->regs->interrupt_in_flight;
	pmu->regs->interrupt_in_flight = false;
	pmu_set_deadlines(pmu);
	if (interrupt)
		pmu_interrupt(pmu);
}

/* An overflow in user mode lies too far back to be late. pmu_replan() must follow. */
void pmu_settle_for_write(struct pmu *pmu)
{
	unsigned int contexts = advance_all(pmu);
	bool late = pmu->model->late_interrupts && (contexts & BIT(0));

	if (pmu->regs->interrupt_in_flight || (contexts && !late))
		pmu_interrupt(pmu);
	pmu->regs->interrupt_in_flight = late;
}

/* Follow a change to the registers, which pmu_settle() must have preceded. */
void pmu_replan(struct pmu *pmu)
{
	uint64_t was_running = pmu->running, stuck;
	bool steps;

	pmu->running = 0;
	pmu->precise = 0;
	for_each_counter(i, pmu_counters(pmu)) {
		struct pmu_plan *plan = &pmu->plan[i];
		unsigned int kinds = plan->kinds, contexts = plan->contexts;

		if (!pmu_plan_counter(pmu, i, plan))
			continue;
		if (plan->pebs)
			pmu->precise |= BIT(i);
		else
			pmu->running |= BIT(i);
		/* A sibling may have run on since it was settled. */
		if (!(was_running & BIT(i)) || plan->kinds != kinds || plan->contexts != contexts)
			pmu->seen[i] = selected_tallies(pmu, plan);
	}
	stuck = pmu_stuck_counters(pmu, pmu->running | pmu->precise);
	pmu->running &= ~stuck;
	pmu->precise &= ~stuck;
	pmu_set_deadlines(pmu);

	/* WRMSR ends its block, so the next one is looked up with the new flag. */
	steps = pmu->precise || pmu_ibs_counts(pmu);
	if (steps != !!(pmu->env->hflags & HF_STEP_MASK))
		pmu->env->hflags ^= HF_STEP_MASK;
}

void helper_pmu_due(CPUX86State *env)
{
	pmu_settle(env->tally.pmu);
}

void pmu_unwind(CPUX86State *env, uint32_t hflags, unsigned int kinds)
{
	for (int kind = 0; kind < PMU_KINDS; kind++)
		env->tally.count[pmu_context(hflags)][kind] -= kinds >> kind & 1;
	env->tally.pmu->insn_kinds = 0;
}
