/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From an event's name, of any kind, to the event. */
#ifndef PERFCTR_NAMES_RESOLVE_H
#define PERFCTR_NAMES_RESOLVE_H

#include "parser.h"

/* Fills in parser->event, or explains why the name is refused. */
int pfc_name_resolve(struct parser *parser, struct span name);

#endif
