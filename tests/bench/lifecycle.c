// SPDX-License-Identifier: GPL-2.0
/* The rows that make, start, stop, inherit and destroy sets. */
#include <stdlib.h>

#include "bench.h"

#define CHILD_INSTRUCTIONS 1000000
#define FORK_ROUNDS 15
#define FORKS_PER_ROUND 41

static const struct side *current;
static struct partner *partner;

static struct cost start_stop(const struct side *side, bool mapped)
{
	uint64_t counted;
	struct cost cost;

	open_set(side, (struct request){ .mapped = mapped });
	if (mapped)
		side->read_mapped();
	cost = measure(side->start_stop);
	side->read_syscall();
	counted = side->value(0, INSTRUCTIONS);
	spin(100000);
	side->read_syscall();
	require(counted >= RUNS, "%s didn't start", side->name);
	require(counted == side->value(0, INSTRUCTIONS), "%s didn't stop", side->name);
	side->close();
	return cost;
}

struct cost row_start_stop(const struct side *side)
{
	return start_stop(side, true);
}

struct cost row_start_stop_unmapped(const struct side *side)
{
	return start_stop(side, false);
}

static void lifecycle(void)
{
	open_set(current, (struct request){ .mapped = true });
	current->start_stop();
	current->close();
}

static void hold_set(void)
{
	open_set(current, (struct request){});
}

static void visit_partner(void)
{
	partner_visit(partner);
}

/* Another process runs between the runs, or RDPMC would still be on from the last one. */
static struct cost measure_lifecycle(const struct side *side, bool warm)
{
	struct cost cost;

	current = side;
	partner = partner_start(warm ? hold_set : NULL, NULL);
	cost = measure_runs(lifecycle, visit_partner, RUNS);

	open_set(side, (struct request){ .mapped = true });
	side->start();
	side->read_mapped();
	hide_descriptors(side->fd);
	require_counting(side, side->read_mapped, NR_EVENTS);
	restore_descriptors(side->fd);
	side->close();
	partner_stop(partner, NULL);
	return cost;
}

struct cost row_lifecycle(const struct side *side)
{
	return measure_lifecycle(side, false);
}

struct cost row_lifecycle_warm(const struct side *side)
{
	return measure_lifecycle(side, true);
}

struct cost row_lifecycle_all_cpus(const struct side *side)
{
	current = side;
	return measure_all_cpus(lifecycle);
}

static void work_in_child(void)
{
	spin(CHILD_INSTRUCTIONS);
}

static struct cost added_to_fork(const struct side *side)
{
	struct cost bare, cost;
	uint64_t before;

	bare = measure_runs(fork_exit, NULL, FORKS_PER_ROUND);
	open_set(side, (struct request){ .inherit = true });
	side->start();
	cost = measure_runs(fork_exit, NULL, FORKS_PER_ROUND);

	side->read_syscall();
	before = side->value(0, INSTRUCTIONS);
	run_child(work_in_child);
	side->read_syscall();
	require(side->value(0, INSTRUCTIONS) - before >= CHILD_INSTRUCTIONS, "%s missed a child",
		side->name);
	side->close();
	return cost_less(cost, bare);
}

static int by_work(const void *a, const void *b)
{
	const struct cost *left = a, *right = b;

	return (left->work > right->work) - (left->work < right->work);
}

/* A bare fork's cost drifts by hundreds, so a single difference is unsteady. Take the median. */
struct cost row_fork_exit(const struct side *side)
{
	struct cost rounds[FORK_ROUNDS];

	for (int i = 0; i < FORK_ROUNDS; i++) {
		rounds[i] = added_to_fork(side);
		await_idle_hooks();
	}
	qsort(rounds, FORK_ROUNDS, sizeof(*rounds), by_work);
	return rounds[FORK_ROUNDS / 2];
}
