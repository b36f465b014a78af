/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_X86_PERF_SLEEP_H
#define PERFCTR_X86_PERF_SLEEP_H

void sleep_init(void);
void sleep_exit(void);

#endif
