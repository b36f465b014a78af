// SPDX-License-Identifier: LGPL-2.1-or-later
/* Words for counters that are taken: by perf, by another set, or by the set's own other events. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "explain.h"

#define PROCESS_TEXT_SIZE 56
#define PAUSE_WATCHDOG "pause it with 'sudo sysctl kernel.nmi_watchdog=0'"

static char *describe_process(int pid, char text[PROCESS_TEXT_SIZE])
{
	char path[32], name[32];

	snprintf(path, sizeof(path), "/proc/%d/comm", pid);
	if (*pfc_read_line(path, name, sizeof(name)))
		snprintf(text, PROCESS_TEXT_SIZE, "process %d (%s)", pid, name);
	else
		snprintf(text, PROCESS_TEXT_SIZE, "process %d", pid);
	return text;
}

/* The first process that has a descriptor whose link starts with `kind`, or 0. */
static int process_with_descriptor(const glob_t *descriptors, const char *kind)
{
	for (size_t i = 0; i < descriptors->gl_pathc; i++) {
		char link[64] = "";

		if (readlink(descriptors->gl_pathv[i], link, sizeof(link) - 1) > 0 &&
		    !strncmp(link, kind, strlen(kind)))
			return atoi(descriptors->gl_pathv[i] + strlen("/proc/"));
	}
	return 0;
}

/* A process that the caller can see, and that has a perf event or a virtual CPU; or 0. */
static int find_user_of_perf(void)
{
	glob_t descriptors = {};
	int pid;

	glob("/proc/[0-9]*/fd/*", GLOB_NOSORT, NULL, &descriptors);
	pid = process_with_descriptor(&descriptors, "anon_inode:[perf_event]") ?:
		      process_with_descriptor(&descriptors, "anon_inode:kvm-vcpu");
	globfree(&descriptors);
	return pid;
}

static bool file_starts_with(const char *path, char first)
{
	char line[8];

	return *pfc_read_line(path, line, sizeof(line)) == first;
}

static bool kvm_mediates_the_pmu(void)
{
	return file_starts_with("/sys/module/kvm_intel/parameters/enable_mediated_pmu", 'Y') ||
	       file_starts_with("/sys/module/kvm_amd/parameters/enable_mediated_pmu", 'Y');
}

/* With lease=pause, the module takes the watchdog out of the way by itself. */
static bool watchdog_is_in_the_way(void)
{
	return file_starts_with("/proc/sys/kernel/nmi_watchdog", '1') &&
	       !file_starts_with(LEASE_PARAMETER, 'p');
}

void pfc_explain_pmu_busy(const struct refused *refused, struct words *words)
{
	const char *shared = refused->config->flags & PERFCTR_SET_DIRECT ? "use shared mode, or " :
									   "";
	char process[PROCESS_TEXT_SIZE];
	int pid;

	if (kvm_mediates_the_pmu()) {
		set_cause(words, "the PMU is busy: KVM passes it through to guests");
		set_step(words, "reload kvm_intel or kvm_amd with enable_mediated_pmu=0");
		return;
	}
	pid = find_user_of_perf();
	if (watchdog_is_in_the_way()) {
		set_cause(words, "the PMU is busy, and the NMI watchdog, which uses it, is on");
		if (pid)
			set_step(words, "%s" PAUSE_WATCHDOG "; %s may use the PMU too", shared,
				 describe_process(pid, process));
		else
			set_step(words, "%s" PAUSE_WATCHDOG, shared);
		return;
	}
	if (pid)
		set_cause(words, "the PMU is busy: perf_event has it, perhaps for %s",
			  describe_process(pid, process));
	else
		set_cause(words, "the PMU is busy: perf, another profiler or a KVM guest has it");
	set_step(words, "%send that, or wait for it, and try again", shared);
}

static bool any_needs_a_counter(const struct perfctr_event *from, const struct perfctr_event *to)
{
	for (; from < to; from++)
		if (from->type != PERFCTR_TYPE_SOFTWARE)
			return true;
	return false;
}

static bool any_counter_samples(const struct perfctr_events *events)
{
	for (unsigned int i = 0; i < events->nr; i++)
		if (events->event[i].type != PERFCTR_TYPE_SOFTWARE && events->event[i].period)
			return true;
	return false;
}

/* Whether no earlier event of the list needs a counter, so that a shorter list wouldn't help. */
static bool is_first_to_need_a_counter(const struct refused *refused)
{
	return refused->event && !any_needs_a_counter(refused->events->event, refused->event);
}

/* Whether the event's group is too large by itself, so that taking turns wouldn't help. */
static bool group_is_too_large(const struct refused *refused)
{
	const struct perfctr_event *first = refused->events->event, *leader = refused->event;

	while (leader > first && leader->flags & PERFCTR_EVENT_GROUPED)
		leader--;
	return leader != refused->event && (refused->config->flags & PERFCTR_SET_MULTIPLEX ||
					    !any_needs_a_counter(first, leader));
}

/* The detail is the pid of a process whose set is in the way, or -1 if the caller may not know it. */
static void blame_holder(const struct refused *refused, struct words *words, const char *problem)
{
	const char *fewer = is_first_to_need_a_counter(refused) ? "" : "count fewer events, or ";
	char process[PROCESS_TEXT_SIZE];
	int holder = refused->detail;

	if (holder == getpid()) {
		set_cause(words, "%s while this process has another set open", problem);
		set_step(words, "%sclose that set", fewer);
		return;
	}
	set_cause(words, "%s while %s is counting", problem,
		  holder > 0 ? describe_process(holder, process) :
			       "another user's or another container's process");
	set_step(words, "%swait for it", fewer);
}

static void explain_no_room(const struct refused *refused, struct words *words, const char *problem)
{
	if (refused->detail) {
		blame_holder(refused, words, problem);
		return;
	}
	if (is_first_to_need_a_counter(refused)) {
		set_cause(words, "%s, since firmware or a hypervisor keeps what it needs", problem);
		set_step(words, "choose another event; 'perfctr info' shows the counters");
		return;
	}
	set_cause(words, "%s beside the events before it", problem);
	if (refused->event && group_is_too_large(refused))
		set_step(words, "put fewer events into its group");
	else if (refused->event && any_counter_samples(refused->events))
		set_step(words, "sample fewer at once");
	else if (refused->config->flags & PERFCTR_SET_MULTIPLEX)
		set_step(words, "count it in another run (perfctr stat --passes)");
	else
		set_step(words, "count fewer at once, or take turns (%s)",
			 "perfctr stat --passes or --multiplex");
}

void pfc_explain_no_counter(const struct refused *refused, struct words *words)
{
	explain_no_room(refused, words, "no counter is left for it");
}

void pfc_explain_extra_conflict(const struct refused *refused, struct words *words)
{
	explain_no_room(refused, words, "its second register can't hold the value it needs");
}
