/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The events of the lists that `perfctr import` has read. */
#ifndef PERFCTR_NAMES_IMPORTED_H
#define PERFCTR_NAMES_IMPORTED_H

#include "parser.h"
#include "symbols.h"
#include "table_file.h"

struct imported_event {
	struct perfctr_code code; /* with a mode bit if the name has an attribute for that */
	__u16 barred;		  /* general counters that the list, unlike our table, rules out */
	__u16 barred_if_precise;  /* likewise, for PEBS */
	bool fixed;		  /* the list puts it on a fixed counter */
	__u32 foreign_msr;	  /* a register that it needs and the module wouldn't write, or 0 */
};

/* Finds a name, which may end in attributes such as ":c=1" or ":c1", in one core type's list. */
bool pfc_imported_find(const struct imported *list, const struct event_table *table,
		       struct span name, struct imported_event *event);

/* Whether the list has this name, with no attribute. */
bool pfc_imported_has(const struct imported *list, struct span name);

/* Visits each name, with its description and source. */
int pfc_imported_each(const struct imported *list, symbol_visitor visit, void *context);

#endif
