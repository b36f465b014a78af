/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_COUNT_THROTTLE_H
#define PERFCTR_COUNT_THROTTLE_H

#include "core/local_cpu.h"

/* At the CPU's tick: ends its throttle if the time has come, or has the timer fire again. */
void throttle_tick(struct local_cpu *cpu, u64 now);

/* Ends every CPU's throttle, when the rate or the set that it was measured out for is gone. */
void throttles_end(void);

/* With interrupts off, when the CPU comes online; and after it has gone offline. */
void throttle_online(struct local_cpu *cpu);
void throttle_offline(struct local_cpu *cpu);

#endif
