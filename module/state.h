/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_STATE_H
#define PERFCTR_STATE_H

#include "unit.h"

void page_write(struct local_cpu *cpu, struct unit *unit);

static __always_inline void page_publish(struct local_cpu *cpu, struct unit *unit)
{
	if (unit->state)
		page_write(cpu, unit);
}

/* At a switch-in, CR4 or the registers may no longer be what the page says. */
static __always_inline void page_check(struct local_cpu *cpu, struct unit *unit)
{
	if (unit->state &&
	    unlikely(pmu_rdpmc_is_on() != unit->rdpmc_on ||
		     (!unit->live && unit->shows_counters && !unit_resumes_in_place(cpu, unit))))
		page_write(cpu, unit);
}

/* Under handle.lock, at a read by ioctl: gives the set's own thread the fast path. May sleep. */
void state_offer_rdpmc(struct handle *handle);

/* Wipes the CPU's stopped counters, and has the current thread's pages stop showing them. */
void units_hide_stopped(struct local_cpu *cpu);

/* Sends the page's reader to the ioctl for good. */
void page_withdraw(struct unit *unit);

/* These two under map_lock. */
void state_connect(struct handle *handle);
int state_mmap(struct handle *handle, struct vm_area_struct *vma);

#endif
