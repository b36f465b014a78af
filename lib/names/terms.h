/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Events with terms: cpu/event=0xc0,umask=0/, cpu_atom/cycles/ and cycles/period=100000/. */
#ifndef PERFCTR_NAMES_TERMS_H
#define PERFCTR_NAMES_TERMS_H

#include "parser.h"

/* Fills in parser->event from HEAD/TERMS/, where the head is a PMU or an event's name. */
int pfc_terms_parse(struct parser *parser, struct span head, struct span terms);

#endif
