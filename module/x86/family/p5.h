/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_X86_FAMILY_P5_H
#define PERFCTR_X86_FAMILY_P5_H

#include "x86/family/family.h"

extern const struct pmu_vendor p5_vendor;

#endif
