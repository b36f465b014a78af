/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A table that is split by targets, whose rows can be found by their ids. */
#ifndef ROW_INDEX_H
#define ROW_INDEX_H

#include "tool.h"

struct row_index {
	struct perfctr_table *table;
	const struct perfctr_row **by_id;
};

/* Reads the set. Returns 0, or a negative errno with nothing to free. */
int row_index_read(struct row_index *index, struct perfctr *set);
void row_index_free(struct row_index *index);

/* NULL if there is no such row. */
const struct perfctr_row *row_index_find(const struct row_index *index, int id);

/* The row's value of each event. */
const struct perfctr_value *row_index_values(const struct row_index *index,
					     const struct perfctr_row *row);

#endif
