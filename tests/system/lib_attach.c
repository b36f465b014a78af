// SPDX-License-Identifier: GPL-2.0
/* A member attaches to a process that it would be allowed to trace. The target notices nothing. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "actors.h"
#include "lib_helpers.h"

#define N 1000000
#define THREADS 20 /* more rows than perfctr_read_table() starts with */
#define SIGNALS 400

static int go[2], ready[2];

static void tell(int ends[2])
{
	if (write(ends[1], "", 1) != 1)
		_exit(EPIPE);
}

static void await(int ends[2])
{
	char byte;

	if (TEMP_FAILURE_RETRY(read(ends[0], &byte, 1)) != 1)
		_exit(EPIPE);
}

/* `body` tells when it is ready, and returns its exit status. */
static pid_t start_target(int (*body)(void))
{
	pid_t child;

	ck_assert(!pipe(go) && !pipe(ready));
	child = fork();
	if (!child)
		_exit(body());
	await(ready);
	return child;
}

static struct perfctr *attach(pid_t pid, const char *events)
{
	return lib_open(events, OPTIONS(.target = PERFCTR_TARGET_PROCESS, .pid = pid));
}

static void *wait_and_spin(void *unused)
{
	await(go);
	spin(N);
	return unused;
}

static int run_threads(void)
{
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, wait_and_spin, NULL);
	tell(ready);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	return 0;
}

TEST(a_member_counts_every_thread_of_its_own_process, "")
{
	struct perfctr_table *table;
	struct perfctr *set;
	pid_t target;

	need_pmu();
	become_member();
	target = start_target(run_threads);
	set = attach(target, "instructions");
	assert_contains(read_file(format("/proc/%d/status", target)), "TracerPid:\t0\n");
	perfctr_start(set);
	for (int i = 0; i < THREADS; i++)
		tell(go);
	ck_assert_int_eq(wait_status(target), 0);

	assert_count_between(lib_first_value(set), THREADS * N, (THREADS + 1) * N);
	ck_assert_int_eq(perfctr_read_table(set, PERFCTR_SPLIT_TARGETS, &table), 0);
	ck_assert_uint_ge(table->nr_rows, THREADS + 1);
}

/* Unlike most calls, epoll_wait() is not restarted after a ptrace stop. */
static int wait_in_epoll(void)
{
	struct epoll_event event = { .events = EPOLLIN };
	int fd = epoll_create1(0);

	epoll_ctl(fd, EPOLL_CTL_ADD, go[0], &event);
	tell(ready);
	return epoll_wait(fd, &event, 1, -1) < 0 ? errno : 0;
}

TEST(an_attach_does_not_interrupt_a_blocking_call, "")
{
	pid_t target;

	become_member();
	target = start_target(wait_in_epoll);
	for (int i = 0; i < 5; i++)
		perfctr_close(attach(target, "task-clock"));
	tell(go);
	ck_assert_int_eq(wait_status(target), 0);
}

static void send_ignored_signals(void *target)
{
	for (;; sched_yield())
		kill(*(pid_t *)target, SIGWINCH);
}

/* The kernel drops an ignored signal at once, unless its target is traced. */
TEST(a_signal_that_the_target_ignores_stays_ignored_during_an_attach, "")
{
	pid_t target, sender;

	become_member();
	target = start_target(wait_in_epoll);
	sender = fork_call(send_ignored_signals, &target);
	for (int i = 0; i < 10; i++)
		perfctr_close(attach(target, "task-clock"));
	kill(sender, SIGKILL);
	tell(go);
	ck_assert_int_eq(wait_status(target), 0);
}

static void attach_often(void *target)
{
	for (int i = 0; i < 10; i++)
		perfctr_close(attach(*(pid_t *)target, "task-clock"));
}

TEST(two_attaches_at_once_do_not_refuse_each_other, "")
{
	pid_t target, rival;

	become_member();
	target = start_target(wait_in_epoll);
	rival = fork_call(attach_often, &target);
	attach_often(&target);
	ck_assert_int_eq(wait_status(rival), 0);
}

static void trace(void *target)
{
	ck_assert_int_eq(ptrace(PTRACE_SEIZE, *(pid_t *)target, 0, 0), 0);
}

static void assert_member_counts_process(pid_t pid, struct puppet *thread)
{
	struct perfctr *set = attach(pid, "instructions");

	perfctr_start(set);
	puppet_run(thread, N);
	assert_count(lib_first_value(set), N);
}

TEST(a_process_that_a_debugger_traces_can_be_attached, "")
{
	struct puppet *target;

	need_pmu();
	become_member();
	target = puppet_process();
	puppet_call(puppet_process(), trace, &target->tid);
	assert_member_counts_process(target->tid, target);
}

TEST(a_member_counts_a_process_whose_first_thread_has_exited, "")
{
	struct puppet *thread = new_puppets(2);

	need_pmu();
	become_member();
	start_puppet_process(&thread[0]);
	puppet_call(&thread[0], start_puppet_thread, &thread[1]);
	puppet_exit(&thread[0]);
	assert_member_counts_process(thread[0].tid, &thread[1]);
}

TEST(a_stopped_target_stays_stopped, "")
{
	pid_t target;

	become_member();
	target = start_target(wait_in_epoll);
	kill(target, SIGSTOP);
	ck_assert_int_eq(waitpid(target, NULL, WUNTRACED), target);
	attach(target, "task-clock");
	tell(go);
	usleep(100000);
	assert_contains(read_file(format("/proc/%d/status", target)), "T (stopped)");
	kill(target, SIGKILL);
}

struct tally {
	atomic_uint sent, handled;
	atomic_bool done;
};

static struct tally *signals;

static void count_signal(int unused __attribute__((unused)))
{
	signals->handled++;
}

/* Signals itself without a pause, so that a signal arrives during every attach. */
static int take_signals(void)
{
	signal(SIGRTMIN, count_signal);
	tell(ready);
	for (; !signals->done || signals->sent < SIGNALS; signals->sent++)
		raise(SIGRTMIN);
	return 0;
}

TEST(an_attach_loses_none_of_the_targets_signals, "")
{
	pid_t target;

	become_member();
	signals = mmap(NULL, sizeof(*signals), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
		       -1, 0);
	target = start_target(take_signals);
	for (int i = 0; i < 10; i++)
		perfctr_close(attach(target, "task-clock"));
	signals->done = true;
	ck_assert_int_eq(wait_status(target), 0);
	ck_assert_uint_eq(signals->handled, signals->sent);
}

TEST(a_member_is_told_that_another_users_process_is_out_of_reach, "")
{
	struct perfctr_error error;
	pid_t roots = getppid();

	become_member();
	ck_assert_ptr_null(perfctr_open("task-clock",
					OPTIONS(.target = PERFCTR_TARGET_PROCESS, .pid = roots),
					&error));
	ck_assert_int_eq(error.code, EACCES);
	ck_assert_int_eq(error.refusal.reason, PERFCTR_TARGET_DENIED);
	assert_contains(error.message, format("no permission to count task %d", roots));
}
