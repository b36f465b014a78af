// SPDX-License-Identifier: GPL-2.0
/*
 * The overflow interrupt. It knows an overflow by the counter's sign, which works on every PMU,
 * also where perf's handler acknowledges our status bits.
 */
#include <asm/apic.h>
#include <asm/nmi.h>

#include "output/overflow.h"
#include "x86/family/family.h"
#include "x86/nmi.h"
#include "x86/pebs.h"
#include "x86/perf/bracket.h"
#include "x86/registers.h"
#include "x86/sharing.h"

#define LATE_NMI_US 10 /* how long an interrupt may still take, on a CPU that is running */

/* Starts the time after which the credit from nmi_expect() expires. */
static __always_inline void start_waiting(struct pmu_cpu *pc)
{
	WRITE_ONCE(pc->nmi_since, rdtsc());
}

static void wait_from_here(struct irq_work *work)
{
	struct pmu_cpu *pc = container_of(work, struct pmu_cpu, nmi_wait);

	start_waiting(pc);
	WRITE_ONCE(pc->nmi_is_due, false);
}

static bool spend_credit(struct pmu_cpu *pc)
{
	if (!pc->nmi_is_due && rdtsc() - pc->nmi_since > tsc_khz / USEC_PER_MSEC * LATE_NMI_US)
		pc->nmi_credit = 0;
	if (!pc->nmi_credit)
		return false;
	pc->nmi_credit--;
	return true;
}

void nmi_unmask(void)
{
	apic->write(APIC_LVTPC, APIC_DM_NMI);
}

/* For a counter that takes no samples, and so may serve several sets. */
static noinline void reload_counting(struct pmu_cpu *pc, unsigned int slot, s64 raw)
{
	const struct plan_counter *counter = pc->owner[slot].counter;
	struct pmu_context *context = pc->owner[slot].context;
	struct pmu_count *count = &context->count[counter->event];

	static_call_cond(family_hold)(BIT_ULL(slot));
	reload_counter(pc, context, counter, count, count->base + raw);
	sample_reloaded(context, counter->event);
	if (context->shares)
		sharing_rebase(pc, context, slot, raw - count->raw);
}

/* Takes the slot's sample and reloads its counter. Returns false if it hasn't overflowed. */
static __always_inline bool handle_slot(struct pmu_cpu *pc, unsigned int slot, struct pt_regs *regs)
{
	const struct plan_counter *counter = pc->owner[slot].counter;
	struct pmu_context *context = pc->owner[slot].context;
	struct pmu_count *count;
	s64 raw;

	if (!counter)
		return false;
	if (unlikely(counter->flags & (HW_PEBS | HW_PAIR))) {
		if (counter->flags & HW_PEBS || pmu_read_counter(counter->rdpmc) < 0)
			return false;
		native_wrmsrq(counter_msr(slot + 1), MERGE_PRESET); /* the carry has cleared it */
	}
	raw = pmu_read_counter(counter->rdpmc);
	if (raw < 0)
		return false;

	count = &context->count[counter->event];
	if (unlikely(!count->next)) {
		reload_counting(pc, slot, raw);
		return true;
	}
	if (count->base + raw >= count->next) {
		sample_interrupt(context, counter->event, count->base + raw, regs);
		raw = pmu_read_counter(counter->rdpmc); /* a kernel-mode event has moved on */
	}
	static_call_cond(family_hold)(BIT_ULL(slot));
	reload_counter(pc, context, counter, count, count->base + raw);
	sample_reloaded(context, counter->event);
	return true;
}

/*
 * An overflow whose counter is being stopped right now, or ran when KVM enabled all of them.
 * Either way the counter will be loaded afresh, so it accounts for one NMI only.
 */
static bool idle_counter_overflowed(struct pmu_cpu *pc, struct pt_regs *regs)
{
	if (!pc->ready || (regs->flags & X86_EFLAGS_IF && !pc->may_restart))
		return false;
	for (unsigned int slot = 0; slot < NR_SLOTS; slot++) {
		/* The owner may be freed, so it only tells that we have loaded the slot. */
		if (pc->owner[slot].counter && !((pc->active | pc->excused) & BIT_ULL(slot)) &&
		    pc->loaded_slots & BIT_ULL(slot) && pmu_read_counter(rdpmc_index(slot)) >= 0) {
			pc->excused |= BIT_ULL(slot);
			return true;
		}
	}
	return false;
}

/* Where an overflow's interrupt masks the next one, the mask shows that it has come. */
static bool interrupt_masked_itself(const struct pmu_cpu *pc)
{
	return pc->ready && pmu.masks_lvt && !pmu.guarded &&
	       apic->read(APIC_LVTPC) & APIC_LVT_MASKED;
}

/* Returns whether an NMI that finds no overflow can be ours, and then clears our status bits. */
static noinline bool accept_late_nmi(struct pmu_cpu *pc, struct pt_regs *regs)
{
	if (!spend_credit(pc) && !interrupt_masked_itself(pc) && !idle_counter_overflowed(pc, regs))
		return false;
	pc->reloads++; /* for pmu_end_handover() */

	/*
	 * From Haswell on, unmasking with a status bit still on interrupts again at once. But an
	 * armed PEBS counter needs its bit, which is how a record of an old format names it.
	 */
	if (pc->ready)
		static_call_cond(family_acknowledge)(pmu.core[pc->core_type].pmu.slots &
						     ~(pc->foreign | pebs_slots_here()));
	return true;
}

static __always_inline void acknowledge_overflows(struct pmu_cpu *pc, u64 status)
{
	pc->reloads++;
	static_call_cond(family_acknowledge)(status);
}

/*
 * A kernel-mode counter runs on in the handler, and an overflow before the unmasking raises no
 * interrupt, then or later. The throttle ends this loop if the handler outlasts the period.
 */
static noinline void handle_masked_overflows(struct pmu_cpu *pc, struct pt_regs *regs)
{
	for (;;) {
		unsigned int slot;
		u64 ack = 0;

		for_each_bit(slot, pc->active & pc->kernel_slots) {
			if (handle_slot(pc, slot, regs))
				ack |= BIT_ULL(slot);
		}
		if (!ack)
			return;
		acknowledge_overflows(pc, ack);
		nmi_expect(pc);
	}
}

/* Each overflow may raise its own interrupt, and this NMI may even have been someone else's. */
static __always_inline void allow_for_late_nmi(struct pmu_cpu *pc, u64 overflows)
{
	if (likely(!pc->nmi_is_due))
		pc->nmi_credit = 1;
	start_waiting(pc);
	if (unlikely(overflows & (overflows - 1)))
		nmi_expect(pc);
}

static __always_inline int handle_overflows(struct pmu_cpu *pc, struct pt_regs *regs)
{
	unsigned int slot;
	u64 ack = 0;

	if (likely(pc->active)) {
		if (pmu.pebs_usable)
			ack = pebs_interrupt(pc, regs);
		for_each_bit(slot, pc->active) {
			if (handle_slot(pc, slot, regs))
				ack |= BIT_ULL(slot);
		}
	}
	if (likely(ack)) {
		acknowledge_overflows(pc, ack);
		allow_for_late_nmi(pc, ack);
	} else if (!accept_late_nmi(pc, regs)) {
		return NMI_DONE;
	}
	if (pmu.masks_lvt) {
		nmi_unmask();
		if (pc->active & pc->kernel_slots)
			handle_masked_overflows(pc, regs);
	}
	return NMI_HANDLED;
}

static int handle_nmi(unsigned int type, struct pt_regs *regs)
{
	struct pmu_cpu *pc = this_cpu_ptr(&pmu_cpus);
	int handled;

	pc->nmi_regs = regs;
	pc->in_handler = true;
	handled = handle_overflows(pc, regs);
	pc->in_handler = false;
	if (unlikely(pmu.bracketed))
		bracket_open(pc);
	return handled;
}

/* First in line: under the guard, perf's handler is live too. */
int nmi_handler_init(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		per_cpu(pmu_cpus, cpu).nmi_wait = IRQ_WORK_INIT_HARD(wait_from_here);
	return register_nmi_handler(NMI_LOCAL, handle_nmi, NMI_FLAG_FIRST, KBUILD_MODNAME);
}

void nmi_handler_exit(void)
{
	unsigned int cpu;

	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
	for_each_possible_cpu(cpu)
		irq_work_sync(per_cpu_ptr(&pmu_cpus.nmi_wait, cpu));
}
