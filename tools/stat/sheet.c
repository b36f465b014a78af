// SPDX-License-Identifier: LGPL-2.1-or-later
/* The results of `perfctr stat`: sums over sets, differences over time, and means over runs. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "stat.h"

#define SUM_ROW (-1)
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

/* Where the row is, or belongs. */
static unsigned int row_position(const struct sheet *sheet, int id)
{
	unsigned int low = 0, high = sheet->nr_rows;

	while (low < high) {
		unsigned int middle = (low + high) / 2;

		if ((unsigned int)sheet->rows[middle].id < (unsigned int)id)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct sheet_row *find_row(const struct sheet *sheet, int id)
{
	unsigned int at = row_position(sheet, id);

	return at < sheet->nr_rows && sheet->rows[at].id == id ? &sheet->rows[at] : NULL;
}

struct sheet_row *sheet_row(struct sheet *sheet, int id)
{
	unsigned int at = row_position(sheet, id);
	struct sheet_row *row = find_row(sheet, id);

	if (row)
		return row;
	sheet->rows = must(reallocarray(sheet->rows, sheet->nr_rows + 1, sizeof(*row)));
	row = &sheet->rows[at];
	memmove(row + 1, row, (sheet->nr_rows++ - at) * sizeof(*row));
	*row = (struct sheet_row){
		.id = id,
		.cells = must(calloc(sheet->nr_events, sizeof(struct cell))),
	};
	return row;
}

/* A task names itself with any bytes, and the kernel may cut a character in two. */
static void make_printable(char *text)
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
	make_printable(comm);
}

static char *make_label(enum grouping grouping, int id)
{
	static const char *const core_types[PERFCTR_MAX_CORE_TYPES] = { "P-core", "E-core",
									"LP-E-core", "other-core" };
	char label[COMM_SIZE + 16], comm[COMM_SIZE + 1];

	if (grouping == BY_NOTHING)
		return NULL;
	if (id == SUM_ROW)
		return must(strdup("exited"));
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
static void add_part(struct cell *cell, const struct perfctr_value *part)
{
	cell->runs |= !(part->marks & PERFCTR_MARK_NOT_COUNTED);
	cell->marks |= part->marks;
	cell->value += part->value;
	cell->count += part->count;
	cell->enabled += part->time_enabled;
	cell->running += part->time_running;
}

/* The module has rows for offline CPUs and for exited tasks, even where nothing ever ran. */
static bool is_needless(const struct perfctr_table *table, unsigned int r,
			const struct stat_options *options)
{
	const struct perfctr_value *values = &table->values[r * table->nr_events];

	for (unsigned int i = 0; i < table->nr_events; i++)
		if (values[i].count || values[i].time_enabled)
			return false;
	if (options->grouping == BY_CPU)
		return table->rows[r].flags & PERFCTR_ROW_GONE && !options->target.cpus;
	return options->grouping == BY_THREAD && table->rows[r].id == SUM_ROW;
}

void sheet_add_table(struct sheet *sheet, const struct perfctr_table *table,
		     const struct plan *plan, unsigned int pass, const struct stat_options *options)
{
	bool timed_cpus = options->target.kind == PERFCTR_TARGET_CPUS &&
			  options->grouping != BY_CORE_TYPE;

	for (unsigned int r = 0; r < table->nr_rows; r++) {
		const struct perfctr_value *values = &table->values[r * table->nr_events];
		struct sheet_row *row;

		if (is_needless(table, r, options))
			continue;
		row = sheet_row(sheet, table->rows[r].id);
		if (!row->label)
			row->label = make_label(options->grouping, row->id);
		/* A CPU that was never online has no value, which is not a 0. */
		if (timed_cpus && !values->time_enabled)
			continue;
		for (unsigned int i = 0; i < plan->nr_events; i++)
			if (in_pass(&plan->events[i], pass))
				add_part(&row->cells[i], values++);
	}
}

static void subtract(struct cell *cell, const struct cell *earlier)
{
	cell->value -= earlier->value;
	cell->count -= earlier->count;
	cell->enabled -= earlier->enabled;
	cell->running -= earlier->running;
}

/* `span` is a difference of running totals. */
static void add_span(struct cell *cell, const struct cell *span, uint32_t marks)
{
	long double value = span->value;

	marks |= span->marks;
	cell->enabled += span->enabled;
	cell->running += span->running;
	if (!span->runs || (marks & PERFCTR_MARK_ESTIMATED && span->enabled && !span->running))
		return;

	/* Each span is scaled by its own turns: a difference of estimates could be negative. */
	if (marks & PERFCTR_MARK_ESTIMATED && span->running)
		value = roundl((long double)span->count * span->enabled / span->running);
	/* One set of several had no counter for it. */
	if (marks & PERFCTR_MARK_NOT_COUNTED)
		marks |= PERFCTR_MARK_PARTIAL;
	cell->marks |= marks;
	cell_add_run(cell, fmaxl(value, 0));
}

/* A thread that was born during the count loses its row at exit, and moves into the sum. */
static void subtract_vanished(struct cell *span, unsigned int event, const struct sheet *before,
			      const struct sheet *after)
{
	for (unsigned int r = 0; r < before->nr_rows; r++)
		if (!find_row(after, before->rows[r].id))
			subtract(span, &before->rows[r].cells[event]);
}

void sheet_add_difference(struct sheet *results, const struct sheet *before,
			  const struct sheet *after, uint32_t marks)
{
	for (unsigned int r = 0; r < after->nr_rows; r++) {
		const struct sheet_row *now = &after->rows[r], *then = find_row(before, now->id);
		struct sheet_row *row = sheet_row(results, now->id);

		if (now->label && !row->label)
			row->label = must(strdup(now->label));
		for (unsigned int i = 0; i < after->nr_events; i++) {
			struct cell span = now->cells[i];

			if (then)
				subtract(&span, &then->cells[i]);
			if (now->id == SUM_ROW)
				subtract_vanished(&span, i, before, after);
			add_span(&row->cells[i], &span, marks);
		}
	}
}

void sheet_keep_labels(struct sheet *sheet, const struct sheet *earlier)
{
	for (struct sheet_row *row = sheet->rows; row < sheet->rows + sheet->nr_rows; row++) {
		const struct sheet_row *then = find_row(earlier, row->id);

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
