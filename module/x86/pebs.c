// SPDX-License-Identifier: GPL-2.0
/*
 * PEBS: the CPU writes a record and reloads the counter by itself, and interrupts when enough
 * records have gathered.
 *
 * With KPTI the CPU can only write to memory that user page tables map. The one such page that a
 * module can reach is perf's debug-store header in the CPU entry area, idle during our lease. We
 * keep the header at its start, and the records behind it.
 */
#include <linux/ktime.h>
#include <linux/math64.h>
#include <asm/cpu_entry_area.h>

#include "x86/pebs.h"
#include "x86/pebs_record.h"
#include "x86/registers.h"

#define DATA_CFG_MEMORY BIT_ULL(0)
#define STATUS_BUFFER BIT_ULL(62)
#define SPARE_RECORDS 3 /* for those that come before the interrupt does */

struct store_header {
	u64 branch_trace[4];
	u64 base, index, maximum, threshold;
	u64 reset[SLOT_FIXED];
};

struct store {
	struct store_header header;
	u8 fixed_resets[192];
	u8 records[PAGE_SIZE - 512];
};

static_assert(sizeof(struct store) == PAGE_SIZE);

/* Changed by its own CPU with interrupts off; `busy` then keeps the NMI handler away. */
struct pebs_cpu {
	u64 slots;
	struct store *store; /* NULL until the first use in a lease */
	u64 enable;	     /* the value of PEBS_ENABLE */
	u64 unbatched;	     /* slots whose records are wanted at once */
	u64 kernel;	     /* slots that count in kernel mode, and so while we deliver records */
	bool busy, in_guest;
	u64 period[SLOT_FIXED]; /* that each reset value stands for */
	u64 found_ds_area, found_data_cfg;
	struct store_header found_header;
};

static DEFINE_PER_CPU(struct pebs_cpu, pebs_cpus);

static void borrow_store(struct pebs_cpu *pebs)
{
	struct store *store = (void *)&get_cpu_entry_area(smp_processor_id())->cpu_debug_store;
	u64 base = (unsigned long)store->records;

	pebs->found_header = store->header;
	pebs->found_ds_area = native_rdmsrq(MSR_IA32_DS_AREA);
	store->header = (struct store_header){
		.base = base,
		.index = base,
		.maximum = base + rounddown(sizeof(store->records), pebs_record_size()),
	};
	if (pmu.pebs_format >= 4)
		pebs->found_data_cfg = native_rdmsrq(MSR_DATA_CFG);
	pebs->store = store;
}

/* Each time that PEBS is armed anew, since any VM exit may have loaded perf's values. */
static void point_cpu_at_store(struct pebs_cpu *pebs)
{
	native_wrmsrq(MSR_IA32_DS_AREA, (unsigned long)pebs->store);
	if (pmu.pebs_format >= 4)
		native_wrmsrq(MSR_DATA_CFG, DATA_CFG_MEMORY);
}

void pebs_release(void)
{
	struct pebs_cpu *pebs = this_cpu_ptr(&pebs_cpus);

	lockdep_assert_irqs_disabled();
	if (!pebs->store)
		return;
	native_wrmsrq(MSR_IA32_DS_AREA, pebs->found_ds_area);
	if (pmu.pebs_format >= 4)
		native_wrmsrq(MSR_DATA_CFG, pebs->found_data_cfg); /* perf caches this one */
	memset(pebs->store->records, 0, sizeof(pebs->store->records));
	pebs->store->header = pebs->found_header;
	pebs->store = NULL;
}

static void keep_nmi_away(struct pebs_cpu *pebs, bool busy)
{
	lockdep_assert_irqs_disabled();
	barrier(); /* with the NMI handler on this CPU */
	WRITE_ONCE(pebs->busy, busy);
	barrier();
}

/*
 * The select and the value of a counter with PEBS may only change while the global control stops
 * it. This goes by the register, since an NMI can come between a write of it and one of `active`.
 * Returns those of the slots that were running.
 */
static u64 pause_slots(u64 slots)
{
	u64 running = slots ? native_rdmsrq(pmu.global_ctrl) : 0;

	if (running & slots)
		native_wrmsrq(pmu.global_ctrl, running & ~slots);
	return running & slots;
}

static void resume_slots(u64 paused)
{
	if (paused)
		native_wrmsrq(pmu.global_ctrl, native_rdmsrq(pmu.global_ctrl) | paused);
}

static void enable_slots(struct pmu_cpu *pc, u64 slots, bool on)
{
	unsigned int slot;

	for_each_bit(slot, slots)
		write_select(pc, slot, pc->owner[slot].counter->select & ~(on ? 0 : SELECT_ENABLE));
}

/* What the CPU loads into the counter after its next record. */
static void write_reset_value(struct pmu_cpu *pc, struct pebs_cpu *pebs, unsigned int slot)
{
	const struct plan_counter *counter = pc->owner[slot].counter;
	struct pmu_context *context = pc->owner[slot].context;
	u64 period = min_t(u64, context->count[counter->event].period, pmu.max_period);

	if (pc->throttled) {
		period = pmu.max_period;
		pmu_forget(context);
	}
	pebs->period[slot] = period;
	pebs->store->header.reset[slot] = -period & counter->width_mask;
}

/* The CPU has begun the next period at this record, not where the last one was due. */
static __always_inline void follow_pebs(struct pmu_count *count, u64 total)
{
	bool throttles = count->base - total == pmu.max_period;

	/* A record from before the end of a throttle has reloaded the throttle's endless period. */
	count->next = throttles ? total + count->period : count->base;
}

static void deliver_record(struct pmu_cpu *pc, struct pebs_cpu *pebs, unsigned int slot,
			   struct pmu_sample sample)
{
	const struct event_table *table = pmu.core[pc->core_type].pmu.table;
	const struct plan_counter *counter = pc->owner[slot].counter;
	struct pmu_context *context = pc->owner[slot].context;
	struct pmu_count *count = &context->count[counter->event];
	u64 total = count->base;

	sample.latency = counter->flags & HW_LOAD_LATENCY ? events_latency(table, sample.latency) :
							    0;
	if (counter->flags & (HW_LOAD_LATENCY | HW_STORE)) {
		sample.data_source = events_data_source(table, counter->flags, sample.data_source);
	} else {
		sample.data_source = 0;
		sample.address = 0;
	}
	count->base += pebs->period[slot];
	if (sample_overflow(context, counter->event, total, &sample))
		follow_pebs(count, total);
}

/* The slots whose counters are past zero, and so wait to write a record. */
static u64 armed_slots(u64 slots)
{
	unsigned int slot;
	u64 armed = 0;

	for_each_bit(slot, slots)
		armed |= pmu_read_counter(slot) >= 0 ? BIT_ULL(slot) : 0;
	return armed;
}

/* With no room for its record, the CPU lets a counter run on past zero. */
static void restart_stalled(struct pmu_cpu *pc, struct pebs_cpu *pebs)
{
	u64 paused = pause_slots(pebs->slots), stalled = armed_slots(pebs->slots);
	unsigned int slot;

	for_each_bit(slot, stalled) {
		const struct plan_counter *counter = pc->owner[slot].counter;
		struct pmu_context *context = pc->owner[slot].context;
		struct pmu_count *count = &context->count[counter->event];

		reload_counter(pc, context, counter, count, count->base + pmu_read_counter(slot));
	}
	native_wrmsrq(pmu.global_ack, stalled);
	resume_slots(paused);
}

/*
 * Before format 3 a record holds the global status, which may have been cleared, and which also
 * names counters that were only armed. Such a counter is in the next record too, or still armed:
 * write_threshold() sees to it that no period fits between the two.
 */
static noinline u64 guess_counters(const struct pebs_cpu *pebs, u64 named, u64 next, u64 end)
{
	const struct fixed_record *following = (void *)(unsigned long)next;

	if (is_power_of_2(pebs->slots))
		return pebs->slots;
	if (!(named & (named - 1)))
		return named;
	return named & ~(next < end ? following->status : armed_slots(named)) ?: named & -named;
}

/* Empties the buffer. The caller has paused the slots that count in kernel mode. */
static void deliver_records(struct pmu_cpu *pc, struct pebs_cpu *pebs, struct pt_regs *regs)
{
	struct store_header *header = &pebs->store->header;
	unsigned int size = pebs_record_size(), slot;
	struct pmu_sample sample = { .regs = regs, .precise = true };
	struct batch batch;
	u64 at, end;

	batch.now_tsc = rdtsc();
	batch.now = ktime_get_mono_fast_ns();
	batch.tsc_to_ns = tsc_khz ? div_u64((u64)NSEC_PER_MSEC << 24, tsc_khz) : 0;

	end = min(READ_ONCE(header->index), header->maximum);
	for (at = header->base; at + size <= end; at += size) {
		u64 counters = parse_record((void *)(unsigned long)at, &batch, &sample) &
			       pebs->slots;

		if (pmu.pebs_format < 3)
			counters = guess_counters(pebs, counters, at + size, end);
		for_each_bit(slot, counters)
			deliver_record(pc, pebs, slot, sample);
	}
	WRITE_ONCE(header->index, header->base);
	for_each_bit(slot, pebs->slots)
		write_reset_value(pc, pebs, slot);

	/* By Intel's manual the maximum is one byte further, so the last place may stay empty. */
	if (end + size >= header->maximum)
		restart_stalled(pc, pebs);
}

u64 pebs_slots_here(void)
{
	return this_cpu_read(pebs_cpus.slots);
}

static bool has_records(const struct pebs_cpu *pebs)
{
	return READ_ONCE(pebs->store->header.index) != pebs->store->header.base;
}

static bool has_interrupted(const struct pebs_cpu *pebs)
{
	return READ_ONCE(pebs->store->header.index) >= pebs->store->header.threshold;
}

/* The CPU clears a counter's own status bit when it writes a record. */
u64 pebs_interrupt(struct pmu_cpu *pc, struct pt_regs *regs)
{
	struct pebs_cpu *pebs = this_cpu_ptr(&pebs_cpus);
	u64 paused;

	if (!pebs->slots)
		return 0;
	if (pebs->busy)
		return STATUS_BUFFER;
	if (!has_interrupted(pebs))
		return 0;
	paused = pause_slots(pebs->kernel);
	deliver_records(pc, pebs, regs);

	/*
	 * Where perf's handler is live, it may have unmasked the interrupt with this NMI latched. A
	 * kernel-mode counter then raised another on the way in, which has no mask to be known by.
	 */
	if (paused && pmu.bracketed)
		nmi_expect(pc);
	resume_slots(paused);
	return STATUS_BUFFER;
}

/* The NMI handler is kept away. The records may have raised an interrupt that now finds nothing. */
static void deliver_outside_nmi(struct pmu_cpu *pc, struct pebs_cpu *pebs)
{
	u64 paused;

	if (!has_records(pebs))
		return;
	paused = pause_slots(pebs->kernel);
	if (has_interrupted(pebs)) {
		nmi_expect(pc);
		native_wrmsr(pmu.global_ack, 0, upper_32_bits(STATUS_BUFFER));
	}
	deliver_records(pc, pebs, NULL);
	resume_slots(paused);
}

void pmu_deliver_pebs(struct pmu_cpu *pc)
{
	struct pebs_cpu *pebs = this_cpu_ptr(&pebs_cpus);

	if (!pebs->slots)
		return;
	keep_nmi_away(pebs, true);
	deliver_outside_nmi(pc, pebs);
	keep_nmi_away(pebs, false);
}

/* Chooses how many records gather before an interrupt. The NMI handler is kept away. */
static void write_threshold(struct pebs_cpu *pebs)
{
	struct store_header *header = &pebs->store->header;
	bool ambiguous = pmu.pebs_format < 3 && pebs->slots & (pebs->slots - 1);

	header->threshold = pebs->unbatched || ambiguous ?
				    header->base + pebs_record_size() :
				    header->maximum - SPARE_RECORDS * pebs_record_size();
}

/* PEBS_ENABLE may only change while the counters that it affects stand still, as they do here. */
void pebs_start(struct pmu_cpu *pc, struct pmu_context *context)
{
	struct pebs_cpu *pebs = this_cpu_ptr(&pebs_cpus);
	const struct plan *plan = context->plan;
	unsigned int slot;

	pmu_leave_guest(); /* a failed guest entry has no exit */
	if (!pebs->store)
		borrow_store(pebs);
	keep_nmi_away(pebs, true);
	if (pebs->slots)
		deliver_outside_nmi(pc, pebs);
	else
		point_cpu_at_store(pebs);
	for_each_bit(slot, plan->pebs_slots) {
		write_reset_value(pc, pebs, slot);
		if (pc->owner[slot].counter->select & SELECT_KERNEL)
			pebs->kernel |= BIT_ULL(slot);
	}
	pebs->slots |= plan->pebs_slots;
	pebs->enable |= plan->pebs_enable;
	if (!plan->pebs_batch)
		pebs->unbatched |= plan->pebs_slots;
	write_threshold(pebs);
	native_wrmsrq(MSR_IA32_PEBS_ENABLE, pebs->enable);
	keep_nmi_away(pebs, false);
}

/* The context's counters have just been stopped. */
void pebs_stop(struct pmu_cpu *pc, struct pmu_context *context)
{
	struct pebs_cpu *pebs = this_cpu_ptr(&pebs_cpus);
	const struct plan *plan = context->plan;

	pmu_leave_guest();
	keep_nmi_away(pebs, true);
	pebs->kernel &= ~plan->pebs_slots;
	pebs->enable &= ~plan->pebs_enable;

	/* Before the delivery: until this write, a stopped counter may have a record in flight. */
	native_wrmsrq(MSR_IA32_PEBS_ENABLE, pebs->enable);
	deliver_outside_nmi(pc, pebs);
	pebs->slots &= ~plan->pebs_slots;
	pebs->unbatched &= ~plan->pebs_slots;
	write_threshold(pebs);
	keep_nmi_away(pebs, false);
}

void pmu_enter_guest(void)
{
	struct pebs_cpu *pebs = this_cpu_ptr(&pebs_cpus);
	struct pmu_cpu *pc = this_cpu_ptr(&pmu_cpus);
	u64 paused;

	if (!pebs->slots)
		return;
	keep_nmi_away(pebs, true);
	pebs->in_guest = true;
	paused = pause_slots(pebs->slots);
	native_wrmsrq(MSR_IA32_PEBS_ENABLE, 0);
	deliver_outside_nmi(pc, pebs);

	/* The selects keep them stopped, since any other set may rewrite the global control. */
	enable_slots(pc, pebs->slots, false);
	resume_slots(paused);
	keep_nmi_away(pebs, false);
}

void pmu_leave_guest(void)
{
	struct pebs_cpu *pebs = this_cpu_ptr(&pebs_cpus);
	u64 paused;

	if (!pebs->in_guest)
		return;
	keep_nmi_away(pebs, true);
	pebs->in_guest = false;
	point_cpu_at_store(pebs);
	paused = pause_slots(pebs->slots);
	enable_slots(this_cpu_ptr(&pmu_cpus), pebs->slots, true);
	native_wrmsrq(MSR_IA32_PEBS_ENABLE, pebs->enable);
	resume_slots(paused);
	keep_nmi_away(pebs, false);
}
