// SPDX-License-Identifier: GPL-2.0
/* perfctr_read(): by RDPMC for the counted thread, and through the kernel for everybody else. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib_helpers.h"

#define N 1000000
#define RDPMC_SETTING "/sys/bus/event_source/devices/cpu/rdpmc"

/* Takes the descriptor away for one read, which only RDPMC survives. */
static bool reads_by_rdpmc(struct perfctr *set)
{
	int fd = perfctr_fd(set), saved = dup(fd), ret;
	struct perfctr_snapshot snapshot;

	perfctr_read(set, &snapshot);
	close(fd);
	ret = perfctr_read(set, &snapshot);
	dup3(saved, fd, O_CLOEXEC);
	close(saved);
	return !ret;
}

/* A set's owner reads by RDPMC, unless the set counts through perf. */
static bool reads_as_owner(struct perfctr *set)
{
	return reads_by_rdpmc(set) == !perfctr_is_shared(set);
}

static __attribute__((noinline)) int read_around(struct perfctr *set, uint64_t instructions,
						 struct perfctr_snapshot *cost)
{
	struct perfctr_snapshot before, after;
	int ret = perfctr_read(set, &before);

	spin(instructions);
	ret |= perfctr_read(set, &after);
	return ret ?: perfctr_diff(&before, &after, cost);
}

/* A switch in mid-read makes it go round again, so the least of a few tries is the true cost. */
static uint64_t least_cost(struct perfctr *set, unsigned int event, uint64_t instructions)
{
	struct perfctr_snapshot cost;
	uint64_t least = UINT64_MAX;

	for (int i = 0; i < 4; i++) {
		ck_assert_int_eq(read_around(set, instructions, &cost), 0);
		if (cost.value[event] < least)
			least = cost.value[event];
	}
	return least;
}

TEST_LOOP(each_number_of_events_reads_exactly_by_rdpmc, "cpu", 6)
{
	char *list = "instructions:u";
	struct perfctr *set;

	need_direct("RDPMC");
	for (int i = 1; i <= _i; i++)
		list = format("%s,%s", list, i % 2 ? "branches:u" : "instructions:u");
	set = perfctr_open(list, NULL, NULL);
	if (!set && _i > 1)
		skip("this CPU has too few counters for %s", list);
	ck_assert_ptr_nonnull(set);
	perfctr_start(set);
	ck_assert(reads_by_rdpmc(set));
	for (int i = 0; i <= _i; i++)
		assert_count(least_cost(set, i, N + 2) - (in_rig() ? least_cost(set, i, 2) : 0),
			     i % 2 ? N / 2 : N);
}

/* Differences would hide an error that every fast read shares. */
static void assert_between_ioctls(struct perfctr *set)
{
	struct perfctr_snapshot before, by_macro, by_function, after;
	int ret = ioctl(perfctr_fd(set), PERFCTR_READ, &before);

	ret |= perfctr_read(set, &by_macro);
	ret |= (perfctr_read)(set, &by_function);
	ret |= ioctl(perfctr_fd(set), PERFCTR_READ, &after);
	ck_assert_int_eq(ret, 0);
	ck_assert_mem_eq(&by_macro.stamp, &before.stamp, sizeof(before.stamp));
	for (int i = 0; i < before.stamp.nr_events; i++) {
		assert_between(by_macro.value[i], before.value[i], by_function.value[i]);
		assert_between(by_function.value[i], by_macro.value[i], after.value[i]);
	}
}

TEST(the_inline_read_the_function_and_the_ioctl_agree, "cpu")
{
	struct perfctr_snapshot by_macro, by_function;
	struct perfctr_table *table;
	struct perfctr *set;

	need_pmu();
	set = lib_open("instructions:u,branches:u,tsc,page-faults", NULL);
	lib_count_loop(set, N);
	ck_assert_int_eq(perfctr_read(set, &by_macro), 0);
	ck_assert_int_eq((perfctr_read)(set, &by_function), 0);
	ck_assert_int_eq(perfctr_read_table(set, PERFCTR_SPLIT_NONE, &table), 0);
	ck_assert(table->nr_rows == 1 && table->nr_events == 4 && by_macro.stamp.nr_events == 4);
	ck_assert_int_eq(table->epoch, by_macro.stamp.epoch);
	for (int i = 0; i < 4; i++) {
		ck_assert_uint_eq(by_macro.value[i], table->values[i].value);
		ck_assert_uint_eq(by_function.value[i], table->values[i].value);
	}
	assert_count_between(by_macro.value[0], N, N + CALL_SLACK);

	ck_assert_int_eq(perfctr_configure(set, "instructions:u,branches:u", NULL, NULL), 0);
	perfctr_start(set);
	assert_between_ioctls(set);
}

/* On the other CPU the thread does nothing, or reads, or resets the set, or counts. */
TEST_LOOP(a_fast_read_is_right_after_a_stopped_set_has_visited_another_cpu, "cpu", 4)
{
	struct perfctr *set;

	need_direct("RDPMC");
	need_cpus(2);
	pin_to_cpu(0);
	set = lib_open("instructions:u,branches:u", NULL);
	for (int round = 0; round < 3; round++) {
		perfctr_start(set);
		ck_assert(reads_by_rdpmc(set));
		assert_count_between(least_cost(set, 0, N), N, N + CALL_SLACK);
		assert_between_ioctls(set);
		perfctr_stop(set);
		pin_to_cpu(1);
		if (_i == 1)
			assert_between_ioctls(set);
		else if (_i == 2)
			perfctr_reset(set);
		else if (_i == 3)
			lib_count_loop(set, N);
		pin_to_cpu(0);
	}
}

static int read_when_traced(const char *events)
{
	struct perfctr_snapshot before, inlined, called;
	struct perfctr *set = lib_open(events, NULL);

	if (perfctr_start(set) || perfctr_read(set, &before) || ptrace(PTRACE_TRACEME, 0, 0, 0))
		return EXIT_FAILURE;
	raise(SIGSTOP);
	if (perfctr_read(set, &inlined) || (perfctr_read)(set, &called))
		return EXIT_FAILURE;
	return inlined.value[0] <= before.value[0] || called.value[0] <= inlined.value[0];
}

/* Each step is a context switch, which on some CPUs and for some sets rewrites the state page. */
TEST_LOOP(a_debugger_steps_through_a_read, "cpu", 2)
{
	int status, steps = 0;
	pid_t child;

	need_direct("RDPMC");
	pin_to_cpu(0);
	child = fork();
	if (!child)
		_exit(read_when_traced(_i ? "instructions:u,tsc" : "instructions:u"));
	while (waitpid(child, &status, 0) == child && WIFSTOPPED(status)) {
		ck_assert_msg(++steps < CALL_SLACK, "the read never ends");
		ptrace(PTRACE_SINGLESTEP, child, 0, 0);
	}
	ck_assert_int_eq(status, 0);
}

TEST(a_set_with_the_tsc_is_read_without_the_kernel, "")
{
	struct perfctr_snapshot cost;
	struct perfctr *set;
	uint64_t wall;

	need_direct("RDPMC");
	set = lib_open("tsc,instructions:u", NULL);
	perfctr_start(set);
	ck_assert(reads_by_rdpmc(set));
	wall = __builtin_ia32_rdtsc();
	ck_assert_int_eq(read_around(set, N, &cost), 0);
	assert_between(cost.value[0], 1, __builtin_ia32_rdtsc() - wall);
	assert_count_between(cost.value[1], N, N + CALL_SLACK);
}

TEST(fast_reads_never_jump_across_a_wrap, "cpu")
{
	struct perfctr_snapshot cost;
	struct perfctr *set;
	uint64_t rate;

	need_direct("RDPMC");
	need_rig("its event rffbf wraps a counter every 2^26 instructions");
	set = lib_open("rffbf:u", NULL);
	perfctr_start(set);
	ck_assert(reads_by_rdpmc(set));
	rate = (least_cost(set, 0, N + 2) - least_cost(set, 0, 2)) / N;
	ck_assert_uint_ge(rate, 1 << 14);
	for (int i = 0; i < 150; i++) {
		ck_assert_int_eq(read_around(set, N, &cost), 0);
		assert_between(cost.value[0], rate * N, rate * (N + CALL_SLACK));
		assert_between_ioctls(set);
	}
}

TEST_LOOP(counts_are_right_at_each_setting_of_rdpmc, "", 3)
{
	struct perfctr *set;

	need_direct("RDPMC");
	if (access(RDPMC_SETTING, F_OK))
		skip("the kernel has no " RDPMC_SETTING);
	set_setting(RDPMC_SETTING, format("%d", _i));
	set = lib_open("instructions:u", NULL);
	perfctr_start(set);
	assert_count_between(least_cost(set, 0, N), N, N + CALL_SLACK);
	ck_assert_int_eq(reads_by_rdpmc(set), _i != 0);
}

static struct perfctr *shared;

/* Counts much more than the shared set's thread ever does, on the same CPU and counter. */
static void *read_as_stranger(void *most)
{
	struct perfctr *own = lib_open("instructions:u", NULL);

	perfctr_start(own);
	spin(10 * N);
	ck_assert(reads_as_owner(own));
	assert_count_between(lib_first_value(shared), N, (uintptr_t)most);
	ck_assert(!reads_by_rdpmc(shared));
	perfctr_close(own);
	return NULL;
}

static void *count_as_owner(void *unused)
{
	shared = lib_open("instructions:u", NULL);
	perfctr_start(shared);
	spin(N);
	ck_assert(reads_as_owner(shared));
	return unused;
}

static pthread_t run_thread(void *(*body)(void *))
{
	pthread_t thread;

	ck_assert_int_eq(pthread_create(&thread, NULL, body, (void *)(2 * N)), 0);
	pthread_join(thread, NULL);
	return thread;
}

TEST(another_thread_reads_the_owners_counts, "cpu")
{
	need_pmu();
	pin_to_cpu(0);
	count_as_owner(NULL);
	run_thread(read_as_stranger);
	ck_assert(reads_as_owner(shared));
}

TEST(a_new_thread_on_the_dead_owners_stack_reads_the_owners_counts, "cpu")
{
	pthread_t owner;

	need_pmu();
	pin_to_cpu(0);
	owner = run_thread(count_as_owner);
	ck_assert_msg(pthread_equal(run_thread(read_as_stranger), owner),
		      "the stack was not reused");
}

TEST_LOOP(a_forked_child_reads_closes_opens_and_execs_while_the_parent_counts_on, "cpu", 2)
{
	struct perfctr_table *table;
	uint64_t before;
	pid_t child;

	need_pmu();
	pin_to_cpu(0);
	count_as_owner(NULL);
	child = _i ? _Fork() : fork();
	if (!child) {
		read_as_stranger((void *)(2 * N));
		ck_assert_int_eq(perfctr_read_table(shared, PERFCTR_SPLIT_NONE, &table), 0);
		ck_assert_int_eq(table->nr_events, 1);
		assert_count_between(table->values[0].value, N, 2 * N);
		perfctr_close(shared);
		count_as_owner(NULL);
		execl(workload_path("loop"), "loop", NULL);
		_exit(EXIT_FAILURE);
	}
	ck_assert_int_eq(wait_status(child), 0);

	before = lib_first_value(shared);
	assert_count_between(before, N, 2 * N);
	assert_count_between(least_cost(shared, 0, N), N, N + CALL_SLACK);
	ck_assert(reads_as_owner(shared));
}

static pthread_barrier_t turns;

static void *reconfigure(void *unused)
{
	ck_assert_int_eq(perfctr_configure(shared, "instructions:u", NULL, NULL), 0);
	perfctr_start(shared);
	spin(N);
	ck_assert(reads_as_owner(shared));
	pthread_barrier_wait(&turns);
	pthread_barrier_wait(&turns);
	return unused;
}

TEST(a_set_passes_to_the_thread_that_configures_it, "")
{
	pthread_t thread;

	need_pmu();
	count_as_owner(NULL);
	perfctr_stop(shared);
	pthread_barrier_init(&turns, NULL, 2);
	pthread_create(&thread, NULL, reconfigure, NULL);
	pthread_barrier_wait(&turns);
	read_as_stranger((void *)(2 * N));
	pthread_barrier_wait(&turns);
}

static void *run_loop(void *unused)
{
	spin(5 * N);
	return unused;
}

TEST(an_inherited_set_is_read_with_its_threads_counts, "")
{
	struct perfctr *set;

	need_pmu();
	set = lib_open("instructions:u", OPTIONS(.flags = PERFCTR_SET_INHERIT));
	perfctr_start(set);
	run_thread(run_loop);
	assert_count_between(lib_first_value(set), 5 * N, 6 * N);
	ck_assert(!reads_by_rdpmc(set));
}
