// SPDX-License-Identifier: LGPL-2.1-or-later
/* Words for a caller that lacks a right. The step depends on who asks, and on what is in the way. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "explain.h"

#define YAMA_FORBIDS_FOR_GOOD 3 /* this ptrace_scope can't be lowered again */

/* A root user without CAP_PERFMON is in a container, a sandbox or a user namespace. */
static const char *how_to_get_cap_perfmon(void)
{
	return geteuid() ? "run as root" : "run as root outside any container or user namespace";
}

static bool kernel_is_locked_down(void)
{
	char line[64];

	return strstr(pfc_read_line("/sys/kernel/security/lockdown", line, sizeof(line)),
		      "[confidentiality]");
}

void pfc_explain_kernel_denied(const struct refused *refused UNUSED, struct words *words)
{
	if (kernel_is_locked_down()) {
		set_cause(words, "kernel mode needs CAP_PERFMON, and a kernel without lockdown");
		set_step(words, "count user mode alone (:u)");
	} else {
		set_cause(words, "kernel mode needs CAP_PERFMON");
		set_step(words, "count user mode alone (:u), or %s", how_to_get_cap_perfmon());
	}
}

/* /proc may hide other users' tasks altogether. */
static bool task_is_another_users(pid_t pid)
{
	struct stat directory;
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d", pid);
	return stat(path, &directory) || directory.st_uid != geteuid();
}

/* Reading this link takes all the rights that tracing does, but Yama has no say in it. */
static bool task_is_protected(pid_t pid)
{
	char path[32], byte;

	snprintf(path, sizeof(path), "/proc/%d/exe", pid);
	return readlink(path, &byte, 1) < 0 && errno == EACCES;
}

static int yama_scope(void)
{
	char line[8];

	return atoi(pfc_read_line("/proc/sys/kernel/yama/ptrace_scope", line, sizeof(line)));
}

void pfc_explain_target_denied(const struct refused *refused, struct words *words)
{
	pid_t pid = refused->config->pid;
	int scope = yama_scope();
	const char *why;

	set_step(words, "%s, or count a command of your own", how_to_get_cap_perfmon());
	if (!pid) {
		set_cause(words, "whole CPUs and others' tasks need CAP_PERFMON");
		return;
	}
	if (task_is_another_users(pid)) {
		why = "it is another user's";
	} else if (task_is_protected(pid) || !scope) {
		why = "it is protected from tracing (setuid, not dumpable, or by a security module)";
	} else {
		why = "Yama doesn't let you trace it";
		if (scope < YAMA_FORBIDS_FOR_GOOD)
			set_step(words, "%s, or allow it with '%s'", how_to_get_cap_perfmon(),
				 "sudo sysctl kernel.yama.ptrace_scope=0");
	}
	set_cause(words, "no permission to count task %d without CAP_PERFMON: %s", pid, why);
}
