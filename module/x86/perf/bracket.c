// SPDX-License-Identifier: GPL-2.0
/*
 * Intel PT takes no reservation, but an open PT event wakes perf's NMI handler. So does an attempt
 * to open BTS, for a moment, before it fails on our lease.
 *
 * That handler leaves every counter enabled, and follows a null pointer if it finds our PEBS
 * interrupt. So once either has been seen, we bracket it: our own handler, which comes first, makes
 * the PMU look idle, and a second one after perf's puts it back. Machines that never use PT pay
 * nothing for that.
 */
#include <linux/kprobes.h>
#include <linux/perf_event.h>
#include <asm/nmi.h>

#include "x86/perf/bracket.h"
#include "x86/perf/sysfs.h"
#include "x86/registers.h"

#define HANDLER_NAME KBUILD_MODNAME "-bracket"
#define STATUS_TRACE BIT_ULL(55)
#define STATUS_BUFFER BIT_ULL(62)
#define EXCLUSIVE_LBR 0 /* the other two of perf's x86_lbr_exclusive are BTS and PT */

struct bracket {
	bool open;
	u64 global_ctrl, fixed_ctrl;
	u64 silenced; /* general slots whose selects are disabled */
	u64 select[SLOT_FIXED];
};

static DEFINE_PER_CPU(struct bracket, brackets);
static DEFINE_RAW_SPINLOCK(arming);
static struct task_struct *asker; /* whose PT event is our own */
static bool watching;

/*
 * User-mode counters stand still in an NMI whatever perf enables. This goes by the registers, since
 * the NMI may have come between a write of one and of our copy.
 */
static void silence_kernel_mode(struct pmu_cpu *pc, struct bracket *bracket)
{
	u64 ours = pmu.core[pc->core_type].pmu.slots & ~lease_unusable_slots(pc->core_type);
	u64 fixed_modes = 0;
	unsigned int slot;

	bracket->silenced = 0;
	for_each_bit(slot, ours & GENERAL_SLOTS) {
		u64 select = native_rdmsrq(select_msr(slot));

		if (!(select & SELECT_ENABLE && select & SELECT_KERNEL))
			continue;
		bracket->select[slot] = select;
		bracket->silenced |= BIT_ULL(slot);
		native_wrmsrq(select_msr(slot), select & ~SELECT_ENABLE);
	}
	for_each_bit(slot, ours & ~GENERAL_SLOTS)
		fixed_modes |= FIXED_FIELD(slot, FIXED_KERNEL);
	bracket->fixed_ctrl = fixed_modes ? native_rdmsrq(MSR_CORE_PERF_FIXED_CTR_CTRL) : 0;
	if (bracket->fixed_ctrl)
		native_wrmsrq(MSR_CORE_PERF_FIXED_CTR_CTRL, bracket->fixed_ctrl & ~fixed_modes);
}

void bracket_open(struct pmu_cpu *pc)
{
	struct bracket *bracket = this_cpu_ptr(&brackets);
	u64 status;

	if (!pc->ready)
		return;
	bracket->open = true;
	bracket->global_ctrl = native_rdmsrq(pmu.global_ctrl);
	native_wrmsrq(pmu.global_ctrl, bracket->global_ctrl & pc->foreign);
	silence_kernel_mode(pc, bracket);

	/* The interrupt for these records is on its way, and we know them by the buffer, not the bit. */
	status = native_rdmsrq(MSR_CORE_PERF_GLOBAL_STATUS);
	if (status & STATUS_BUFFER)
		native_wrmsrq(pmu.global_ack, status & STATUS_BUFFER);

	/* Our handler may have unmasked the interrupt while PT's bit was on, which raises it again. */
	if (status & STATUS_TRACE)
		nmi_expect(pc);
}

static int bracket_close(unsigned int type, struct pt_regs *regs)
{
	struct bracket *bracket = this_cpu_ptr(&brackets);
	unsigned int slot;

	if (!bracket->open)
		return NMI_DONE;
	bracket->open = false;
	native_wrmsrq(pmu.global_ctrl, bracket->global_ctrl & this_cpu_ptr(&pmu_cpus)->foreign);
	for_each_bit(slot, bracket->silenced)
		native_wrmsrq(select_msr(slot), bracket->select[slot]);
	if (bracket->fixed_ctrl)
		native_wrmsrq(MSR_CORE_PERF_FIXED_CTR_CTRL, bracket->fixed_ctrl);
	native_wrmsrq(pmu.global_ctrl, bracket->global_ctrl);
	return NMI_DONE;
}

static void arm_bracket(void)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&arming, flags);
	if (!pmu.bracketed && !register_nmi_handler(NMI_LOCAL, bracket_close, 0, HANDLER_NAME))
		smp_store_release(&pmu.bracketed, true); /* after the handler is in the list */
	raw_spin_unlock_irqrestore(&arming, flags);
}

/* perf calls this function just before it wakes its handler. */
static int exclusive_added(struct kprobe *probe, struct pt_regs *regs)
{
	if ((u32)regs_get_kernel_argument(regs, 0) == EXCLUSIVE_LBR || READ_ONCE(asker) == current)
		return 0;
	arm_bracket();

	/* An NMI may be past our handler, and not yet in perf's. A breakpoint can't wait for it. */
	if (!irqs_disabled())
		kick_all_cpus_sync();
	return 0;
}

static struct kprobe opening = { .symbol_name = "x86_add_exclusive",
				 .pre_handler = exclusive_added };

/*
 * PT's events are either all of tasks or all of CPUs, and perf counts them for that. So one of our
 * own, which is never enabled, tells whether there are others.
 */
static bool trace_is_open(int type)
{
	struct perf_event_attr attr = { .type = type, .disabled = true };
	struct perf_event *event;
	bool others;

	WRITE_ONCE(asker, current);
	event = pmu_create_perf_event(&attr, raw_smp_processor_id(), NULL, NULL, NULL);
	WRITE_ONCE(asker, NULL);
	if (IS_ERR(event))
		return true;
	others = atomic_read(&event->pmu->exclusive_cnt) != -1;
	perf_event_release_kernel(event);
	return others;
}

/* Under the guard, perf's handler is always live and the family allows for that. */
void bracket_init(void)
{
	int type;

	if (!pmu.global_ctrl || pmu.guarded)
		return;
	type = boot_cpu_has(X86_FEATURE_INTEL_PT) ? perf_type_by_name("intel_pt") : -ENOENT;
	if (type == -ENOENT && !boot_cpu_has(X86_FEATURE_BTS))
		return;
	watching = !register_kprobe(&opening);
	if (!watching || (type != -ENOENT && (type < 0 || trace_is_open(type))))
		arm_bracket();
}

void bracket_exit(void)
{
	if (watching)
		unregister_kprobe(&opening);
	if (pmu.bracketed)
		unregister_nmi_handler(NMI_LOCAL, HANDLER_NAME);
}
