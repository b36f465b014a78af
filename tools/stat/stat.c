// SPDX-License-Identifier: LGPL-2.1-or-later
/* `perfctr stat`: runs each pass of each repeat, and reports. */
#include <locale.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "output.h"
#include "stat.h"

/* The runs of one pass that went into the results. */
struct pass_history {
	unsigned int runs;
	bool failed;	    /* the command's status was not 0 in one of them */
	unsigned int flaws; /* FLAW_* */
};

struct counting {
	struct stat_options options;
	struct plan plan;
	struct report report;
	struct sheet results;	     /* of all runs so far, or of one interval */
	struct sheet totals;	     /* as they were last read in this run */
	struct pass_history *passes; /* one for each pass of the plan */
	int last_status;	     /* of the last run that went into the results */
	bool statuses_differ;	     /* among those runs */
	int exit_status;	     /* the first failure, in the form that wait gives */
};

static void note_status(struct counting *counting, int status)
{
	if (!counting->exit_status)
		counting->exit_status = status;
}

static bool has_several_runs(const struct counting *counting)
{
	return counting->options.repeats != 1 || counting->plan.nr_passes > 1;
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

static struct perfctr_table *read_rows(const struct run *run, unsigned int set,
				       enum grouping grouping)
{
	if (grouping == BY_CORE_TYPE)
		return read_core_types(run, set);
	return run_read_table(run, set,
			      grouping == BY_NOTHING ? PERFCTR_SPLIT_NONE : PERFCTR_SPLIT_TARGETS);
}

static struct sheet read_totals(const struct counting *counting, const struct run *run,
				unsigned int pass)
{
	struct sheet sheet = { .nr_events = counting->plan.nr_events };

	for (unsigned int i = 0; i < run->nr_sets; i++) {
		struct perfctr_table *table = read_rows(run, i, counting->options.grouping);

		sheet_add_table(&sheet, table, &counting->plan, pass, &counting->options);
		perfctr_table_free(table);
	}
	return sheet;
}

/* Adds what was counted since the last read to the results. */
static void add_new_counts(struct counting *counting, const struct run *run, unsigned int pass)
{
	struct sheet now = read_totals(counting, run, pass);

	sheet_keep_labels(&now, &counting->totals);
	sheet_add_difference(&counting->results, &counting->totals, &now);
	sheet_clear(&counting->totals);
	counting->totals = now;
}

/* Returns false once the output has no reader. */
static bool write_report(const struct counting *counting)
{
	struct report report = counting->report;
	char *text = NULL;
	size_t length;
	bool seen;

	report.out = must(open_memstream(&text, &length));
	report_print(&report);
	if (fclose(report.out))
		die("out of memory");
	seen = output_write(text, length);
	free(text);
	return seen;
}

static bool report_interval(struct counting *counting, const struct run *run, uint64_t end_ns)
{
	struct report *report = &counting->report;
	uint64_t time_ns = end_ns - run->start_ns;
	bool seen;

	add_new_counts(counting, run, 0);
	cell_add_run(&counting->results.elapsed, time_ns - report->time_ns);
	report->time_ns = time_ns;
	if (run->outlived) {
		report->flaws = FLAW_OUTLIVED;
		for (unsigned int i = 0; i < counting->plan.nr_events; i++)
			sheet_mark_partial(&counting->results, i);
	}
	seen = write_report(counting);
	report->continued = true;
	sheet_clear(&counting->results);
	return seen;
}

static void count_in_intervals(struct counting *counting, struct run *run)
{
	uint64_t interval = counting->options.interval_ns;

	for (;;) {
		/* Each deadline is measured from the start, so that printing causes no drift. */
		uint64_t ticks = (now_ns() - run->start_ns) / interval + 1;

		if (run_wait(run, run->start_ns + ticks * interval) == RUN_DONE)
			break;
		/* With no reader, as after `| head`, only a command is worth waiting for. */
		if (!report_interval(counting, run, now_ns()) && !run->target->command)
			return;
	}
	report_interval(counting, run, run->end_ns);
}

static void note_how_run_ended(struct counting *counting, const struct run *run, unsigned int pass)
{
	struct pass_history *history = &counting->passes[pass];
	int status = run->workload.status;

	history->runs++;
	history->failed |= status;
	if (run->outlived)
		history->flaws |= FLAW_OUTLIVED;
	/* A lone run's counts are right however it ended. Among several, each should do the same. */
	if (has_several_runs(counting) &&
	    (run->interrupted || run->target_exited || WIFSIGNALED(status)))
		history->flaws |= FLAW_CUT_SHORT;
	if (counting->results.elapsed.runs && status != counting->last_status)
		counting->statuses_differ = true;
	counting->last_status = status;
}

static void count_to_end(struct counting *counting, struct run *run, unsigned int pass)
{
	struct sheet *results = &counting->results;

	while (run_wait(run, 0) != RUN_DONE)
		continue;

	/* This run is the last, and is incomplete. It would only spoil the mean of the others. */
	if ((run->interrupted || run->target_exited) && counting->passes[pass].runs)
		return;
	note_how_run_ended(counting, run, pass);
	add_new_counts(counting, run, pass);
	cell_add_run(&results->elapsed, run->end_ns - run->start_ns);
	if (counting->options.target.kind == PERFCTR_TARGET_SELF) {
		cell_add_run(&results->user, run->workload.user_ns);
		cell_add_run(&results->system, run->workload.system_ns);
	}
}

/* Returns false if a signal has come first, or the command can't be run. */
static bool start_run(struct counting *counting, struct run *run, unsigned int pass)
{
	int signal, status;

	output_wait_for_reader();
	signal = workload_pending_signal();
	if (signal) {
		note_status(counting, W_EXITCODE(0, signal));
		return false;
	}
	/* This read fetches the threads' names, which /proc forgets when a thread exits. */
	if (counting->options.grouping == BY_THREAD)
		counting->totals = read_totals(counting, run, pass);
	status = run_start(run);
	note_status(counting, W_EXITCODE(status, 0));
	return !status;
}

static void explain_refusal(const struct counting *counting, const struct perfctr_error *error)
{
	if (!counting->results.elapsed.runs)
		warnx("%s", error->message);
	else if (error->refusal.reason == PERFCTR_NO_TASK)
		warnx("a target has exited, so the results are those of the runs so far");
	else
		warnx("%s; the results are those of the runs so far", error->message);
}

/* Runs one pass once. Returns false if no more runs may follow. */
static bool count_pass(struct counting *counting, unsigned int pass)
{
	struct perfctr_error error;
	struct run run;
	bool started;

	if (plan_open(&counting->plan, pass, &counting->options, &run, &error)) {
		explain_refusal(counting, &error);
		note_status(counting, W_EXITCODE(EXIT_PERFCTR, 0));
		return false;
	}
	started = start_run(counting, &run, pass);
	if (started && counting->options.interval_ns)
		count_in_intervals(counting, &run);
	else if (started)
		count_to_end(counting, &run, pass);
	run_close(&run);
	sheet_clear(&counting->totals);

	note_status(counting, run.workload.status);
	return started && !run.interrupted;
}

/* Settles what can only be known after the last run: which runs fell short, and which rows are 0. */
static void finish_results(struct counting *counting)
{
	struct sheet *results = &counting->results;

	for (unsigned int i = 0; i < counting->plan.nr_events; i++) {
		const struct stat_event *event = &counting->plan.events[i];
		const struct pass_history *history;
		unsigned int flaws;

		if (event->fate != PLANNED)
			continue;
		history = &counting->passes[event->pass];
		flaws = history->flaws;
		if (history->failed && counting->statuses_differ)
			flaws |= FLAW_CUT_SHORT;
		sheet_add_idle_runs(results, i, history->runs, counting->options.grouping);
		if (flaws)
			sheet_mark_partial(results, i);
		counting->report.flaws |= history->runs ? flaws : FLAW_PASS_NOT_RUN;
	}
}

int cmd_stat(int argc, char **argv)
{
	struct counting counting = {};
	uint64_t runs;

	/* Threads' names are checked as UTF-8, which JSON demands. */
	setlocale(LC_CTYPE, "C.UTF-8");
	stat_parse_options(&counting.options, argc, argv);
	output_open(counting.options.output, counting.options.append);
	plan_make(&counting.plan, &counting.options);
	counting.passes = must(calloc(counting.plan.nr_passes, sizeof(*counting.passes)));
	counting.results.nr_events = counting.plan.nr_events;
	counting.report = (struct report){
		.options = &counting.options,
		.plan = &counting.plan,
		.sheet = &counting.results,
	};

	runs = (uint64_t)counting.options.repeats * counting.plan.nr_passes ?: UINT64_MAX;
	for (uint64_t i = 0; i < runs; i++)
		if (!count_pass(&counting, i % counting.plan.nr_passes))
			break;

	/* Intervals were printed as they ended, and leave the results empty. */
	if (counting.results.elapsed.runs) {
		finish_results(&counting);
		write_report(&counting);
	}
	if (!output_close()) {
		note_status(&counting, W_EXITCODE(0, workload_pending_signal()));
		note_status(&counting, W_EXITCODE(EXIT_PERFCTR, 0));
	}
	free(counting.passes);
	return workload_pass_status(counting.exit_status);
}
