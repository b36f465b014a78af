// SPDX-License-Identifier: GPL-2.0
/* `bench --worker`: the command that a tool counts or samples. It measures its own costs. */
#include <stdlib.h>
#include <sys/mman.h>

#include "bench.h"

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

static struct cost forks(void)
{
	struct cost cost = measure(fork_exit);

	run_child(work);
	return cost;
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
