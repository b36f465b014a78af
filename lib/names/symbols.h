/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The names that mean the same on every CPU, spelt as perf spells them. */
#ifndef PERFCTR_NAMES_SYMBOLS_H
#define PERFCTR_NAMES_SYMBOLS_H

#include "perfctr.h"
#include "span.h"

#define MIN_LDLAT 3
#define MAX_LDLAT 65535

struct symbol {
	const char *name, *alias, *description;
	__u32 type;
	struct perfctr_code code;
	const char *source; /* of an imported event */
};

static inline bool is_load_event(__u32 type, __u64 config)
{
	return type == PERFCTR_TYPE_MEMORY && config == PERFCTR_MEM_LOADS;
}

/* Fills in the event's type and code, if a symbol has this name. */
bool pfc_symbol_find(struct span name, struct perfctr_event *event);

/*
 * A quicker search, for a generic or software name that begins `text` and is spelt exactly as it is
 * listed. Returns the length of that name, or 0.
 */
size_t pfc_symbol_prefix(struct span text, struct perfctr_event *event);

/* A visitor that doesn't return 0 ends the walk, and the walk returns the same value. */
typedef int (*symbol_visitor)(const struct symbol *symbol, void *context);

int pfc_symbol_each(symbol_visitor visit, void *context);

#endif
