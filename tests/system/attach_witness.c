// SPDX-License-Identifier: GPL-2.0
/* An attach holds up no CPU that doesn't run its target, beyond one short interrupt. */
#include <cpuid.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <x86intrin.h>

#include "actors.h"
#include "probes.h"

#define TARGET_CPU 0
#define WITNESS_CPU 1
#define THREADS 4

/* A timer tick falls into a few of the attaches, so the test judges the median one. */
#define ATTACHES 11

/* In instructions: more than a turn of the witness's loop, and than a call from another CPU. */
#define ONE_TURN 100
#define SHORT_INTERRUPT 2500

/* The witness writes all but `stop`. It clears its figures when `clear` is set, and then that. */
struct witness {
	volatile uint64_t turns, absences, longest_absence;
	volatile bool clear, stop;
};

/* The instructions that this CPU has run, in all modes and tasks. */
static uint64_t cpu_instructions(void)
{
	unsigned int low, high, ebx, ecx;

	__cpuid_count(0x40000f00, 0, low, ebx, ecx, high);
	return (uint64_t)high << 32 | low;
}

/* At a PAUSE the emulator turns to the next CPU. */
static void *watch(void *argument)
{
	struct witness *self = argument;
	uint64_t before;

	pin_to_cpu(WITNESS_CPU);
	for (before = cpu_instructions(); !self->stop; self->turns++) {
		uint64_t now = cpu_instructions(), away = now - before;

		before = now;
		if (away > ONE_TURN) {
			self->absences++;
			if (away > self->longest_absence)
				self->longest_absence = away;
		}
		if (self->clear) {
			self->absences = self->longest_absence = 0;
			self->clear = false;
		}
		_mm_pause();
	}
	return NULL;
}

/* The witness has seen all that happened before, once it has begun and ended another turn. */
static void await_whole_turn(const struct witness *witness)
{
	for (uint64_t first = witness->turns; witness->turns < first + 2;)
		_mm_pause();
}

static void clear_figures(struct witness *witness)
{
	await_whole_turn(witness);
	for (witness->clear = true; witness->clear;)
		_mm_pause();
}

static struct puppet *threaded_process(void)
{
	struct puppet *threads = new_puppets(THREADS);

	start_puppet_process(&threads[0]);
	for (int i = 1; i < THREADS; i++)
		puppet_call(&threads[0], start_puppet_thread, &threads[i]);
	return threads;
}

static int by_value(const void *a, const void *b)
{
	uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;

	return (left > right) - (left < right);
}

static uint64_t median(uint64_t *values)
{
	qsort(values, ATTACHES, sizeof(*values), by_value);
	return values[ATTACHES / 2];
}

TEST(an_attach_leaves_other_cpus_running, "icount")
{
	uint64_t absences[ATTACHES], longest[ATTACHES];
	struct witness witness = {};
	pthread_t thread;

	need_rig("the witness counts its CPU's instructions by the truth leaf");
	if (on_debug_kernel())
		skip("a debug kernel's own timer ticks take the witness's CPU for far longer");
	need_root();
	need_pmu();
	need_cpus(2);
	pin_to_cpu(TARGET_CPU);
	/* The first set takes the PMU on every CPU, which is no part of an attach. */
	raw_create(RAW_CONFIG(USER_INSTRUCTIONS));
	ck_assert_int_eq(pthread_create(&thread, NULL, watch, &witness), 0);
	while (!witness.turns)
		sched_yield();

	for (int i = 0; i < ATTACHES; i++) {
		struct puppet *threads = threaded_process();
		int fd;

		clear_figures(&witness);
		fd = raw_create(on_process(threads[0].tid, 0, RAW_CONFIG(USER_INSTRUCTIONS)));
		raw_start(fd);
		await_whole_turn(&witness);
		absences[i] = witness.absences;
		longest[i] = witness.longest_absence;

		puppet_run(&threads[THREADS - 1], LOOP);
		assert_count(raw_value(fd, 0), LOOP);
		close(fd);
	}
	witness.stop = true;
	pthread_join(thread, NULL);

	printf("an attach took the witness's CPU %lu times, for at most %lu instructions\n",
	       median(absences), median(longest));
	fflush(stdout);
	assert_between(median(longest), 0, SHORT_INTERRUPT);
	assert_between(median(absences), 0, 1);
}
