// SPDX-License-Identifier: LGPL-2.1-or-later
/* `perfctr stat`: runs each pass of each repeat, and reports. */
#include <locale.h>
#include <string.h>
#include <unistd.h>

#include "stat.h"

struct counting {
	struct stat_options options;
	struct plan plan;
	struct report report;
	struct sheet results; /* of the complete runs, or of one interval */
	struct sheet totals;  /* as they were last read in this run */
	int status;	      /* from wait: the first that isn't success */
	bool interrupted;
};

static enum perfctr_split split_for(enum grouping grouping)
{
	if (grouping == BY_NOTHING)
		return PERFCTR_SPLIT_NONE;
	return grouping == BY_CORE_TYPE ? PERFCTR_SPLIT_CORE_TYPES : PERFCTR_SPLIT_TARGETS;
}

static struct sheet read_totals(const struct counting *counting, const struct run *run,
				unsigned int pass)
{
	struct sheet sheet = { .nr_events = counting->plan.nr_events };

	for (unsigned int i = 0; i < run->nr_sets; i++) {
		struct perfctr_table *table;
		int ret;

		ret = perfctr_read_table(run->sets[i], split_for(counting->options.grouping),
					 &table);
		if (ret)
			die("cannot read the counters: %s", strerror(-ret));
		sheet_add_table(&sheet, table, &counting->plan, pass, &counting->options);
		perfctr_table_free(table);
	}
	return sheet;
}

/* Adds what was counted since the last read to the results. */
static void collect(struct counting *counting, const struct run *run, unsigned int pass,
		    uint32_t marks)
{
	struct sheet now = read_totals(counting, run, pass);

	sheet_keep_labels(&now, &counting->totals);
	sheet_add_difference(&counting->results, &counting->totals, &now, marks);
	sheet_clear(&counting->totals);
	counting->totals = now;
}

static void report_interval(struct counting *counting, const struct run *run, uint64_t end_ns)
{
	struct report *report = &counting->report;
	uint64_t time_ns = end_ns - run->start_ns;

	collect(counting, run, 0, 0);
	cell_add_run(&counting->results.elapsed, time_ns - report->time_ns);
	report->time_ns = time_ns;
	report_print(report);
	report->continued = true;
	sheet_clear(&counting->results);
}

static void follow_intervals(struct counting *counting, struct run *run)
{
	uint64_t interval = counting->options.interval_ns;

	for (;;) {
		/* On a grid from the start, so that the time to print doesn't add up. */
		uint64_t ticks = (now_ns() - run->start_ns) / interval + 1;

		if (run_wait(run, run->start_ns + ticks * interval) == RUN_DONE)
			break;
		report_interval(counting, run, now_ns());
	}
	report_interval(counting, run, run->end_ns);
}

static void follow_to_end(struct counting *counting, struct run *run, unsigned int pass)
{
	struct sheet *results = &counting->results;
	unsigned int passes = counting->plan.nr_passes;

	while (run_wait(run, 0) != RUN_DONE)
		continue;

	/* A run that was cut short would spoil the mean, or compare badly with the other passes. */
	if (run->interrupted && results->elapsed.runs >= passes)
		return;
	collect(counting, run, pass, run->interrupted && pass ? PERFCTR_MARK_PARTIAL : 0);
	cell_add_run(&results->elapsed, run->end_ns - run->start_ns);
	if (counting->options.target.kind == PERFCTR_TARGET_SELF) {
		cell_add_run(&results->user, run->workload.user_ns);
		cell_add_run(&results->system, run->workload.system_ns);
	}
}

/* Not before the events are accepted, so that a typo doesn't cost the file's old contents. */
static FILE *open_output(const struct stat_options *options)
{
	FILE *out;

	/* A stream of our own, since stderr would write a line in pieces. */
	if (!options->output)
		return fdopen(STDERR_FILENO, "w") ?: stderr;
	out = fopen(options->output, options->append ? "ae" : "we");
	if (!out)
		die_errno("cannot write to %s", options->output);
	return out;
}

/* Returns 0, or the status to exit with if the command can't be run. */
static int count_pass(struct counting *counting, unsigned int pass)
{
	struct run run;
	int status;

	plan_open(&counting->plan, pass, &counting->options, &run);
	if (!counting->report.out)
		counting->report.out = open_output(&counting->options);
	/* For the threads' names, while they all live. */
	if (counting->options.grouping == BY_THREAD)
		counting->totals = read_totals(counting, &run, pass);

	status = run_start(&run);
	if (!status && counting->options.interval_ns)
		follow_intervals(counting, &run);
	else if (!status)
		follow_to_end(counting, &run, pass);
	run_close(&run);
	sheet_clear(&counting->totals);

	counting->interrupted = run.interrupted;
	if (!counting->status)
		counting->status = run.workload.status;
	return status;
}

int cmd_stat(int argc, char **argv)
{
	struct counting counting = {};
	uint64_t runs;

	/* Threads' names are checked as UTF-8, which JSON demands. */
	setlocale(LC_CTYPE, "C.UTF-8");
	stat_parse_options(&counting.options, argc, argv);
	plan_make(&counting.plan, &counting.options);
	counting.results.nr_events = counting.plan.nr_events;
	counting.report = (struct report){
		.options = &counting.options,
		.plan = &counting.plan,
		.sheet = &counting.results,
	};

	runs = (uint64_t)counting.options.repeats * counting.plan.nr_passes ?: UINT64_MAX;
	for (uint64_t i = 0; i < runs && !counting.interrupted; i++) {
		int status = count_pass(&counting, i % counting.plan.nr_passes);

		/* The earlier runs are worth their report even so. */
		if (status && i)
			report_print(&counting.report);
		if (status)
			return status;
	}
	if (!counting.options.interval_ns)
		report_print(&counting.report);
	return workload_pass_status(counting.status);
}
