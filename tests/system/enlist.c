// SPDX-License-Identifier: GPL-2.0
/* Attaching to threads that wait for a CPU, or that come and go. */
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>
#include <x86intrin.h>

#include "actors.h"
#include "shortcut_probes.h"

#define THREADS 4
#define HOGGED_CPU 1

/* A process whose threads are runnable, behind a task that keeps their CPU. */
struct queue {
	struct puppet *threads;
	pid_t hog;
	volatile bool hogging;
};

static void hog_cpu(void *argument)
{
	struct queue *queue = argument;

	pin_to_cpu(HOGGED_CPU);
	run_at_priority(0, 2);
	for (queue->hogging = true; queue->hogging;)
		_mm_pause();
}

static uint64_t work_of(int thread)
{
	return LOOP * (thread + 1);
}

/* The threads are real-time tasks too, since the kernel lends a hogged CPU to ordinary ones. */
static struct queue *queue_behind_hog(void)
{
	struct queue *queue = shared_memory(sizeof(*queue));
	struct puppet *threads = new_puppets(THREADS);

	queue->threads = threads;
	start_puppet_process(threads);
	for (int i = 1; i < THREADS; i++)
		puppet_call(threads, start_puppet_thread, &threads[i]);
	for (int i = 0; i < THREADS; i++) {
		puppet_pin(&threads[i], HOGGED_CPU);
		run_at_priority(threads[i].tid, 1);
	}
	queue->hog = fork_call(hog_cpu, queue);
	while (!queue->hogging)
		usleep(1000);
	for (int i = 0; i < THREADS; i++) {
		threads[i].instructions = work_of(i);
		wake_sleepers(&threads[i].futex);
	}
	return queue;
}

/* Returns once the threads have done their work. */
static void release_cpu(struct queue *queue)
{
	for (int i = 0; i < THREADS; i++)
		assert_contains(read_file(format("/proc/%d/stat", queue->threads[i].tid)), ") R ");
	queue->hogging = false;
	ck_assert_int_eq(wait_status(queue->hog), 0);
	for (int i = 0; i < THREADS; i++)
		await_sleepers(&queue->threads[i].futex, 1);
}

static void need_cpu_to_hog(void)
{
	need_root();
	need_pmu();
	need_cpus(2);
	pin_to_cpu(0);
}

static int count_process(pid_t pid)
{
	int fd = raw_create(on_process(pid, 0, RAW_CONFIG(USER_INSTRUCTIONS)));

	raw_start(fd);
	return fd;
}

static void assert_rows_hold_work(int fd, const struct puppet *threads)
{
	struct raw_rows rows = raw_read_rows(fd, PERFCTR_SPLIT_TARGETS);
	uint64_t total = 0;

	for (int i = 0; i < THREADS; i++) {
		assert_count(rows.value[row_of(rows, threads[i].tid)].value, work_of(i));
		total += work_of(i);
	}
	assert_count(raw_value(fd, 0), total);
	ck_assert_uint_eq(raw_read(fd).stamp.marks, 0);
}

TEST(threads_that_wait_for_their_cpu_are_counted_from_their_first_instruction, "cpu")
{
	struct queue *queue;
	int fd;

	need_cpu_to_hog();
	RAW_SELF(USER_INSTRUCTIONS); /* taking the lease needs a moment on every CPU */
	queue = queue_behind_hog();
	fd = count_process(queue->threads->tid);
	ck_assert_uint_eq(raw_value(fd, 0), 0);
	release_cpu(queue);
	assert_rows_hold_work(fd, queue->threads);
}

TEST(the_module_goes_while_attached_threads_still_wait_for_their_cpu, "")
{
	struct queue *queue;
	int fd;

	need_cpu_to_hog();
	if (kernel_is_realtime())
		skip("with PREEMPT_RT the hog starves RCU, for which every unload waits");
	if (RUN("modinfo", "-n", "perfctr").status)
		skip("modprobe could not load the module again");
	undo_with("test -e /sys/module/perfctr || { " LOAD_MODULE "; }");
	queue = queue_behind_hog();
	fd = raw_create(on_process(queue->threads->tid, 0, RAW_CONFIG(TICKS)));
	raw_start(fd);
	close(fd);
	ck_assert_int_eq(syscall(SYS_delete_module, "perfctr", O_NONBLOCK), 0);
	release_cpu(queue);

	RUN_OK("udevadm", "settle");
	RUN_OK("sh", "-c", LOAD_MODULE);
	fd = count_process(queue->threads->tid);
	for (int i = 0; i < THREADS; i++)
		puppet_run(&queue->threads[i], work_of(i));
	assert_rows_hold_work(fd, queue->threads);
}

/* Each thread creates the next and ends, until `last_leg` makes one create a puppet instead. */
struct relay {
	struct puppet *heir;
	volatile unsigned int legs;
	volatile bool last_leg;
};

static void pass_baton(void *relay);

static void *run_leg(void *argument)
{
	struct relay *relay = argument;

	pthread_detach(pthread_self());
	relay->legs++;
	if (relay->last_leg)
		start_puppet_thread(relay->heir);
	else
		pass_baton(relay);
	return NULL;
}

static void pass_baton(void *relay)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, run_leg, relay))
		ck_abort_msg("a thread could not be created");
}

static void await_legs(const struct relay *relays, unsigned int legs)
{
	for (int i = 0; i < THREADS; i++)
		while (relays[i].legs < legs)
			usleep(300);
}

/* If the attach misses a thread, it also misses the heir that descends from it. */
static void attach_to_relays(unsigned int legs_before)
{
	struct relay *relays = shared_memory(THREADS * sizeof(*relays));
	struct puppet *heirs = new_puppets(THREADS), *process = puppet_process();
	char *status = format("/proc/%d/status", process->tid);
	int fd;

	for (int i = 0; i < THREADS; i++) {
		relays[i].heir = &heirs[i];
		puppet_call(process, pass_baton, &relays[i]);
	}
	await_legs(relays, legs_before);
	fd = count_process(process->tid);
	for (int i = 0; i < THREADS; i++)
		relays[i].last_leg = true;
	for (int i = 0; i < THREADS; i++)
		await_sleepers(&heirs[i].futex, 1);
	while (!strstr(read_file(status), format("Threads:\t%d\n", THREADS + 1)))
		usleep(1000);

	raw_reset(fd);
	for (int i = 0; i < THREADS; i++)
		puppet_run(&heirs[i], work_of(i));
	/* Such threads can outrun the opening of perf's events, which must then show. */
	if (!raw_is_shared(fd) || raw_read(fd).stamp.marks != PERFCTR_MARK_PARTIAL)
		assert_rows_hold_work(fd, heirs);
	puppet_kill(process);
	close(fd);
}

static void attach_to_relays_often(unsigned int attaches)
{
	need_pmu();
	for (unsigned int i = 0; i < attaches; i++)
		attach_to_relays(1 + i % 4);
}

TEST(an_attach_amid_threads_that_come_and_go_counts_each_once, "")
{
	attach_to_relays_often(4);
}

TEST(an_attach_amid_threads_that_come_and_go_on_other_cpus_counts_each_once, "parallel")
{
	attach_to_relays_often(8);
}

static long sleeps_so_far(void)
{
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw;
}

/* An attach may happen to wait for a lock or for memory, but not as a rule. */
TEST(an_ordinary_users_attaches_follow_each_other_with_no_sleep, "")
{
	enum {
		ATTACHES = 20
	};
	struct puppet *threads = new_puppets(ATTACHES);
	unsigned int slept = 0;

	need_pmu();
	become_member();
	RAW_SELF(USER_INSTRUCTIONS);
	for (int i = 0; i < ATTACHES; i++)
		start_puppet_thread(&threads[i]);
	for (int i = 0; i < ATTACHES; i++) {
		struct perfctr_config config = on_thread(threads[i].tid, 0,
							 RAW_CONFIG(USER_INSTRUCTIONS));
		int fd = raw_open();
		long before = sleeps_so_far();
		int result = raw_ioctl(fd, PERFCTR_CONFIGURE, &config);

		slept += sleeps_so_far() != before;
		ck_assert_int_eq(result, 0);
	}
	assert_between(slept, 0, ATTACHES / 10);
}
