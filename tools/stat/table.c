// SPDX-License-Identifier: LGPL-2.1-or-later
/* The results of `perfctr stat` for people. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "stat.h"

#define TIME_WIDTH 16
#define VALUE_WIDTH 18
#define MIN_NAME_WIDTH 24
#define METRIC_UNIT_WIDTH 26
#define MIN_METRIC_WIDTH 20
#define MIN_CGROUP_WIDTH 16
#define PLACE_WIDTH 18
#define CPUS_WIDTH 6
#define GROUPED_SIZE 96

static int label_width(const struct report *report)
{
	static const int widths[] = { [BY_CPU] = 8, [BY_THREAD] = 24, [BY_CORE_TYPE] = 10 };

	if (is_by_place(report->options->grouping))
		return PLACE_WIDTH + CPUS_WIDTH;
	return widths[report->options->grouping];
}

static int unit_width(const struct plan *plan)
{
	size_t width = strlen("msec");

	for (unsigned int i = 0; i < plan->nr_events; i++)
		width = MAX(width, strlen(plan->events[i].unit ?: ""));
	return width;
}

static int name_width(const struct plan *plan)
{
	size_t width = MIN_NAME_WIDTH;

	for (unsigned int i = 0; i < plan->nr_events; i++)
		if (strlen(plan->events[i].name) > width)
			width = strlen(plan->events[i].name);
	return width;
}

static void print_cgroup(FILE *out, const struct plan *plan, const char *name)
{
	if (plan->cgroups.nr)
		fprintf(out, " %-*s", MAX(MIN_CGROUP_WIDTH, plan->cgroups.name_width), name);
}

/* Groups with commas whatever the locale, so that a table reads the same everywhere. */
static const char *group_digits(const struct line *line, bool commas, char grouped[GROUPED_SIZE])
{
	char plain[GROUPED_SIZE / 2 + 1], *out = grouped;
	size_t whole;

	snprintf(plain, sizeof(plain), "%.*Lf", line->decimals, line->value);
	whole = strcspn(plain, ".");
	for (size_t i = 0; plain[i]; i++) {
		if (commas && i && i < whole && (whole - i) % 3 == 0)
			*out++ = ',';
		*out++ = plain[i];
	}
	*out = '\0';
	return grouped;
}

static void print_target(FILE *out, const struct target *target)
{
	if (target->kind == PERFCTR_TARGET_CPUS || target->everyone) {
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

/* The start of a heading, up to the end of the label's columns. */
static void print_row_titles(const struct report *report)
{
	enum grouping grouping = report->options->grouping;

	if (report->options->interval_ns)
		fprintf(report->out, "#%*s ", TIME_WIDTH - 1, "time");
	if (is_by_place(grouping))
		fprintf(report->out, "%-*s%*s ", PLACE_WIDTH, grouping_name(grouping),
			CPUS_WIDTH - 1, "cpus");
	else
		fprintf(report->out, "%*s", label_width(report), "");
}

static void print_row_label(FILE *out, const struct report *report, const struct line *line)
{
	if (report->options->interval_ns)
		fprintf(out, "%*.9f ", TIME_WIDTH, (double)report->time_ns / NSEC_PER_SEC);
	if (line->shows_cpus)
		fprintf(out, "%-*s %*u ", PLACE_WIDTH, line->label, CPUS_WIDTH - 2, line->cpus);
	else if (line->label)
		fprintf(out, "%-*s ", label_width(report) - 1, line->label);
}

void table_begin(const struct report *report)
{
	unsigned int passes = report->plan->nr_passes;
	FILE *out = report->out;

	if (report->options->interval_ns) {
		if (!needs_heading(report))
			return;
		explain_left_out_events(report, "# ");
		if (report->options->metric_only)
			return;
		print_row_titles(report);
		fprintf(out, "%*s %-*s events\n", VALUE_WIDTH, "counts", unit_width(report->plan),
			"unit");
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

	print_row_label(out, report, line);
	if (line->event && !line->missing)
		value = group_digits(line, !report->options->plain_numbers, number);
	fprintf(out, "%*s %-*s %-*s", VALUE_WIDTH, value, unit_width(report->plan), unit,
		name_width(report->plan), line->event ?: "");
	print_cgroup(out, report->plan, line->cgroup);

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

void table_print_metrics(const struct report *report, const struct metric_line *line, bool heading)
{
	FILE *out = report->out;

	if (heading) {
		print_row_titles(report);
		print_cgroup(out, report->plan, "cgroup");
		for (unsigned int i = 0; i < line->nr; i++)
			fprintf(out, "  %*s", MIN_METRIC_WIDTH, line->columns[i].title);
		fputc('\n', out);
	}
	print_row_label(out, report, &line->row);
	print_cgroup(out, report->plan, line->row.cgroup);
	for (unsigned int i = 0; i < line->nr; i++) {
		const struct metric *metric = &line->columns[i].metric;
		char *text = metric->unit ? format_text("%.*f%s", metric->decimals, metric->value,
							metric->percent ? "%" : "") :
					    NULL;

		fprintf(out, "  %*s", MAX(MIN_METRIC_WIDTH, (int)strlen(line->columns[i].title)),
			text ?: "-");
		free(text);
	}
	if (*line->row.marks)
		fprintf(out, " (%s)", line->row.marks);
	fputc('\n', out);
}

/* Each run's time, with its distance from the mean and a '#' more for each 5% of that. */
static void print_run_times(const struct report *report, bool partial)
{
	const struct cell *elapsed = &report->sheet->elapsed;
	double mean = elapsed->value / NSEC_PER_SEC, spread = cell_spread(elapsed) / NSEC_PER_SEC;
	int decimals = spread ? MIN(2 + MAX(0, (int)ceil(-log10(spread))), 9) : 9;
	FILE *out = report->out;

	fputs("           # Table of individual measurements:\n", out);
	for (unsigned int i = 0; i < elapsed->runs; i++) {
		double time = (double)report->run_times[i] / NSEC_PER_SEC;
		int bars = 1 + (time ? MIN(fabs(time - mean) / time * 20, 40) : 0);

		fprintf(out, "%*.*f (%+.*f) ", VALUE_WIDTH, decimals, time, decimals, time - mean);
		while (bars--)
			fputc('#', out);
		fputc('\n', out);
	}
	fprintf(out,
		"\n           # Final result:\n%*.*f +- %.*f seconds time elapsed  ( +-%6.2f%% )%s\n",
		VALUE_WIDTH, decimals, mean, decimals, spread, mean ? 100 * spread / mean : 0,
		partial ? " (partial)" : "");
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
	if (report->run_times)
		print_run_times(report, cut_short);
	else
		print_seconds(report->out, &report->sheet->elapsed, "time elapsed", cut_short);
	print_seconds(report->out, &report->sheet->user, "user", lacks_work);
	print_seconds(report->out, &report->sheet->system, "sys", lacks_work);
	fputc('\n', report->out);
	explained = explain_left_out_events(report, " ");
	explained |= explain_flaws(report, " ");
	explained |= explain_marks(report, lacks_work);
	if (explained)
		fputc('\n', report->out);
}
