// SPDX-License-Identifier: LGPL-2.1-or-later
/* What happens during one run: -D, --control, -I, --interval-count and --timeout. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "counting.h"
#include "output.h"

struct progress {
	struct counting *counting;
	struct counters *counters;
	uint64_t delay_end;	/* 0 once it has passed */
	uint64_t next_interval; /* these two are 0 until the delay has passed, or if unused */
	uint64_t timeout;
	unsigned int intervals; /* that have ended on time */
	bool was_enabled;	/* at some time in this interval */
};

bool write_report(const struct report *report)
{
	static bool noted_turns;
	struct report copy = *report;
	char *text = NULL;
	size_t length;
	bool seen;

	if (report->options->quiet)
		return true;
	copy.out = must(open_memstream(&text, &length));
	report_print(&copy);
	if (fclose(copy.out))
		die("out of memory");
	seen = output_write(text, length);
	free(text);
	/* A table of totals says so itself. */
	if (!noted_turns && report_took_turns(report) &&
	    (report->options->format != FORMAT_TABLE || report->options->interval_ns)) {
		output_note(TURNS_NOTE);
		noted_turns = true;
	}
	return seen;
}

/* Reads the counters, and adds what is new to `sheet` unless that is NULL. */
static void update_totals(const struct progress *progress, struct sheet *sheet, uint64_t time_ns)
{
	struct sheet *totals = &progress->counting->totals;
	struct sheet now = counters_read(progress->counters, time_ns);

	sheet_keep_labels(&now, totals);
	if (sheet)
		sheet_add_difference(sheet, totals, &now);
	sheet_clear(totals);
	*totals = now;
}

static bool report_interval(struct progress *progress, uint64_t end_ns)
{
	struct counting *counting = progress->counting;
	const struct run *run = &progress->counters->run;
	struct sheet sheet = { .nr_events = counting->plan.nr_events };
	struct report report = counting->report;
	bool seen;

	report.sheet = &sheet;
	report.time_ns = end_ns - run->start_ns;
	update_totals(progress, &sheet, end_ns);
	cell_add_run(&sheet.elapsed, report.time_ns - counting->report.time_ns);
	if (!progress->was_enabled)
		sheet_forget_counts(&sheet, &counting->plan, progress->delay_end);
	progress->was_enabled = progress->counters->enabled;
	if (run->outlived) {
		report.flaws = FLAW_OUTLIVED;
		for (unsigned int i = 0; i < counting->plan.nr_events; i++)
			sheet_mark_partial(&sheet, i);
	}
	seen = write_report(&report);
	counting->report.time_ns = report.time_ns;
	counting->report.continued = true;
	sheet_clear(&sheet);
	return seen;
}

static void enable(struct progress *progress, bool on)
{
	counters_enable(progress->counters, on);
	output_status(on ? "Events enabled" : "Events disabled");
}

static void note_enabled(struct progress *progress)
{
	progress->was_enabled |= progress->counters->enabled;
	progress->counting->ever_enabled |= progress->counters->enabled;
}

static void obey(struct progress *progress, const char *command)
{
	const struct counting *counting = progress->counting;
	bool switches = !strcasecmp(command, "enable") || !strcasecmp(command, "disable");

	if (switches) {
		enable(progress, !strcasecmp(command, "enable"));
		if (progress->next_interval)
			report_interval(progress, now_ns());
		note_enabled(progress);
	} else if (!strncasecmp(command, "evlist", strlen("evlist"))) {
		for (unsigned int i = 0; i < counting->plan.nr_events; i++)
			output_status(counting->plan.events[i].name);
	} else if (strcasecmp(command, "ping") && strcasecmp(command, "stop")) {
		output_note("--control: '%.80s' is ignored; enable and disable work on all events",
			    command);
	}
	control_acknowledge(&counting->control);
}

static void obey_commands(struct progress *progress)
{
	struct control *control = &progress->counting->control;
	const char *command;

	control_receive(control);
	while ((command = control_next(control)))
		obey(progress, command);
	run_watch(&progress->counters->run, control->fd);
}

/* Each deadline is measured from the start, so that printing causes no drift. */
static void plan_next_interval(struct progress *progress)
{
	uint64_t interval = progress->counting->options.interval_ns;
	uint64_t start = progress->counters->run.start_ns;

	if (interval)
		progress->next_interval = start + ((now_ns() - start) / interval + 1) * interval;
}

static void start_timers(struct progress *progress)
{
	uint64_t timeout = progress->counting->options.timeout_ns;

	progress->delay_end = 0;
	progress->timeout = timeout ? progress->counters->run.start_ns + timeout : 0;
	plan_next_interval(progress);
	note_enabled(progress);
}

static uint64_t next_deadline(const struct progress *progress)
{
	if (progress->timeout && progress->next_interval)
		return progress->timeout < progress->next_interval ? progress->timeout :
								     progress->next_interval;
	return progress->delay_end ?: progress->timeout ?: progress->next_interval;
}

enum ending {
	NOT_YET,
	TARGET_ENDED,
	TIMED_OUT,
	INTERVALS_DONE, /* the last was printed, or nobody reads them */
};

static enum ending meet_deadline(struct progress *progress)
{
	const struct stat_options *options = &progress->counting->options;
	bool seen;

	if (progress->delay_end) {
		counters_restart_times(progress->counters);
		enable(progress, true);
		start_timers(progress);
		return NOT_YET;
	}
	if (progress->timeout && now_ns() >= progress->timeout)
		return TIMED_OUT;
	seen = report_interval(progress, now_ns());
	plan_next_interval(progress);
	/* With no reader, as after `| head`, only a command is worth waiting for. */
	if (++progress->intervals == options->interval_count || (!seen && !options->target.command))
		return INTERVALS_DONE;
	return NOT_YET;
}

static enum ending wait_for_ending(struct progress *progress)
{
	enum ending ending = NOT_YET;

	while (ending == NOT_YET) {
		uint64_t deadline = next_deadline(progress);
		enum run_event event = run_wait(&progress->counters->run, deadline);

		if (event == RUN_DONE)
			return TARGET_ENDED;
		if (event == RUN_DATA)
			obey_commands(progress);
		if (deadline && now_ns() >= deadline)
			ending = meet_deadline(progress);
	}
	return ending;
}

void follow_run(struct counting *counting, struct counters *counters)
{
	struct progress progress = { .counting = counting, .counters = counters };
	const struct stat_options *options = &counting->options;
	struct run *run = &counters->run;
	enum ending ending;

	counting->report.time_ns = 0;
	run_watch(run, counting->control.fd);
	if (options->delay_ns)
		progress.delay_end = run->start_ns + options->delay_ns;
	else
		start_timers(&progress);

	ending = wait_for_ending(&progress);
	if (ending != TARGET_ENDED)
		run_stop(run);
	counters_stop_the_rest(counters);
	if (ending == INTERVALS_DONE)
		run->end_ns = run->start_ns + counting->report.time_ns;
	else if (options->interval_ns)
		report_interval(&progress, run->end_ns);
	else
		update_totals(&progress, NULL, run->end_ns);

	/* As in perf, a timeout ends the command, and the last interval lets it run on. */
	if (ending != TARGET_ENDED)
		run_finish_command(run, ending == TIMED_OUT ? SIGTERM : 0);
}
