/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the name that a misspelt one was meant to be. */
#ifndef PERFCTR_NAMES_NEAREST_H
#define PERFCTR_NAMES_NEAREST_H

#include "span.h"

struct nearest {
	struct span typed;
	unsigned int distance;
	char name[MAX_EVENT_TEXT + 1]; /* empty while no name is near enough */
};

void pfc_nearest_init(struct nearest *nearest, struct span typed);

/* Whether `name` is nearer to the typed text than every name kept so far. */
bool pfc_nearest_improves(const struct nearest *nearest, const char *name);

/* Keeps `name` if it is. */
void pfc_nearest_consider(struct nearest *nearest, const char *name);

#endif
