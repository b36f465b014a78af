// SPDX-License-Identifier: GPL-2.0
/* Where the benchmark runs, and the other tasks that some rows need. */
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

static int cpus[CPU_SETSIZE], nr;

/* Under SCHED_FIFO a yield is exactly one switch, and no other task's work gets into a run. */
void take_first_cpu(void)
{
	cpu_set_t allowed;

	must(sched_getaffinity(0, sizeof(allowed), &allowed));
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (CPU_ISSET(cpu, &allowed))
			cpus[nr++] = cpu;
	}
	move_to_cpu(0);
	if (sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }))
		err(2, "SCHED_FIFO (run the benchmark as root)");
}

int nr_cpus(void)
{
	return nr;
}

int cpu_number(int index)
{
	return cpus[index];
}

void move_to_cpu(int index)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(cpus[index], &one);
	must(sched_setaffinity(0, sizeof(one), &one));
}

void spin(unsigned long instructions)
{
	unsigned long turns = instructions / 2;

	asm volatile("1: dec %0; jnz 1b" : "+r"(turns));
}

void await_idle_hooks(void)
{
	sleep(2);
}

void run_child(operation *op)
{
	pid_t child = fork();

	if (!child) {
		if (op)
			op();
		_exit(0);
	}
	must(child);
	must(waitpid(child, NULL, 0));
}

void fork_exit(void)
{
	run_child(NULL);
}

static void yield(void)
{
	sched_yield();
}

static long switches(void)
{
	struct rusage usage;

	must(getrusage(RUSAGE_THREAD, &usage));
	return usage.ru_nivcsw;
}

struct cost measure_yield(void)
{
	long before = switches();
	struct cost cost = measure(yield);

	require(switches() - before >= RUNS, "a yield didn't switch");
	return cost;
}

struct sibling {
	operation *last;
	bool stop;
};

static void *keep_yielding(void *argument)
{
	struct sibling *self = argument;

	while (!__atomic_load_n(&self->stop, __ATOMIC_ACQUIRE))
		sched_yield();
	if (self->last)
		self->last();
	return NULL;
}

struct cost measure_sibling_yield(operation *last)
{
	struct sibling sibling = { .last = last };
	struct cost cost;
	pthread_t thread;

	require(!pthread_create(&thread, NULL, keep_yielding, &sibling), "no second thread");
	cost = measure_yield();
	__atomic_store_n(&sibling.stop, true, __ATOMIC_RELEASE);
	pthread_join(thread, NULL);
	return cost;
}

/* Shared with the process. */
struct partner {
	pid_t pid;
	int fd;
	operation *check;
	bool stop;
};

static void __attribute__((noreturn)) serve(struct partner *self, int fd, operation *op)
{
	char byte = 0;

	must(write(fd, &byte, 1));
	while (op && !__atomic_load_n(&self->stop, __ATOMIC_ACQUIRE))
		op();
	while (read(fd, &byte, 1) == 1)
		must(write(fd, &byte, 1));
	if (self->check)
		self->check();
	_exit(0);
}

struct partner *partner_start(operation *setup, operation *op)
{
	struct partner *partner = mmap(NULL, sizeof(*partner), PROT_READ | PROT_WRITE,
				       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int pair[2];
	char byte;
	pid_t pid;

	require(partner != MAP_FAILED, "out of memory");
	must(socketpair(AF_UNIX, SOCK_STREAM, 0, pair));
	must(pid = fork());
	if (!pid) {
		must(prctl(PR_SET_PDEATHSIG, SIGKILL));
		close(pair[0]);
		if (setup)
			setup();
		serve(partner, pair[1], op);
	}
	close(pair[1]);
	partner->pid = pid;
	partner->fd = pair[0];
	require(read(partner->fd, &byte, 1) == 1, "the second process failed to start");
	return partner;
}

pid_t partner_pid(const struct partner *partner)
{
	return partner->pid;
}

void partner_visit(struct partner *partner)
{
	char byte = 0;

	must(write(partner->fd, &byte, 1));
	require(read(partner->fd, &byte, 1) == 1, "the second process has ended");
}

void partner_stop(struct partner *partner, operation *check)
{
	int status;

	partner->check = check;
	__atomic_store_n(&partner->stop, true, __ATOMIC_RELEASE);
	close(partner->fd);
	must(waitpid(partner->pid, &status, 0));
	require(!status, "the second process failed");
	munmap(partner, sizeof(*partner));
}
