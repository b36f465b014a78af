// SPDX-License-Identifier: LGPL-2.1-or-later
/* `perfctr stat --metric-only`: a heading, and all the metrics of a row on one line. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "stat.h"

static void add_column(struct metric_line *line, char *title, struct metric metric)
{
	line->columns = must(reallocarray(line->columns, line->nr + 1, sizeof(*line->columns)));
	line->columns[line->nr++] = (struct metric_column){ title, metric };
	if (metric.unit)
		line->marks |= metric.marks;
}

/*
 * Every line has the same columns, whatever its counts. They are the metrics that `model` has, a row
 * in which each planned event has a value. As in perf, rates are left out.
 */
static void add_event_metrics(struct metric_line *line, const struct report *report,
			      const struct sheet_row *model, const struct sheet_row *row)
{
	const struct plan *plan = report->plan;

	for (unsigned int i = 0; i < plan->nr_events; i++) {
		const char *unit, *name = plan->events[i].name;
		struct metric metric = {};

		if (!model->cells[i].runs || plan->events[i].origin == FOR_METRIC)
			continue;
		unit = event_metric(plan, report->sheet, model, i).unit;
		if (!unit || strstr(unit, "/sec") || !strcmp(unit, "CPUs utilized"))
			continue;
		if (row->cells[i].runs)
			metric = event_metric(plan, report->sheet, row, i);
		/* A ratio whose divisor is 0 falls back to a rate. */
		if (metric.unit && strcmp(metric.unit, unit))
			metric.unit = NULL;
		add_column(line,
			   strncmp(unit, "of all", strlen("of all")) ?
				   must(strdup(unit)) :
				   format_text("%s %s", name, unit),
			   metric);
	}
}

static struct metric_line make_line(const struct report *report, const struct sheet_row *model,
				    const struct sheet_row *row)
{
	const struct plan *plan = report->plan;
	struct metric_line line = { .row = row_line(report, row) };
	struct metric shares[NR_TOPDOWN_METRICS] = {};

	add_event_metrics(&line, report, model, row);
	if (plan->nr_topdown)
		topdown_metrics(plan, row, shares);
	for (unsigned int i = 0; plan->nr_topdown && i < NR_TOPDOWN_METRICS; i++)
		add_column(&line, must(strdup(topdown_names[i])), shares[i]);
	for (unsigned int i = 0; i < plan->selection.nr; i++) {
		const struct measure *measure = &plan->selection.measures[i];
		struct metric metric = selected_metric(plan, report->sheet, row, measure);

		if (isnan(metric.value))
			metric.unit = NULL;
		add_column(&line, must(strdup(measure->label)), metric);
	}
	line.row.marks = mark_words(line.marks);
	return line;
}

void print_metrics_only(const struct report *report)
{
	static void (*const print[])(const struct report *report, const struct metric_line *line,
				     bool with_heading) = {
		[FORMAT_TABLE] = table_print_metrics,
		[FORMAT_CSV] = csv_print_metrics,
		[FORMAT_JSON] = json_print_metrics,
	};
	const struct plan *plan = report->plan;
	struct sheet_row model = { .cells =
					   must(calloc(plan->nr_events + 1, sizeof(struct cell))) };

	for (unsigned int i = 0; i < plan->nr_events; i++)
		model.cells[i] = (struct cell){ .value = 1,
						.runs = plan->events[i].fate == PLANNED };
	for (unsigned int r = 0; r < report->sheet->nr_rows; r++) {
		struct metric_line line = make_line(report, &model, &report->sheet->rows[r]);

		print[report->options->format](report, &line, !r && needs_heading(report));
		while (line.nr)
			free(line.columns[--line.nr].title);
		free(line.columns);
	}
	free(model.cells);
}
