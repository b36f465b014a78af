// SPDX-License-Identifier: LGPL-2.1-or-later
/* Turns a sheet of results into lines, in perf's order, for one of the formats to print. */
#include <math.h>

#include "stat.h"

static void (*const print_line[])(const struct report *report, const struct line *line) = {
	[FORMAT_TABLE] = table_print_line,
	[FORMAT_CSV] = csv_print_line,
	[FORMAT_JSON] = json_print_line,
};

static const char *mark_words(uint32_t marks)
{
	if (marks & PERFCTR_MARK_ESTIMATED)
		return marks & PERFCTR_MARK_PARTIAL ? "estimated and partial" : "estimated";
	return marks & PERFCTR_MARK_PARTIAL ? "partial" : "";
}

static struct line event_line(const struct report *report, const struct sheet_row *row,
			      unsigned int index)
{
	const struct stat_event *event = &report->plan->events[index];
	const struct cell *cell = &row->cells[index];
	bool clock = is_clock(&event->event);
	struct line line = {
		.label = row->label,
		.id = row->id,
		.event = event->name,
		.unit = clock ? "msec" : "",
		.marks = "",
	};

	if (!cell->runs) {
		line.missing = event->fate == NOT_SUPPORTED ? "<not supported>" : "<not counted>";
		line.running_percent = event->fate == NOT_SUPPORTED ? 100 : 0;
		return line;
	}
	line.value = clock ? cell->value / NSEC_PER_MSEC : cell->value;
	line.spread_percent = cell->value ? 100 * cell_spread(cell) / cell->value : 0;
	/* A core type's cells hold the times of all types together, which only serve for scaling. */
	if (report->options->grouping != BY_CORE_TYPE)
		line.running_ns = cell->running / cell->runs;
	line.running_percent = cell->enabled ? 100.0 * cell->running / cell->enabled : 100;
	line.marks = mark_words(cell->marks);
	line.metric = event_metric(report->plan, report->sheet, row, index);
	/* A whole count divided by a partial one means nothing, so that metric is left out. */
	if (line.metric.marks & ~cell->marks & PERFCTR_MARK_PARTIAL)
		line.metric = (struct metric){};
	line.metric_estimated = line.metric.marks & ~cell->marks & PERFCTR_MARK_ESTIMATED;
	return line;
}

static void print_metric(const struct report *report, const struct sheet_row *row,
			 struct metric metric)
{
	struct line line = {
		.label = row->label,
		.id = row->id,
		.metric = metric,
		.marks = mark_words(metric.marks),
	};

	print_line[report->options->format](report, &line);
}

static void print_metrics(const struct report *report, const struct sheet_row *row)
{
	const struct plan *plan = report->plan;
	struct metric shares[NR_TOPDOWN_METRICS];

	if (plan->nr_topdown && topdown_metrics(plan, row, shares))
		for (unsigned int i = 0; i < NR_TOPDOWN_METRICS; i++)
			print_metric(report, row, shares[i]);
	for (unsigned int i = 0; i < plan->selection.nr; i++) {
		const struct measure *measure = &plan->selection.measures[i];
		struct metric metric = selected_metric(plan, report->sheet, row, measure);

		/* A row in which nothing ran has no shares. */
		if (!measure->is_share || !isnan(metric.value))
			print_metric(report, row, metric);
	}
}

void report_print(const struct report *report)
{
	const struct sheet *sheet = report->sheet;
	enum format format = report->options->format;

	if (format == FORMAT_TABLE)
		table_begin(report);
	for (unsigned int i = 0; i < sheet->nr_events; i++) {
		for (unsigned int r = 0; r < sheet->nr_rows; r++) {
			struct line line = event_line(report, &sheet->rows[r], i);

			print_line[format](report, &line);
		}
	}
	for (unsigned int r = 0; r < sheet->nr_rows; r++)
		print_metrics(report, &sheet->rows[r]);
	if (format == FORMAT_TABLE)
		table_end(report);
}
