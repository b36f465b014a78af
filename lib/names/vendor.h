/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The vendors' names for events: those in our own tables, then those that libpfm4 knows. */
#ifndef PERFCTR_NAMES_VENDOR_H
#define PERFCTR_NAMES_VENDOR_H

#include "parser.h"
#include "symbols.h"

/* Fills in the event. An unknown name gives -ENOENT with no message; other failures have one. */
int pfc_vendor_find(struct parser *parser, struct span name);

/*
 * Visits the names, each with its description and nothing else. A name may come more than once, and
 * pfc_vendor_find() refuses some of them.
 */
int pfc_vendor_each(const struct cpu_type *type, symbol_visitor visit, void *context);

#endif
