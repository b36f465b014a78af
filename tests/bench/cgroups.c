// SPDX-License-Identifier: GPL-2.0
/* The rows on cgroups: two processes on one CPU, in two of many counted cgroups, yield to each other. */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "bench.h"

#define ROOT "/sys/fs/cgroup"
#define NR_CGROUPS 20

static struct perfctr *set;
static int perf_fds[NR_CGROUPS][NR_EVENTS];

static const char *cgroup_path(int index)
{
	static char path[64];

	snprintf(path, sizeof(path), ROOT "/perfctr-bench-%d", index);
	return path;
}

static void write_to(const char *cgroup, const char *name, const char *text)
{
	int folder = open(cgroup, O_DIRECTORY), file = openat(folder, name, O_WRONLY);

	must(dprintf(file, "%s", text));
	close(file);
	close(folder);
}

static void move_process(pid_t pid, const char *cgroup)
{
	char text[16];

	snprintf(text, sizeof(text), "%d", pid);
	write_to(cgroup, "cgroup.procs", text);
}

/* A group for each cgroup, on the one CPU that is measured. */
static void open_perf(void)
{
	for (int index = 0; index < NR_CGROUPS; index++) {
		int folder = open(cgroup_path(index), O_DIRECTORY), *group = perf_fds[index];

		for (int i = 0; i < NR_EVENTS; i++) {
			struct perf_event_attr attr = { .size = sizeof(attr),
							.type = usual_events[i].type,
							.config = usual_events[i].config,
							.exclude_kernel = 1 };

			must(group[i] = syscall(SYS_perf_event_open, &attr, folder, cpu_number(0),
						i ? group[0] : -1, PERF_FLAG_PID_CGROUP));
		}
		close(folder);
	}
}

static void check_and_close_perf(void)
{
	for (int index = 0; index < NR_CGROUPS; index++) {
		uint64_t count;

		must(read(perf_fds[index][INSTRUCTIONS], &count, sizeof(count)));
		require(!count == (index > 1), "perf counted the wrong cgroups");
		for (int i = NR_EVENTS - 1; i >= 0; i--)
			close(perf_fds[index][i]);
	}
}

static void open_perfctr(int nr)
{
	struct perfctr_options options = { .size = sizeof(options),
					   .target = PERFCTR_TARGET_CGROUPS,
					   .flags = PERFCTR_SET_TIMES };
	struct perfctr_error error;

	set = perfctr_open(USUAL_NAMES, &options, &error);
	require(set, "%s", error.message);
	for (int index = 0; index < nr; index++)
		require(perfctr_add_cgroup(set, cgroup_path(index), &error) >= 0, "%s",
			error.message);
	must(perfctr_start(set));
}

static void check_and_close_perfctr(void)
{
	struct perfctr_table *table;

	must(perfctr_read_table(set, PERFCTR_SPLIT_TARGETS, &table));
	for (unsigned int row = 0; row < table->nr_rows; row++)
		require(!table->values[row * NR_EVENTS + INSTRUCTIONS].value == (row > 1),
			"perfctr counted the wrong cgroups");
	perfctr_table_free(table);
	perfctr_close(set);
}

static void yield(void)
{
	sched_yield();
}

static struct cost added_by_switch(const struct side *side, int nr)
{
	struct partner *partner = partner_start(NULL, yield);
	struct cost bare, cost;

	/* perf can't count a cgroup until some controller is on, as systemd sees to. */
	write_to(ROOT, "cgroup.subtree_control", "+pids");
	for (int index = 0; index < nr; index++)
		must(mkdir(cgroup_path(index), 0755));
	move_process(getpid(), cgroup_path(0));
	move_process(partner_pid(partner), cgroup_path(1));
	bare = measure_yield();
	side == &perf_side ? open_perf() : open_perfctr(nr);
	cost = measure_yield();
	side == &perf_side ? check_and_close_perf() : check_and_close_perfctr();

	partner_stop(partner, NULL);
	move_process(getpid(), ROOT);
	for (int index = 0; index < nr; index++)
		must(rmdir(cgroup_path(index)));
	return cost_less(cost, bare);
}

struct cost row_switch_cgroups(const struct side *side)
{
	if (access(ROOT "/cgroup.controllers", F_OK))
		return skipped("it needs cgroup v2 at " ROOT);
	return added_by_switch(side, NR_CGROUPS);
}

double switch_among_cgroups(int nr)
{
	return added_by_switch(&perfctr_side, nr).work;
}
