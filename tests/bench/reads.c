// SPDX-License-Identifier: GPL-2.0
/* The rows that read a started set. */
#include <unistd.h>

#include "bench.h"

#define ALL_CPUS 8

static struct perfctr *set;
static struct perfctr_snapshot snapshot;

/* Like perf's reader, it ends in a call only when it has to fall back. */
static void library_read(void)
{
	perfctr_read(set, &snapshot);
}

static uint64_t library_value(int cpu, int event)
{
	(void)cpu;
	return snapshot.value[event];
}

static int library_fd(int index)
{
	return index ? -1 : perfctr_fd(set);
}

static const struct side library = { .name = "libperfctr",
				     .fd = library_fd,
				     .value = library_value };

static struct cost measure_fast_read(const struct side *side, operation *read, int nr_events)
{
	struct cost cost;

	hide_descriptors(side->fd);
	cost = measure(read);
	require_counting(side, read, nr_events);
	restore_descriptors(side->fd);
	return cost;
}

static void start_perf_group(int nr_events)
{
	open_set(&perf_side, (struct request){ .nr_events = nr_events, .mapped = true });
	perf_side.start();
	perf_side.read_mapped();
}

static void start_library_set(const char *events)
{
	struct perfctr_error error;

	set = perfctr_open(events, NULL, &error);
	require(set, "%s", error.message);
	must(perfctr_start(set));
	library_read();
}

static struct cost read_fast(const struct side *side, operation *perf_read, int nr_events)
{
	struct cost cost;

	if (side == &perf_side) {
		start_perf_group(nr_events);
		cost = measure_fast_read(side, perf_read, nr_events);
		side->close();
		return cost;
	}
	start_library_set(nr_events == 1 ? "instructions:u" : USUAL_NAMES);
	cost = measure_fast_read(&library, library_read, nr_events);
	perfctr_close(set);
	return cost;
}

struct cost row_read_fast(const struct side *side)
{
	return read_fast(side, perf_read_4, NR_EVENTS);
}

struct cost row_read_fast_1(const struct side *side)
{
	return read_fast(side, perf_read_1, 1);
}

/* The clock must advance while the thread runs, and not while it sleeps. */
static void require_task_clock(const struct side *side, operation *read)
{
	uint64_t before, ran, slept;

	read();
	before = side->value(0, NR_EVENTS);
	spin(1000000);
	read();
	ran = side->value(0, NR_EVENTS) - before;
	usleep(100000);
	read();
	slept = side->value(0, NR_EVENTS) - before - ran;
	require(ran >= 10000 && ran < 50000000 && slept < 50000000,
		"%s's clock gave %lu ns for a loop and %lu for a sleep", side->name, ran, slept);
}

static struct cost measure_clock_read(const struct side *side, operation *read)
{
	struct cost cost = measure(read);

	require_counting(side, read, NR_EVENTS);
	require_task_clock(side, read);
	return cost;
}

struct cost row_read_clock(const struct side *side)
{
	struct cost cost;

	if (side == &perf_side) {
		start_perf_group(NR_EVENTS);
		cost = measure_clock_read(side, perf_clock_reader());
		side->close();
		return cost;
	}
	start_library_set(USUAL_NAMES ",task-clock");
	cost = measure_clock_read(&library, library_read);
	perfctr_close(set);
	return cost;
}

struct cost row_read_syscall(const struct side *side)
{
	struct cost cost;

	open_set(side, (struct request){});
	side->start();
	cost = measure(side->read_syscall);
	require_counting(side, side->read_syscall, NR_EVENTS);
	side->close();
	return cost;
}

struct cost row_read_all_cpus(const struct side *side)
{
	struct cost cost;

	if (nr_cpus() < ALL_CPUS)
		return skipped("it needs 8 CPUs");
	open_set(side, (struct request){ .all_cpus = true });
	side->start();
	cost = measure_busy_cpus(side->read_all_cpus);
	for (int cpu = 0; cpu < nr_cpus(); cpu++) {
		uint64_t before = side->value(cpu, INSTRUCTIONS);

		move_to_cpu(cpu);
		spin(100000);
		move_to_cpu(0);
		side->read_all_cpus();
		require(side->value(cpu, INSTRUCTIONS) - before >= 100000,
			"%s missed a loop on CPU %d", side->name, cpu_number(cpu));
	}
	side->close();
	return cost;
}
