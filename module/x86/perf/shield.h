/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_X86_PERF_SHIELD_H
#define PERFCTR_X86_PERF_SHIELD_H

#include <linux/types.h>

/* With the lease, but not under cpus_read_lock(). False if dirty counters remain a danger. */
bool shield_raise(void);
void shield_lower(void);

bool shield_is_raised(void);

/* Whether this CPU's counters are safe from perf's clearing. */
bool shield_covers_this_cpu(void);

#endif
