// SPDX-License-Identifier: LGPL-2.1-or-later
/* Opens, starts and reads everything that counts during one run. */
#include <stdlib.h>

#include "counters.h"

int counters_open(struct counters *counters, struct plan *plan, unsigned int pass,
		  const struct stat_options *options, struct perfctr_error *error)
{
	int ret;

	*counters = (struct counters){ .plan = plan, .options = options, .pass = pass };
	ret = plan_open(plan, pass, options, &counters->run, &counters->cgroup_sets, error);
	if (ret)
		return ret;
	ret = perf_events_open(&counters->perf_events, plan, pass, options, &counters->run, error);
	if (ret) {
		cgroup_sets_close(&counters->cgroup_sets);
		run_close(&counters->run);
	}
	return ret;
}

static void note_first_times(struct counters *counters)
{
	if (!plan_has_cpu_times(counters->plan))
		return;
	free(counters->first_times);
	counters->first_times = cpu_times_new(counters->run.target);
	counters->last_times = counters->last_times ?: cpu_times_new(counters->run.target);
	cpu_times_update(counters->first_times, &counters->run);
}

int counters_start(struct counters *counters)
{
	counters->enabled = !counters->options->target.starts_disabled;
	note_first_times(counters);
	if (counters->enabled) {
		perf_events_start(&counters->perf_events, true);
		cgroup_sets_enable(&counters->cgroup_sets, true);
	}
	return run_start(&counters->run);
}

void counters_enable(struct counters *counters, bool enable)
{
	if (enable)
		perf_events_start(&counters->perf_events, false);
	run_enable(&counters->run, enable);
	cgroup_sets_enable(&counters->cgroup_sets, enable);
	if (!enable)
		perf_events_stop(&counters->perf_events);
	counters->enabled = enable;
}

void counters_stop_the_rest(struct counters *counters)
{
	cgroup_sets_enable(&counters->cgroup_sets, false);
	perf_events_stop(&counters->perf_events);
}

void counters_restart_times(struct counters *counters)
{
	note_first_times(counters);
	counters->run.start_ns = now_ns();
}

/* The module keeps no times by core type, so each type's row gets those of the whole set. */
static struct perfctr_table *read_core_types(const struct run *run, unsigned int set)
{
	struct perfctr_table *table = run_read_table(run, set, PERFCTR_SPLIT_CORE_TYPES);
	struct perfctr_table *whole = run_read_table(run, set, PERFCTR_SPLIT_NONE);

	for (unsigned int i = 0; i < table->nr_rows * table->nr_events; i++) {
		table->values[i].time_enabled = whole->values[i % table->nr_events].time_enabled;
		table->values[i].time_running = whole->values[i % table->nr_events].time_running;
	}
	perfctr_table_free(whole);
	return table;
}

static struct perfctr_table *read_rows(const struct counters *counters, unsigned int set)
{
	enum grouping grouping = counters->options->grouping;
	bool split = grouping != BY_NOTHING || plan_has_cpu_terms(counters->plan);

	if (grouping == BY_CORE_TYPE)
		return read_core_types(&counters->run, set);
	return run_read_table(&counters->run, set,
			      split ? PERFCTR_SPLIT_TARGETS : PERFCTR_SPLIT_NONE);
}

static void add_amount(const struct counters *counters, struct sheet *sheet, unsigned int event,
		       int id, uint64_t amount, uint64_t elapsed_ns, uint32_t marks)
{
	struct perfctr_value value = { .value = amount,
				       .count = amount,
				       .time_enabled = elapsed_ns,
				       .time_running = elapsed_ns,
				       .marks = marks };

	for (unsigned int cgroup = 0; cgroup < nr_cgroup_indices(counters->plan); cgroup++)
		sheet_add_value(sheet, counters->plan, event, cgroup, id, &value,
				counters->options);
}

/* `slot` is an index into the times, and `id` the CPU or task that it stands for. */
static void add_cpu_time(const struct counters *counters, struct sheet *sheet, unsigned int event,
			 unsigned int slot, int id)
{
	const struct cpu_times *first = &counters->first_times[slot];
	const struct cpu_times *last = &counters->last_times[slot];
	bool user = counters->plan->events[event].extra->kind == EXTRA_USER_TIME;
	uint64_t from = user ? first->user_ns : first->system_ns;
	uint64_t to = user ? last->user_ns : last->system_ns, spent = to > from ? to - from : 0;

	add_amount(counters, sheet, event, id, spent, spent, last->lost ? PERFCTR_MARK_PARTIAL : 0);
}

/* `cpus` is NULL unless the target is CPUs. */
static void add_tool_event(const struct counters *counters, struct sheet *sheet, unsigned int event,
			   const struct cpu_mask *cpus, uint64_t elapsed_ns)
{
	enum extra_kind kind = counters->plan->events[event].extra->kind;
	const struct target *target = counters->run.target;
	bool is_time = is_cpu_time(&counters->plan->events[event]);
	bool by_core_type = counters->options->grouping == BY_CORE_TYPE;
	uint64_t amount = kind == EXTRA_DURATION ? elapsed_ns : 0;

	if (!cpus && !is_time)
		add_amount(counters, sheet, event, ALL_ROW, amount, elapsed_ns, 0);
	for (unsigned int i = 0; !cpus && is_time && i < (target->nr_ids ?: 1); i++)
		add_cpu_time(counters, sheet, event, i, ALL_ROW);
	if (!cpus)
		return;
	for_each_cpu(cpu, cpus) {
		int id = by_core_type ? ALL_ROW : cpu;

		if (is_time)
			add_cpu_time(counters, sheet, event, cpu, id);
		else
			add_amount(counters, sheet, event, id, amount, elapsed_ns, 0);
		/* What belongs to no CPU stands on the first one's line, as in perf. */
		if (kind == EXTRA_DURATION || kind == EXTRA_CONSTANT)
			break;
	}
}

static void add_empty_rows(const struct counters *counters, struct sheet *sheet,
			   const struct cpu_mask *cpus)
{
	const struct stat_options *options = counters->options;

	for (unsigned int cgroup = 0; cgroup < nr_cgroup_indices(counters->plan); cgroup++) {
		if (!splits_cpus(options->grouping)) {
			sheet_add_row(sheet, cgroup, ALL_ROW, options);
			continue;
		}
		for_each_cpu(cpu, cpus)
			sheet_add_row(sheet, cgroup, cpu, options);
	}
}

/* Reads what isn't the module's. It also makes the rows that no set has made. */
static void read_others(struct counters *counters, struct sheet *sheet, uint64_t elapsed_ns)
{
	const struct stat_options *options = counters->options;
	bool on_cpus = options->target.kind == PERFCTR_TARGET_CPUS, any = !sheet->nr_rows;
	struct cpu_mask cpus;

	for (unsigned int i = 0; i < counters->plan->nr_events; i++)
		any |= is_from(&counters->plan->events[i], counters->pass, FROM_TOOL);
	if (any && on_cpus)
		cpu_mask_online(&cpus, options->target.cpus);
	if (!sheet->nr_rows)
		add_empty_rows(counters, sheet, &cpus);

	perf_events_read(&counters->perf_events, sheet, counters->plan, options);
	if (counters->last_times)
		cpu_times_update(counters->last_times, &counters->run);
	for (unsigned int i = 0; i < counters->plan->nr_events; i++)
		if (is_from(&counters->plan->events[i], counters->pass, FROM_TOOL))
			add_tool_event(counters, sheet, i, on_cpus ? &cpus : NULL, elapsed_ns);
}

struct sheet counters_read(struct counters *counters, uint64_t time_ns)
{
	const struct run *run = &counters->run;
	struct sheet sheet = { .nr_events = counters->plan->nr_events };

	for (unsigned int i = 0; i < run->nr_sets; i++) {
		struct perfctr_table *table = read_rows(counters, i);

		sheet_add_table(&sheet, table, counters->plan, counters->pass,
				i < run->nr_pinned_sets ? FROM_PINNED_SET : FROM_SET,
				counters->options);
		perfctr_table_free(table);
	}
	cgroup_sets_read(&counters->cgroup_sets, &sheet, counters->plan, counters->pass,
			 counters->options);
	if (run->start_ns)
		read_others(counters, &sheet, time_ns - run->start_ns);
	return sheet;
}

void counters_close(struct counters *counters)
{
	perf_events_close(&counters->perf_events);
	cgroup_sets_close(&counters->cgroup_sets);
	run_close(&counters->run);
	free(counters->first_times);
	free(counters->last_times);
}
