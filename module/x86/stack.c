// SPDX-License-Identifier: GPL-2.0
/* Walking kernel and user stacks from an interrupt. */
#include <linux/uaccess.h>
#include <asm/unwind.h>

#include "x86/pmu.h"

unsigned int pmu_kernel_frames(struct pt_regs *regs, u64 *chain, unsigned int room)
{
	struct unwind_state state;
	unsigned int nr = 0;

	/* The first frame is the interrupted instruction, which the caller has. */
	unwind_start(&state, current, regs, NULL);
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
