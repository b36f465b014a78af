// SPDX-License-Identifier: GPL-2.0
/* Sets on tasks that were already running. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "actors.h"
#include "loops.h"
#include "probes.h"

#define THREADS 4

static struct puppet *threaded_process(void)
{
	struct puppet *threads = new_puppets(THREADS + 1);

	need_root();
	need_pmu();
	start_puppet_process(&threads[0]);
	for (int i = 1; i < THREADS; i++)
		puppet_call(&threads[0], start_puppet_thread, &threads[i]);
	return threads;
}

static void run_threads(struct puppet *threads, int count)
{
	for (int i = 0; i < count; i++)
		puppet_run(&threads[i], LOOP << i);
}

static int count_process(pid_t pid)
{
	return raw_create(on_process(pid, 0, RAW_CONFIG(USER_INSTRUCTIONS)));
}

TEST(a_thread_target_leaves_out_its_siblings, "")
{
	struct puppet *threads = threaded_process();
	int fd = raw_create(on_thread(threads[2].tid, 0, RAW_CONFIG(USER_INSTRUCTIONS)));

	raw_start(fd);
	run_threads(threads, THREADS);
	assert_count(raw_value(fd, 0), LOOP << 2);
}

TEST(a_process_target_has_a_row_for_each_thread, "cpu")
{
	struct puppet *threads = threaded_process();
	int fd = count_process(threads[0].tid);
	struct raw_rows rows;

	raw_start(fd);
	run_threads(threads, THREADS);
	raw_stop(fd);
	puppet_exit(&threads[1]);
	assert_count(raw_value(fd, 0), ((1 << THREADS) - 1) * LOOP);

	rows = raw_read_rows(fd, PERFCTR_SPLIT_TARGETS);
	assert_between(rows.nr_rows, THREADS, THREADS + 1);
	for (int i = 0; i < THREADS; i++) {
		unsigned int row = row_of(rows, threads[i].tid);

		ck_assert_int_eq(rows.row[row].pid, threads[0].tid);
		ck_assert_uint_eq(rows.row[row].flags, i == 1 ? PERFCTR_ROW_GONE : 0);
		assert_count(rows.value[row].value, LOOP << i);
	}
}

TEST_LOOP(a_process_target_takes_in_new_threads_but_not_children, "", 2)
{
	struct puppet *threads = threaded_process();
	int fd = count_process(threads[0].tid);

	puppet_call(&threads[1], _i ? start_puppet_process : start_puppet_thread,
		    &threads[THREADS]);
	raw_start(fd);
	puppet_run(&threads[THREADS], LOOP);
	assert_count(raw_value(fd, 0), _i ? 0 : LOOP);
}

TEST(a_process_whose_first_thread_has_exited_can_be_attached, "")
{
	struct puppet *threads = threaded_process();
	int fd;

	puppet_exit(&threads[0]);
	fd = count_process(threads[0].tid);
	raw_start(fd);
	puppet_run(&threads[1], LOOP);
	assert_count(raw_value(fd, 0), LOOP);
}

#define CHAIN 60

/* Each thread creates the next, so an attach that misses one misses all the later ones too. */
static void *extend_chain(void *argument);
static struct puppet *chain;

static void start_link(struct puppet *link)
{
	pthread_t thread;

	if (link < chain + CHAIN)
		ck_assert_int_eq(pthread_create(&thread, NULL, extend_chain, link), 0);
}

static void *extend_chain(void *argument)
{
	struct puppet *link = argument;

	start_link(link + 1);
	start_puppet_thread(link);
	return NULL;
}

static void grow_chain(void *unused)
{
	(void)unused;
	start_link(chain);
	pause();
}

TEST(threads_created_during_the_attach_are_counted_once, "parallel")
{
	int fds[PERFCTR_MAX_SETS], sets = 0;
	volatile struct puppet *links;
	pid_t child;

	need_root();
	need_pmu();
	links = chain = new_puppets(CHAIN);
	child = fork_call(grow_chain, NULL);
	while (!links[2].tid)
		usleep(100);
	do
		fds[sets++] = count_process(child);
	while (sets < (int)general_counters());

	for (int i = 0; i < CHAIN; i++)
		puppet_run(&chain[i], 8);
	/* The threads that started the puppets look once more at them, and exit. */
	while (!strstr(read_file(format("/proc/%d/status", child)),
		       format("Threads:\t%d\n", CHAIN + 1)))
		usleep(10000);
	for (int set = 0; set < sets; set++)
		raw_start(fds[set]);
	for (int i = 0; i < CHAIN; i++)
		puppet_run(&chain[i], LOOP);
	for (int set = 0; set < sets; set++)
		assert_count(raw_value(fds[set], 0), CHAIN * LOOP);
}

static void spin_for_ever(void *unused)
{
	(void)unused;
	pin_to_cpu(1);
	spin(UINT64_MAX - 1);
}

TEST(a_task_that_never_leaves_its_cpu_is_started_read_and_stopped, "cpu")
{
	struct perfctr_snapshot last;
	pid_t child;
	int fd;

	need_root();
	need_pmu();
	need_cpus(2);
	pin_to_cpu(0);
	child = fork_call(spin_for_ever, NULL);
	usleep(50000);
	fd = raw_create(on_thread(child, 0, RAW_CONFIG(USER_INSTRUCTIONS, RAW_INSTRUCTIONS)));
	raw_start(fd);
	while (raw_value(fd, 0) < LOOP)
		usleep(1000);
	raw_stop(fd);
	last = raw_read(fd);
	assert_count(last.value[1], last.value[0]);
	usleep(20000);
	ck_assert_uint_eq(raw_value(fd, 0), last.value[0]);
}

TEST(poll_reports_the_exit_and_the_totals_stay, "")
{
	struct puppet *threads = threaded_process();
	int fd = count_process(threads[0].tid);

	raw_start(fd);
	run_threads(threads, THREADS);
	ck_assert(!has_hung_up(fd, 0));
	start_command(ARGV("sh", "-c", format("kill -KILL %d", threads[0].tid)), NULL);
	ck_assert(has_hung_up(fd, 60000));
	wait_status(threads[0].tid);
	raw_stop(fd);
	raw_start(fd);
	assert_count(raw_value(fd, 0), ((1 << THREADS) - 1) * LOOP);
	ck_assert_uint_eq(raw_read_rows(fd, PERFCTR_SPLIT_NONE).row[0].flags, PERFCTR_ROW_GONE);
}

static void exec_loop(void *unused)
{
	char *path = workload_path("loop");

	execl(path, path, unused, NULL);
}

static void exec_from_second_thread(void *unused)
{
	raise(SIGSTOP);
	run_in_thread(exec_loop, unused);
	_exit(1);
}

TEST(an_exec_by_a_thread_other_than_the_first_is_followed, "")
{
	pid_t child;
	int fd;

	need_root();
	need_pmu();
	child = fork_call(exec_from_second_thread, NULL);
	ck_assert_int_eq(waitpid(child, NULL, WUNTRACED), child);
	fd = raw_create(
		on_process(child, PERFCTR_SET_START_ON_EXEC, RAW_CONFIG(USER_INSTRUCTIONS)));
	finish_program(child);
	assert_count(raw_value(fd, 0), LOOP_INSTRUCTIONS);
	ck_assert(has_hung_up(fd, 30000));
}

static void perf_counts_here(void *unused)
{
	(void)unused;
	assert_perf_counts();
}

TEST(detaching_leaves_no_trace, "")
{
	struct puppet *threads = threaded_process();
	unsigned int counters = general_counters();

	for (int round = 0; round < PERFCTR_MAX_SETS + 2; round++) {
		int fd = raw_create(
			on_process(threads[0].tid, 0, copies_of(RAW_INSTRUCTIONS, counters)));

		raw_start(fd);
		puppet_run(&threads[round % THREADS], LOOP);
		assert_count(raw_value(fd, counters - 1), LOOP);
		close(fd);
	}
	puppet_call(&threads[1], perf_counts_here, NULL);
}

TEST(an_attach_that_fails_on_one_thread_touches_no_other, "")
{
	struct puppet *threads = threaded_process();
	struct perfctr_config full = copies_of(USER_BRANCHES, general_counters());

	raw_create(on_thread(threads[THREADS - 1].tid, 0, full));
	assert_refused(on_process(threads[0].tid, 0, RAW_CONFIG(USER_BRANCH_MISSES)), ENOSPC,
		       PERFCTR_NO_COUNTER);
	raw_create(on_thread(threads[0].tid, 0, full));
}
