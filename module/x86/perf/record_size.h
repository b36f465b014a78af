/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_X86_PERF_RECORD_SIZE_H
#define PERFCTR_X86_PERF_RECORD_SIZE_H

/* In the hotplug thread of a CPU that comes online. */
void record_size_cpu_online(void);

#endif
