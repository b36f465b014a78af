/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_X86_PERF_RECORD_SIZE_H
#define PERFCTR_X86_PERF_RECORD_SIZE_H

/* In the hotplug thread of a CPU that comes online. */
void record_size_cpu_online(void);

/* With interrupts off, around system sleep, while the debug store is perf's. */
void record_size_suspend(void);
void record_size_resume(void);

#endif
