/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_X86_PERF_BRACKET_H
#define PERFCTR_X86_PERF_BRACKET_H

#include "x86/pmu.h"

/* The last thing that our NMI handler does, if pmu.bracketed. */
void bracket_open(struct pmu_cpu *pc);

void bracket_init(void);

/* Once our NMI handler is gone. */
void bracket_exit(void);

#endif
