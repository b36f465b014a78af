// SPDX-License-Identifier: LGPL-2.1-or-later
/* The table of regions, for people. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "rows.h"

#define MAX_PROBLEMS_OF_A_KIND 10
#define SCOPE_WIDTH ((int)strlen("inclusive"))

struct table {
	const struct summary *summary;
	FILE *out;
	int label_width, widths[NR_STATISTICS];
};

static char *with_commas(const char *digits)
{
	size_t left = strlen(digits);
	char *text = must(malloc(2 * left + 1)), *out = text;

	while (left--) {
		*out++ = *digits++;
		if (left && left % 3 == 0)
			*out++ = ',';
	}
	*out = '\0';
	return text;
}

static char *format_value(const struct row *row, enum statistic statistic)
{
	long double value = row->value[statistic];
	char *digits, *text;

	if (isnan(value))
		return must(strdup("-"));
	if (row->is_metric)
		return format_text(fabsl(value) < 1 && value ? "%#.3Lg" : "%.2Lf", value);
	digits = format_text("%.0Lf", value);
	text = with_commas(digits);
	free(digits);
	return text;
}

static char *format_label(const struct row *row)
{
	char *name = printable_copy(row->quantity, true);
	char *label = format_text("%s%s", name, row->in_nanoseconds ? " (ns)" : "");

	free(name);
	return label;
}

static void widen(int *width, char *text)
{
	*width = MAX(*width, (int)strlen(text));
	free(text);
}

static void measure_row(const struct row *row, void *context)
{
	struct table *table = context;

	widen(&table->label_width, format_label(row));
	for (int i = 0; i < NR_STATISTICS; i++)
		widen(&table->widths[i], format_value(row, i));
}

static void print_text(FILE *out, const char *text)
{
	char *copy = printable_copy(text, true);

	fputs(copy, out);
	free(copy);
}

static void print_amount(FILE *out, unsigned int nr, bool processes)
{
	const char *ending = processes ? "es" : "s";

	fprintf(out, "%u %s%s", nr, processes ? "process" : "thread", nr == 1 ? "" : ending);
}

static void print_title(const struct table *table, const struct row *calls)
{
	fputs("\n ", table->out);
	print_text(table->out, *calls->region->name ? calls->region->name : "\"\"");
	fputs(" (", table->out);
	print_amount(table->out, calls->nr, table->summary->per_process);
	fputs(")\n", table->out);
}

/* A region with no other inside it has one row for each event, with no scope. */
static bool has_inner_regions(const struct table *table, const struct region *region)
{
	for (unsigned int i = 0; i < table->summary->nr_events; i++)
		if (region->spreads[INCLUSIVE][i].sum != region->spreads[EXCLUSIVE][i].sum)
			return true;
	return false;
}

static void print_row(const struct row *row, void *context)
{
	const struct table *table = context;
	bool shows_scope = row->scope && has_inner_regions(table, row->region);
	char *label;

	if (!row->scope)
		print_title(table, row);
	if (row->is_exclusive && !shows_scope)
		return;
	label = format_label(row);
	fprintf(table->out, "   %-*s  %-*s", table->label_width, row->is_exclusive ? "" : label,
		SCOPE_WIDTH, shows_scope ? row->scope : "");
	free(label);
	for (int i = 0; i < NR_STATISTICS; i++) {
		char *text = format_value(row, i);

		fprintf(table->out, "  %*s", table->widths[i], text);
		free(text);
	}
	fprintf(table->out, *row->marks ? "  (%s)\n" : "%s\n", row->marks);
}

static void print_heading(const struct table *table)
{
	fputs("\n Regions of ", table->out);
	print_amount(table->out, table->summary->nr_threads, false);
	fputs(" in ", table->out);
	print_amount(table->out, table->summary->nr_processes, true);
	fprintf(table->out, ":\n\n   %*s  %*s", table->label_width, "", SCOPE_WIDTH, "");
	for (int i = 0; i < NR_STATISTICS; i++)
		fprintf(table->out, "  %*s", table->widths[i], statistic_names[i]);
}

static void print_problems(const struct problem *problem, FILE *out)
{
	unsigned int nr;

	for (nr = 0; problem; problem = problem->next) {
		if (++nr > MAX_PROBLEMS_OF_A_KIND)
			continue;
		fputs(" Warning: ", out);
		if (problem->region) {
			fputs("the region '", out);
			print_text(out, problem->region);
			fputs("' ", out);
		}
		print_text(out, problem->text);
		fputs(problem->text[strlen(problem->text) - 1] == '?' ? "\n" : ".\n", out);
	}
	if (nr > MAX_PROBLEMS_OF_A_KIND)
		fprintf(out, " There are %u more like that, which -x and -j list.\n",
			nr - MAX_PROBLEMS_OF_A_KIND);
}

void print_region_table(const struct summary *summary, FILE *out)
{
	struct table table = { .summary = summary, .out = out };

	for (int i = 0; i < NR_STATISTICS; i++)
		table.widths[i] = strlen(statistic_names[i]);
	visit_rows(summary, measure_row, &table);
	if (table.label_width) {
		print_heading(&table);
		visit_rows(summary, print_row, &table);
		fputc('\n', out);
	}
	for (int kind = 0; kind < NR_PROBLEM_KINDS; kind++)
		print_problems(summary->problems.first[kind], out);
}
