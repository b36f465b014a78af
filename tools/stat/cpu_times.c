// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reads user and system times from /proc, and from the command's exit. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cpu_times.h"
#include "sysfs.h"

struct cpu_times *cpu_times_new(const struct target *target)
{
	return must(calloc(target->kind == PERFCTR_TARGET_CPUS ? MAX_CPUS :
			   target->nr_ids		       ?:
								 1,
			   sizeof(struct cpu_times)));
}

static struct cpu_times from_ticks(uint64_t user, uint64_t system)
{
	uint64_t tick_ns = NSEC_PER_SEC / sysconf(_SC_CLK_TCK);

	return (struct cpu_times){ user * tick_ns, system * tick_ns, false };
}

static void update_cpus(struct cpu_times *times)
{
	FILE *file = fopen("/proc/stat", "re");
	uint64_t user, nice, system;
	char line[256];
	int cpu;

	if (!file)
		die_errno("cannot read /proc/stat");
	/* The first line is the sum of the others. */
	for (bool first = true; fgets(line, sizeof(line), file); first = false)
		if (!first &&
		    sscanf(line, "cpu%d %" SCNu64 " %" SCNu64 " %" SCNu64, &cpu, &user, &nice,
			   &system) == 4 &&
		    cpu < MAX_CPUS)
			times[cpu] = from_ticks(user + nice, system);
	fclose(file);
}

/* A process's times include those of the children that it has waited for. */
static void update_task(struct cpu_times *times, pid_t id, bool is_thread, bool children)
{
	char *path = is_thread ? format_text("/proc/%d/task/%d/stat", id, id) :
				 format_text("/proc/%d/stat", id);
	FILE *file = fopen(path, "re");
	char text[1024] = "", *after_name;
	uint64_t ticks[4];

	if (file) {
		text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
		fclose(file);
	}
	after_name = strrchr(text, ')');
	if (after_name && sscanf(after_name,
				 ") %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %" SCNu64
				 " %" SCNu64 " %" SCNu64 " %" SCNu64,
				 &ticks[0], &ticks[1], &ticks[2], &ticks[3]) == 4)
		*times = from_ticks(ticks[0] + children * ticks[2], ticks[1] + children * ticks[3]);
	else
		times->lost = true;
	free(path);
}

void cpu_times_update(struct cpu_times *times, const struct run *run)
{
	const struct target *target = run->target;
	const struct workload *command = &run->workload;
	bool threads = target->kind == PERFCTR_TARGET_THREAD;

	if (target->kind == PERFCTR_TARGET_CPUS)
		update_cpus(times);
	else if (target->kind == PERFCTR_TARGET_SELF && command->pid)
		update_task(times, command->pid, false, true);
	else if (target->kind == PERFCTR_TARGET_SELF)
		*times = (struct cpu_times){ command->user_ns, command->system_ns, false };
	for (unsigned int i = 0; i < target->nr_ids; i++)
		update_task(&times[i], target->ids[i], threads, !threads && !target->no_inherit);
}
