/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The vendors' names on the CPUs for which no list can be imported, and libpfm4 may have none. */
#ifndef PERFCTR_NAMES_BUILTIN_SEARCH_H
#define PERFCTR_NAMES_BUILTIN_SEARCH_H

#include "catalog.h"
#include "names/symbols.h"

/*
 * Encodes EVENT, then masks and attributes; a mode among those sets its SELECT_CONTROL bit. Returns
 * 0, -ENOENT for an unknown name, or -EINVAL with the fault in *problem.
 */
int pfc_builtin_encode(const struct event_table *table, struct span name, struct perfctr_code *code,
		       const char **problem);

bool pfc_builtin_has_names(const struct event_table *table);
bool pfc_builtin_has_unit_mask(const struct event_table *table, struct span event,
			       struct span unit_mask);

/* Visits each event, and each pair of an event and a unit mask, with its name and description. */
int pfc_builtin_each(const struct event_table *table, symbol_visitor visit, void *context);

#endif
