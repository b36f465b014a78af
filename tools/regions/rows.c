// SPDX-License-Identifier: LGPL-2.1-or-later
/* A summary as rows. */
#include <math.h>

#include "rows.h"

const char *const statistic_names[NR_STATISTICS] = { "sum", "least", "mean", "most" };

/* A region's counts over all threads, as a metric's sum needs them. */
struct totals {
	long double counts[NR_SCOPES][PERFCTR_MAX_EVENTS];
	uint32_t marks[PERFCTR_MAX_EVENTS];
};

static const char *name_marks(uint32_t marks)
{
	if (marks & PERFCTR_MARK_NOT_COUNTED)
		return "not counted";
	if (marks & PERFCTR_MARK_ESTIMATED)
		return marks & PERFCTR_MARK_PARTIAL ? "estimated partial" : "estimated";
	return marks ? "partial" : "";
}

static void fill_row(struct row *row, const struct spread *spread, uint32_t marks)
{
	row->nr = spread->nr;
	row->marks = name_marks(marks);
	row->value[SUM] = spread->nr ? spread->sum : NAN;
	row->value[LEAST] = spread->nr ? spread->least : NAN;
	row->value[MEAN] = spread->nr ? spread->sum / spread->nr : NAN;
	row->value[MOST] = spread->nr ? spread->most : NAN;
}

static void add_up(struct totals *totals, const struct summary *summary,
		   const struct region *region, uint32_t common_marks)
{
	for (unsigned int i = 0; i < summary->nr_events; i++) {
		for (int scope = 0; scope < NR_SCOPES; scope++)
			totals->counts[scope][i] = region->spreads[scope][i].sum;
		totals->marks[i] = region->marks[i] | common_marks;
		if (!region->spreads[INCLUSIVE][i].nr)
			totals->marks[i] |= PERFCTR_MARK_NOT_COUNTED;
	}
}

/* `index` counts through the events and then the metrics. */
static struct row make_row(const struct summary *summary, const struct region *region,
			   const struct totals *totals, unsigned int index, enum scope scope)
{
	struct row row = { .region = region, .is_exclusive = scope == EXCLUSIVE };
	const struct spread *spread = &region->spreads[scope][index];
	const struct derived *derived = &summary->derived;
	unsigned int metric = index - summary->nr_events;

	row.scope = row.is_exclusive ? "exclusive" : "inclusive";
	if (index < summary->nr_events) {
		row.quantity = summary->event_names[index];
		row.in_nanoseconds = counts_nanoseconds(&summary->events[index]);
		fill_row(&row, spread, totals->marks[index]);
		return row;
	}
	row.quantity = derived->selection.measures[metric].label;
	row.is_metric = true;
	fill_row(&row, spread, derived_marks(derived, metric, totals->marks));
	row.value[SUM] = derived_value(derived, metric, totals->counts[scope], totals->marks);
	return row;
}

void visit_rows(const struct summary *summary, void (*visit)(const struct row *row, void *context),
		void *context)
{
	uint32_t common_marks = problems_leave_gaps(&summary->problems) ? PERFCTR_MARK_PARTIAL : 0;
	unsigned int nr = summary->nr_events + summary->derived.selection.nr;

	for (size_t i = 0; i < summary->nr_regions; i++) {
		const struct region *region = summary->regions[i];
		struct row calls = { .region = region, .quantity = "calls" };
		struct totals totals;

		if (!region->calls.nr)
			continue;
		fill_row(&calls, &region->calls, common_marks);
		visit(&calls, context);
		add_up(&totals, summary, region, common_marks);
		for (unsigned int j = 0; j < nr; j++) {
			struct row inclusive = make_row(summary, region, &totals, j, INCLUSIVE);
			struct row exclusive = make_row(summary, region, &totals, j, EXCLUSIVE);

			visit(&inclusive, context);
			visit(&exclusive, context);
		}
	}
}
