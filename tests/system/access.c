// SPDX-License-Identifier: GPL-2.0
/* What an ordinary member of the device's group may do, and what not. */
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "actors.h"
#include "loops.h"
#include "probes.h"

#define ALL_INSTRUCTIONS RAW_EVENT(PERFCTR_TYPE_GENERIC, PERFCTR_INSTRUCTIONS, BOTH_MODES)
#define KERNEL_FAULTS RAW_EVENT(PERFCTR_TYPE_SOFTWARE, PERFCTR_PAGE_FAULTS, PERFCTR_EVENT_KERNEL)

static void assert_target_denied(struct perfctr_config config)
{
	assert_refused(config, EACCES, PERFCTR_TARGET_DENIED);
}

TEST(only_the_group_may_open_the_device, "")
{
	struct stat device;

	ck_assert_int_eq(stat(PERFCTR_DEVICE, &device), 0);
	ck_assert_uint_eq(device.st_mode, S_IFCHR | 0660);
	ck_assert_str_eq(getgrgid(device.st_gid)->gr_name, "perfctr");
	become_outsider();
	ck_assert(open(PERFCTR_DEVICE, O_RDONLY) < 0 && errno == EACCES);
}

TEST(a_member_counts_its_own_threads_and_their_children, "")
{
	struct puppet *thread;
	int fd;

	need_pmu();
	become_member();
	ck_assert(!(raw_info(0).features & PERFCTR_HAS_PRIVILEGE));
	assert_module_counts();

	thread = puppet_thread();
	fd = raw_create(on_thread(thread->tid, 0, RAW_CONFIG(USER_INSTRUCTIONS)));
	raw_start(fd);
	puppet_run(thread, LOOP);
	assert_count(raw_value(fd, 0), LOOP);

	fd = raw_create(with_flags(PERFCTR_SET_INHERIT | PERFCTR_SET_START_ON_EXEC,
				   RAW_CONFIG(USER_INSTRUCTIONS)));
	RUN_OK(workload_path("loop_children"));
	assert_count(raw_value(fd, 0), LOOP_FAMILY_INSTRUCTIONS);
}

TEST(a_member_is_denied_kernel_mode, "")
{
	become_member();
	ck_assert_int_eq(assert_refused(RAW_CONFIG(TICKS, KERNEL_FAULTS), EACCES,
					PERFCTR_KERNEL_DENIED)
				 .event,
			 1);
	/* These tell nothing about the kernel that the process could not time or look up itself. */
	RAW_SELF(TICKS, SOFTWARE_EVENT(PERFCTR_CONTEXT_SWITCHES),
		 SOFTWARE_EVENT(PERFCTR_CPU_MIGRATIONS), SOFTWARE_EVENT(PERFCTR_TASK_CLOCK));
	need_pmu();
	assert_refused(RAW_CONFIG(ALL_INSTRUCTIONS), EACCES, PERFCTR_KERNEL_DENIED);
}

TEST(a_member_is_denied_cpus_and_other_users_tasks, "")
{
	pid_t roots = puppet_process()->tid;

	become_member();
	assert_target_denied(on_cpus(0, RAW_CONFIG(TICKS)));
	assert_target_denied(on_cpus(1, RAW_CONFIG(TICKS)));
	assert_target_denied(on_thread(roots, 0, RAW_CONFIG(TICKS)));
	assert_target_denied(on_process(roots, 0, RAW_CONFIG(TICKS)));
	assert_target_denied(on_process(1, 0, RAW_CONFIG(TICKS)));
}

TEST(without_if_traceable_a_member_counts_another_process_only_while_it_traces_it, "")
{
	struct perfctr_config config;
	struct puppet *puppet;
	int fd;

	need_pmu();
	become_member();
	puppet = puppet_process();
	config = on_process(puppet->tid, 0, copies_of(USER_INSTRUCTIONS, 1));
	assert_target_denied(config);
	ck_assert_int_eq(ptrace(PTRACE_SEIZE, puppet->tid, 0, 0), 0);
	fd = raw_create(config);
	raw_start(fd);
	puppet_run(puppet, LOOP);
	assert_count(raw_value(fd, 0), LOOP);
}

static void forbid_tracing(void *unused __attribute__((unused)))
{
	prctl(PR_SET_DUMPABLE, 0);
}

TEST(with_if_traceable_a_member_counts_the_tasks_that_it_could_trace_and_no_more, "")
{
	const uint32_t flag = PERFCTR_SET_IF_TRACEABLE;
	pid_t roots = puppet_process()->tid;
	struct puppet *own;
	int fd;

	need_pmu();
	become_member();
	own = puppet_process();
	fd = raw_create(on_thread(own->tid, flag, RAW_CONFIG(USER_INSTRUCTIONS)));
	raw_start(fd);
	puppet_run(own, LOOP);
	assert_count(raw_value(fd, 0), LOOP);
	raw_create(on_process(own->tid, flag, RAW_CONFIG(TICKS)));

	assert_refused(on_process(own->tid, flag, RAW_CONFIG(KERNEL_FAULTS)), EACCES,
		       PERFCTR_KERNEL_DENIED);
	assert_target_denied(with_flags(flag, on_cpus(0, RAW_CONFIG(TICKS))));
	assert_target_denied(on_thread(roots, flag, RAW_CONFIG(TICKS)));
	assert_target_denied(on_process(roots, flag, RAW_CONFIG(TICKS)));
	puppet_call(own, forbid_tracing, NULL);
	assert_target_denied(on_process(own->tid, flag, RAW_CONFIG(TICKS)));
}

TEST(cap_perfmon_alone_lifts_the_limits, "")
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct capabilities[2] = { 0 };
	pid_t roots = puppet_process()->tid;

	prctl(PR_SET_KEEPCAPS, 1);
	become_member();
	capabilities[CAP_TO_INDEX(CAP_PERFMON)].permitted = CAP_TO_MASK(CAP_PERFMON);
	capabilities[CAP_TO_INDEX(CAP_PERFMON)].effective = CAP_TO_MASK(CAP_PERFMON);
	ck_assert_int_eq(syscall(SYS_capset, &header, capabilities), 0);
	ck_assert(raw_info(0).features & PERFCTR_HAS_PRIVILEGE);
	raw_create(on_cpus(0, RAW_CONFIG(KERNEL_FAULTS)));
	raw_create(on_process(roots, 0, RAW_CONFIG(KERNEL_FAULTS)));
}

TEST(the_capabilities_of_a_user_namespace_count_for_nothing, "")
{
	become_member();
	if (unshare(CLONE_NEWUSER))
		skip("users may not create namespaces");
	assert_refused(RAW_CONFIG(KERNEL_FAULTS), EACCES, PERFCTR_KERNEL_DENIED);
	assert_target_denied(on_cpus(0, RAW_CONFIG(TICKS)));
}

/* It belongs to another ordinary user, so that the test never leaves a setuid root file about. */
static char *setuid_loop(void)
{
	char *path = temp_path("setuid-loop");
	struct statvfs mount;

	need_root();
	RUN_OK("install", "-o", format("%d", TEST_UID + 1), "-m", "4755", workload_path("loop"),
	       path);
	if (statvfs(path, &mount) || mount.f_flag & ST_NOSUID)
		skip("/tmp ignores setuid");
	return path;
}

TEST_LOOP(a_setuid_exec_detaches_and_marks_the_total, "", 2)
{
	char *path = setuid_loop();
	int fd;

	need_pmu();
	become_member();
	fd = raw_create(with_flags(PERFCTR_SET_INHERIT | (_i ? PERFCTR_SET_START_ON_EXEC : 0),
				   RAW_CONFIG(USER_INSTRUCTIONS)));
	if (!_i)
		raw_start(fd);
	RUN_OK(path);
	assert_between(raw_value(fd, 0), 0, _i ? 0 : LOOP);
	ck_assert(raw_read(fd).stamp.marks & PERFCTR_MARK_PARTIAL);
}

TEST(a_privileged_set_follows_a_setuid_exec, "")
{
	char *path = setuid_loop();
	int fd;

	need_direct("way to keep perf from dropping its events at a setuid exec");
	fd = raw_create(with_flags(PERFCTR_SET_INHERIT | PERFCTR_SET_START_ON_EXEC,
				   RAW_CONFIG(USER_INSTRUCTIONS)));
	RUN_OK(path);
	assert_count(raw_value(fd, 0), LOOP_INSTRUCTIONS);
	ck_assert_uint_eq(raw_read(fd).stamp.marks, 0);
}

TEST(a_sets_memory_is_charged_to_the_callers_cgroup, "")
{
	const char *group = "/sys/fs/cgroup/perfctr-test";
	const long sets = 200, least_each = 4096;
	long before;

	need_rig("it changes the machine's cgroups");
	write_file("/sys/fs/cgroup/cgroup.subtree_control", "+memory");
	ck_assert_int_eq(mkdir(group, 0755), 0);
	undo_with(format("rmdir %s", group));
	write_file(format("%s/cgroup.procs", group), "0");
	become_member();
	before = atol(read_file(format("%s/memory.current", group)));
	for (int i = 0; i < sets; i++)
		raw_map_state(raw_open());
	ck_assert_int_ge(atol(read_file(format("%s/memory.current", group))) - before,
			 sets * least_each * 3 / 4);
}

TEST(the_caller_of_configure_decides_and_not_the_opener, "")
{
	struct perfctr_config config = on_cpus(0, RAW_CONFIG(TICKS));
	int opened_by_root = raw_open();

	become_outsider();
	ck_assert_int_eq(raw_ioctl(opened_by_root, PERFCTR_CONFIGURE, &config), -EACCES);
	config = RAW_CONFIG(KERNEL_FAULTS);
	ck_assert_int_eq(raw_ioctl(opened_by_root, PERFCTR_CONFIGURE, &config), -EACCES);
}

static void receive_set(void *argument)
{
	struct perfctr_config config = on_thread(getppid(), 0, RAW_CONFIG(USER_INSTRUCTIONS));
	int fd = *(int *)argument;

	become_user(TEST_UID + 1, false);
	spin(10 * LOOP);
	assert_count(raw_value(fd, 0), LOOP);
	ck_assert_int_eq(raw_ioctl(fd, PERFCTR_CONFIGURE, &config), -EACCES);
	assert_count(raw_value(fd, 0), LOOP);
}

TEST(a_passed_descriptor_gives_its_counts_and_no_other_right, "")
{
	int fd;

	need_root();
	need_pmu();
	fd = RAW_SELF(USER_INSTRUCTIONS);
	raw_count_loop(fd, LOOP);
	run_in_child(receive_set, &fd);
}

static void count_in_namespace(void *outsider)
{
	struct perfctr_config config = RAW_CONFIG(USER_INSTRUCTIONS);
	struct puppet *thread = puppet_thread();
	struct raw_rows rows;
	int fd;

	assert_refused(on_thread(*(pid_t *)outsider, 0, config), ESRCH, PERFCTR_NO_TASK);
	become_member();
	fd = raw_create(on_thread(thread->tid, 0, config));
	raw_start(fd);
	puppet_run(thread, LOOP);
	rows = raw_read_rows(fd, PERFCTR_SPLIT_TARGETS);
	ck_assert_int_eq(rows.row[0].id, 2);
	ck_assert_int_eq(rows.row[0].pid, 1);
	assert_count(rows.value[0].value, LOOP);
}

TEST(ids_are_those_of_the_callers_pid_namespace, "")
{
	pid_t outsider = getpid();

	need_root();
	need_pmu();
	ck_assert_int_eq(unshare(CLONE_NEWPID), 0);
	run_in_child(count_in_namespace, &outsider);
}

static void find_the_holder_hidden(void *as_member)
{
	if (as_member)
		become_member();
	ck_assert_int_eq(assert_refused(RAW_CONFIG(USER_BRANCH_MISSES), ENOSPC, PERFCTR_NO_COUNTER)
				 .detail,
			 -1);
}

TEST(the_holder_of_a_counter_is_hidden_from_other_users_and_namespaces, "")
{
	need_root();
	raw_create(on_cpus(0, copies_of(USER_BRANCHES, general_counters())));
	run_in_child(find_the_holder_hidden, "as a member");
	ck_assert_int_eq(unshare(CLONE_NEWPID), 0);
	run_in_child(find_the_holder_hidden, NULL);
}

TEST(lockdown_forbids_kernel_mode_even_to_root, "lockdown")
{
	const char *path = "/sys/kernel/security/lockdown";

	need_root();
	need_pmu();
	/* Not at boot, which would keep our unsigned module out. Only a reboot undoes it. */
	if (in_rig() && !strcmp(getenv("CK_INCLUDE_TAGS") ?: "", "lockdown"))
		try_write_file(path, "confidentiality");
	if (access(path, R_OK) || !strstr(read_file(path), "[confidentiality]"))
		skip("needs a locked-down kernel, or a guest of its own");
	assert_refused(RAW_CONFIG(ALL_INSTRUCTIONS), EPERM, PERFCTR_LOCKED_DOWN);
	assert_refused(on_cpus(0, RAW_CONFIG(ALL_INSTRUCTIONS)), EPERM, PERFCTR_LOCKED_DOWN);
	assert_module_counts();
}

TEST(no_select_bit_reaches_the_hardware_unless_it_describes_the_event, "cpu")
{
	/* The modes, pin control, interrupt, AnyThread and enable; AMD's guest and host bits. */
	const uint64_t controls = 0x7b0000 | (is_amd() ? 3ULL << 40 : 0);
	struct perfctr_event event = RAW_INSTRUCTIONS;
	int fd;

	need_pmu();
	become_member();
	fd = RAW_SELF(event);
	for (int bit = 16; bit < 64; bit++) {
		struct perfctr_config config = raw_config(&event, 1);

		event.code[0].config = 0xc0 | 1ULL << bit;
		if (!raw_ioctl(fd, PERFCTR_CONFIGURE, &config)) {
			ck_assert_msg(!(controls >> bit & 1), "bit %d is accepted", bit);
			/* A reserved bit would fault here, and the kernel would log it. */
			raw_count_loop(fd, 100);
		} else {
			ck_assert_uint_eq(config.refusal.reason, PERFCTR_RESERVED_BITS);
		}
	}
	event = RAW_INSTRUCTIONS;
	event.code[0].extra = 1;
	assert_refused(RAW_CONFIG(event), EINVAL, PERFCTR_RESERVED_BITS);
}
