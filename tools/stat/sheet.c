// SPDX-License-Identifier: LGPL-2.1-or-later
/* The results of `perfctr stat`: sums over sets, differences over time, and means over runs. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "stat.h"

#define COMM_SIZE 16

void cell_add_run(struct cell *cell, long double value)
{
	long double distance = value - cell->value;

	/* Welford's update, which keeps its precision where large counts differ by little. */
	cell->runs++;
	cell->value += distance / cell->runs;
	cell->squares += distance * (value - cell->value);
}

double cell_spread(const struct cell *cell)
{
	return cell->runs > 1 ? sqrt(cell->squares / (cell->runs - 1) / cell->runs) : 0;
}

static uint64_t row_key(unsigned int cgroup, int id)
{
	return (uint64_t)cgroup << 32 | (unsigned int)id;
}

/* The index of this row, or the index at which to insert it. */
static unsigned int row_position(const struct sheet *sheet, unsigned int cgroup, int id)
{
	unsigned int low = 0, high = sheet->nr_rows;

	while (low < high) {
		unsigned int middle = (low + high) / 2;
		const struct sheet_row *row = &sheet->rows[middle];

		if (row_key(row->cgroup, row->id) < row_key(cgroup, id))
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct sheet_row *sheet_find_row(const struct sheet *sheet, unsigned int cgroup, int id)
{
	unsigned int at = row_position(sheet, cgroup, id);

	if (at == sheet->nr_rows || sheet->rows[at].cgroup != cgroup || sheet->rows[at].id != id)
		return NULL;
	return &sheet->rows[at];
}

struct sheet sheet_of_cgroup(const struct sheet *sheet, unsigned int cgroup)
{
	unsigned int first = row_position(sheet, cgroup, 0);
	struct sheet part = *sheet;

	part.nr_rows = row_position(sheet, cgroup + 1, 0) - first;
	part.rows = part.nr_rows ? &sheet->rows[first] : NULL;
	return part;
}

/* The pointer is valid until the next call. */
static struct sheet_row *find_or_add_row(struct sheet *sheet, unsigned int cgroup, int id)
{
	unsigned int at = row_position(sheet, cgroup, id);
	struct sheet_row *row = sheet_find_row(sheet, cgroup, id);

	if (row)
		return row;
	sheet->rows = must(reallocarray(sheet->rows, sheet->nr_rows + 1, sizeof(*row)));
	row = &sheet->rows[at];
	memmove(row + 1, row, (sheet->nr_rows++ - at) * sizeof(*row));
	*row = (struct sheet_row){
		.cgroup = cgroup,
		.id = id,
		.cells = must(calloc(sheet->nr_events, sizeof(struct cell))),
	};
	return row;
}

void make_printable(char *text)
{
	for (int length; *text; text += length) {
		length = mblen(text, MB_CUR_MAX);
		if (length < 1 || (unsigned char)*text < ' ' || *text == '\177') {
			*text = '?';
			length = 1;
		}
	}
}

static void read_comm(int tid, char comm[COMM_SIZE + 1])
{
	size_t length = 0;
	char path[32];
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%d/comm", tid);
	file = fopen(path, "re");
	if (file) {
		length = fread(comm, 1, COMM_SIZE, file);
		fclose(file);
	}
	if (length)
		comm[length - 1] = '\0';
	else
		strcpy(comm, "exited");
	/* It may hold any bytes, and the kernel may have cut its last character in two. */
	make_printable(comm);
}

static char *make_label(enum grouping grouping, int id)
{
	static const char *const core_types[PERFCTR_MAX_CORE_TYPES] = { "P-core", "E-core",
									"LP-E-core", "other-core" };
	char label[COMM_SIZE + 16], comm[COMM_SIZE + 1];

	if (grouping == BY_NOTHING)
		return NULL;
	if (is_by_place(grouping))
		return place_label(id, grouping);
	if (id < 0)
		return must(strdup(id == SUM_ROW ? "exited" : "all"));
	if (grouping == BY_CORE_TYPE)
		return must(strdup(core_types[id]));
	if (grouping == BY_CPU) {
		snprintf(label, sizeof(label), "CPU%d", id);
	} else {
		read_comm(id, comm);
		snprintf(label, sizeof(label), "%s-%d", comm, id);
	}
	return must(strdup(label));
}

/* In a sheet of running totals, `runs` only says whether any part was counted. */
static void add_to_total(struct cell *cell, const struct perfctr_value *part, bool scaled)
{
	/* Unscaled, a count that took turns is no estimate, but lacks the work between its turns. */
	bool unscaled = !scaled && part->marks & PERFCTR_MARK_ESTIMATED;

	cell->runs |= !(part->marks & PERFCTR_MARK_NOT_COUNTED);
	cell->marks |= unscaled ? (part->marks & ~PERFCTR_MARK_ESTIMATED) | PERFCTR_MARK_PARTIAL :
				  part->marks;
	cell->value += unscaled ? part->count : part->value;
	cell->count += part->count;
	cell->enabled += part->time_enabled;
	cell->running += part->time_running;
	cell->parts++;
}

struct sheet_row *sheet_add_row(struct sheet *sheet, unsigned int cgroup, int id,
				const struct stat_options *options)
{
	struct sheet_row *row;

	if (options->grouping == BY_NOTHING)
		id = SUM_ROW;
	else if (is_by_place(options->grouping))
		id = place_of_cpu(id, options);
	row = find_or_add_row(sheet, cgroup, id);
	if (!row->label)
		row->label = make_label(options->grouping, id);
	return row;
}

void sheet_add_value(struct sheet *sheet, const struct plan *plan, unsigned int event,
		     unsigned int cgroup, int id, const struct perfctr_value *value,
		     const struct stat_options *options)
{
	const struct cpu_mask *only = plan->events[event].cpus;
	int core;

	if ((only && !only->has[id]) || !is_shown_for(plan, event, cgroup))
		return;
	if (!plan->events[event].percore || options->grouping != BY_CPU) {
		add_to_total(&sheet_add_row(sheet, cgroup, id, options)->cells[event], value,
			     !options->no_scale);
		return;
	}
	/* The core's sum is kept in the row of its first CPU, or of each. */
	core = place_of_cpu(id, options);
	for (int cpu = 0; cpu < MAX_CPUS; cpu++) {
		if (!cpu_is_in_place(cpu, core))
			continue;
		add_to_total(&sheet_add_row(sheet, cgroup, cpu, options)->cells[event], value,
			     !options->no_scale);
		if (!options->percore_on_each_cpu)
			break;
	}
}

/* The module has rows for offline CPUs and for exited tasks, even where nothing ever ran. */
static bool is_empty_row(const struct perfctr_table *table, unsigned int r,
			 const struct stat_options *options)
{
	const struct perfctr_value *values = &table->values[r * table->nr_events];

	for (unsigned int i = 0; i < table->nr_events; i++)
		if (values[i].count || values[i].time_enabled)
			return false;
	if (splits_cpus(options->grouping))
		return table->rows[r].flags & PERFCTR_ROW_GONE && !options->target.cpus;
	for (unsigned int i = 0; i < table->nr_events; i++)
		if (values[i].marks & PERFCTR_MARK_NOT_COUNTED)
			return false;
	return options->grouping == BY_THREAD && table->rows[r].id == SUM_ROW;
}

void sheet_add_table(struct sheet *sheet, const struct perfctr_table *table,
		     const struct plan *plan, unsigned int pass, enum source source,
		     const struct stat_options *options)
{
	for (unsigned int r = 0; r < table->nr_rows; r++) {
		const struct perfctr_value *values = &table->values[r * table->nr_events];

		if (is_empty_row(table, r, options))
			continue;
		sheet_add_row(sheet, 0, table->rows[r].id, options);
		/* A CPU that was offline throughout is shown as not counted, rather than as 0. */
		if (options->target.kind == PERFCTR_TARGET_CPUS && !values->time_enabled)
			continue;
		for (unsigned int i = 0; i < plan->nr_events; i++)
			if (is_from(&plan->events[i], pass, source))
				sheet_add_value(sheet, plan, i, 0, table->rows[r].id, values++,
						options);
	}
}

static void subtract_cell(struct cell *cell, const struct cell *earlier)
{
	cell->value -= earlier->value;
	cell->count -= earlier->count;
	cell->enabled -= earlier->enabled;
	cell->running -= earlier->running;
}

/* Adds one run or interval to a cell of the results. `span` is a difference of running totals. */
static void add_span(struct cell *cell, const struct cell *span)
{
	long double value = span->value;
	bool estimated = span->marks & PERFCTR_MARK_ESTIMATED;

	cell->enabled += span->enabled;
	cell->running += span->running;
	cell->marks |= span->marks;
	cell->parts = span->parts ?: cell->parts;

	/* With no turn the count is unknown, and the mean of the other runs stands in for it. */
	if (span->runs ? estimated && span->enabled && !span->running :
			 span->marks == PERFCTR_MARK_NOT_COUNTED) {
		cell->marks |= PERFCTR_MARK_ESTIMATED;
		cell->unknown_runs++;
		return;
	}
	if (!span->runs)
		return;

	/* Each span is scaled by its own turns: a difference of estimates could be negative. */
	if (estimated && span->running)
		value = roundl((long double)span->count * span->enabled / span->running);
	/* Of several targets, one had no counter for the event. */
	if (span->marks & PERFCTR_MARK_NOT_COUNTED)
		cell->marks |= PERFCTR_MARK_PARTIAL;
	cell_add_run(cell, fmaxl(value, 0));
}

/*
 * When a thread that was born during the count exits, the module moves its total into the sum row.
 * Its own row vanishes, or shrinks if another thread has the same id. Earlier intervals have
 * reported that part already, so it is taken out of the sum row's span.
 */
static void subtract_moved_counts(struct cell *span, unsigned int event, const struct sheet *before,
				  const struct sheet *after)
{
	for (unsigned int r = 0; r < before->nr_rows; r++) {
		const struct sheet_row *now = sheet_find_row(after, before->rows[r].cgroup,
							     before->rows[r].id);
		struct cell moved = before->rows[r].cells[event];

		if (now && now->cells[event].count >= moved.count)
			continue;
		if (now)
			subtract_cell(&moved, &now->cells[event]);
		subtract_cell(span, &moved);
	}
}

void sheet_add_difference(struct sheet *results, const struct sheet *before,
			  const struct sheet *after)
{
	for (unsigned int r = 0; r < after->nr_rows; r++) {
		const struct sheet_row *now = &after->rows[r];
		const struct sheet_row *then = sheet_find_row(before, now->cgroup, now->id);
		struct sheet_row *row = find_or_add_row(results, now->cgroup, now->id);
		struct sheet earlier = sheet_of_cgroup(before, now->cgroup);

		if (now->label && !row->label)
			row->label = must(strdup(now->label));
		for (unsigned int i = 0; i < after->nr_events; i++) {
			struct cell span = now->cells[i];

			if (then && then->cells[i].count > span.count)
				span = (struct cell){ .runs = span.runs,
						      .parts = span.parts,
						      .marks = span.marks };
			else if (then)
				subtract_cell(&span, &then->cells[i]);
			if (now->id == SUM_ROW)
				subtract_moved_counts(&span, i, &earlier, after);
			add_span(&row->cells[i], &span);
		}
	}
}

void sheet_add_idle_runs(struct sheet *results, unsigned int event, unsigned int runs,
			 enum grouping grouping)
{
	for (unsigned int r = 0; r < results->nr_rows; r++) {
		struct cell *cell = &results->rows[r].cells[event];

		/* Of the cells with no value at all, only that of an absent thread is a true 0. */
		if (!cell->runs && (grouping != BY_THREAD || cell->marks))
			continue;
		while (cell->runs + cell->unknown_runs < runs)
			cell_add_run(cell, 0);
	}
}

void sheet_mark_partial(struct sheet *results, unsigned int event)
{
	for (unsigned int r = 0; r < results->nr_rows; r++)
		results->rows[r].cells[event].marks |= PERFCTR_MARK_PARTIAL;
}

bool sheet_has_mark(const struct sheet *sheet, uint32_t mark)
{
	for (unsigned int r = 0; r < sheet->nr_rows; r++) {
		for (unsigned int i = 0; i < sheet->nr_events; i++) {
			const struct cell *cell = &sheet->rows[r].cells[i];

			if ((cell->runs || cell->unknown_runs) && cell->marks & mark)
				return true;
		}
	}
	return false;
}

static bool is_time(const struct stat_event *event)
{
	return is_cpu_time(event) || (event->extra && event->extra->kind == EXTRA_DURATION);
}

void sheet_forget_counts(struct sheet *results, const struct plan *plan, bool times_too)
{
	for (unsigned int r = 0; r < results->nr_rows; r++) {
		for (unsigned int i = 0; i < results->nr_events; i++) {
			struct cell *cell = &results->rows[r].cells[i];

			if (plan->events[i].source != FROM_TOOL ||
			    (times_too && is_time(&plan->events[i])))
				*cell = (struct cell){ .parts = cell->parts };
		}
	}
}

void sheet_keep_labels(struct sheet *sheet, const struct sheet *earlier)
{
	for (struct sheet_row *row = sheet->rows; row < sheet->rows + sheet->nr_rows; row++) {
		const struct sheet_row *then = sheet_find_row(earlier, row->cgroup, row->id);

		if (then && then->label) {
			free(row->label);
			row->label = must(strdup(then->label));
		}
	}
}

void sheet_clear(struct sheet *sheet)
{
	for (unsigned int r = 0; r < sheet->nr_rows; r++) {
		free(sheet->rows[r].label);
		free(sheet->rows[r].cells);
	}
	free(sheet->rows);
	*sheet = (struct sheet){ .nr_events = sheet->nr_events };
}
