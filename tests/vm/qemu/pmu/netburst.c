// SPDX-License-Identifier: GPL-2.0
/*
 * The Pentium 4's registers and overflows. The two threads of a core have one set of registers, and
 * each adds its own events to them. QEMU's big lock guards the registers, and both threads' plans.
 */
#include "qemu/osdep.h"
#include "qemu/main-loop.h"
#include "cpu.h"
#include "reg.h"

#define ESCR_BITS MAKE_64BIT_MASK(0, 31)
/* Cascading and forced overflows are not modelled, so their bits fault. */
#define CCCR_BITS (MAKE_64BIT_MASK(12, 13) | CCCR_INTERRUPT(0) | CCCR_INTERRUPT(1) | CCCR_OVERFLOW)
#define REPLAY_CAUSE_BITS (0x19fffULL | REPLAY_TAGS)
#define REPLAY_UOP_BITS 0x1fULL

#define for_each_thread(thread, pmu) \
	for (struct pmu *thread = (pmu); thread; thread = thread == (pmu) ? thread->sibling : NULL)

static bool has_escr(const struct pmu *pmu, uint32_t msr)
{
	if ((msr & ~1) == UNIT_IQ)
		return pmu->model->version < PRESCOTT;
	if (msr >= UNIT_CRU_4)
		return true;
	return msr != UNIT_SSU + 1 && (msr <= UNIT_TC + 1 || msr >= UNIT_IX) &&
	       msr <= UNIT_CRU_2 + 1;
}

struct reg pmu_netburst_msr(struct pmu *pmu, uint32_t msr)
{
	struct netburst_registers *regs = &pmu->regs->netburst;

	switch (msr) {
	case 0x300 ... 0x311:
		return counter_if(true, pmu, msr - 0x300);
	case 0x360 ... 0x371:
		return reg_if(true, SELECT, &pmu->regs->select[msr - 0x360], CCCR_BITS);
	case FIRST_ESCR ... LAST_ESCR:
		return reg_if(has_escr(pmu, msr), PLAIN, &regs->escr[msr - FIRST_ESCR], ESCR_BITS);
	case 0x3f0: /* MSR_TC_PRECISE_EVENT */
		return reg_if(true, PLAIN, &regs->precise_event, UINT32_MAX);
	case 0x3f1: /* MSR_PEBS_ENABLE */
		return reg_if(true, PLAIN, &regs->replay_causes, REPLAY_CAUSE_BITS);
	case 0x3f2: /* MSR_PEBS_MATRIX_VERT */
		return reg_if(true, PLAIN, &regs->replay_uops, REPLAY_UOP_BITS);
	default:
		return (struct reg){ FOREIGN };
	}
}

static void advance(struct pmu *pmu, int counter)
{
	uint64_t *cccr = &pmu->regs->select[counter], *awaiting = &pmu->regs->netburst.awaiting;
	uint64_t events = pmu_take_events(pmu, counter);

	if (pmu_advance(pmu, counter, events)) {
		*cccr |= CCCR_OVERFLOW;
		*awaiting |= BIT(counter);
	}
	if (!(*awaiting & BIT(counter)) || !events || !pmu->regs->counter[counter])
		return;
	*awaiting &= ~BIT(counter);
	for_each_thread(thread, pmu) {
		if (*cccr & CCCR_INTERRUPT(thread->thread))
			pmu_interrupt(thread);
	}
}

static void advance_both(struct pmu *pmu)
{
	for_each_thread(thread, pmu) {
		for_each_counter(i, thread->running)
			advance(thread, i);
	}
}

void pmu_netburst_settle(struct pmu *pmu)
{
	qemu_mutex_lock_iothread();
	advance_both(pmu);
	for_each_thread(thread, pmu)
		pmu_set_deadlines(thread);
	qemu_mutex_unlock_iothread();
}

/* A write to an enabled counter can carry into bit 32. Writing it again at once puts that right. */
static uint64_t stray_carry(const struct pmu *pmu, struct reg reg)
{
	if (reg.behaviour != COUNTER || reg.storage == pmu->last_written)
		return 0;
	return pmu->regs->select[reg.storage - pmu->regs->counter] & CCCR_ENABLE ? BIT(32) : 0;
}

void pmu_netburst_write(struct pmu *pmu, struct reg reg, uint64_t value)
{
	qemu_mutex_lock_iothread();
	advance_both(pmu);
	*reg.storage = (value + stray_carry(pmu, reg)) & reg.valid;
	pmu->last_written = reg.storage;
	if (reg.behaviour == SELECT && !(value & CCCR_OVERFLOW))
		pmu->regs->netburst.awaiting &= ~BIT(reg.storage - pmu->regs->select);
	for_each_thread(thread, pmu)
		pmu_replan(thread);
	qemu_mutex_unlock_iothread();
}

/* The interrupt stays asserted until the overflow bit is cleared. */
bool pmu_netburst_interrupts(const struct pmu *pmu)
{
	uint64_t asserted = CCCR_OVERFLOW | CCCR_INTERRUPT(pmu->thread);

	for_each_counter(i, pmu->core->general & ~pmu->regs->netburst.awaiting) {
		if ((pmu->regs->select[i] & asserted) == asserted)
			return true;
	}
	return false;
}
