// SPDX-License-Identifier: GPL-2.0
/* `bench --worker`: the command that a tool counts or samples. It measures its own costs. */
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

#define SLEEPERS 100
#define FORKS_PER_SLEEPER 7

static void work(void)
{
	spin(WORKER_TASK_INSTRUCTIONS);
}

static struct cost beside_stranger(struct job *job)
{
	struct cost cost;

	job->stranger_runs = true;
	must(sem_post(&job->wake_stranger));
	cost = measure_yield();
	job->stranger_runs = false;
	work();
	return cost;
}

/* With SCHED_FIFO, the child has gone to sleep when the yield returns. */
static pid_t start_sleeper(void)
{
	pid_t pid;

	must(pid = fork());
	while (!pid)
		pause();
	sched_yield();
	return pid;
}

/*
 * With no tool at all, one more process on the machine moves a fork's cost by up to 2,000 either way.
 * A tool is such a process, so take the mean over many numbers of them.
 */
static struct cost forks(void)
{
	pid_t sleepers[SLEEPERS];
	struct cost sum = {};

	for (int i = 0; i < SLEEPERS; i++) {
		struct cost cost = measure_runs(fork_exit, NULL, FORKS_PER_SLEEPER);

		sum = (struct cost){ sum.work + cost.work, sum.wrmsr + cost.wrmsr,
				     sum.rdmsr + cost.rdmsr };
		sleepers[i] = start_sleeper();
	}
	for (int i = 0; i < SLEEPERS; i++) {
		must(kill(sleepers[i], SIGKILL));
		must(waitpid(sleepers[i], NULL, 0));
	}
	run_child(work);
	return cost_per(sum, SLEEPERS);
}

/* The first stretch of work also lets a sampling tool settle on its period. */
int run_worker(const char *descriptor)
{
	struct job *job = mmap(NULL, sizeof(*job), PROT_READ | PROT_WRITE, MAP_SHARED,
			       atoi(descriptor), 0);

	require(job != MAP_FAILED, "--worker is for the benchmark's own use");
	meter_init(job->use_cycles);
	take_first_cpu();
	work();
	if (job->workload == SIBLINGS)
		job->cost = measure_sibling_yield(work);
	else if (job->workload == STRANGER)
		job->cost = beside_stranger(job);
	else
		job->cost = forks();
	job->done = true;
	return 0;
}
