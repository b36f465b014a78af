// SPDX-License-Identifier: GPL-2.0
/* Cgroups with known loops in them. */
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "stat_cgroup_tree.h"

#define MAX_LOOPS 32

void tree_add(const char *name)
{
	ck_assert_int_eq(mkdir(format(TREE_FOLDER "/%s", name), 0755), 0);
}

void tree_remove(const char *name)
{
	ck_assert_int_eq(rmdir(format(TREE_FOLDER "/%s", name)), 0);
}

void tree_make(const char *names)
{
	char *rest = format("%s", names), *name;

	need_rig("it changes the machine's cgroups");
	need_root();
	/* Until some controller is on, the kernel's perf_event doesn't find new cgroups. */
	write_file("/sys/fs/cgroup/cgroup.subtree_control", "+pids");
	tree_add("");
	undo_with("find " TREE_FOLDER " -type d -delete");
	while ((name = strtok_r(rest, " ", &rest)))
		tree_add(name);
}

void tree_run(const char *name, int loops)
{
	int procs = open(format(TREE_FOLDER "/%s/cgroup.procs", name), O_WRONLY);
	char *program = workload_path("loop_in_cgroup"), *argv[MAX_LOOPS + 1] = {};
	pid_t child;

	ck_assert_int_ge(procs, 0);
	ck_assert_int_le(loops, MAX_LOOPS);
	for (int i = 0; i < loops; i++)
		argv[i] = program;
	child = fork();
	if (!child) {
		dup2(procs, STDOUT_FILENO);
		execv(program, argv);
		_exit(127);
	}
	close(procs);
	ck_assert_int_eq(wait_status(child), 0);
}

char *tree_script(const char *name)
{
	return format("'%s' >" TREE_FOLDER "/%s/cgroup.procs", workload_path("loop_in_cgroup"),
		      name);
}
