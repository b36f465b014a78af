/* SPDX-License-Identifier: GPL-2.0 */
/* Writing the state page, from which a thread reads its own counters. The unit's owner does it. */
#ifndef PERFCTR_OUTPUT_PAGE_H
#define PERFCTR_OUTPUT_PAGE_H

#include "core/local_cpu.h"

/* Whether the registers still hold the stopped unit, so that one write starts it again. */
static __always_inline bool unit_resumes_in_place(struct local_cpu *cpu, const struct unit *unit)
{
	return unit->simple && pmu_holds(cpu->pmu, &unit->hw);
}

void page_write(struct local_cpu *cpu, struct unit *unit);

static __always_inline void page_publish(struct local_cpu *cpu, struct unit *unit)
{
	if (unit->state)
		page_write(cpu, unit);
}

/* At a switch-in, rewrites the page if CR4 or the registers are no longer what it says. */
static __always_inline void page_check(struct local_cpu *cpu, struct unit *unit)
{
	if (unit->state &&
	    unlikely(pmu_rdpmc_is_on() != unit->rdpmc_on ||
		     (!unit->live && unit->shows_counters && !unit_resumes_in_place(cpu, unit))))
		page_write(cpu, unit);
}

/* In an NMI, after an event's counter was reloaded. */
static __always_inline void page_update_base(struct unit *unit, unsigned int event)
{
	struct perfctr_state *state = READ_ONCE(unit->state);

	if (!state)
		return;
	WRITE_ONCE(state->counter[event].base, unit->hw.count[event].base);
	WRITE_ONCE(state->sequence, state->sequence + 1);
}

/* Sends the page's reader to the ioctl for good. */
void page_withdraw(struct unit *unit);

#endif
