// SPDX-License-Identifier: GPL-2.0
/* Taking one CPU's selects, counters and second MSRs, and leaving them as perf expects them. */
#include "x86/family/takeover.h"
#include "x86/registers.h"

#define EVENT_INSTRUCTIONS 0xc0 /* on both vendors */
#define SLOT_TOPDOWN (SLOT_FIXED + 3)
#define GLOBAL_METRICS BIT_ULL(48)

/* The registers as they were before the lease. */
struct found {
	u64 slots; /* the ones that we took */
	u64 global_ctrl, fixed_ctrl;
	u64 extra[NR_EXTRA];
	u8 extra_regs;
	bool tested; /* a counter has been seen to move */
};

static DEFINE_PER_CPU(struct found, found_on_cpu);

/* A hypervisor may offer registers that ignore writes, or counters that stand still. */
static enum perfctr_reason test_counter(unsigned int slot, u64 global_ctrl)
{
	u64 select = (pmu.test_event ?: EVENT_INSTRUCTIONS) | SELECT_KERNEL | SELECT_ENABLE;
	u64 kept, value;
	int err;

	if (wrmsrq_safe(counter_msr(slot), 1) || rdmsrq_safe(counter_msr(slot), &kept) ||
	    wrmsrq_safe(select_msr(slot), select))
		return PERFCTR_FAULTY_PMU;
	err = pmu.global_ctrl && wrmsrq_safe(pmu.global_ctrl, global_ctrl | BIT_ULL(slot));
	for (int i = 0; i < TEST_SPINS; i++)
		barrier();
	err |= wrmsrq_safe(select_msr(slot), 0);
	err |= pmu.global_ctrl && wrmsrq_safe(pmu.global_ctrl, global_ctrl);
	err |= rdmsrq_safe(counter_msr(slot), &value);
	err |= wrmsrq_safe(counter_msr(slot), 0);
	if (err)
		return PERFCTR_FAULTY_PMU;
	if (!kept && pmu.unannounced)
		return PERFCTR_NO_PMU;
	return value > 1 ? PERFCTR_OK : PERFCTR_DEAD_PMU;
}

/* Clears a counter, unless someone else keeps it running. */
static int take_slot(struct found *found, unsigned int slot, struct claim_result *result)
{
	u64 select = 0, value;

	if (slot < SLOT_FIXED && rdmsrq_safe(select_msr(slot), &select))
		return -EIO;
	if (slot < SLOT_FIXED ? select & SELECT_ENABLE :
				found->fixed_ctrl & FIXED_FIELD(slot, FIXED_KERNEL | FIXED_USER)) {
		result->unusable |= BIT_ULL(slot);
		return 0;
	}
	if (rdmsrq_safe(counter_msr(slot), &value) ||
	    (select && wrmsrq_safe(select_msr(slot), 0)) ||
	    (value && wrmsrq_safe(counter_msr(slot), 0)))
		return -EIO;

	/* We leave zeros behind, and perf never does. */
	result->perf_was_here |= select || value;
	found->slots |= BIT_ULL(slot);
	return 0;
}

static enum perfctr_reason take_counters(struct found *found, u64 slots,
					 struct claim_result *result, scrub_fn *scrub)
{
	enum perfctr_reason reason;
	unsigned int slot;

	found->slots = 0;
	if ((pmu.global_ctrl && rdmsrq_safe(pmu.global_ctrl, &found->global_ctrl)) ||
	    (slots & ~GENERAL_SLOTS &&
	     rdmsrq_safe(MSR_CORE_PERF_FIXED_CTR_CTRL, &found->fixed_ctrl)))
		return PERFCTR_FAULTY_PMU;
	for_each_bit(slot, slots) {
		if (take_slot(found, slot, result))
			return PERFCTR_FAULTY_PMU;
	}
	if (!(found->slots & GENERAL_SLOTS))
		return PERFCTR_PMU_BUSY;
	if (found->tested)
		return PERFCTR_OK;
	if (scrub)
		scrub(found->slots & GENERAL_SLOTS, found->global_ctrl & ~found->slots);
	reason = test_counter(__ffs64(found->slots), found->global_ctrl);
	found->tested = !reason;
	return reason;
}

/* With kvm.ignore_msrs, KVM drops writes to these, and the counter would count another event. */
unsigned int takeover_test_extra_regs(void)
{
	const struct event_table *table = pmu.core[this_cpu_read(pmu_cpus.core_type)].pmu.table;
	unsigned int reg, faulty = 0;

	for_each_bit(reg, event_table_extra_regs(table)) {
		u64 pattern = OFFCORE_REGS & BIT(reg) ? 0x1 : 0x11;
		u32 msr = extra_msr(reg);
		u64 found, kept;

		if (rdmsrq_safe(msr, &found) || wrmsrq_safe(msr, pattern) ||
		    rdmsrq_safe(msr, &kept) || wrmsrq_safe(msr, found) || kept != pattern) {
			pr_notice(
				"perfctr: MSR %#x faults or ignores writes; events that need it are refused\n",
				msr);
			faulty |= BIT(reg);
		}
	}
	return faulty;
}

static void save_extra_regs(struct found *found, unsigned int regs, struct claim_result *result)
{
	unsigned int reg;

	for_each_bit(reg, regs) {
		if (rdmsrq_safe(extra_msr(reg), &found->extra[reg]))
			result->extra_faults |= BIT(reg);
	}
	found->extra_regs = regs & ~result->extra_faults;
}

static void restore_extra_regs(const struct found *found, const struct event_table *table)
{
	unsigned int reg, regs = found->extra_regs;

	/* When one CPU leaves the lease, its neighbour goes on counting with what they share. */
	if (lease_is_held())
		regs &= ~(event_table_shared_regs(table) | event_table_core_shared_regs(table));
	for_each_bit(reg, regs) {
		if (native_rdmsrq(extra_msr(reg)) != found->extra[reg])
			native_wrmsrq(extra_msr(reg), found->extra[reg]);
	}
}

u64 takeover_claim(struct pmu_cpu *pc, struct claim_result *result, scrub_fn *scrub)
{
	struct found *found = this_cpu_ptr(&found_on_cpu);
	const struct core_pmu *core = &pmu.core[pc->core_type].pmu;

	result->fault = take_counters(found, core->slots & ~result->unusable, result, scrub);
	if (result->fault)
		return 0;
	save_extra_regs(found, event_table_extra_regs(core->table) & ~lease_faulty_extra_regs(),
			result);

	memset(pc->select, 0, sizeof(pc->select));
	pc->fixed_ctrl = found->fixed_ctrl;
	pc->foreign = found->global_ctrl & ~found->slots;

	/* PERF_METRICS would run with our counter, and nothing here acknowledges its overflow. */
	if (found->slots & BIT_ULL(SLOT_TOPDOWN))
		pc->foreign &= ~GLOBAL_METRICS;
	return found->slots;
}

void takeover_release(struct pmu_cpu *pc)
{
	struct found *found = this_cpu_ptr(&found_on_cpu);
	unsigned int slot;

	for_each_bit(slot, found->slots) {
		if (!pc->owner[slot].context)
			continue;
		pc->owner[slot] = (struct pmu_slot){};
		if (slot < SLOT_FIXED)
			write_select(pc, slot, 0);
		native_wrmsrq(counter_msr(slot), 0);
	}
	if (pc->fixed_ctrl != found->fixed_ctrl)
		native_wrmsrq(MSR_CORE_PERF_FIXED_CTR_CTRL, found->fixed_ctrl);
	restore_extra_regs(found, pmu.core[pc->core_type].pmu.table);
	if (pmu.global_ctrl) {
		/* perf warns of an overflow that belongs to none of its events. */
		native_wrmsrq(pmu.global_ack, found->slots);
		native_wrmsrq(pmu.global_ctrl, found->global_ctrl);
	}
}
