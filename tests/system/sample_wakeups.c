// SPDX-License-Identifier: GPL-2.0
/* How a program learns of samples: poll, and the overflow signal. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "probes.h"
#include "sampler.h"

#define SAMPLE_SIZE 56 /* with BASIC_FIELDS */

static int poll_set(int fd, int timeout_ms)
{
	struct pollfd polled = { .fd = fd, .events = POLLIN };

	poll(&polled, 1, timeout_ms);
	return polled.revents;
}

TEST_LOOP(poll_reports_a_ring_from_its_watermark_until_it_is_read, "", 2)
{
	struct perfctr_config config = SAMPLING(every(PERIOD, USER_INSTRUCTIONS));
	uint64_t enough = _i ? 10 : PAGE / 2 / SAMPLE_SIZE + 1;
	struct sampler sampler;

	need_pmu();
	config.watermark = _i ? enough * SAMPLE_SIZE : 0;
	sampler = sampler_open(config, 1);
	raw_count_loop(sampler.fd, enough * PERIOD - PERIOD / 2);
	ck_assert_int_eq(poll_set(sampler.fd, 0), 0);
	raw_count_loop(sampler.fd, PERIOD);
	ck_assert_int_eq(poll_set(sampler.fd, 0), POLLIN);
	ck_assert_int_eq(poll_set(sampler.fd, 0), POLLIN);
	sampler_drain(&sampler);
	ck_assert_int_eq(poll_set(sampler.fd, 0), 0);
}

static void spin_in_bursts(void)
{
	for (int i = 0; i < 5; i++) {
		spin_here(12 * PERIOD);
		raise(SIGSTOP);
	}
}

TEST(a_sleeping_reader_wakes_at_each_watermark_and_at_the_exit, "cpu")
{
	struct perfctr_config config = SAMPLING(every(PERIOD, USER_INSTRUCTIONS));
	struct sampler sampler;

	need_pmu();
	need_root();
	config.target = PERFCTR_TARGET_THREAD;
	config.pid = fork_waiting(spin_in_bursts);
	config.watermark = 10 * SAMPLE_SIZE;
	sampler = sampler_open(config, 1);
	raw_start(sampler.fd);
	for (int i = 0; i < 5; i++) {
		kill(config.pid, SIGCONT);
		ck_assert_int_eq(poll_set(sampler.fd, -1), POLLIN);
		waitpid(config.pid, NULL, WUNTRACED);
		sampler_drain(&sampler);
	}
	kill(config.pid, SIGCONT);
	ck_assert_int_eq(poll_set(sampler.fd, -1), POLLHUP);
	assert_between(sampler.nr_samples, 59, 61);
}

static volatile sig_atomic_t signals, code, event, rearm_fd;

static void on_overflow(int signal __attribute__((unused)), siginfo_t *info,
			void *context __attribute__((unused)))
{
	signals++;
	code = info->si_code;
	event = info->si_int;
	if (rearm_fd)
		ioctl(rearm_fd, PERFCTR_REARM);
}

static int open_signalling(struct perfctr_event overflowing)
{
	struct perfctr_config config = RAW_CONFIG(SOFTWARE_EVENT(PERFCTR_CONTEXT_SWITCHES),
						  flagged(PERFCTR_EVENT_SIGNAL, overflowing));
	struct sigaction action = { .sa_sigaction = on_overflow, .sa_flags = SA_SIGINFO };

	sigaction(SIGRTMIN, &action, NULL);
	config.signal = SIGRTMIN;
	return raw_create(config);
}

TEST(an_overflow_sends_one_signal_until_the_set_is_rearmed, "cpu")
{
	int fd;

	need_pmu();
	fd = open_signalling(every(10 * PERIOD, USER_INSTRUCTIONS));
	raw_start(fd);
	spin_here(55 * PERIOD);
	ck_assert_int_eq(signals, 1);
	ck_assert_int_eq(code, SI_QUEUE);
	ck_assert_int_eq(event, 1);

	rearm_fd = fd;
	ck_assert_int_eq(raw_ioctl(fd, PERFCTR_REARM, NULL), 0);
	spin_here(200 * PERIOD);
	raw_stop(fd);
	ck_assert_int_eq(signals, 21);
}

static volatile sig_atomic_t signals_of[3];

static void on_any_overflow(int signal, siginfo_t *info, void *context)
{
	signals_of[info->si_int]++;
	on_overflow(signal, info, context);
}

/* The second event overflows with every other overflow of the first, and the third with each. */
static int open_coinciding(void)
{
	struct perfctr_event event = flagged(PERFCTR_EVENT_SIGNAL, USER_INSTRUCTIONS);
	struct perfctr_config config = RAW_CONFIG(every(10 * PERIOD, event),
						  every(20 * PERIOD, event),
						  every(10 * PERIOD, event));
	struct sigaction action = { .sa_sigaction = on_any_overflow, .sa_flags = SA_SIGINFO };

	need_pmu();
	sigaction(SIGRTMIN, &action, NULL);
	config.signal = SIGRTMIN;
	return raw_create(config);
}

TEST(overflows_that_come_together_each_get_their_signal, "cpu")
{
	if (general_counters() < 3)
		skip("needs three counters");
	rearm_fd = open_coinciding();
	raw_count_loop(rearm_fd, 105 * PERIOD);
	ck_assert_int_eq(signals_of[0], 10);
	ck_assert_int_eq(signals_of[1], 5);
	ck_assert_int_eq(signals_of[2], 10);
}

static void rearm_and_await_signals(int fd, int expected)
{
	int patience = 500;

	ck_assert_int_eq(raw_ioctl(fd, PERFCTR_REARM, NULL), 0);
	do {
		usleep(10000);
	} while (signals < expected && --patience);
	ck_assert_int_eq(signals, expected);
}

TEST(each_rearm_sends_one_waiting_signal_and_a_reset_drops_them, "")
{
	int fd = open_coinciding();

	raw_count_loop(fd, 25 * PERIOD);
	ck_assert_int_eq(signals, 1);
	rearm_and_await_signals(fd, 2);
	rearm_and_await_signals(fd, 3);
	rearm_and_await_signals(fd, 3);
	ck_assert(signals_of[0] == 1 && signals_of[1] == 1 && signals_of[2] == 1);

	raw_count_loop(fd, 20 * PERIOD);
	raw_reset(fd);
	rearm_and_await_signals(fd, 4);
}

TEST(a_clock_sends_signals_too, "")
{
	rearm_fd = open_signalling(
		every(5000000,
		      RAW_EVENT(PERFCTR_TYPE_SOFTWARE, PERFCTR_TASK_CLOCK, PERFCTR_EVENT_USER)));
	raw_start(rearm_fd);
	spin_for_ms(200);
	raw_stop(rearm_fd);
	assert_between(signals, 3, 50);
}

TEST(an_exec_ends_the_signals, "")
{
	pid_t child;

	need_pmu();
	child = fork();
	if (!child) {
		const char *loop = workload_path("loop");
		int fd = open_signalling(every(10 * PERIOD, USER_INSTRUCTIONS));

		/* A copy survives the exec, after which the signal would be fatal. */
		raw_start(dup(fd));
		execl(loop, loop, NULL);
		_exit(1);
	}
	ck_assert_int_eq(wait_status(child), 0);
}

TEST(a_signal_is_refused_for_any_target_but_the_calling_thread, "")
{
	struct perfctr_config config =
		RAW_CONFIG(every(1000000, RAW_EVENT(PERFCTR_TYPE_SOFTWARE, PERFCTR_TASK_CLOCK,
						    PERFCTR_EVENT_USER | PERFCTR_EVENT_SIGNAL)));

	need_root();
	config.signal = SIGUSR1;
	config.flags = PERFCTR_SET_INHERIT;
	assert_refused(config, EINVAL, PERFCTR_BAD_REQUEST);
	config.flags = 0;
	config.target = PERFCTR_TARGET_CPUS;
	assert_refused(config, EINVAL, PERFCTR_BAD_REQUEST);
	config.target = PERFCTR_TARGET_SELF;
	config.signal = SIGRTMAX + 1;
	assert_refused(config, EINVAL, PERFCTR_BAD_REQUEST);
}
