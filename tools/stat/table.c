// SPDX-License-Identifier: LGPL-2.1-or-later
/* The results of `perfctr stat` for people. */
#include <stdlib.h>
#include <string.h>

#include "stat.h"

#define TIME_WIDTH 16
#define VALUE_WIDTH 18
#define MIN_NAME_WIDTH 24
#define METRIC_UNIT_WIDTH 26
#define GROUPED_SIZE 48

static int label_width(const struct report *report)
{
	static const int widths[] = { [BY_CPU] = 8, [BY_THREAD] = 24, [BY_CORE_TYPE] = 10 };

	return widths[report->options->grouping];
}

static int name_width(const struct plan *plan)
{
	size_t width = MIN_NAME_WIDTH;

	for (unsigned int i = 0; i < plan->nr_events; i++)
		if (strlen(plan->events[i].name) > width)
			width = strlen(plan->events[i].name);
	return width;
}

/* Groups with commas whatever the locale, so that a table reads the same everywhere. */
static const char *group_digits(long double value, int decimals, char grouped[GROUPED_SIZE])
{
	char plain[GROUPED_SIZE / 2 + 1], *out = grouped;
	size_t whole;

	snprintf(plain, sizeof(plain), "%.*Lf", decimals, value);
	whole = strcspn(plain, ".");
	for (size_t i = 0; plain[i]; i++) {
		if (i && i < whole && (whole - i) % 3 == 0)
			*out++ = ',';
		*out++ = plain[i];
	}
	*out = '\0';
	return grouped;
}

static void print_target(FILE *out, const struct target *target)
{
	if (target->kind == PERFCTR_TARGET_CPUS) {
		fprintf(out, "'%s%s'", target->cpus ? "CPU(s) " : "system wide",
			target->cpus ?: "");
		return;
	}
	if (target->nr_ids)
		fputs(target->kind == PERFCTR_TARGET_PROCESS ? "process id " : "thread id ", out);
	for (unsigned int i = 0; i < target->nr_ids; i++)
		fprintf(out, "%c%d", i ? ',' : '\'', target->ids[i]);
	for (unsigned int i = 0; !target->nr_ids && target->command[i]; i++)
		fprintf(out, "%c%s", i ? ' ' : '\'', target->command[i]);
	fputc('\'', out);
}

/* The advice names only what can be added to these options. */
static const char *advice_for_no_room(const struct stat_options *options)
{
	if (options->passes || options->multiplex)
		return "other sets hold the counters that it can use";
	if (options->interval_ns || !options->target.command)
		return "--multiplex estimates every event";
	return "--passes counts every event exactly, and --multiplex estimates them";
}

/* These two return whether they printed a line. */
static bool explain_left_out_events(const struct report *report, const char *prefix)
{
	const struct plan *plan = report->plan;
	bool no_room = false, unsupported = false;

	for (unsigned int i = 0; i < plan->nr_events; i++) {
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

static bool explain_flaws(const struct report *report, const char *prefix)
{
	static const struct {
		unsigned int flaw;
		const char *text;
	} explanations[] = {
		{ FLAW_PASS_NOT_RUN, "<not counted>: the runs ended before every pass had one" },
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

static bool has_partial_value(const struct sheet *sheet)
{
	for (unsigned int r = 0; r < sheet->nr_rows; r++)
		for (unsigned int i = 0; i < sheet->nr_events; i++)
			if (sheet->rows[r].cells[i].runs &&
			    sheet->rows[r].cells[i].marks & PERFCTR_MARK_PARTIAL)
				return true;
	return false;
}

void table_begin(const struct report *report)
{
	unsigned int passes = report->plan->nr_passes;
	FILE *out = report->out;

	if (report->options->interval_ns) {
		if (report->continued)
			return;
		explain_left_out_events(report, "# ");
		fprintf(out, "#%*s %*s unit events\n", TIME_WIDTH - 1, "time",
			label_width(report) + VALUE_WIDTH, "counts");
		return;
	}
	fputs("\n Performance counter stats for ", out);
	print_target(out, &report->options->target);
	if (report->options->repeats != 1) {
		unsigned int runs = (report->sheet->elapsed.runs + passes - 1) / passes;

		fprintf(out, " (%u run%s)", runs, runs == 1 ? "" : "s");
	}
	if (passes > 1)
		fprintf(out, " (%u passes)", passes);
	fputs(":\n\n", out);
}

static void print_columns(FILE *out, const struct report *report, const struct line *line)
{
	const struct metric *metric = &line->metric;
	const char *unit = line->unit ?: "", *value = line->missing ?: "";
	char number[GROUPED_SIZE];

	if (report->options->interval_ns)
		fprintf(out, "%*.9f ", TIME_WIDTH, (double)report->time_ns / NSEC_PER_SEC);
	if (line->event && !line->missing)
		value = group_digits(line->value, *unit ? 2 : 0, number);
	fprintf(out, "%-*s%*s %-4s %-*s", label_width(report), line->label ?: "", VALUE_WIDTH,
		value, unit, name_width(report->plan), line->event ?: "");

	if (metric->unit)
		fprintf(out, " # %8.*f%c %-*s", metric->decimals, metric->value,
			metric->percent ? '%' : ' ', METRIC_UNIT_WIDTH, metric->unit);
	else
		fprintf(out, "%*s", (int)strlen(" # 12345678% ") + METRIC_UNIT_WIDTH, "");
	if (line->event && !line->missing && report->options->repeats != 1)
		fprintf(out, " ( +-%6.2f%% )", line->spread_percent);
	if (line->metric_estimated)
		fputs(" (metric estimated)", out);
	if (*line->marks && line->event && line->running_percent < 100)
		fprintf(out, " (%s, counted for %.2f%%)", line->marks, line->running_percent);
	else if (*line->marks)
		fprintf(out, " (%s)", line->marks);
}

void table_print_line(const struct report *report, const struct line *line)
{
	char *text = NULL;
	size_t length;
	FILE *columns = must(open_memstream(&text, &length));

	print_columns(columns, report, line);
	fclose(columns);
	while (length && text[length - 1] == ' ')
		length--;
	fprintf(report->out, "%.*s\n", (int)length, (char *)must(text));
	free(text);
}

static void print_seconds(FILE *out, const struct cell *time, const char *what, bool partial)
{
	if (!time->runs)
		return;
	fprintf(out, "%*.9Lf seconds %s", VALUE_WIDTH, time->value / NSEC_PER_SEC, what);
	if (time->runs > 1 && time->value)
		fprintf(out, "  ( +-%6.2Lf%% )", 100 * cell_spread(time) / time->value);
	fputs(partial ? " (partial)\n" : "\n", out);
}

void table_end(const struct report *report)
{
	bool cut_short = report->flaws & FLAW_CUT_SHORT;
	bool lacks_work = cut_short || report->flaws & FLAW_OUTLIVED;
	bool explained;

	if (report->options->interval_ns) {
		explain_flaws(report, "# ");
		return;
	}
	fputc('\n', report->out);
	print_seconds(report->out, &report->sheet->elapsed, "time elapsed", cut_short);
	print_seconds(report->out, &report->sheet->user, "user", lacks_work);
	print_seconds(report->out, &report->sheet->system, "sys", lacks_work);
	fputc('\n', report->out);
	explained = explain_left_out_events(report, " ");
	explained |= explain_flaws(report, " ");
	/* The module doesn't say why it marked a value, so this names the usual causes. */
	if (!lacks_work && has_partial_value(report->sheet)) {
		fputs(" partial: some work was missed, as in a set-user-ID program, or on cores that lack the event.\n",
		      report->out);
		explained = true;
	}
	if (report->plan->multiplex && !report->options->multiplex) {
		fputs(" estimated: the metrics' events took turns; --passes counts them exactly.\n",
		      report->out);
		explained = true;
	}
	if (explained)
		fputc('\n', report->out);
}
