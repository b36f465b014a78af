// SPDX-License-Identifier: LGPL-2.1-or-later
/* The flags that say what to count. */
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "target.h"

const char target_help[] =
	"  -a, --all-cpus          whatever runs on any CPU\n"
	"  -C, --cpu LIST          whatever runs on these CPUs, such as 0,2-5\n"
	"  -p, --pid PID,...       running processes\n"
	"  -t, --tid TID,...       running threads\n"
	"  -i, --no-inherit        leave out the threads and children that the target creates\n"
	"      --mode MODE         demand direct counting, or shared counting through perf\n";

static _Noreturn void fail_mixed_kinds(void)
{
	die("choose one kind of target: CPUs (-a, -C), processes (-p) or threads (-t)");
}

static void set_kind(struct target *target, enum perfctr_target kind)
{
	bool differs = target->kind != PERFCTR_TARGET_SELF && target->kind != kind;

	if (differs && kind != PERFCTR_TARGET_CPUS && target->kind != PERFCTR_TARGET_CPUS)
		fail_mixed_kinds();
	target->overrides_cpus |= differs;
	if (!differs || kind != PERFCTR_TARGET_CPUS)
		target->kind = kind;
}

/* The process that a thread belongs to. An unknown id is returned as it is, to be refused later. */
static pid_t process_of(pid_t thread)
{
	char path[32], line[128];
	pid_t process = thread;
	FILE *status;

	snprintf(path, sizeof(path), "/proc/%d/status", thread);
	status = fopen(path, "re");
	if (!status)
		return thread;
	while (fgets(line, sizeof(line), status) && sscanf(line, "Tgid: %d", &process) != 1)
		continue;
	fclose(status);

	/* /proc may show another pid namespace than ours, so the kernel confirms the answer. */
	return syscall(SYS_tgkill, process, thread, 0) && errno != EPERM ? thread : process;
}

static void add_id(struct target *target, pid_t id)
{
	/* After -p, any thread stands for its whole process. An id that comes twice is kept once. */
	if (target->kind == PERFCTR_TARGET_PROCESS)
		id = process_of(id);
	for (unsigned int i = 0; i < target->nr_ids; i++)
		if (target->ids[i] == id)
			return;
	target->ids = must(reallocarray(target->ids, target->nr_ids + 1, sizeof(id)));
	target->ids[target->nr_ids++] = id;
}

/* Spaces and newlines separate ids too, as pidof and pgrep print them. */
static void add_id_list(struct target *target, const char *option, const char *list)
{
	char *copy = must(strdup(list)), *rest = copy, *word;
	bool any = false;

	while ((word = strtok_r(rest, "," SPACES, &rest))) {
		add_id(target, parse_number(option, word, 1, INT_MAX));
		any = true;
	}
	if (!any)
		die("the list after %s is empty", option);
	free(copy);
}

static uint32_t parse_mode(const char *text)
{
	char word[8], more;

	if (sscanf(text, " %7s %c", word, &more) == 1) {
		if (!strcasecmp(word, "direct"))
			return PERFCTR_SET_DIRECT;
		if (!strcasecmp(word, "shared"))
			return PERFCTR_SET_SHARED;
	}
	die("--mode takes direct or shared, not '%s'", text);
}

bool target_option(struct target *target, int option, const char *argument)
{
	switch (option) {
	case 'a':
		set_kind(target, PERFCTR_TARGET_CPUS);
		return true;
	case 'C':
		set_kind(target, PERFCTR_TARGET_CPUS);
		list_append(&target->cpus, argument);
		return true;
	case 'p':
		set_kind(target, PERFCTR_TARGET_PROCESS);
		add_id_list(target, "-p", argument);
		return true;
	case 't':
		set_kind(target, PERFCTR_TARGET_THREAD);
		add_id_list(target, "-t", argument);
		return true;
	case 'i':
		target->no_inherit = true;
		return true;
	case TARGET_OPTION_MODE:
		target->mode = parse_mode(argument);
		return true;
	default:
		return false;
	}
}

void target_finish(struct target *target, char **rest)
{
	if (target->overrides_cpus)
		fail_mixed_kinds();
	if (target->kind != PERFCTR_TARGET_CPUS) {
		free(target->cpus);
		target->cpus = NULL;
	}
	target->command = rest[0] ? rest : NULL;
	if (!target->command && target->kind == PERFCTR_TARGET_SELF)
		die("nothing to count: give a command, or one of -a, -C, -p and -t");
}

/* /proc gives a process's folder to its owner, or to root if the owner may not trace it. */
static void add_processes(struct target *target, const uid_t *owner)
{
	DIR *processes = opendir("/proc");
	struct dirent *entry;
	struct stat folder;

	if (!processes)
		die_errno("cannot list the processes in /proc");
	target->kind = PERFCTR_TARGET_PROCESS;
	target->everyone = true;
	while ((entry = readdir(processes))) {
		if (!atoi(entry->d_name))
			continue;
		if (!owner || (!fstatat(dirfd(processes), entry->d_name, &folder, 0) &&
			       folder.st_uid == *owner))
			add_id(target, atoi(entry->d_name));
	}
	closedir(processes);
}

void target_every_process(struct target *target)
{
	add_processes(target, NULL);
}

void target_processes_of(struct target *target, uid_t owner)
{
	add_processes(target, &owner);
}
