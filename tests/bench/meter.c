// SPDX-License-Identifier: GPL-2.0
/* What an operation costs, by a meter that doesn't need the PMU: the rig's truth leaf or the TSC. */
#include <cpuid.h>
#include <stdlib.h>
#include <string.h>
#include <x86intrin.h>

#include "bench.h"

#define __noipa __attribute__((noipa))

#define TRUTH_LEAF 0x40000f00
#define TRUTH_SIGNATURE 0x100

/* Visiting every CPU costs much and varies, so many operations share one visit. */
#define ALL_CPUS_BATCH 100
#define ALL_CPUS_RUNS 11

static bool use_truth;

void meter_init(bool use_cycles)
{
	unsigned int unused, name[3];

	__cpuid_count(TRUTH_LEAF, TRUTH_SIGNATURE, unused, name[0], name[1], name[2]);
	use_truth = !use_cycles && !memcmp(name, "perfctr-rig!", sizeof(name));
}

bool meter_counts_instructions(void)
{
	return use_truth;
}

uint64_t read_source(enum source source)
{
	unsigned int low, high, ebx, ecx;
	uint64_t cycles;

	if (use_truth) {
		__cpuid_count(TRUTH_LEAF, source, low, ebx, ecx, high);
		return (uint64_t)high << 32 | low;
	}
	if (source != WORK)
		return 0;
	_mm_lfence();
	cycles = __rdtsc();
	_mm_lfence();
	return cycles;
}

/* The work is read innermost. */
__noipa void run_here(operation *op, int64_t *rise)
{
	for (int source = NR_SOURCES - 1; source >= 0; source--)
		rise[source] -= read_source(source);
	op();
	for (int source = 0; source < NR_SOURCES; source++)
		rise[source] += read_source(source);
}

static void add_all_cpus(int64_t *rise, int sign)
{
	for (int cpu = nr_cpus() - 1; cpu >= 0; cpu--) {
		move_to_cpu(cpu);
		for (int source = 0; source < NR_SOURCES; source++)
			rise[source] += sign * (int64_t)read_source(source);
	}
}

static __noipa void run_everywhere(operation *op, int64_t *rise)
{
	add_all_cpus(rise, -1);
	for (int i = 0; i < ALL_CPUS_BATCH; i++)
		op();
	add_all_cpus(rise, 1);
}

static int by_source(const void *a, const void *b, void *source)
{
	int64_t left = ((const int64_t *)a)[*(int *)source];
	int64_t right = ((const int64_t *)b)[*(int *)source];

	return (left > right) - (left < right);
}

static struct cost median(runner *run, operation *op, operation *prepare, int runs)
{
	int64_t rise[RUNS][NR_SOURCES] = {};
	double middle[NR_SOURCES];

	for (int i = 0; i < runs; i++) {
		if (prepare)
			prepare();
		run(op, rise[i]);
	}
	for (int source = 0; source < NR_SOURCES; source++) {
		qsort_r(rise, runs, sizeof(*rise), by_source, &source);
		middle[source] = rise[runs / 2][source];
	}
	return (struct cost){ middle[WORK], middle[WRMSR], middle[RDMSR] };
}

static void nothing(void)
{
}

struct cost measure_runs(operation *op, operation *prepare, int runs)
{
	return cost_less(median(run_here, op, prepare, runs),
			 median(run_here, nothing, NULL, RUNS));
}

struct cost measure(operation *op)
{
	return measure_runs(op, NULL, RUNS);
}

struct cost measure_by(runner *run, operation *op, int runs)
{
	return cost_less(median(run, op, NULL, runs), median(run, nothing, NULL, runs));
}

struct cost measure_all_cpus(operation *op)
{
	if (!use_truth)
		return measure(op);
	return cost_per(measure_by(run_everywhere, op, ALL_CPUS_RUNS), ALL_CPUS_BATCH);
}

struct cost cost_less(struct cost cost, struct cost base)
{
	return (struct cost){ cost.work - base.work, cost.wrmsr - base.wrmsr,
			      cost.rdmsr - base.rdmsr };
}

struct cost cost_per(struct cost cost, double divisor)
{
	return (struct cost){ cost.work / divisor, cost.wrmsr / divisor, cost.rdmsr / divisor };
}
