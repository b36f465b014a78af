/* SPDX-License-Identifier: GPL-2.0 */
/* The registers of PMUs that have a select MSR for each general counter. */
#ifndef PERFCTR_X86_REGISTERS_H
#define PERFCTR_X86_REGISTERS_H

#include "x86/cpu.h"

#define MSR_DATA_CFG 0x3f2 /* the format of adaptive PEBS records */

#define SELECT_USER BIT_ULL(16)
#define SELECT_KERNEL BIT_ULL(17)
#define SELECT_INTERRUPT BIT_ULL(20)
#define SELECT_ENABLE BIT_ULL(22)
#define SELECT_ADAPTIVE BIT_ULL(34)
#define SELECT_MERGE 0xf000000ffULL /* AMD: lends this counter to the even one below it */
#define MERGE_PRESET 0xffff	    /* the top 16 bits of a negative 64-bit pair */

#define FIXED_KERNEL 1ULL
#define FIXED_USER 2ULL
#define FIXED_INTERRUPT 8ULL
#define FIXED_FIELD(slot, bits) ((u64)(bits) << 4 * ((slot)-SLOT_FIXED))

#define GENERAL_SLOTS GENMASK_ULL(SLOT_FIXED - 1, 0)
#define RDPMC_FIXED BIT(30)

static inline u32 select_msr(unsigned int slot)
{
	return pmu.select_base + slot * pmu.stride;
}

static inline u32 counter_msr(unsigned int slot)
{
	if (slot >= SLOT_FIXED)
		return pmu.fixed_base + (slot - SLOT_FIXED) * pmu.stride;
	return pmu.counter_base + slot * pmu.stride;
}

static inline u32 extra_msr(enum extra_reg reg)
{
	return pmu.extra_msr[reg];
}

static inline u64 select_interrupt(void)
{
	return pmu.polled ? 0 : SELECT_INTERRUPT;
}

static inline u64 select_modes(const struct perfctr_event *event)
{
	return (event->flags & PERFCTR_EVENT_USER ? SELECT_USER : 0) |
	       (event->flags & PERFCTR_EVENT_KERNEL ? SELECT_KERNEL : 0);
}

static inline u32 rdpmc_index(unsigned int slot)
{
	return slot < SLOT_FIXED ? slot : RDPMC_FIXED | (slot - SLOT_FIXED);
}

static inline void write_select(struct pmu_cpu *pc, unsigned int slot, u64 value)
{
	if (pc->select[slot] == value)
		return;
	pc->select[slot] = value;
	native_wrmsrq(select_msr(slot), value);
}

static __always_inline void write_fixed_ctrl(struct pmu_cpu *pc, u64 mask, u64 bits)
{
	u64 value = (pc->fixed_ctrl & ~mask) | bits;

	if (value == pc->fixed_ctrl)
		return;
	pc->fixed_ctrl = value;
	native_wrmsrq(MSR_CORE_PERF_FIXED_CTR_CTRL, value);
}

/* Restarts a counter whose event stands at `total`, so that it overflows at the next sample. */
static __always_inline void reload_counter(struct pmu_cpu *pc, struct pmu_context *context,
					   const struct plan_counter *counter,
					   struct pmu_count *count, u64 total)
{
	s64 left = pmu.max_period;

	if (count->next && unlikely(pc->throttled)) {
		pmu_forget(context); /* so that it doesn't resume with this long period later */
	} else if (count->next) {
		left = min_t(s64, count->next - total, left);
		if (unlikely(left < U8_MAX))
			left = max_t(s64, left, counter->least_distance);
	}
	count->raw = -left;
	count->base = total + left;
	native_wrmsrq(counter->counter_msr, -left & counter->width_mask);
}

#endif
