// SPDX-License-Identifier: GPL-2.0
/* Overflow signals for a thread that the caller traces. */
#include <signal.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "actors.h"
#include "lib_helpers.h"

#define WORK 1000000

static struct perfctr_options *signalling(const struct puppet *puppet)
{
	static struct perfctr_options options;

	options = *OPTIONS(.target = PERFCTR_TARGET_THREAD, .pid = puppet->tid, .period = WORK,
			   .signal = SIGUSR1);
	return &options;
}

TEST(a_thread_that_the_caller_does_not_trace_gets_no_signal, "")
{
	struct puppet *puppet = puppet_process();
	struct perfctr_error error;
	struct perfctr *set;

	need_pmu();
	ck_assert(!perfctr_open("instructions:u", signalling(puppet), &error));
	assert_contains(error.message, "one that it traces");

	/* SIGUSR1 would kill it once the tracer has left. */
	ck_assert(!ptrace(PTRACE_SEIZE, puppet->tid, 0, 0));
	set = lib_open("instructions:u", signalling(puppet));
	ck_assert(!ptrace(PTRACE_INTERRUPT, puppet->tid, 0, 0));
	ck_assert_int_eq(waitpid(puppet->tid, NULL, 0), puppet->tid);
	ck_assert(!ptrace(PTRACE_DETACH, puppet->tid, 0, 0));
	perfctr_start(set);
	puppet_run(puppet, 3 * WORK);
	ck_assert_int_eq(waitpid(puppet->tid, NULL, WNOHANG), 0);
	ck_assert_uint_ge(lib_first_value(set), 3 * WORK);
}

TEST(the_example_follows_an_exec, "")
{
	need_pmu();
	become_member();
	assert_contains(RUN_OK(example_path("stop_at_branch"), "1234567", "env",
			       workload_path("loop"))
				.out,
			" after 1234567 branches");
}

/* The loop has two instructions, of which one is a branch. */
TEST_LOOP(the_example_stops_a_program_at_the_very_branch, "cpu", 2)
{
	unsigned long wanted = _i ? 1234567 : 3, branches, instructions;

	need_pmu();
	become_member();
	ck_assert(sscanf(RUN_OK(example_path("stop_at_branch"), format("%lu", wanted),
				workload_path("loop"))
				 .out,
			 "stopped at %*x after %lu branches and %lu instructions", &branches,
			 &instructions) == 2);
	ck_assert_uint_eq(branches, wanted);
	assert_count_between(instructions, 2 * wanted, 2 * wanted + 4);
}
