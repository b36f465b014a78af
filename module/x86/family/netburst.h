/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_X86_FAMILY_NETBURST_H
#define PERFCTR_X86_FAMILY_NETBURST_H

#include "x86/family/family.h"

extern const struct pmu_vendor netburst_vendor;

#endif
