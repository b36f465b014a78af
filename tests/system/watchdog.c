// SPDX-License-Identifier: GPL-2.0
/* An idle module changes nothing: the NMI watchdog is paused only around a lease. */
#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <signal.h>
#include <unistd.h>

#include "actors.h"
#include "probes.h"

#define FAIR_SERVER "/sys/kernel/debug/sched/fair_server/cpu1/runtime"
#define PAST_THE_RESTORE 4 /* seconds; the module waits three after the last close */

static void start_with_watchdog(bool on)
{
	need_direct("lease, and never pauses the watchdog");
	set_setting(LEASE_PARAMETER, "pause");
	set_watchdog(on);
}

static void assert_watchdog_comes_back(void)
{
	ck_assert(await_end_of_pause());
	assert_watchdog_has_a_counter();
}

static void need_reload(void)
{
	if (RUN("modinfo", "-n", "perfctr").status)
		skip("modprobe could not load the module again");
	undo_with("test -e /sys/module/perfctr || { " LOAD_MODULE "; }");
}

TEST(loading_the_module_and_counting_software_events_leave_it_running, "")
{
	start_with_watchdog(true);
	need_reload();
	RUN_OK("sh", "-c", "rmmod perfctr && " LOAD_MODULE);
	raw_start(RAW_SELF(TICKS, SOFTWARE_EVENT(PERFCTR_PAGE_FAULTS)));
	raw_info(0);
	assert_watchdog_has_a_counter();
}

TEST(it_is_paused_from_the_first_set_until_soon_after_the_last, "cpu")
{
	int first, second;

	start_with_watchdog(true);
	first = RAW_SELF(USER_INSTRUCTIONS);
	second = RAW_SELF(USER_BRANCHES);
	ck_assert(!raw_is_shared(first) && !watchdog_is_on() && watchdog_is_paused());
	raw_count_loop(first, LOOP);
	assert_count(raw_value(first, 0), LOOP);
	close(first);
	ck_assert(!watchdog_is_on());
	close(second);
	assert_watchdog_comes_back();
}

TEST(a_lease_that_follows_another_closely_keeps_it_paused, "slow")
{
	int fd;

	start_with_watchdog(true);
	assert_module_counts();
	fd = RAW_SELF(USER_INSTRUCTIONS);
	sleep(PAST_THE_RESTORE);
	ck_assert(!raw_is_shared(fd) && !watchdog_is_on());
	close(fd);
	assert_watchdog_comes_back();
}

static void count_as_a_member(void *unused __attribute__((unused)))
{
	become_member();
	raw_start(raw_create(direct(RAW_CONFIG(USER_INSTRUCTIONS))));
}

TEST(it_comes_back_after_a_members_program_is_killed, "")
{
	struct puppet *client;

	start_with_watchdog(true);
	client = puppet_process();
	puppet_call(client, count_as_a_member, NULL);
	ck_assert(!watchdog_is_on());
	puppet_kill(client);
	assert_watchdog_comes_back();
}

TEST(it_is_back_when_rmmod_returns, "")
{
	start_with_watchdog(true);
	need_reload();
	close(raw_create(direct(RAW_CONFIG(USER_INSTRUCTIONS))));
	ck_assert_int_eq(syscall(SYS_delete_module, "perfctr", 0), 0);
	ck_assert(watchdog_is_on());
	RUN_OK("sh", "-c", LOAD_MODULE);
	assert_watchdog_has_a_counter();
}

TEST(one_that_was_off_stays_off, "")
{
	start_with_watchdog(false);
	need_reload();
	assert_module_counts();
	sleep(PAST_THE_RESTORE);
	ck_assert(!watchdog_is_on());
	assert_module_counts();
	RUN_OK("rmmod", "perfctr");
	ck_assert(!watchdog_is_on());
}

/* Before the lease it was off, or on and then paused. */
TEST_LOOP(one_that_is_switched_on_during_a_lease_works_after_it, "", 2)
{
	int fd;

	start_with_watchdog(_i);
	fd = raw_create(direct(RAW_CONFIG(USER_INSTRUCTIONS)));
	set_watchdog(true);
	close(fd);

	/* Nothing shows when the restart is over, and asking for the lease would put it off. */
	sleep(PAST_THE_RESTORE);
	assert_watchdog_comes_back();
}

TEST(it_keeps_running_when_perf_has_another_user, "")
{
	int fd;

	start_with_watchdog(true);
	/* For so long, the module remembers that a pause was in vain. */
	undo_with("sleep 3");
	ck_assert_int_ge(perf_open(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, true), 0);
	fd = RAW_SELF(USER_INSTRUCTIONS);
	ck_assert(raw_is_shared(fd));
	ck_assert(await_end_of_pause() && watchdog_is_on());
	raw_count_loop(fd, LOOP);
	assert_count(raw_value(fd, 0), LOOP);
}

TEST_LOOP(lease_idle_and_lease_never_count_beside_it, "cpu", 2)
{
	int fd;

	need_pmu();
	set_setting(LEASE_PARAMETER, _i ? "never" : "idle");
	set_watchdog(true);
	fd = RAW_SELF(USER_INSTRUCTIONS);
	ck_assert(raw_is_shared(fd) && watchdog_is_on());
	raw_count_loop(fd, LOOP);
	assert_count(raw_value(fd, 0), LOOP);
	close(fd);
	assert_watchdog_has_a_counter();
}

static void occupy_second_cpu(void *running)
{
	pin_to_cpu(1);
	ck_assert_int_eq(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 50 }), 0);
	for (*(volatile bool *)running = true;;)
		__builtin_ia32_pause();
}

/* The pause waits for an ordinary worker on every CPU. The task here outlives the open. */
TEST(a_busy_real_time_task_does_not_hang_an_open, "")
{
	volatile bool *running = shared_memory(sizeof(*running));
	pid_t hog;
	int fd;

	need_rig("it takes a CPU away from everything else");
	need_cpus(2);
	if (kernel_is_realtime())
		skip("with PREEMPT_RT the task starves RCU, and the kernel itself stalls");
	start_with_watchdog(true);
	set_setting("/proc/sys/kernel/sched_rt_runtime_us", "-1");
	if (!access(FAIR_SERVER, F_OK))
		set_setting(FAIR_SERVER, "0");
	pin_to_cpu(0);
	hog = fork_call(occupy_second_cpu, (void *)running);
	while (!*running)
		usleep(1000);

	fd = RAW_SELF(USER_INSTRUCTIONS);
	raw_count_loop(fd, LOOP);
	assert_count(raw_value(fd, 0), LOOP);
	kill(hog, SIGKILL);
	ck_assert_int_eq(wait_status(hog), 128 + SIGKILL);
	close(fd);

	/* A pause that the open gave up on may only begin now. */
	sleep(1);
	assert_watchdog_comes_back();
}
