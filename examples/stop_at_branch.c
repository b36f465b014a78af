// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Stops a program just after its Nth branch, as a replay debugger does. An overflow signal comes a
 * little late, so it is aimed short, and single steps do the rest.
 *
 * Build: cc stop_at_branch.c -lperfctr
 * Usage: stop_at_branch N PROGRAM [ARGUMENT...]
 */
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include <perfctr.h>

#define MARGIN 200		  /* branches: more than the interrupt's skid */
#define OVERFLOW_SIGNAL SIGSTKFLT /* which programs don't use */

/* Returns the signal that has stopped the child, or 0 if an exec has. */
static int await_stop(pid_t child)
{
	int status;

	if (waitpid(child, &status, 0) < 0 || !WIFSTOPPED(status))
		errx(1, "the program ended before that branch");
	return status >> 16 == PTRACE_EVENT_EXEC ? 0 : WSTOPSIG(status);
}

static pid_t start_stopped(char **command)
{
	pid_t child = fork();

	if (!child) {
		ptrace(PTRACE_TRACEME, 0, NULL, NULL);
		execvp(command[0], command);
		err(127, "%s", command[0]);
	}
	await_stop(child);
	ptrace(PTRACE_SETOPTIONS, child, NULL, (void *)PTRACE_O_TRACEEXEC);
	return child;
}

/* Passes the program's own signals on. */
static void resume_until(pid_t child, int request, int wanted)
{
	long signal = 0;

	do {
		ptrace(request, child, NULL, (void *)signal);
		signal = await_stop(child);
	} while (signal != wanted);
}

static struct perfctr *count_branches(pid_t child, unsigned long long period)
{
	struct perfctr_options options = { .size = sizeof(options),
					   .target = PERFCTR_TARGET_THREAD,
					   .pid = child,
					   .signal = OVERFLOW_SIGNAL };
	struct perfctr_error error;
	struct perfctr *set;
	char events[80];

	snprintf(events, sizeof(events), "branches/period=%llu/u,instructions:u", period);
	set = perfctr_open(events, &options, &error);
	if (!set)
		errx(1, "%s", error.message);
	perfctr_start(set);
	return set;
}

int main(int argc, char **argv)
{
	char *end = NULL;
	unsigned long long wanted = argc > 2 ? strtoull(argv[1], &end, 10) : 0;
	struct perfctr_snapshot now;
	struct perfctr *set;
	siginfo_t stop;
	pid_t child;

	if (!wanted || *end)
		errx(2, "usage: stop_at_branch N PROGRAM [ARGUMENT...]");
	child = start_stopped(argv + 2);
	set = count_branches(child, wanted > 2 * MARGIN ? wanted - MARGIN : PERFCTR_MAX_PERIOD);
	if (wanted > 2 * MARGIN)
		resume_until(child, PTRACE_CONT, OVERFLOW_SIGNAL);
	while (!perfctr_read(set, &now) && now.value[0] < wanted)
		resume_until(child, PTRACE_SINGLESTEP, SIGTRAP);

	ptrace(PTRACE_GETSIGINFO, child, NULL, &stop);
	kill(child, SIGKILL);
	if (now.stamp.marks || now.value[0] != wanted)
		errx(1, "the count isn't exact, or has gone past that branch");
	printf("stopped at %p after %llu branches and %llu instructions\n", stop.si_addr,
	       now.value[0], now.value[1]);
	perfctr_close(set);
	return 0;
}
