/* SPDX-License-Identifier: GPL-2.0 */
/* Both run with interrupts off. */
#ifndef PERFCTR_X86_CLAIM_H
#define PERFCTR_X86_CLAIM_H

#include "x86/family/family.h"

void claim_this_cpu(struct claim_result *result);
void release_this_cpu(void);

#endif
