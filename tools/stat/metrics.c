// SPDX-License-Identifier: LGPL-2.1-or-later
/* What `perfctr stat` derives from the counts: IPC, miss rates, events per second, top-down. */
#include <math.h>
#include <stdlib.h>

#include "stat.h"

#define MAX_DECIMALS 6
#define MODES (PERFCTR_EVENT_USER | PERFCTR_EVENT_KERNEL)
#define READS(cache, result) \
	PERFCTR_CACHE_EVENT(PERFCTR_CACHE_##cache, PERFCTR_CACHE_READ, PERFCTR_CACHE_##result)
#define MISS_RATE(cache, unit)                                                           \
	{                                                                                \
		PERFCTR_TYPE_CACHE, READS(cache, MISS), READS(cache, ACCESS), true, unit \
	}

/* The units are spelt as in perf, because scripts search for them. */
static const struct ratio {
	uint32_t type;
	uint64_t part, whole;
	bool percent;
	const char *unit;
} ratios[] = {
	{ PERFCTR_TYPE_GENERIC, PERFCTR_INSTRUCTIONS, PERFCTR_CYCLES, false, "insn per cycle" },
	{ PERFCTR_TYPE_GENERIC, PERFCTR_BRANCH_MISSES, PERFCTR_BRANCHES, true, "of all branches" },
	{ PERFCTR_TYPE_GENERIC, PERFCTR_CACHE_MISSES, PERFCTR_CACHE_REFERENCES, true,
	  "of all cache refs" },
	{ PERFCTR_TYPE_GENERIC, PERFCTR_STALLS_FRONTEND, PERFCTR_CYCLES, true,
	  "frontend cycles idle" },
	{ PERFCTR_TYPE_GENERIC, PERFCTR_STALLS_BACKEND, PERFCTR_CYCLES, true,
	  "backend cycles idle" },
	MISS_RATE(L1D, "of all L1-dcache accesses"),
	MISS_RATE(L1I, "of all L1-icache accesses"),
	MISS_RATE(LL, "of all LL-cache accesses"),
	MISS_RATE(DTLB, "of all dTLB cache accesses"),
	MISS_RATE(ITLB, "of all iTLB cache accesses"),
};

static bool is_event(const struct perfctr_event *event, uint32_t type, uint64_t config)
{
	/* An event for some core types has its code under each of them. */
	unsigned int core = event->cores ? __builtin_ctz(event->cores) : 0;

	return event->type == type && event->code[core].config == config;
}

bool is_clock(const struct perfctr_event *event)
{
	return is_event(event, PERFCTR_TYPE_SOFTWARE, PERFCTR_TASK_CLOCK) ||
	       is_event(event, PERFCTR_TYPE_SOFTWARE, PERFCTR_CPU_CLOCK);
}

static struct metric divide_cells(const struct cell *part, const struct cell *whole, double scale,
				  const char *unit)
{
	if (!whole || !whole->runs || !whole->value)
		return (struct metric){};
	return (struct metric){
		.unit = unit,
		.value = scale * part->value / whole->value,
		.decimals = 3,
		.marks = part->marks | whole->marks,
	};
}

/* The divisor of a ratio must have counted the same modes, on the same core types, as `part`. */
static const struct cell *find_divisor(const struct plan *plan, const struct sheet_row *row,
				       const struct perfctr_event *part, const struct ratio *ratio)
{
	for (unsigned int i = 0; i < plan->nr_events; i++) {
		const struct perfctr_event *event = &plan->events[i].event;

		if (is_event(event, ratio->type, ratio->whole) && event->cores == part->cores &&
		    !((event->flags ^ part->flags) & MODES) && row->cells[i].runs)
			return &row->cells[i];
	}
	return NULL;
}

static const struct cell *find_clock(const struct plan *plan, const struct sheet_row *row)
{
	for (unsigned int i = 0; i < plan->nr_events; i++)
		if (is_clock(&plan->events[i].event) && row->cells[i].runs)
			return &row->cells[i];
	return NULL;
}

static struct metric rate_per_second(const struct cell *cell, const struct cell *clock)
{
	static const char *const units[] = { "/sec", "K/sec", "M/sec", "G/sec" };
	struct metric metric = divide_cells(cell, clock, NSEC_PER_SEC, units[0]);

	for (size_t i = 1; i < ARRAY_SIZE(units) && metric.value >= 1000; i++) {
		metric.value /= 1000;
		metric.unit = units[i];
	}
	return metric;
}

struct metric event_metric(const struct plan *plan, const struct sheet *sheet,
			   const struct sheet_row *row, unsigned int index)
{
	const struct perfctr_event *event = &plan->events[index].event;
	const struct cell *cell = &row->cells[index];

	if (plan->events[index].unit || plan->events[index].constant)
		return (struct metric){};
	if (is_clock(event))
		return divide_cells(cell, &sheet->elapsed, 1, "CPUs utilized");
	if (is_event(event, PERFCTR_TYPE_GENERIC, PERFCTR_CYCLES))
		return divide_cells(cell, find_clock(plan, row), 1, "GHz");

	for (const struct ratio *ratio = ratios; ratio < ratios + ARRAY_SIZE(ratios); ratio++) {
		struct metric metric;

		if (!is_event(event, ratio->type, ratio->part))
			continue;
		metric = divide_cells(cell, find_divisor(plan, row, event, ratio),
				      ratio->percent ? 100 : 1, ratio->unit);
		metric.decimals = 2;
		metric.percent = ratio->percent;
		if (metric.unit)
			return metric;
	}
	return rate_per_second(cell, find_clock(plan, row));
}

const char *const topdown_names[NR_TOPDOWN_METRICS] = { "retiring", "bad speculation",
							"frontend bound", "backend bound" };

static struct metric slot_share(const char *name, double fraction, uint32_t marks)
{
	return (struct metric){
		.unit = name,
		.value = 100 * fraction,
		.decimals = 1,
		.percent = true,
		.marks = marks,
	};
}

bool topdown_metrics(const struct plan *plan, const struct sheet_row *row,
		     struct metric metrics[NR_TOPDOWN_METRICS])
{
	const struct cell *cells = &row->cells[plan->first_topdown];
	struct perfctr_fractions slots;
	__u64 counts[PERFCTR_MAX_EVENTS];
	uint32_t marks = 0;

	for (unsigned int i = 0; i < plan->nr_topdown; i++) {
		if (!cells[i].runs)
			return false;
		counts[i] = cells[i].value;
		marks |= cells[i].marks;
	}
	if (perfctr_topdown_fractions(NULL, counts, &slots))
		return false;

	metrics[0] = slot_share(topdown_names[0], slots.retiring, marks);
	metrics[1] = slot_share(topdown_names[1], slots.bad_speculation, marks);
	metrics[2] = slot_share(topdown_names[2], slots.frontend_bound, marks);
	metrics[3] = slot_share(topdown_names[3], slots.backend_bound, marks);
	return true;
}

/* Two decimals, and more for a value so small that they would hide its first three digits. */
static int decimals_for(double value)
{
	int decimals = 2;

	for (value = fabs(value); value && value < 1 && decimals < MAX_DECIMALS; value *= 10)
		decimals++;
	return decimals;
}

struct metric selected_metric(const struct plan *plan, const struct sheet *sheet,
			      const struct sheet_row *row, const struct measure *measure)
{
	double *counts = must(calloc(measure->nr_inputs + 1, sizeof(*counts)));
	struct metric metric = { .unit = measure->label, .percent = measure->is_share };
	bool counted = true;

	for (unsigned int i = 0; i < measure->nr_inputs; i++) {
		const struct cell *cell =
			&row->cells[plan->first_selected + measure->inputs[i].place];

		counts[i] = cell->value;
		counted &= !!cell->runs;
		metric.marks |= cell->marks;
	}
	metric.value = counted ?
			       measure_value(measure, counts, sheet->elapsed.value / NSEC_PER_SEC) :
			       NAN;
	metric.decimals = measure->is_share ? 1 : decimals_for(metric.value);
	free(counts);
	return metric;
}
