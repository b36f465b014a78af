/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads the files that a row of mapfile.csv names. */
#ifndef IMPORT_LISTS_H
#define IMPORT_LISTS_H

#include <stdio.h>

#include "mapfile.h"

enum kind {
	EVENTS,
	METRICS,
	NR_KINDS
};

/* The rows for one table. Start with zeros. */
struct rows {
	FILE *stream; /* writes to `text`; NULL while there is no row */
	char *text;
	size_t size;
	unsigned int nr;
	const struct map_row *origin;
};

struct cpu_rows {
	struct rows of[PERFCTR_MAX_CORE_TYPES][NR_KINDS];
};

/* Whether the folder for the row's CPU is there. A copy of the lists may have only some. */
bool list_is_present(const struct mapfile *map, const struct map_row *row);

/* Adds the list's events and metrics to `rows`. Exits if a file is damaged. */
void list_read(const struct map_row *row, const char *cpu_type, struct cpu_rows *rows);

#endif
