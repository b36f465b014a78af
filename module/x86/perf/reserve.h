/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_X86_PERF_RESERVE_H
#define PERFCTR_X86_PERF_RESERVE_H

#include <linux/types.h>

/* Whether KVM hands the registers to its guests, whoever has reserved them. It reads a file. */
bool reserve_is_ignored_by_kvm(void);

/* Under cpus_read_lock(). Keeps perf off the PMU, or returns false if perf is using it. */
bool reserve_pmu(void);
void unreserve_pmu(void);

#endif
