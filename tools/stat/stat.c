// SPDX-License-Identifier: LGPL-2.1-or-later
/* `perfctr stat`: runs each pass of each repeat, and reports. */
#include <inttypes.h>
#include <locale.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "counting.h"
#include "output.h"

static void note_status(struct counting *counting, int status)
{
	if (!counting->exit_status)
		counting->exit_status = status;
}

static bool has_several_runs(const struct counting *counting)
{
	return counting->options.repeats != 1 || counting->plan.nr_passes > 1;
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

/* For -v: each count before it is scaled, with the times that it was enabled and running. */
static void print_raw_counts(const struct counting *counting, unsigned int pass,
			     unsigned int cgroup)
{
	struct sheet totals = sheet_of_cgroup(&counting->totals, cgroup);
	const struct plan *plan = &counting->plan;
	const char *name = plan->cgroups.nr ? plan->cgroups.entry[cgroup].name : "";

	for (unsigned int i = 0; i < totals.nr_events; i++) {
		const struct stat_event *event = &plan->events[i];
		uint64_t count = 0, enabled = 0, running = 0;

		for (unsigned int r = 0; r < totals.nr_rows; r++) {
			count += totals.rows[r].cells[i].count;
			enabled += totals.rows[r].cells[i].enabled;
			running += totals.rows[r].cells[i].running;
		}
		if (is_from(event, pass, event->source) && is_shown_for(plan, i, cgroup))
			fprintf(stderr, "%s: %" PRIu64 " %" PRIu64 " %" PRIu64 "%s%s\n",
				event->name, count, enabled, running, *name ? " " : "", name);
	}
}

static void add_run_to_results(struct counting *counting, const struct run *run, unsigned int pass)
{
	struct sheet *results = &counting->results;
	struct report *report = &counting->report;
	uint64_t elapsed_ns = run->end_ns - run->start_ns;

	/* This run is the last, and is incomplete. It would only spoil the mean of the others. */
	if ((run->interrupted || run->target_exited) && counting->passes[pass].runs)
		return;
	if (counting->options.verbose && !counting->options.quiet)
		for (unsigned int cgroup = 0; cgroup < nr_cgroup_indices(&counting->plan); cgroup++)
			print_raw_counts(counting, pass, cgroup);
	note_how_run_ended(counting, run, pass);
	sheet_add_difference(results, &(struct sheet){}, &counting->totals);
	if (counting->options.table_of_runs) {
		report->run_times = must(reallocarray(report->run_times, results->elapsed.runs + 1,
						      sizeof(*report->run_times)));
		report->run_times[results->elapsed.runs] = elapsed_ns;
	}
	cell_add_run(&results->elapsed, elapsed_ns);
	if (counting->options.target.kind == PERFCTR_TARGET_SELF) {
		cell_add_run(&results->user, run->workload.user_ns);
		cell_add_run(&results->system, run->workload.system_ns);
	}
}

/* Returns false if a signal has come first, or the command can't be run. */
static bool start_run(struct counting *counting, struct counters *counters)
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
		counting->totals = counters_read(counters, 0);
	if (counting->options.target.starts_disabled)
		output_status("Events disabled");
	status = counters_start(counters);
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

/* Runs the command of --pre or --post, uncounted. Returns false if no more runs may follow. */
static bool run_hook(struct counting *counting, const char *flag, const char *script)
{
	bool interrupted = false;
	int status = script ? workload_run_script(script, &interrupted) : 0;

	if (status && !interrupted)
		warnx("the command of %s has failed, so no more runs follow", flag);
	note_status(counting, status);
	return !status && !interrupted;
}

/* Runs one pass once. Returns false if no more runs may follow. */
static bool count_pass(struct counting *counting, unsigned int pass)
{
	const struct stat_options *options = &counting->options;
	struct perfctr_error error;
	struct counters counters;
	const struct run *run = &counters.run;
	bool started;

	if (!run_hook(counting, "--pre", options->pre))
		return false;
	if (options->sync)
		sync();
	if (counters_open(&counters, &counting->plan, pass, options, &error)) {
		explain_refusal(counting, &error);
		note_status(counting, W_EXITCODE(EXIT_PERFCTR, 0));
		return false;
	}
	started = start_run(counting, &counters);
	if (started) {
		follow_run(counting, &counters);
		add_run_to_results(counting, run, pass);
	}
	counters_close(&counters);
	sheet_clear(&counting->totals);

	note_status(counting, run->workload.status);
	if (!started || run->interrupted)
		return false;
	/* perf passes over --post after a command that has failed. */
	return run->workload.status || run_hook(counting, "--post", options->post);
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
	if (!counting->ever_enabled) {
		sheet_forget_counts(results, &counting->plan, true);
		counting->report.flaws |= FLAW_NEVER_ENABLED;
	}
}

/* Intervals were printed as they ended. Their summary looks like the results of a run without. */
static void report_results(struct counting *counting)
{
	struct stat_options *options = &counting->options;

	if (!counting->results.elapsed.runs || (options->interval_ns && !options->summary))
		return;
	options->interval_ns = 0;
	counting->report.continued = false;
	finish_results(counting);
	write_report(&counting->report);
}

static void open_output(const struct stat_options *options)
{
	if (options->quiet)
		output_be_quiet();
	else if (options->log_fd)
		output_use_descriptor(options->log_fd);
	else
		output_open(options->output, options->append);
	if (options->format != FORMAT_TABLE)
		output_make_notes_comments();
}

int cmd_stat(int argc, char **argv)
{
	struct counting counting = {};
	struct stat_options *options = &counting.options;
	uint64_t runs;

	/* The names of threads and cgroups are checked as UTF-8, which JSON demands. */
	setlocale(LC_CTYPE, "C.UTF-8");
	stat_parse_options(options, argc, argv);
	open_output(options);
	control_open(&counting.control, options->control);
	plan_read_events(&counting.plan, options);
	stat_settle_target(options, &counting.plan);
	plan_divide(&counting.plan, options);
	counting.passes = must(calloc(counting.plan.nr_passes, sizeof(*counting.passes)));
	counting.results.nr_events = counting.plan.nr_events;
	counting.report = (struct report){
		.options = options,
		.plan = &counting.plan,
		.sheet = &counting.results,
	};

	runs = (uint64_t)options->repeats * counting.plan.nr_passes ?: UINT64_MAX;
	for (uint64_t i = 0; i < runs; i++)
		if (!count_pass(&counting, i % counting.plan.nr_passes))
			break;

	report_results(&counting);
	if (!output_close()) {
		note_status(&counting, W_EXITCODE(0, workload_pending_signal()));
		note_status(&counting, W_EXITCODE(EXIT_PERFCTR, 0));
	}
	free(counting.report.run_times);
	free(counting.passes);
	return workload_pass_status(counting.exit_status);
}
