/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The text of an imported table, which perfctr-import(1) describes. */
#ifndef PERFCTR_NAMES_TABLE_TEXT_H
#define PERFCTR_NAMES_TABLE_TEXT_H

#include "perfctr.h"
#include "span.h"

enum table_kind {
	TABLE_EVENTS,
	TABLE_METRICS,
};

struct listed_event {
	struct span name; /* it ends in a NUL too */
	const char *description;
	struct perfctr_code code;
	__u32 msr; /* the register that code.extra is for, or 0 */

	/* Masks of general counters. Each is 0 if the list doesn't give it. */
	__u32 counters, counters_without_smt, precise_counters;
	bool fixed; /* the list puts it on a fixed counter */
};

struct listed_metric {
	const char *name, *groups, *formula, *scale, *description;
};

/* What one of the vendor's lists holds. A table has several if its CPU type's models differ. */
struct list {
	const char *source;
	__u16 steppings[256];	/* for each model, a bit for each stepping that the list is for */
	unsigned int first, nr; /* its rows in the table */
};

struct table {
	struct list *lists;
	unsigned int nr_lists, nr_rows;
	union {
		struct listed_event *events;
		struct listed_metric *metrics;
		void *rows;
	};
};

const char *pfc_table_kind_name(enum table_kind kind);

/*
 * Cuts `text`, which has a NUL after its `size` bytes, into fields, and points the table at them.
 * Returns 0, -ENOMEM, -EPROTO for another version of the format, or -EBADMSG with the number of the
 * first bad line in *line. After a failure there is nothing to free.
 */
int pfc_table_parse(struct table *table, enum table_kind kind, char *text, size_t size,
		    unsigned int *line);
void pfc_table_free(struct table *table);

#endif
