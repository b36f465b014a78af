// SPDX-License-Identifier: GPL-2.0
/*
 * What an operation costs all CPUs while the others run user code. An idle CPU would add its way
 * back to sleep, whose length varies with what ran before.
 */
#include <pthread.h>
#include <sched.h>
#include <x86intrin.h>

#include "bench.h"

/* Only the spinner writes it, and the emulator runs one CPU at a time. */
static struct spinner {
	pthread_t thread;
	volatile int64_t total[NR_SOURCES], turns;
	int64_t turn_length; /* in instructions */
} spinners[CPU_SETSIZE];

static volatile bool spinning;

/* Every turn is equally long. At its PAUSE the emulator goes on to the next CPU. */
static void *keep_spinning(void *argument)
{
	struct spinner *self = argument;

	move_to_cpu(self - spinners);
	while (spinning) {
		for (int source = 0; source < NR_SOURCES; source++)
			self->total[source] = read_source(source);
		self->turns++;
		_mm_pause();
	}
	return NULL;
}

static void await_turn(const struct spinner *spinner)
{
	for (int64_t turns = spinner->turns; spinner->turns == turns;)
		_mm_pause();
}

static void start_spinner(struct spinner *spinner)
{
	*spinner = (struct spinner){ .turn_length = INT64_MAX };
	require(!pthread_create(&spinner->thread, NULL, keep_spinning, spinner), "no thread");
	sched_yield();
	await_turn(spinner);
	for (int i = 0; i < RUNS; i++) {
		int64_t work = spinner->total[WORK], turns = spinner->turns, length;

		await_turn(spinner);
		length = (spinner->total[WORK] - work) / (spinner->turns - turns);
		if (length > 0 && length < spinner->turn_length)
			spinner->turn_length = length;
	}
}

/* Adds what the other CPUs have done so far, apart from their spinning. */
static void add_other_cpus(int64_t *rise, int sign)
{
	for (int cpu = 1; cpu < nr_cpus(); cpu++) {
		const struct spinner *spinner = &spinners[cpu];

		await_turn(spinner);
		for (int source = 0; source < NR_SOURCES; source++)
			rise[source] += sign * spinner->total[source];
		rise[WORK] -= sign * spinner->turns * spinner->turn_length;
	}
}

static void run_beside_spinners(operation *op, int64_t *rise)
{
	add_other_cpus(rise, -1);
	run_here(op, rise);
	add_other_cpus(rise, 1);
}

struct cost measure_busy_cpus(operation *op)
{
	struct cost cost;

	if (!meter_counts_instructions())
		return measure(op);
	spinning = true;
	for (int cpu = 1; cpu < nr_cpus(); cpu++)
		start_spinner(&spinners[cpu]);
	cost = measure_by(run_beside_spinners, op, RUNS);
	spinning = false;
	for (int cpu = 1; cpu < nr_cpus(); cpu++)
		pthread_join(spinners[cpu].thread, NULL);
	return cost;
}
