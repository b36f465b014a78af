// SPDX-License-Identifier: GPL-2.0
/* The inline read, single-stepped, with the world changed at each of its instructions in turn. */
#include <perfctr.h>
#include <pthread.h>
#include <signal.h>
#include <ucontext.h>
#include <unistd.h>

#include "actors.h"
#include "probes.h"

#define TRAP_FLAG 0x100
#define STEPS 32 /* more than a read of two events takes */

static struct perfctr *set;
static void (*disturb)(void);
static volatile int steps_left;
static volatile bool sibling_runs;

static void stepped(int signal, siginfo_t *info, void *context)
{
	(void)signal;
	(void)info;
	if (--steps_left)
		return;
	((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
	disturb();
}

static void read_disturbed(void *unused)
{
	struct sigaction action = { .sa_sigaction = stepped, .sa_flags = SA_SIGINFO };
	struct perfctr_snapshot before, during, after;
	struct perfctr_error error;
	int result;

	(void)unused;
	pin_to_cpu(0);
	sigaction(SIGTRAP, &action, NULL);
	set = perfctr_open("instructions:u,branches:u", NULL, &error);
	ck_assert_msg(set, "%s", error.message);
	ck_assert(!perfctr_start(set) && !perfctr_read(set, &before));

	__builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | TRAP_FLAG);
	result = perfctr_read(set, &during);
	while (steps_left)
		;
	ck_assert(!result && !perfctr_read(set, &after));
	for (int event = 0; event < 2; event++)
		assert_between(during.value[event], before.value[event], after.value[event]);
}

static void disturb_each_step(void (*run)(void *), void (*how)(void))
{
	need_direct("RDPMC");
	disturb = how;
	for (steps_left = 1; steps_left <= STEPS; steps_left++)
		run_in_child(run, NULL);
}

static void count_something_else(void *unused)
{
	(void)unused;
	raw_count_loop(RAW_SELF(USER_INSTRUCTIONS), LOOP);
}

static void stop_and_lose_the_counters(void)
{
	perfctr_stop(set);
	run_in_child(count_something_else, NULL);
}

TEST(a_read_survives_a_stop_and_the_loss_of_its_counters, "")
{
	disturb_each_step(read_disturbed, stop_and_lose_the_counters);
}

static struct puppet *root;
static int roots_fd;

static void count_cpus(void *unused)
{
	(void)unused;
	roots_fd = raw_create(on_cpus(0, RAW_CONFIG(USER_BRANCHES)));
}

static void have_root_count_cpus(void)
{
	puppet_call(root, count_cpus, NULL);
}

static void stop_counting_cpus(void *unused)
{
	(void)unused;
	close(roots_fd);
}

static void read_as_member(void *unused)
{
	become_member();
	read_disturbed(unused);
	puppet_call(root, stop_counting_cpus, NULL);
}

TEST(a_members_read_survives_the_loss_of_rdpmc_to_roots_cpu_set, "")
{
	need_root();
	root = puppet_process();
	disturb_each_step(read_as_member, have_root_count_cpus);
}

static void *occupy_second_cpu(void *unused)
{
	pin_to_cpu(1);
	for (sibling_runs = true; sibling_runs;)
		__builtin_ia32_pause();
	return unused;
}

/* The sibling keeps the address space loaded there from before RDPMC is turned on. */
static void read_beside_a_sibling(void *unused)
{
	pthread_t sibling;

	pin_to_cpu(0);
	ck_assert(!pthread_create(&sibling, NULL, occupy_second_cpu, NULL));
	while (!sibling_runs)
		sched_yield();
	read_disturbed(unused);
}

static void move_to_second_cpu(void)
{
	sibling_runs = false;
	pin_to_cpu(1);
}

TEST(a_read_survives_a_move_to_a_cpu_that_already_ran_the_process, "")
{
	need_cpus(2);
	disturb_each_step(read_beside_a_sibling, move_to_second_cpu);
}

TEST(a_read_survives_a_move_to_a_core_with_fewer_counters, "cpu")
{
	if (!(raw_info(0).features & PERFCTR_HAS_HYBRID))
		skip("needs P-cores and E-cores");
	need_rig("it takes CPU 1 for an E-core");
	disturb_each_step(read_disturbed, move_to_second_cpu);
}
