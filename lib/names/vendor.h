/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The vendors' names for events: imported ones, our tables' and built-in ones, then libpfm4's. */
#ifndef PERFCTR_NAMES_VENDOR_H
#define PERFCTR_NAMES_VENDOR_H

#include "parser.h"
#include "symbols.h"

/* Fills in the event. An unknown name gives -ENOENT with no message; other failures have one. */
int pfc_vendor_find(struct parser *parser, struct span name);

/* The same, by the function that the program gave to perfctr_set_name_source(). */
int pfc_vendor_ask_program(struct parser *parser, struct span name);

bool pfc_vendor_has_imports(const struct cpu_type *type);

/*
 * Visits the names, each with its description and source. A name may come more than once, and
 * pfc_vendor_find() refuses some of them.
 */
int pfc_vendor_each(const struct cpu_type *type, symbol_visitor visit, void *context,
		    struct perfctr_error *error);

#endif
