/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_X86_FAMILY_SELECTS_H
#define PERFCTR_X86_FAMILY_SELECTS_H

#include "x86/family/family.h"

/* AMD from K7 until PerfMonV2, and Intel's perfmon v1: there is no global control. */
extern const struct pmu_family selects_family;

/*
 * The global control stays on. That suits Intel's perfmon v6 and later, where perf goes on writing it
 * beside us, and Zhaoxin, whose first CPUs clear a counter's status only while it is on there.
 */
extern const struct pmu_family guarded_family;

#endif
