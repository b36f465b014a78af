/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds and reads the file of an imported table. */
#ifndef PERFCTR_NAMES_TABLE_FILE_H
#define PERFCTR_NAMES_TABLE_FILE_H

#include "cpu_type.h"
#include "table_text.h"

/* The rows of one list. They stay valid for the life of the process. */
struct imported {
	const char *source; /* NULL if nothing was imported */
	unsigned int nr;
	union {
		const struct listed_event *events;
		const struct listed_metric *metrics;
	};
};

/*
 * Finds the list for a core type: that of this machine's model if it is of this CPU type, else the
 * table's first. Having none is no failure, but a damaged table is.
 */
int pfc_imported_list(const struct cpu_type *type, unsigned int core, enum table_kind kind,
		      struct imported *imported, struct perfctr_error *error);

#endif
