// SPDX-License-Identifier: GPL-2.0
/* Each trouble has its own message, with the next step, before the command starts. */
#include <linux/perf_event.h>
#include <perfctr.h>
#include <sched.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "stat_helpers.h"

/* The options are split by a shell. */
static void assert_refuses(const char *options, const char *cause, const char *step)
{
	struct command run = RUN("sh", "-c", format("exec \"$0\" stat %s -- touch \"$1\"", options),
				 tool_path(), temp_path("ran"));

	assert_contains(assert_status(run, 125).err, cause);
	assert_contains(run.err, step);
	ck_assert_uint_eq(stat_occurrences(run.err, "\n"), 1);
	ck_assert_int_ne(access(temp_path("ran"), F_OK), 0);
}

TEST(with_no_working_pmu_a_hardware_event_is_refused_and_the_default_table_says_so, "cpu")
{
	struct perfctr_info info = { .size = sizeof(info), .flags = PERFCTR_INFO_PROBE };
	const char *cause;
	char *table;

	ck_assert_int_eq(perfctr_get_info(&info, NULL), 0);
	if (info.lease.reason != PERFCTR_DEAD_PMU)
		need_no_pmu();
	cause = info.lease.reason == PERFCTR_DEAD_PMU ? "they never move" : "has no PMU";
	assert_refuses("--strict -e task-clock,instructions", cause, "task-clock still work");
	table = STAT_CSV("-e", "task-clock,instructions", "true");
	assert_contains(table, cause);
	ck_assert_str_eq(stat_field(table, "instructions", STAT_VALUE), "<not supported>");

	table = RUN_OK(tool_path(), "stat", "true").err;
	assert_contains(table, "CPUs utilized");
	assert_contains(table, "<not supported>      instructions");
	assert_contains(table, cause);
	ck_assert_uint_gt(stat_value(STAT_CSV("--passes", "-d", "true"), "page-faults"), 0);
}

TEST(a_pmu_that_perf_holds_is_busy_and_its_holder_is_named, "")
{
	struct perf_event_attr attr = { .size = sizeof(attr),
					.config = PERF_COUNT_HW_INSTRUCTIONS };

	need_root();
	need_direct("lease");
	ck_assert_int_ge(syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC), 0);
	assert_refuses("--mode direct -e cycles", format("process %d (system)", getpid()),
		       "try again");
	assert_refuses("--mode direct", "the PMU is busy", "try again");
}

TEST(a_pmu_that_the_watchdog_holds_is_busy, "")
{
	need_pmu();
	set_setting(LEASE_PARAMETER, "idle");
	set_watchdog(true);
	assert_refuses("--mode direct -e cycles", "NMI watchdog", "kernel.nmi_watchdog=0");
}

static void cover(const char *directory)
{
	ck_assert_int_eq(mount("none", directory, "tmpfs", 0, NULL), 0);
}

/* Shows the command each state in mounts of our own, since a signature check can't be undone. */
TEST(a_missing_module_is_diagnosed_step_by_step, "")
{
	need_root();
	ck_assert_int_eq(unshare(CLONE_NEWNS), 0);
	ck_assert_int_eq(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL), 0);
	cover("/dev");
	assert_refuses("", "loaded, but /dev/perfctr is missing", "--device");

	cover("/sys");
	cover("/lib/modules");
	assert_refuses("", "nor installed for this kernel", "make install");

	RUN_OK("sh", "-c",
	       "cd /lib/modules && mkdir $(uname -r) && echo updates/dkms/perfctr.ko.xz: >$(uname -r)/modules.dep");
	assert_refuses("", "is not loaded: ", "sudo modprobe perfctr");

	RUN_OK("mkdir", "-p", "/sys/kernel/security", "/sys/module/module/parameters");
	write_file("/sys/kernel/security/lockdown", "none [integrity] confidentiality\n");
	assert_refuses("", "signature", "mokutil");
	write_file("/sys/kernel/security/lockdown", "[none] integrity confidentiality\n");
	assert_refuses("", "is not loaded: ", "sudo modprobe perfctr");
	write_file("/sys/module/module/parameters/sig_enforce", "Y\n");
	assert_refuses("", "signature", "mokutil");
}

TEST(an_outsider_is_told_to_join_the_group, "")
{
	become_outsider();
	assert_refuses("", "no permission to open /dev/perfctr", "usermod -aG perfctr");
}

TEST(a_member_is_told_what_needs_privilege, "")
{
	become_member();
	assert_refuses("-e page-faults:k", "'page-faults:k': kernel mode needs CAP_PERFMON", ":u");
	assert_refuses("-e cs -a", "whole CPUs", "run as root");
	assert_refuses("-e cs -p 1", "task 1", "run as root");
	assert_refuses("-e cs -p 2147483647", "task 2147483647 doesn't exist", "ps");
}

TEST(a_target_that_does_not_exist_is_named, "")
{
	need_root();
	assert_refuses("-e cs -p 1,2147483647", "task 2147483647 doesn't exist", "ps");
	assert_refuses("-e cs -C 0,8000", "no CPU 8000", "lscpu");
}

TEST(an_event_that_does_not_fit_or_exist_is_named, "")
{
	need_pmu();
	assert_refuses("-e cycles,instuctions", "'instuctions'", "'instructions'");
	assert_refuses("--strict -e r1:u,r2:u,r3:u,r4:u,r5:u,r6:u,r7:u,r8:u,r9:u,ra:u,rb:u,rc:u",
		       ":u': no counter is left", "--passes or --multiplex");
	assert_refuses("--strict --passes -e 'cycles,{r1,r2,r3,r4,r5,r6,r7,r8,r9,ra,rb,rc}'",
		       "no counter is left", "fewer");
	assert_refuses("--strict -e L1-icache-stores", "L1-icache-stores", "perfctr list");
}

TEST(advice_is_only_given_where_it_would_work, "")
{
	char *group = format("--strict -e '{%s}'", stat_many_events(0, 12));
	char *table;

	need_pmu();
	assert_refuses(group, "in its group", "between the braces");
	assert_refuses(format("--multiplex -e cycles %s", group), "in its group",
		       "between the braces");
	assert_refuses(format("--strict -e %s -e %s", stat_many_events(0, 40),
			      stat_many_events(40, 40)),
		       "at most 64", "--passes");
	table = RUN_OK(tool_path(), "stat", "--strict", "-ddd", "-I", "1000", "true").err;
	assert_contains(table, "no counter was left; --multiplex");
}

TEST(a_memory_event_is_sent_to_mem_record, "")
{
	struct perfctr_info info = { .size = sizeof(info) };

	need_pmu();
	ck_assert_int_eq(perfctr_get_info(&info, NULL), 0);
	if (!info.core[PERFCTR_CORE_MAIN].pebs_format)
		skip("needs PEBS");
	assert_refuses("--strict -e mem-loads", "can only be sampled", "perfctr mem record");
}

TEST(no_inherit_is_blamed_where_the_ptrace_policy_forbids_it, "")
{
	static const char scope[] = "/proc/sys/kernel/yama/ptrace_scope";

	need_root();
	if (access(scope, F_OK))
		skip("needs Yama");
	set_setting(scope, "2");
	become_member();
	assert_refuses("-e cs -i", "ptrace policy", "leave out -i");
	RUN_OK(tool_path(), "stat", "-e", "cs", "true");
}

TEST(an_output_file_that_cannot_be_written_is_named, "")
{
	assert_refuses("-e cs -o /nonexistent/out", "/nonexistent/out", "No such file");
	assert_contains(assert_status(RUN_TOOL("stat", "-e", "cs", "-o", "/dev/full", "true"), 125)
				.err,
			"No space left");
}
