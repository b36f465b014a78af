// SPDX-License-Identifier: LGPL-2.1-or-later
/* The regions as CSV and as JSON. Both have a line for each row or problem, with the same fields. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "json_tree.h"
#include "rows.h"

enum field {
	REGION,
	QUANTITY,
	SCOPE,
	OVER,
	FIRST_STATISTIC,
	MARKS = FIRST_STATISTIC + NR_STATISTICS,
	PROBLEM,
	MESSAGE,
	NR_FIELDS
};

/* Each field is valid UTF-8, or NULL if the line has none. */
struct line {
	char *field[NR_FIELDS];
};

struct printer {
	FILE *out;
	const char *separator; /* NULL for JSON */
	bool per_process;
};

static const char *field_name(const struct printer *printer, enum field field)
{
	static const char *const names[NR_FIELDS] = {
		[REGION] = "region", [QUANTITY] = "quantity", [SCOPE] = "scope",
		[MARKS] = "marks",   [PROBLEM] = "problem",   [MESSAGE] = "message",
	};

	if (field == OVER)
		return printer->per_process ? "processes" : "threads";
	return names[field] ?: statistic_names[field - FIRST_STATISTIC];
}

static bool is_number(enum field field)
{
	return field >= OVER && field < MARKS;
}

/* Quotes are as in RFC 4180. A spreadsheet would take a text that starts like a formula for one. */
static void print_csv_field(const struct printer *printer, enum field field, const char *text)
{
	bool guarded = !is_number(field) && *text && strchr("=+-@\t\r", *text);
	char *whole = format_text("%s%s", guarded ? "'" : "", text);
	bool quoted = strpbrk(whole, printer->separator) || strpbrk(whole, "\"\r\n");

	fputs(quoted ? "\"" : "", printer->out);
	for (const char *c = whole; *c; c++) {
		if (*c == '"')
			fputc('"', printer->out);
		fputc(*c, printer->out);
	}
	fputs(quoted ? "\"" : "", printer->out);
	fputs(field == NR_FIELDS - 1 ? "\n" : printer->separator, printer->out);
	free(whole);
}

/* A row's unknown numbers are null. Other fields that a line lacks are left out. */
static void print_json_line(const struct printer *printer, const struct line *line)
{
	struct json_object *object = must(json_object_new_object());

	for (int i = 0; i < NR_FIELDS; i++) {
		const char *key = field_name(printer, i), *text = line->field[i];

		if (text && is_number(i))
			json_object_object_add(object, key,
					       must(json_object_new_double_s(atof(text), text)));
		else if (text || (is_number(i) && line->field[QUANTITY]))
			add_text(object, key, text);
	}
	fprintf(printer->out, "%s\n",
		json_object_to_json_string_ext(object, JSON_C_TO_STRING_SPACED |
							       JSON_C_TO_STRING_NOSLASHESCAPE));
	json_object_put(object);
}

static void print_and_free(const struct printer *printer, struct line *line)
{
	if (!printer->separator)
		print_json_line(printer, line);
	for (int i = 0; i < NR_FIELDS; i++) {
		if (printer->separator)
			print_csv_field(printer, i, line->field[i] ?: "");
		free(line->field[i]);
	}
}

static char *text_field(const char *text)
{
	return text ? printable_copy(text, false) : NULL;
}

static void print_row(const struct row *row, void *printer)
{
	struct line line = { {
		[REGION] = text_field(row->region->name),
		[QUANTITY] = text_field(row->quantity),
		[SCOPE] = text_field(row->scope),
		[OVER] = format_text("%u", row->nr),
		[MARKS] = text_field(*row->marks ? row->marks : NULL),
	} };

	for (int i = 0; i < NR_STATISTICS; i++) {
		int decimals = i == MEAN ? 2 : 0;

		if (isnan(row->value[i]))
			continue;
		line.field[FIRST_STATISTIC + i] =
			row->is_metric ? format_text("%.9Lg", row->value[i]) :
					 format_text("%.*Lf", decimals, row->value[i]);
	}
	print_and_free(printer, &line);
}

static void print_lines(const struct summary *summary, struct printer *printer)
{
	visit_rows(summary, print_row, printer);
	for (int kind = 0; kind < NR_PROBLEM_KINDS; kind++) {
		for (const struct problem *it = summary->problems.first[kind]; it; it = it->next) {
			struct line line = { {
				[REGION] = text_field(it->region),
				[PROBLEM] = text_field(problem_keyword(kind)),
				[MESSAGE] = text_field(it->text),
			} };

			print_and_free(printer, &line);
		}
	}
}

void print_region_csv(const struct summary *summary, const char *separator, FILE *out)
{
	struct printer printer = { out, separator, summary->per_process };

	for (int i = 0; i < NR_FIELDS; i++)
		print_csv_field(&printer, i, field_name(&printer, i));
	print_lines(summary, &printer);
}

void print_region_json(const struct summary *summary, FILE *out)
{
	print_lines(summary, &(struct printer){ out, NULL, summary->per_process });
}
