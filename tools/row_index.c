// SPDX-License-Identifier: LGPL-2.1-or-later
/* A table that is split by targets, whose rows can be found by their ids. */
#include <stdlib.h>

#include "row_index.h"

static int compare_ids(const void *a, const void *b)
{
	const struct perfctr_row *const *one = a, *const *other = b;

	return ((*one)->id > (*other)->id) - ((*one)->id < (*other)->id);
}

int row_index_read(struct row_index *index, struct perfctr *set)
{
	int ret = perfctr_read_table(set, PERFCTR_SPLIT_TARGETS, &index->table);

	if (ret)
		return ret;
	index->by_id = must(calloc(index->table->nr_rows + 1, sizeof(*index->by_id)));
	for (unsigned int r = 0; r < index->table->nr_rows; r++)
		index->by_id[r] = &index->table->rows[r];
	qsort(index->by_id, index->table->nr_rows, sizeof(*index->by_id), compare_ids);
	return 0;
}

void row_index_free(struct row_index *index)
{
	perfctr_table_free(index->table);
	free(index->by_id);
}

const struct perfctr_row *row_index_find(const struct row_index *index, int id)
{
	const struct perfctr_row *key = &(struct perfctr_row){ .id = id }, **found;

	found = bsearch(&key, index->by_id, index->table->nr_rows, sizeof(key), compare_ids);
	return found ? *found : NULL;
}

const struct perfctr_value *row_index_values(const struct row_index *index,
					     const struct perfctr_row *row)
{
	return &index->table->values[(row - index->table->rows) * index->table->nr_events];
}
