/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_X86_DETECT_H
#define PERFCTR_X86_DETECT_H

struct pmu_cpu;

/* Finds the core type of the CPU that comes online, and describes the type if it is new. */
void detect_this_cpu(struct pmu_cpu *pc);

#endif
