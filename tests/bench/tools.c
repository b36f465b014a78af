// SPDX-License-Identifier: GPL-2.0
/* The rows that run the `perf` and `perfctr` commands, with their defaults, around a worker. */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

#define MAX_WORDS 12

static struct job *job;

static void stranger_step(void)
{
	if (job->stranger_runs)
		sched_yield();
	else
		must(sem_wait(&job->wake_stranger));
}

/* A tool is an ordinary task, as its users run it. The worker takes SCHED_FIFO again. */
static void __attribute__((noreturn)) exec_tool(const char *const *argv, FILE *output)
{
	must(sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){}));
	must(dup2(fileno(output), STDOUT_FILENO));
	must(dup2(fileno(output), STDERR_FILENO));
	must(setenv("LC_ALL", "C", 1));
	execvp(argv[0], (char **)argv);
	err(127, "%s", argv[0]);
}

FILE *run_tool(const char *const *argv, int expected_status)
{
	FILE *output = tmpfile();
	int status;
	pid_t pid;

	require(output, "no temporary file");
	must(pid = fork());
	if (!pid)
		exec_tool(argv, output);
	must(waitpid(pid, &status, 0));
	if (!WIFEXITED(status) || WEXITSTATUS(status) != expected_status) {
		show_output(output);
		errx(2, "%s ended with wait status %#x", argv[0], status);
	}
	return output;
}

/* Runs the worker after the words of `tool`. The caller closes `output`. */
static struct cost run_job(const char *const *tool, enum workload workload, FILE **output)
{
	char *self = realpath("/proc/self/exe", NULL), descriptor[16];
	int fd = memfd_create("job", 0), words = 0;
	const char *argv[MAX_WORDS] = {};
	struct partner *stranger = NULL;
	struct cost cost;

	must(ftruncate(fd, sizeof(*job)));
	job = mmap(NULL, sizeof(*job), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	require(self && job != MAP_FAILED, "out of memory");
	*job = (struct job){ .workload = workload, .use_cycles = !meter_counts_instructions() };
	must(sem_init(&job->wake_stranger, true, 0));
	snprintf(descriptor, sizeof(descriptor), "%d", fd);
	while (*tool)
		argv[words++] = *tool++;
	argv[words++] = self;
	argv[words++] = "--worker";
	argv[words++] = descriptor;

	if (workload == STRANGER)
		stranger = partner_start(NULL, stranger_step);
	*output = run_tool(argv, 0);
	require(job->done, "%s didn't run the worker to its end", argv[0]);
	if (stranger) {
		job->stranger_runs = true;
		must(sem_post(&job->wake_stranger));
		partner_stop(stranger, NULL);
	}
	cost = job->cost;
	munmap(job, sizeof(*job));
	close(fd);
	free(self);
	return cost;
}

static struct cost added_by_tool(const char *const *tool, enum workload workload, FILE **output)
{
	struct cost bare = run_job(WORDS(NULL), workload, output);

	fclose(*output);
	return cost_less(run_job(tool, workload, output), bare);
}

static struct cost added_by_stat(const struct side *side, enum workload workload)
{
	FILE *table;
	struct cost cost = added_by_tool(WORDS(side->name, "stat", "--"), workload, &table);

	/* Where perf lacks counters it scales its counts, so they may fall a little short. */
	require_in_table(table, "instructions", 2 * WORKER_TASK_INSTRUCTIONS * 0.95);
	require_in_table(table, "context-switches", RUNS);
	fclose(table);
	return cost;
}

struct cost row_stat_siblings(const struct side *side)
{
	return added_by_stat(side, SIBLINGS);
}

struct cost row_stat_switch(const struct side *side)
{
	return added_by_stat(side, STRANGER);
}

struct cost row_stat_fork(const struct side *side)
{
	return added_by_stat(side, FORKS);
}

/* perf's -B only leaves out the search for build ids, after the command has ended. */
struct cost row_record_siblings(const struct side *side)
{
	char directory[] = "/tmp/bench.XXXXXX", path[sizeof(directory) + 16];
	struct cost cost;
	FILE *output;

	require(mkdtemp(directory), "no temporary directory");
	snprintf(path, sizeof(path), "%s/perf.data", directory);
	cost = added_by_tool(WORDS(side->name, "record", side == &perf_side ? "-Bo" : "-o", path,
				   "--"),
			     SIBLINGS, &output);
	require_samples_of_two_threads(side->name, path);
	fclose(output);
	must(unlink(path));
	must(rmdir(directory));
	return cost;
}
