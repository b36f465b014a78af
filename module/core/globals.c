// SPDX-License-Identifier: GPL-2.0
#include "core/globals.h"
#include "core/local_cpu.h"

DEFINE_PER_CPU_ALIGNED(struct local_cpu, local_cpus);

unsigned int max_sample_rate = 50000;
unsigned int max_tasks = 65536;

struct mm_struct *rdpmc_watcher __read_mostly;
