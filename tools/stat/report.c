// SPDX-License-Identifier: LGPL-2.1-or-later
/* Turns a sheet of results into lines, in perf's order, for one of the formats to print. */
#include <math.h>
#include <stdlib.h>

#include "stat.h"

static void (*const print_line[])(const struct report *report, const struct line *line) = {
	[FORMAT_TABLE] = table_print_line,
	[FORMAT_CSV] = csv_print_line,
	[FORMAT_JSON] = json_print_line,
};

const char *mark_words(uint32_t marks)
{
	if (marks & PERFCTR_MARK_ESTIMATED)
		return marks & PERFCTR_MARK_PARTIAL ? "estimated and partial" : "estimated";
	return marks & PERFCTR_MARK_PARTIAL ? "partial" : "";
}

bool report_took_turns(const struct report *report)
{
	return report->plan->multiplex && !report->options->multiplex &&
	       sheet_has_mark(report->sheet, PERFCTR_MARK_ESTIMATED);
}

struct line row_line(const struct report *report, const struct sheet_row *row)
{
	const struct cgroup_list *cgroups = &report->plan->cgroups;
	bool is_place = is_by_place(report->options->grouping);

	return (struct line){
		.label = row->label,
		.cgroup = cgroups->nr ? cgroups->entry[row->cgroup].name : NULL,
		.id = row->id,
		.grouping = report->options->grouping,
		.shows_cpus = is_place,
		.cpus = is_place ? cpus_in_place(row->id) : 0,
		.marks = "",
	};
}

static struct line event_line(const struct report *report, const struct sheet_row *row,
			      unsigned int index)
{
	const struct stat_event *event = &report->plan->events[index];
	const struct cell *cell = &row->cells[index];
	bool clock = is_clock(&event->event);
	struct line line = row_line(report, row);

	line.event = event->name;
	line.unit = clock ? "msec" : event->unit ?: "";
	line.decimals = clock || event->scale != floor(event->scale) ? 2 : 0;
	line.cpus = cell->parts ?: line.cpus;
	if (!cell->runs) {
		line.missing = event->fate == NOT_SUPPORTED ? "<not supported>" : "<not counted>";
		line.running_percent = event->fate == NOT_SUPPORTED ? 100 : 0;
		return line;
	}
	line.value = clock ? cell->value / NSEC_PER_MSEC :
			     cell->value * (event->scale ?: 1) + event->constant;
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

/* An event has no line in a row that it doesn't apply to, as a socket's has none on its other CPUs. */
static bool applies_to_row(const struct report *report, const struct sheet_row *row,
			   unsigned int index)
{
	const struct stat_event *event = &report->plan->events[index];
	struct sheet sheet = sheet_of_cgroup(report->sheet, row->cgroup);
	bool in_a_set = event->source == FROM_SET || event->source == FROM_PINNED_SET;

	if (row->cells[index].parts || sheet.nr_rows == 1)
		return true;
	if (in_a_set && !event->cpus && !event->percore)
		return row->id != ALL_ROW;
	for (unsigned int r = 0; r < sheet.nr_rows; r++)
		if (sheet.rows[r].cells[index].parts)
			return false;
	return true;
}

static void print_event(const struct report *report, const struct sheet_row *row,
			unsigned int index)
{
	const struct stat_options *options = report->options;
	struct line line;
	char *core = NULL;

	if (!applies_to_row(report, row, index))
		return;
	line = event_line(report, row, index);
	if (!line.missing && !line.value && (options->hide_zeros || options->target.everyone))
		return;
	if (report->plan->events[index].percore && options->grouping == BY_CPU &&
	    !options->percore_on_each_cpu) {
		core = place_label(place_of_cpu(row->id, options), BY_CORE);
		line.label = core;
		line.grouping = BY_CORE;
	}
	print_line[options->format](report, &line);
	free(core);
}

static void print_metric(const struct report *report, const struct sheet_row *row,
			 struct metric metric)
{
	struct line line = row_line(report, row);

	line.metric = metric;
	line.marks = mark_words(metric.marks);
	print_line[report->options->format](report, &line);
}

static void print_metrics(const struct report *report, const struct sheet_row *row)
{
	const struct plan *plan = report->plan;
	struct metric shares[NR_TOPDOWN_METRICS];

	if (row->id == ALL_ROW)
		return;
	/* With -G, the metrics' events are the last, and all have one cgroup. */
	if (plan->nr_lines && row->cgroup != plan->lines[plan->nr_lines - 1].cgroup)
		return;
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

static void print_place_by_place(const struct report *report, const struct sheet *sheet)
{
	for (unsigned int r = 0; r < sheet->nr_rows; r++) {
		for (unsigned int i = 0; i < sheet->nr_events; i++)
			print_event(report, &sheet->rows[r], i);
		print_metrics(report, &sheet->rows[r]);
	}
}

static void print_event_by_event(const struct report *report, const struct sheet *sheet)
{
	for (unsigned int i = 0; i < sheet->nr_events; i++)
		for (unsigned int r = 0; r < sheet->nr_rows; r++)
			print_event(report, &sheet->rows[r], i);
	for (unsigned int r = 0; r < sheet->nr_rows; r++)
		print_metrics(report, &sheet->rows[r]);
}

static void print_cgroup_by_cgroup(const struct report *report)
{
	for (unsigned int cgroup = 0; cgroup < nr_cgroup_indices(report->plan); cgroup++) {
		struct sheet part = sheet_of_cgroup(report->sheet, cgroup);

		if (is_by_place(report->options->grouping))
			print_place_by_place(report, &part);
		else
			print_event_by_event(report, &part);
	}
}

static void print_cgroup_line(const struct report *report, unsigned int index, int id)
{
	const struct cgroup_line *line = &report->plan->lines[index];
	const struct sheet_row *row = sheet_find_row(report->sheet, line->cgroup, id);

	if (row)
		print_event(report, row, line->event);
}

/* With -G the lines come as they were typed. Every cgroup has the same CPUs or places. */
static void print_as_typed(const struct report *report)
{
	struct sheet first = sheet_of_cgroup(report->sheet, 0);
	unsigned int nr_lines = report->plan->nr_lines;

	if (is_by_place(report->options->grouping)) {
		for (unsigned int r = 0; r < first.nr_rows; r++)
			for (unsigned int i = 0; i < nr_lines; i++)
				print_cgroup_line(report, i, first.rows[r].id);
	} else {
		for (unsigned int i = 0; i < nr_lines; i++)
			for (unsigned int r = 0; r < first.nr_rows; r++)
				print_cgroup_line(report, i, first.rows[r].id);
	}
	for (unsigned int r = 0; r < report->sheet->nr_rows; r++)
		print_metrics(report, &report->sheet->rows[r]);
}

void report_print(const struct report *report)
{
	const struct stat_options *options = report->options;

	if (options->clear_screen && options->interval_ns)
		fputs("\033[H\033[2J", report->out);
	if (options->format == FORMAT_TABLE)
		table_begin(report);
	if (options->metric_only)
		print_metrics_only(report);
	else if (report->plan->nr_lines)
		print_as_typed(report);
	else
		print_cgroup_by_cgroup(report);
	if (options->format == FORMAT_TABLE)
		table_end(report);
}
