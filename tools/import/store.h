/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The new tables, which stay in memory until every list has been read. */
#ifndef IMPORT_STORE_H
#define IMPORT_STORE_H

#include <stdio.h>

/* Start with zeros. */
struct store {
	struct new_table *tables;
};

/* The stream for a table's lists. The first call for a table writes its heading. */
FILE *store_table(struct store *store, const char *cpu_type, unsigned int core, const char *kind);

/* Writes every table in full before it replaces any, and frees them. Exits on failure. */
void store_save(struct store *store, const char *folder);

#endif
