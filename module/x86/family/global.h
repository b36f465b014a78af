/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_X86_FAMILY_GLOBAL_H
#define PERFCTR_X86_FAMILY_GLOBAL_H

#include "x86/family/family.h"

/* Intel's perfmon v2 to v5. */
extern const struct pmu_family global_family;

/* Nehalem and Westmere, whose counters must be scrubbed before they take a new event. */
extern const struct pmu_family scrubbed_family;

/* AMD's PerfMonV2, where switching SVM on or off rewrites the global control. */
extern const struct pmu_family svm_family;

void global_acknowledge(u64 slots);

#endif
