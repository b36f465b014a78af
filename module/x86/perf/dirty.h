/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_X86_PERF_DIRTY_H
#define PERFCTR_X86_PERF_DIRTY_H

#include <linux/percpu.h>

#include "compat.h"

/* Whether perf may still have dirty counters on a CPU. Written on that CPU. */
DECLARE_PER_CPU(bool, dirty_may_exist);

/* Makes perf clear them now. The caller is a kernel thread that is bound to the CPU. */
void dirty_clear_here(void);

/* For a kernel thread: makes the next switch to any process a real change of address space. */
static inline void leave_address_space(void)
{
	preempt_disable();
	leave_mm();
	preempt_enable();
}

#endif
