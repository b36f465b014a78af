/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of the x86 layer share. */
#ifndef PERFCTR_HARDWARE_H
#define PERFCTR_HARDWARE_H

#include "x86/pmu.h"

#define SELECT_USER BIT_ULL(16)
#define SELECT_KERNEL BIT_ULL(17)
#define SELECT_INTERRUPT BIT_ULL(20)
#define SELECT_ENABLE BIT_ULL(22)
#define SELECT_ADAPTIVE BIT_ULL(34)
#define MERGE_PRESET 0xffff	    /* the top 16 bits of a negative 64-bit pair */
#define SELECT_MERGE 0xf000000ffULL /* AMD: lends this counter to the even one below it */

#define FIXED_KERNEL 1ULL
#define FIXED_USER 2ULL
#define FIXED_INTERRUPT 8ULL
#define FIXED_FIELD(slot, bits) ((u64)(bits) << 4 * ((slot)-SLOT_FIXED))

#define GENERAL_SLOTS GENMASK_ULL(SLOT_FIXED - 1, 0)
#define RDPMC_FIXED BIT(30)

/* A family of PMUs. Everything else about it is data in struct pmu_desc. */
struct pmu_family {
	/* Fills in the registers, or says why the PMU is of no use. */
	enum perfctr_reason (*detect)(void);
	/* Runs on a CPU of the core type. */
	void (*describe_core)(struct core_desc *core);
	/* EAX of CPUID leaf 0x1a, or 0 where it has no meaning. */
	u32 (*core_id)(void);
};

extern const struct pmu_family intel_family, amd_family;

extern const u32 extra_msrs[NR_EXTRA];

static inline u32 select_msr(unsigned int slot)
{
	return pmu.select_base + slot * pmu.stride;
}

static inline u32 counter_msr(unsigned int slot)
{
	if (slot >= SLOT_FIXED)
		return pmu.fixed_base + (slot - SLOT_FIXED) * pmu.fixed_stride;
	return pmu.counter_base + slot * pmu.stride;
}

static inline void write_select(struct pmu_cpu *pc, unsigned int slot, u64 value)
{
	if (pc->select[slot] == value)
		return;
	pc->select[slot] = value;
	native_wrmsrq(select_msr(slot), value);
}

/* Restarts a counter that stands at `total`, aiming at the next sample. */
static __always_inline void reload_counter(struct pmu_cpu *pc, struct pmu_context *context,
					   const struct plan_counter *counter, u64 total)
{
	struct pmu_count *count = &context->count[counter->event];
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

/* detect.c */
void detect_this_cpu(struct pmu_cpu *pc);

/* claim.c: taking one CPU's registers and giving them back, with interrupts off */
struct claim_result {
	enum perfctr_reason fault;
	u64 unusable;	 /* slots that firmware or the guard occupies */
	u8 extra_faults; /* bit per enum extra_reg */
	bool perf_was_here;
};

void claim_this_cpu(struct claim_result *result);
void release_this_cpu(void);
unsigned int takeover_test_extra_regs(void); /* gives those that fault or ignore writes */

/* guard.c */
bool guard_create(unsigned int cpu);
void guard_destroy(unsigned int cpu);
u64 guard_slots(void); /* this CPU's counters that we can't use beside the guard */
bool guard_is_intact(void);

/* dirty.c */
DECLARE_PER_CPU(bool, dirty_may_exist); /* written on its own CPU */
void dirty_clear_here(void);		/* in a kernel thread that is bound to the CPU */

static inline void leave_address_space(void)
{
	preempt_disable();
	leave_mm();
	preempt_enable();
}

/* shield.c */
bool shield_raise(void);
void shield_lower(void);
bool shield_covers_this_cpu(void);

/* switcher.c */
#define STARVED_TIMEOUT (2 * HZ)

void switcher_request(unsigned int cpu);

/* Waits for the requests made so far. Returns a CPU whose thread never got to run, or -1. */
int switcher_wait(const struct cpumask *cpus, long timeout);
int switcher_init(void);
void switcher_exit(void);

void nmi_unmask(void);
int nmi_handler_init(void);
void nmi_handler_exit(void);

/* scrub.c, with interrupts off. `others` is the global control without the slots, which end at 0. */
void scrub_counters(u64 slots, u64 others);

/* Before a plan is loaded. Running contexts get new bases, and stopped ones will load again. */
void scrub_for_plan(struct pmu_cpu *pc, const struct plan *plan);

/* pebs.c */
void pebs_start(struct pmu_cpu *pc, struct pmu_context *context);
void pebs_stop(struct pmu_cpu *pc, struct pmu_context *context);
u64 pebs_interrupt(struct pmu_cpu *pc, struct pt_regs *regs);
u64 pebs_slots_here(void);
void pebs_release(void);

#endif
