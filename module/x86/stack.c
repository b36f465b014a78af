// SPDX-License-Identifier: GPL-2.0
/* Walking kernel and user stacks from an interrupt, and the registers that an unwinder needs. */
#include <linux/module.h>
#include <linux/uaccess.h>
#include <uapi/linux/perf_event.h>
#include <asm/cpu_entry_area.h>
#include <asm/unwind.h>

#include "x86/pmu.h"

/* Starts at the kernel's function that has called into this module. */
static __always_inline void unwind_to_caller(struct unwind_state *state)
{
	unwind_start(state, current, NULL, NULL);
	while (!unwind_done(state) && within_module(unwind_get_return_address(state), THIS_MODULE))
		unwind_next_frame(state);
}

void pmu_caller_regs(struct pt_regs *regs)
{
	struct unwind_state state;

	unwind_to_caller(&state);
	*regs = (struct pt_regs){ .ip = unwind_get_return_address(&state), .cs = __KERNEL_CS };
}

/* A bit of the flags register is always set, except in what pmu_caller_regs() makes. */
static bool were_interrupted(const struct pt_regs *regs)
{
	return regs->flags & X86_EFLAGS_FIXED;
}

bool pmu_is_entering_kernel(struct pt_regs *regs)
{
	unsigned long saved = (unsigned long)task_pt_regs(current);
	unsigned long trampoline = (unsigned long)cpu_entry_stack(smp_processor_id());

	return were_interrupted(regs) &&
	       (regs->sp < TASK_SIZE_MAX ||
		regs->sp - saved - 1 < sizeof(*regs) + TOP_OF_KERNEL_STACK_PADDING ||
		regs->sp - trampoline <= sizeof(struct entry_stack));
}

u64 *pmu_put_user_regs(u64 *end, struct pt_regs *regs)
{
	*end++ = user_64bit_mode(regs) ? PERF_SAMPLE_REGS_ABI_64 : PERF_SAMPLE_REGS_ABI_32;
	*end++ = regs->ax;
	*end++ = regs->bx;
	*end++ = regs->cx;
	*end++ = regs->dx;
	*end++ = regs->si;
	*end++ = regs->di;
	*end++ = regs->bp;
	*end++ = regs->sp;
	*end++ = regs->ip;
	*end++ = regs->flags;
	*end++ = (u16)regs->cs;
	*end++ = (u16)regs->ss;
#ifdef CONFIG_X86_64
	*end++ = regs->r8;
	*end++ = regs->r9;
	*end++ = regs->r10;
	*end++ = regs->r11;
	*end++ = regs->r12;
	*end++ = regs->r13;
	*end++ = regs->r14;
	*end++ = regs->r15;
	return end;
#else
	memset(end, 0, 8 * sizeof(*end));
	return end + 8;
#endif
}

unsigned int pmu_kernel_frames(struct pt_regs *regs, u64 *chain, unsigned int room)
{
	struct unwind_state state;
	unsigned int nr = 0;

	/* The first frame is the interrupted instruction, which the caller has. */
	if (were_interrupted(regs))
		unwind_start(&state, current, regs, NULL);
	else
		unwind_to_caller(&state);
	if (!unwind_done(&state) && unwind_get_return_address(&state) == regs->ip)
		unwind_next_frame(&state);
	for (; nr < room && !unwind_done(&state); unwind_next_frame(&state)) {
		chain[nr] = unwind_get_return_address(&state);
		if (!chain[nr])
			break;
		nr++;
	}
	return nr;
}

/* A frame is the caller's frame pointer, then the return address. */
static bool read_frame(unsigned long address, bool wide, u64 frame[2])
{
	const void __user *at = (const void __user *)address;
	u32 narrow[2];

	if (wide)
		return !copy_from_user_nmi(frame, at, 2 * sizeof(u64));
	if (copy_from_user_nmi(narrow, at, sizeof(narrow)))
		return false;
	frame[0] = narrow[0];
	frame[1] = narrow[1];
	return true;
}

unsigned int pmu_user_frames(struct pt_regs *regs, u64 *chain, unsigned int room)
{
	bool wide = user_64bit_mode(regs);
	unsigned long address = wide ? regs->bp : (u32)regs->bp;
	unsigned int nr = 0;
	u64 frame[2];

	while (nr < room && read_frame(address, wide, frame)) {
		/* Code without frame pointers leads anywhere, also to perf's context markers. */
		if (!frame[1] || frame[1] >= TASK_SIZE_MAX)
			break;
		chain[nr++] = frame[1];
		if (frame[0] == address)
			break;
		address = frame[0];
	}
	return nr;
}
