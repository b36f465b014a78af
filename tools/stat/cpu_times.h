/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kernel's account of the target's time in each mode, for user_time and system_time. */
#ifndef STAT_CPU_TIMES_H
#define STAT_CPU_TIMES_H

#include "run.h"

struct cpu_times {
	uint64_t user_ns, system_ns;
	bool lost; /* a task has vanished from /proc, so its last moments are missing */
};

/* An array with an entry for each CPU's number, for each id after -p or -t, or for the command. */
struct cpu_times *cpu_times_new(const struct target *target);
void cpu_times_update(struct cpu_times *times, const struct run *run);

#endif
