/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_X86_FAMILY_P6_H
#define PERFCTR_X86_FAMILY_P6_H

#include "x86/family/family.h"

extern const struct pmu_vendor p6_vendor;

/* Core Solo and Duo need it too, since the enable bit of their counter 0 is faulty (AE49). */
extern const struct pmu_family p6_family;

#endif
