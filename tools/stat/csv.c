// SPDX-License-Identifier: LGPL-2.1-or-later
/* The results of `perfctr stat -x`, in the columns of perf stat. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "stat.h"

/* Prints a field and the separator or newline after it, with quotes where RFC 4180 needs them. */
static __attribute__((format(printf, 3, 4))) void print_field(const struct report *report,
							      bool last, const char *format, ...)
{
	const char *separator = report->options->separator;
	va_list args;
	bool quoted;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		die("out of memory");
	va_end(args);

	quoted = strstr(text, separator) || strpbrk(text, "\"\r\n");
	fputs(quoted ? "\"" : "", report->out);
	for (const char *c = text; *c; c++) {
		if (*c == '"')
			fputc('"', report->out);
		fputc(*c, report->out);
	}
	fprintf(report->out, "%s%s", quoted ? "\"" : "", last ? "\n" : separator);
	free(text);
}

/* A spreadsheet would take a name that starts like a formula for one. */
static const char *formula_guard(const char *name)
{
	return *name && strchr("=+-@", *name) ? "'" : "";
}

static void print_name(const struct report *report, const char *name)
{
	print_field(report, false, "%s%s", formula_guard(name), name);
}

static void print_empty_fields(const struct report *report, int count)
{
	while (count--)
		fputs(report->options->separator, report->out);
}

static void print_event_fields(const struct report *report, const struct line *line)
{
	bool spread = report->options->repeats != 1;

	if (!line->event) {
		print_empty_fields(report, 3);
		if (line->cgroup)
			print_name(report, line->cgroup);
		print_empty_fields(report, spread ? 3 : 2);
		return;
	}
	if (line->missing)
		print_field(report, false, "%s", line->missing);
	else
		print_field(report, false, "%.*Lf", line->decimals, line->value);
	print_field(report, false, "%s", line->unit);
	print_name(report, line->event);
	if (line->cgroup)
		print_name(report, line->cgroup);
	if (spread)
		print_field(report, false, "%.2f%%", line->spread_percent);
	print_field(report, false, "%" PRIu64, line->running_ns);
	print_field(report, false, "%.2f", line->running_percent);
}

/* perf has no column for marks, and one more would break its parsers, so they share the last. */
static void print_unit_and_marks(const struct report *report, const struct line *line)
{
	const char *unit = line->metric.unit ?: "";
	const char *metric_mark = line->metric_estimated ? " (metric estimated)" : "";

	if (*line->marks)
		print_field(report, true, "%s%s%s%s(%s)", formula_guard(unit), unit, metric_mark,
			    *unit ? " " : "", line->marks);
	else
		print_field(report, true, "%s%s%s", formula_guard(unit), unit, metric_mark);
}

static void print_row_fields(const struct report *report, const struct line *line)
{
	const struct stat_options *options = report->options;

	if (options->interval_ns)
		print_field(report, false, "%.9f", (double)report->time_ns / NSEC_PER_SEC);
	else if (options->summary && !options->no_csv_summary)
		print_field(report, false, "summary");
	if (line->label)
		print_name(report, line->label);
	if (line->shows_cpus)
		print_field(report, false, "%u", line->cpus);
}

void csv_print_line(const struct report *report, const struct line *line)
{
	const struct metric *metric = &line->metric;

	print_row_fields(report, line);
	print_event_fields(report, line);

	if (metric->unit)
		print_field(report, false, "%.*f", metric->decimals, metric->value);
	else
		fputs(report->options->separator, report->out);
	print_unit_and_marks(report, line);
}

static void print_titles(const struct report *report, const struct metric_line *line)
{
	const struct stat_options *options = report->options;

	if (options->interval_ns || (options->summary && !options->no_csv_summary))
		print_name(report, "time");
	if (line->row.label)
		print_name(report, options->grouping == BY_THREAD ?
					   "comm-pid" :
					   grouping_name(options->grouping));
	if (line->row.shows_cpus)
		print_name(report, "cpus");
	if (line->row.cgroup)
		print_name(report, "cgroup");
	for (unsigned int i = 0; i < line->nr; i++)
		print_name(report, line->columns[i].title);
	fputc('\n', report->out);
}

/* perf ends each line with a separator, and the empty field after that takes the marks. */
void csv_print_metrics(const struct report *report, const struct metric_line *line, bool heading)
{
	if (heading)
		print_titles(report, line);
	print_row_fields(report, &line->row);
	if (line->row.cgroup)
		print_name(report, line->row.cgroup);
	for (unsigned int i = 0; i < line->nr; i++) {
		const struct metric *metric = &line->columns[i].metric;

		if (metric->unit)
			print_field(report, false, "%.*f", metric->decimals, metric->value);
		else
			fputs(report->options->separator, report->out);
	}
	print_unit_and_marks(report, &line->row);
}
