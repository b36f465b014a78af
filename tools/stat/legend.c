// SPDX-License-Identifier: LGPL-2.1-or-later
/* The lines around the table that say why a value is missing or marked. */
#include "stat.h"

/* The advice names only what can be added to these options. */
static const char *advice_for_no_room(const struct stat_options *options)
{
	if (options->passes || options->multiplex)
		return "other sets hold the counters that it can use";
	if (options->interval_ns || !options->target.command)
		return "--multiplex estimates every event";
	return "--passes counts every event exactly, and --multiplex estimates them";
}

bool explain_left_out_events(const struct report *report, const char *prefix)
{
	const struct plan *plan = report->plan;
	bool no_room = false, unsupported = false;

	for (unsigned int i = 0; i < plan->nr_events; i++) {
		if (plan->events[i].explained)
			continue;
		no_room |= plan->events[i].fate == NO_ROOM;
		unsupported |= plan->events[i].fate == NOT_SUPPORTED;
	}
	if (unsupported)
		fprintf(report->out, "%s<not supported>: %s%s.\n", prefix,
			plan->no_hardware ?: "this CPU has no such event",
			plan->smt_unsafe ? ", or can't count it while SMT is on" : "");
	if (no_room)
		fprintf(report->out, "%s<not counted>: no counter was left; %s.\n", prefix,
			advice_for_no_room(report->options));
	return unsupported || no_room;
}

bool explain_flaws(const struct report *report, const char *prefix)
{
	static const struct {
		unsigned int flaw;
		const char *text;
	} explanations[] = {
		{ FLAW_PASS_NOT_RUN, "<not counted>: the runs ended before every pass had one" },
		{ FLAW_NEVER_ENABLED, "<not counted>: the run ended before counting was enabled" },
		{ FLAW_OUTLIVED,
		  "partial: the command left processes running; to count all their work, make it wait for them" },
		{ FLAW_CUT_SHORT,
		  "partial: a run was cut short, or failed where another one didn't" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(explanations); i++)
		if (report->flaws & explanations[i].flaw)
			fprintf(report->out, "%s%s.\n", prefix, explanations[i].text);
	return report->flaws;
}

/* The module doesn't say why it marked a value, so this names the usual causes. */
static const char *usual_gaps(const struct report *report)
{
	if (report->options->no_scale)
		return "between an event's turns, which --no-scale doesn't make up for";
	if (report->plan->cgroups.nr)
		return "in a cgroup that was made again, on cores that lack the event, or while perf had its counter";
	return "in a set-user-ID program, on cores that lack the event, or while perf had its counter";
}

bool explain_marks(const struct report *report, bool lacks_work)
{
	const struct stat_options *options = report->options;
	bool partial = !lacks_work && sheet_has_mark(report->sheet, PERFCTR_MARK_PARTIAL);
	bool yielded = report->plan->yields_to_perf &&
		       sheet_has_mark(report->sheet, PERFCTR_MARK_ESTIMATED);
	bool turns = report_took_turns(report), machine = false;

	if (partial)
		fprintf(report->out, " partial: some work was missed, as %s.\n",
			usual_gaps(report));
	if (yielded)
		fputs(" estimated: perf's other users had the counters for a part of the time.\n",
		      report->out);
	if (turns)
		fputs(" " TURNS_NOTE ".\n", report->out);
	for (unsigned int i = 0; i < report->plan->nr_events; i++) {
		const struct stat_event *event = &report->plan->events[i];

		if (options->target.kind == PERFCTR_TARGET_CPUS || !counts_whole_machine(event))
			continue;
		fprintf(report->out, " %s counts the whole machine.\n", event->name);
		machine = true;
	}
	return partial || yielded || turns || machine;
}
