// SPDX-License-Identifier: GPL-2.0
/* libFuzzer target: imported tables. One byte chooses the kind, the CPU and a ready-made frame. */
#include <stdio.h>
#include <stdlib.h>

#include "../../lib/names/imported.h"

#define MOST_LOOKUPS 8

static void look_up_names(const struct table *table, const struct list *list, const char *cpu_type)
{
	const struct event_table *events = cpu_type_named(cpu_type)->tables[0];
	struct imported imported = { list->source, list->nr,
				     .events = table->events + list->first };

	for (unsigned int i = 0; i < list->nr && i < MOST_LOOKUPS; i++) {
		const struct listed_event *row = &imported.events[i];
		struct imported_event event;

		if (!pfc_imported_has(&imported, row->name))
			abort();
		/* The description serves as a name with attributes. */
		pfc_imported_find(&imported, events, row->name, &event);
		pfc_imported_find(&imported, events, span_of(row->description), &event);
	}
}

static void check_table(const struct table *table, enum table_kind kind, const char *cpu_type)
{
	unsigned int next = 0;

	for (const struct list *list = table->lists; list && list < table->lists + table->nr_lists;
	     list++) {
		if (list->first != next)
			abort();
		next += list->nr;
		if (kind == TABLE_EVENTS && list->nr)
			look_up_names(table, list, cpu_type);
	}
	if (next != table->nr_rows)
		abort();
	for (unsigned int i = 0; kind == TABLE_METRICS && i < table->nr_rows; i++)
		if (!*table->metrics[i].name || strchr(table->metrics[i].description, '\n'))
			abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	enum table_kind kind;
	struct table table;
	unsigned int line;
	bool framed;
	FILE *out;
	char *text;

	if (!size)
		return 0;
	kind = *data & 1 ? TABLE_METRICS : TABLE_EVENTS;
	framed = *data & 2;
	out = open_memstream(&text, &(size_t){ 0 });
	if (framed)
		fprintf(out, "perfctr\t%s\t1\nlist\t55:1f\tfuzz\n", pfc_table_kind_name(kind));
	fwrite(data + 1, 1, size - 1, out);
	fputs(framed ? "\nend\n" : "", out);
	size = ftell(out);
	fclose(out);

	if (!pfc_table_parse(&table, kind, text, size, &line)) {
		check_table(&table, kind, *data & 4 ? "skylake" : "zen4");
		pfc_table_free(&table);
	}
	free(text);
	return 0;
}
