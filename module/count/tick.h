/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_COUNT_TICK_H
#define PERFCTR_COUNT_TICK_H

#include "core/local_cpu.h"

/* With interrupts off, when the CPU comes online. */
void tick_online(struct local_cpu *cpu);

/* Once it is no longer `online`. It sleeps. */
void tick_offline(struct local_cpu *cpu);

#endif
