// SPDX-License-Identifier: GPL-2.0
/* What the machine has, who runs the test and where, and how exact a count can be. */
#include <cpuid.h>
#include <errno.h>
#include <grp.h>
#include <inttypes.h>
#include <perfctr_abi.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness.h"
#include "runner.h"

static uint64_t interrupts_at_start;

bool in_rig(void)
{
	unsigned int eax, name[3];

	__cpuid_count(0x40000f00, 0x100, eax, name[0], name[1], name[2]);
	return !memcmp(name, "perfctr-rig!", sizeof(name));
}

bool is_amd(void)
{
	unsigned int eax, ebx, ecx, edx;

	__cpuid(0, eax, ebx, ecx, edx);
	return ebx == signature_AMD_ebx || !memcmp(&ebx, "Hygo", sizeof(ebx));
}

int online_cpus(void)
{
	return sysconf(_SC_NPROCESSORS_ONLN);
}

void pin_to_cpu(int cpu)
{
	cpu_set_t mask;

	CPU_ZERO(&mask);
	CPU_SET(cpu, &mask);
	if (sched_setaffinity(0, sizeof(mask), &mask))
		ck_abort_msg("moving to CPU %d: %s", cpu, strerror(errno));
}

void unpin(void)
{
	cpu_set_t mask;

	memset(&mask, 0xff, sizeof(mask));
	ck_assert_int_eq(sched_setaffinity(0, sizeof(mask), &mask), 0);
}

void need_rig(const char *why)
{
	if (!in_rig())
		skip("only in the rig: %s", why);
}

void need_root(void)
{
	if (geteuid())
		skip("needs root");
}

bool kernel_is_realtime(void)
{
	return strstr(read_file("/proc/version"), " PREEMPT_RT ");
}

void need_cpus(int count)
{
	for (int cpu = 0; cpu < count; cpu++) {
		if (access(format("/sys/devices/system/cpu/cpu%d/topology/core_id", cpu), F_OK))
			skip("needs %d CPUs", count);
	}
}

void need_program(const char *name)
{
	if (RUN("sh", "-c", "command -v \"$0\"", name).status)
		skip("%s is not installed", name);
}

void become_user(uid_t uid, bool member)
{
	struct stat device = { 0 };

	need_root();
	if (member)
		ck_assert_msg(!stat(PERFCTR_DEVICE, &device), "no " PERFCTR_DEVICE);
	ck_assert_int_eq(setgroups(member, &device.st_gid), 0);
	ck_assert_int_eq(setresgid(uid, uid, uid), 0);
	ck_assert_int_eq(setresuid(uid, uid, uid), 0);
	/* A change of user hides the process from ptrace and from itself in /proc. */
	ck_assert_int_eq(prctl(PR_SET_DUMPABLE, 1), 0);
}

void become_member(void)
{
	become_user(TEST_UID, true);
}

void become_outsider(void)
{
	become_user(TEST_UID, false);
}

static uint64_t figure_after(const char *path, const char *label)
{
	char *text = read_file(path), *found = strstr(text, label);
	uint64_t figure = found ? strtoull(found + strlen(label), NULL, 10) : 0;

	free(text);
	return figure;
}

static uint64_t interrupts_and_faults(void)
{
	if (in_rig())
		return 0;
	return figure_after("/proc/stat", "\nintr ") + figure_after("/proc/vmstat", "\npgfault ");
}

void note_interrupts(void)
{
	interrupts_at_start = interrupts_and_faults();
}

void assert_between_at(const char *file, int line, const char *what, uint64_t actual,
		       uint64_t least, uint64_t most)
{
	if (actual >= least && actual <= most)
		return;
	_ck_assert_failed(file, line, "", "%s is %" PRIu64 ", not %" PRIu64 "%s", what, actual,
			  least, least == most ? "" : format(" to %" PRIu64, most));
}

void assert_count_at(const char *file, int line, const char *what, uint64_t actual, uint64_t least,
		     uint64_t most)
{
	if (actual > most)
		most += interrupts_and_faults() - interrupts_at_start;
	assert_between_at(file, line, what, actual, least, most);
}
