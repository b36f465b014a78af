// SPDX-License-Identifier: GPL-2.0
/* Call chains in perf's layout. They are written in an NMI or with interrupts off. */
#include <linux/perf_event.h>

#include "core/set.h"
#include "output/chain.h"
#include "x86/pmu.h"

struct pt_regs *chain_user_regs(struct pt_regs *regs)
{
	if (regs && user_mode(regs))
		return regs;

	/* In an exec they may already be those of a program that the set has no right to. */
	if (!current->mm || current->flags & PF_KTHREAD || current->in_execve)
		return NULL;

	/* A worker of io_uring has an address space, but was never in user mode. */
	regs = task_pt_regs(current);
	return user_mode(regs) && regs->ip && regs->ip < TASK_SIZE_MAX ? regs : NULL;
}

struct pt_regs *chain_saved_user_regs(struct pt_regs *regs)
{
	if (!regs || (!user_mode(regs) && pmu_is_entering_kernel(regs)))
		return NULL;
	return chain_user_regs(regs);
}

u64 *chain_add(const struct set *set, u64 *end, struct pt_regs *regs, u64 ip, bool kernel)
{
	u64 *first = end + 1, *at = first, *limit = first + set->max_frames;

	if (kernel && !(set->flags & PERFCTR_SET_NO_KERNEL_FRAMES)) {
		*at++ = PERF_CONTEXT_KERNEL;
		*at++ = ip;
		limit++;
		if (regs && !user_mode(regs))
			at += pmu_kernel_frames(regs, at, limit - at);
	}

	/* A PEBS record that waited in the buffer comes with no registers: the stack has changed since. */
	regs = regs ? chain_user_regs(regs) : NULL;
	if (at < limit && (regs || !kernel) && !(set->flags & PERFCTR_SET_NO_USER_FRAMES)) {
		*at++ = PERF_CONTEXT_USER;
		*at++ = kernel ? regs->ip : ip;
		limit++;
		if (regs)
			at += pmu_user_frames(regs, at, limit - at);
	}
	*end = at - first;
	return at;
}
