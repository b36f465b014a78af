// SPDX-License-Identifier: GPL-2.0
/* A user who is held up inside the module holds up nobody else. */
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "actors.h"
#include "probes.h"

#define GROUP "/sys/fs/cgroup/perfctr-stall"
#define THREADS 100
#define TRIES 3

struct throttled_user {
	volatile bool ready, may_attach;
	volatile unsigned int attaches;
};

static void *sleep_for_good(void *unused)
{
	pause();
	return unused;
}

/* Each attach allocates about a megabyte, which far above memory.high takes many seconds. */
static void keep_attaching(void *argument)
{
	struct perfctr_config config = on_process(getpid(), 0,
						  copies_of(TICKS, PERFCTR_MAX_EVENTS));
	struct throttled_user *user = argument;
	pthread_t thread;

	write_file(GROUP "/cgroup.procs", "0");
	become_member();
	for (int i = 0; i < THREADS; i++)
		ck_assert_int_eq(pthread_create(&thread, NULL, sleep_for_good, NULL), 0);
	for (user->ready = true; !user->may_attach;)
		usleep(1000);
	for (;; user->attaches++)
		close(raw_create(config));
}

static void attach_as_another_member(void *unused __attribute__((unused)))
{
	become_user(TEST_UID + 1, true);
	close(raw_create(on_process(getpid(), 0, RAW_CONFIG(TICKS))));
}

static void await_throttle_inside_the_module(pid_t pid)
{
	for (;; usleep(10000)) {
		char *stack = read_file(format("/proc/%d/stack", pid));

		if (strstr(stack, "over_high") && strstr(stack, "[perfctr]"))
			return;
	}
}

/*
 * No time is measured. Whoever waits for the throttled user's attach can finish only after it, and
 * so never within one attach. A slow host can have the same effect, but not on every try.
 */
TEST(others_open_and_close_sets_while_memory_high_throttles_an_attach, "")
{
	struct throttled_user *user = shared_memory(sizeof(*user));
	bool overtook = false;
	pid_t pid;

	need_rig("it changes the machine's cgroups");
	need_pmu();
	if (access("/proc/self/stack", R_OK))
		skip("the kernel doesn't show where a task sleeps");
	write_file("/sys/fs/cgroup/cgroup.subtree_control", "+memory");
	ck_assert_int_eq(mkdir(GROUP, 0755), 0);
	undo_with("rmdir " GROUP);
	pid = fork_call(keep_attaching, user);
	while (!user->ready)
		usleep(1000);
	write_file(GROUP "/memory.high", "1M");
	user->may_attach = true;

	for (int tries = 0; tries < TRIES && !overtook; tries++) {
		unsigned int attaches;

		await_throttle_inside_the_module(pid);
		attaches = user->attaches;
		assert_module_counts();
		run_in_child(attach_as_another_member, NULL);
		await_throttle_inside_the_module(pid);
		overtook = user->attaches == attaches;
	}
	kill(pid, SIGKILL);
	wait_status(pid);
	ck_assert_msg(overtook, "the others waited for the throttled attach");
}
