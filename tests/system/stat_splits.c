// SPDX-License-Identifier: GPL-2.0
/* However `perfctr stat` splits a threaded process's work, each instruction is counted once. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "stat_helpers.h"

#define EVENT "instructions:u"
#define N 10000000
#define SLACK (N / 20) /* libc's part in waking, creating threads and exiting */

/* The target reads an order from one FIFO, and answers on the other when it is done. */
static int orders, answers;

static void send_byte(int fd, char byte)
{
	if (write(fd, &byte, 1) != 1)
		_exit(EXIT_FAILURE);
}

static char receive_byte(int fd)
{
	char byte;

	if (read(fd, &byte, 1) != 1)
		_exit(EXIT_FAILURE);
	return byte;
}

/* Forks a process whose second thread runs `body`. Its first thread sleeps, or exits. */
static pid_t start_target(void *(*body)(void *), bool first_thread_exits)
{
	pthread_t thread;
	pid_t pid;

	need_pmu();
	become_member();
	orders = stat_open_fifo("orders");
	answers = stat_open_fifo("answers");
	pid = fork();
	if (pid) {
		receive_byte(answers);
		return pid;
	}
	pthread_create(&thread, NULL, body, NULL);
	if (first_thread_exits)
		syscall(SYS_exit, 0);
	for (;;)
		pause();
}

/* Sleeps through some intervals, so that they see the thread before it exits. */
static void *work_and_linger(void *unused)
{
	spin(N);
	usleep(50000);
	return unused;
}

/* For each order, runs N instructions itself and N in a thread that then exits. */
static void *serve_orders(void *unused)
{
	pthread_t helper;

	for (;;) {
		send_byte(answers, '\n');
		receive_byte(orders);
		pthread_create(&helper, NULL, work_and_linger, NULL);
		spin(N);
		pthread_join(helper, NULL);
	}
	return unused;
}

static void *work_and_sleep(void *unused)
{
	spin(N);
	send_byte(answers, '\n');
	for (;;)
		pause();
	return unused;
}

/* For each order, starts a thread that runs N instructions and stays. */
static void *start_lasting_threads(void *unused)
{
	pthread_t helper;

	send_byte(answers, '\n');
	for (;;) {
		receive_byte(orders);
		pthread_create(&helper, NULL, work_and_sleep, NULL);
	}
	return unused;
}

/* Counts the targets while a command gives one order and waits for the answer. */
static char *count_an_order(const char *options, const char *targets)
{
	char *script = format("echo >%s; read answer <%s", temp_path("orders"),
			      temp_path("answers"));

	return RUN_OK("sh", "-c",
		      format("exec \"$0\" stat -x, %s -p %s sh -c \"$1\"", options, targets),
		      tool_path(), script)
		.err;
}

#define assert_near(actual, expected) assert_count_between(actual, expected, (expected) + SLACK)

static void assert_split_adds_up(const char *split)
{
	char *pid = format("%d", start_target(serve_orders, false));

	assert_near(stat_sum(count_an_order(format("-e " EVENT " %s", split), pid), EVENT), 2 * N);
}

static const char *const splits[] = {
	"--per-thread",
	"--per-thread -I 10",
	"--per-thread -r 2",
	"--per-core-type -r 2",
};

TEST_LOOP(every_split_adds_up_to_the_total, "", ARRAY_SIZE(splits))
{
	assert_split_adds_up(splits[_i]);
}

TEST(the_intervals_of_all_core_types_add_up_to_the_total, "cpu")
{
	assert_split_adds_up("--per-core-type -I 10");
}

TEST(threads_that_exist_in_some_runs_alone_add_up_to_the_mean, "")
{
	char *pid = format("%d", start_target(start_lasting_threads, false));

	assert_near(stat_sum(count_an_order("-e " EVENT " --per-thread -r 3", pid), EVENT), N);
}

TEST(threads_that_exist_in_some_passes_alone_add_up_in_each, "")
{
	char *pid = format("%d", start_target(start_lasting_threads, false));
	char *csv = count_an_order(format("--per-thread --passes -e %s", stat_many_events(0, 12)),
				   pid);

	assert_near(stat_sum(csv, "i0"), N);
	assert_near(stat_sum(csv, "i11"), N);
}

static void *work_and_exec(void *unused)
{
	char *program = workload_path("loop");

	send_byte(answers, '\n');
	receive_byte(orders);
	work_and_linger(NULL);
	execl(program, program, NULL);
	return unused;
}

TEST(a_thread_that_calls_exec_is_counted_once_in_the_intervals, "")
{
	char *pid = format("%d", start_target(work_and_exec, false));
	struct command run =
		stat_start(STAT_ARGV("-e", EVENT, "--per-thread", "-I", "10", "-p", pid));

	send_byte(orders, '\n');
	finish_command(&run);
	assert_near(stat_sum(assert_status(run, 0).err, EVENT), N + LOOP_INSTRUCTIONS);
}

TEST(a_process_named_with_its_threads_is_counted_once, "")
{
	pid_t pid = start_target(serve_orders, false);

	assert_near(stat_sum(count_an_order("-e " EVENT, format("\"$(ls /proc/%d/task)\"", pid)),
			     EVENT),
		    2 * N);
}

TEST(a_process_whose_first_thread_has_exited_is_counted, "")
{
	pid_t pid = start_target(serve_orders, true);

	while (!strstr(read_file(format("/proc/%d/status", pid)), "zombie"))
		usleep(1000);
	assert_near(stat_sum(count_an_order("-e " EVENT, format("%d", pid)), EVENT), 2 * N);
}

TEST(estimates_by_core_type_show_their_share_of_the_time, "")
{
	char *csv;

	need_pmu();
	pin_to_cpu(0);
	csv = STAT_CSV("--multiplex", "--per-core-type", "-e", stat_many_events(0, 12),
		       workload_path("loop_long"));
	assert_between(atoi(stat_field(csv, "i11", STAT_PERCENT)), 1, 99);
}
