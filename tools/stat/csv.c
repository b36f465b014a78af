// SPDX-License-Identifier: LGPL-2.1-or-later
/* The results of `perfctr stat -x`, in the columns of perf stat. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "stat.h"

/* Quotes as RFC 4180 does. */
static __attribute__((format(printf, 3, 4))) void field(const struct report *report, bool last,
							const char *format, ...)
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
static void name_field(const struct report *report, const char *name)
{
	field(report, false, "%s%s", *name && strchr("=+-@", *name) ? "'" : "", name);
}

static void event_fields(const struct report *report, const struct line *line)
{
	bool spread = report->options->repeats != 1;

	if (!line->event) {
		for (int i = spread ? 6 : 5; i; i--)
			fputs(report->options->separator, report->out);
		return;
	}
	if (line->missing)
		field(report, false, "%s", line->missing);
	else
		field(report, false, "%.*Lf", *line->unit ? 2 : 0, line->value);
	field(report, false, "%s", line->unit);
	name_field(report, line->event);
	if (spread)
		field(report, false, "%.2f%%", line->spread_percent);
	field(report, false, "%" PRIu64, line->running_ns);
	field(report, false, "%.2f", line->running_percent);
}

void csv_line(const struct report *report, const struct line *line)
{
	const struct metric *metric = &line->metric;

	if (report->options->interval_ns)
		field(report, false, "%.9f", (double)report->time_ns / NSEC_PER_SEC);
	if (line->label)
		name_field(report, line->label);
	event_fields(report, line);

	if (metric->unit)
		field(report, false, "%.*f", metric->decimals, metric->value);
	else
		fputs(report->options->separator, report->out);
	/* perf has no column for marks, and one more would break its parsers. */
	if (*line->marks)
		field(report, true, "%s%s(%s)", metric->unit ?: "", metric->unit ? " " : "",
		      line->marks);
	else
		field(report, true, "%s", metric->unit ?: "");
}
