/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests of the module's shortcuts share. */
#ifndef SHORTCUT_PROBES_H
#define SHORTCUT_PROBES_H

#include "probes.h"

/* The rig's CPUID leaf, and its subleaf for this CPU's writes of PMU registers. */
#define TRUTH_LEAF 0x40000f00
#define TRUTH_WRITES 1

/* As read_state(), with the part of the protocol that reads a running clock from the page. */
bool read_state_and_clocks(int fd, const volatile struct perfctr_state *state,
			   struct perfctr_snapshot *snapshot);

/* The code of f(turns, rounds), to be copied anywhere. It spins and yields in each turn. */
extern const char yielding_loop[], yielding_loop_end[];

void await_sleepers(uint32_t *futex, int count);
void wake_sleepers(uint32_t *futex);

void run_at_priority(pid_t tid, int priority); /* by SCHED_FIFO; 0 is the calling thread */

#endif
