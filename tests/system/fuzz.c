// SPDX-License-Identifier: GPL-2.0
/* Damaged requests and failing allocations. The rig fails the run on any kernel report. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "actors.h"
#include "chaos.h"
#include "probes.h"

#define FAIL_NTH "/proc/thread-self/fail-nth"

static void fuzz(unsigned long calls)
{
	struct chaos *chaos = chaos_new(20, 1);

	need_root();
	need_pmu();
	for (int i = 0; i < 2; i++)
		chaos_start_worker(chaos, i);
	for (int turn = 0; chaos->calls < calls; turn++) {
		unsigned long end_of_turn = chaos->calls + 500;

		for (int waits = 0; chaos->calls < end_of_turn && waits < 500; waits++)
			usleep(20000);
		chaos_kill_worker(chaos, turn % 2);
		chaos_start_worker(chaos, turn % 2);
	}
	for (int i = 0; i < 2; i++)
		chaos_kill_worker(chaos, i);
	printf("fuzzed %lu calls: %lu sets, %lu records\n", chaos->calls, chaos->configured,
	       chaos->records);
	ck_assert_uint_gt(chaos->configured, calls / 200);
	assert_module_counts();
}

TEST(damaged_calls_leave_the_module_counting, "cpu")
{
	fuzz(2000);
}

TEST(many_damaged_calls_leave_the_module_counting_and_leak_nothing, "slow")
{
	fuzz(strtoul(getenv("PERFCTR_TEST_CALLS") ?: "10000", NULL, 0));
	assert_no_kernel_leak();
}

static void make_allocations_failable(void)
{
	if (access(FAIL_NTH, W_OK))
		skip("the kernel has no fault injection");
	need_root();
	set_setting("/sys/kernel/debug/failslab/verbose", "0");
	set_setting("/sys/kernel/debug/failslab/ignore-gfp-wait", "N");
	set_setting("/sys/kernel/debug/fail_page_alloc/verbose", "0");
	set_setting("/sys/kernel/debug/fail_page_alloc/ignore-gfp-wait", "N");
	set_setting("/sys/kernel/debug/fail_page_alloc/min-order", "0");
	set_setting("/sys/kernel/debug/fail_usercopy/verbose", "0");
}

/* Fails the first allocation or copy of `step`, then the second, and so on. Returns how many. */
static int fail_each(void (*step)(void *), void *argument)
{
	int control = open(FAIL_NTH, O_RDWR);

	for (int nth = 1;; nth++) {
		char text[16] = "";

		dprintf(control, "%d", nth);
		step(argument);

		/* This read may be the one to fail, which also says that the step was too short. */
		if (pread(control, text, sizeof(text) - 1, 0) < 0 || atoi(text)) {
			dprintf(control, "0");
			close(control);
			return nth - 1;
		}
	}
}

static int unexpected_error;

static bool succeeds(long result)
{
	if (result == -1 && errno != ENOMEM && errno != EFAULT)
		unexpected_error = errno;
	return result != -1;
}

static void use_a_set(void *argument)
{
	struct perfctr_config config = *(struct perfctr_config *)argument;
	static struct perfctr_value values[64 * 8];
	static struct perfctr_row row[64];
	struct perfctr_rows rows = {
		.size = sizeof(rows),
		.split = PERFCTR_SPLIT_TARGETS,
		.rows = (uintptr_t)row,
		.values = (uintptr_t)values,
		.row_size = sizeof(*row),
		.value_size = sizeof(*values),
		.nr_rows = ARRAY_SIZE(row),
	};
	struct perfctr_rings rings = { .size = sizeof(rings), .pages = 1 };
	int fd = open(PERFCTR_DEVICE, O_RDWR);
	struct perfctr_snapshot snapshot;

	if (!succeeds(fd))
		return;
	if (succeeds(ioctl(fd, PERFCTR_CONFIGURE, &config))) {
		size_t size = getpagesize() * (config.nr_rings ? 2 : 1);
		void *map;

		if (config.nr_rings > 1)
			succeeds(ioctl(fd, PERFCTR_MAKE_RINGS, &rings));
		map = mmap(NULL, size, PROT_READ, MAP_SHARED, fd,
			   config.nr_rings ? PERFCTR_RING_OFFSET(0) : 0);
		succeeds(ioctl(fd, PERFCTR_START));
		succeeds(ioctl(fd, PERFCTR_COUNTS_CALLER));
		succeeds(ioctl(fd, PERFCTR_READ, &snapshot));
		succeeds(ioctl(fd, PERFCTR_READ_ROWS, &rows));
		succeeds(ioctl(fd, PERFCTR_DETACH));
		if (succeeds((long)map) && munmap(map, size))
			munmap(map, size); /* the failure was in the kernel's own teardown */
	}
	close(fd);
}

TEST_LOOP(each_failed_allocation_gives_an_error_and_leaks_nothing, "", 4)
{
	struct perfctr_event events[6] = { USER_BRANCHES, USER_BRANCHES, USER_BRANCHES,
					   USER_BRANCHES, USER_BRANCHES, USER_BRANCHES };
	struct perfctr_config config = raw_config(events, 1);

	need_pmu();
	make_allocations_failable();
	/* The kernel can't remove a kprobe while its allocations are made to fail, so keep ours on. */
	if (in_shared_mode())
		raw_create(on_process(puppet_process()->tid, 0, RAW_CONFIG(USER_INSTRUCTIONS)));
	if (_i == 1) {
		config = on_cpus(1, with_flags(PERFCTR_SET_MULTIPLEX, raw_config(events, 6)));
	} else if (_i == 2) {
		struct perfctr_config holder = RAW_CONFIG(SOFTWARE_EVENT(PERFCTR_TASK_CLOCK));

		/* The same for the kprobe on mappings. */
		holder.records = PERFCTR_RECORD_CODE_MAPS;
		raw_create(on_process(puppet_process()->tid, 0, holder));
		config = on_process(puppet_process()->tid, PERFCTR_SET_INHERIT, config);
		config.records = PERFCTR_RECORD_TASKS | PERFCTR_RECORD_CODE_MAPS |
				 PERFCTR_RECORD_WAKE_AT_CODE;
	} else if (_i == 3) {
		events[0].period = LOOP;
		config.sample_type = PERFCTR_SAMPLE_IP;
	}
	ck_assert_int_ge(fail_each(use_a_set, &config), 8);
	ck_assert_int_eq(unexpected_error, 0);
	ck_assert(!(raw_info(0).features & PERFCTR_HAS_LEASE));
	assert_module_counts();
	if (_i == 3)
		assert_no_kernel_leak();
}

static unsigned int children_run;

/* With no copy of the address space, a fork has few allocations before ours. */
static void run_a_child(void *unused __attribute__((unused)))
{
	pid_t child = vfork();

	if (!child) {
		spin(10 * LOOP);
		_exit(0);
	}
	if (child > 0 && waitpid(child, NULL, 0) == child)
		children_run++;
}

TEST(a_child_that_memory_was_short_for_makes_the_totals_partial, "")
{
	bool lost_a_child = false;
	int fd;

	need_pmu();
	make_allocations_failable();
	fd = raw_create(with_flags(PERFCTR_SET_INHERIT, RAW_CONFIG(USER_INSTRUCTIONS)));

	/* The kernel's allocations differ in number from fork to fork, so a sweep can pass over ours. */
	for (int sweep = 0; sweep < 10 && !lost_a_child; sweep++) {
		children_run = 0;
		raw_reset(fd);
		raw_start(fd);
		fail_each(run_a_child, NULL);
		raw_stop(fd);
		lost_a_child = raw_value(fd, 0) / (10 * LOOP) < children_run;
		ck_assert_uint_eq(raw_read(fd).stamp.marks,
				  lost_a_child ? PERFCTR_MARK_PARTIAL : 0);
	}
	ck_assert(lost_a_child);
}
