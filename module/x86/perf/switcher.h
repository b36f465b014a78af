/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_X86_PERF_SWITCHER_H
#define PERFCTR_X86_PERF_SWITCHER_H

#include <linux/cpumask.h>
#include <linux/jiffies.h>

/* How long to wait for a CPU before it is taken to be starved by a task of top priority. */
#define STARVED_TIMEOUT (2 * HZ)

/* Asks for a switch of address space on a CPU. */
void switcher_request(unsigned int cpu);

/* Waits for the requests made so far. Returns a CPU whose thread never got to run, or -1. */
int switcher_wait(const struct cpumask *cpus, long timeout);

int switcher_init(void);
void switcher_exit(void);

#endif
