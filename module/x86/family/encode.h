/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_X86_FAMILY_ENCODE_H
#define PERFCTR_X86_FAMILY_ENCODE_H

#include "x86/family/family.h"

void encode_plan(struct plan *plan, const struct placed_events *placed);

#endif
