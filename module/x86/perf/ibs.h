/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_X86_PERF_IBS_H
#define PERFCTR_X86_PERF_IBS_H

#include <linux/types.h>

/* At load, once the PMU is known. */
void ibs_detect(void);
bool ibs_is_present(void);

#endif
