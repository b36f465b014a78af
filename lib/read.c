// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reading values: the cases that the inline read passes on, differences, and tables. */
#include <errno.h>
#include <stdlib.h>

#include "internal.h"

#undef perfctr_read

/* Spare rows, so that a read seldom has to be repeated for threads that came meanwhile. */
#define EXTRA_ROWS 8

/* A tracer, or samples with a short period, can change the page during every try; then ask the kernel. */
#define MAX_TRIES 4

_Static_assert(offsetof(struct perfctr, state) == 0 && offsetof(struct perfctr_state, stamp) == 8 &&
		       offsetof(struct perfctr_state, nr_rdpmc) == 16 &&
		       offsetof(struct perfctr_state, counter[1].rdpmc) == 64 + 16 + 12 &&
		       offsetof(struct perfctr_snapshot, value) == 8 && PERFCTR_RDPMC_BITS == 40 &&
		       offsetof(struct perfctr_state, nr_before_clock) == 20 &&
		       offsetof(struct perfctr_state, clock_scale) == 32 &&
		       PERFCTR_CLOCK_SHIFT == 28 && PERFCTR_MAX_EVENTS - PERFCTR_UNROLLED == 60,
	       "the inline read has these numbers in its assembly");

static uint64_t read_counter(const volatile struct perfctr_state_counter *live)
{
	/* The page may change at any time, so the index is loaded once, then tested and used. */
	struct perfctr_state_counter counter = { .base = live->base, .index = live->index };

	if (counter.index == PERFCTR_INDEX_NONE)
		return counter.base;
	if (counter.index == PERFCTR_INDEX_TSC)
		return counter.base + pfc_read_tsc();
	return counter.base + pfc_read_pmc(counter.index);
}

static void add_time(struct perfctr_snapshot *snapshot, uint64_t clocks, uint64_t scale)
{
	uint64_t time = pfc_scale_ticks(pfc_read_tsc(), scale);

	for (; clocks; clocks &= clocks - 1)
		snapshot->value[__builtin_ctzll(clocks)] += time;
}

int perfctr_read(struct perfctr *set, struct perfctr_snapshot *snapshot)
{
	const volatile struct perfctr_state *state = set->state;

	/*
	 * The inline read calls this when the caller doesn't own the set, when the page's mode is
	 * not PERFCTR_MODE_RDPMC, or when the page changed under it.
	 */
	for (int tries = 0; tries < MAX_TRIES; tries++) {
		uint32_t sequence = state->sequence;
		uint64_t clocks = state->clock_events;

		if (!pfc_caller_owns(set) || (state->mode == PERFCTR_MODE_IOCTL && !clocks))
			break;
		snapshot->stamp = state->stamp;
		for (unsigned int i = snapshot->stamp.nr_events; i--;)
			snapshot->value[i] = read_counter(&state->counter[i]);
		if (clocks)
			add_time(snapshot, clocks, state->clock_scale);
		if (state->sequence == sequence)
			return 0;
	}
	return pfc_ioctl(set->fd, PERFCTR_READ, snapshot);
}

int perfctr_diff(const struct perfctr_snapshot *before, const struct perfctr_snapshot *after,
		 struct perfctr_snapshot *difference)
{
	struct perfctr_stamp stamp = after->stamp;
	bool scaled;

	if (stamp.nr_events > PERFCTR_MAX_EVENTS)
		return -EINVAL;
	if (before->stamp.epoch != stamp.epoch || before->stamp.nr_events != stamp.nr_events)
		return -ESTALE;

	/* An estimate may fall as it gets better. An exact total never does. */
	stamp.marks |= before->stamp.marks;
	scaled = stamp.marks & PERFCTR_MARK_ESTIMATED;
	for (unsigned int i = 0; i < stamp.nr_events; i++)
		if (after->value[i] < before->value[i] && !scaled)
			return -ERANGE;

	for (unsigned int i = 0; i < stamp.nr_events; i++)
		difference->value[i] = pfc_subtract_or_zero(after->value[i], before->value[i]);
	difference->stamp = stamp;
	return 0;
}

/* One block holds the table and both of its arrays. */
static struct perfctr_table *alloc_table(size_t nr_rows, unsigned int nr_events)
{
	size_t each = sizeof(struct perfctr_row) + nr_events * sizeof(struct perfctr_value);
	struct perfctr_table *table = NULL;

	if (nr_rows < (SIZE_MAX - sizeof(*table)) / each)
		table = malloc(sizeof(*table) + nr_rows * each);
	if (table) {
		table->nr_events = nr_events;
		table->rows = (struct perfctr_row *)(table + 1);
		table->values = (struct perfctr_value *)(table->rows + nr_rows);
	}
	return table;
}

int perfctr_read_table(struct perfctr *set, enum perfctr_split split, struct perfctr_table **result)
{
	struct perfctr_rows request = {
		.size = sizeof(request),
		.split = split,
		.row_size = sizeof(struct perfctr_row),
		.value_size = sizeof(struct perfctr_value),
	};
	/* In a forked child set->events may be stale, since the parent can configure the set again. */
	bool forked = pfc_set_is_forked(set);
	struct perfctr_table *table = NULL;
	struct perfctr_snapshot now = {};
	int ret;

	*result = NULL;
	do {
		free(table);
		request.nr_rows += split == PERFCTR_SPLIT_NONE ? 1 : EXTRA_ROWS;
		table = alloc_table(request.nr_rows, forked ? PERFCTR_MAX_EVENTS : set->events->nr);
		if (!table)
			return -ENOMEM;
		request.rows = (uintptr_t)table->rows;
		request.values = (uintptr_t)table->values;
		ret = pfc_ioctl(set->fd, PERFCTR_READ_ROWS, &request);
	} while (ret == -ENOSPC);
	if (!ret && forked) {
		ret = pfc_ioctl(set->fd, PERFCTR_READ, &now);
		if (!ret && now.stamp.epoch != request.epoch)
			ret = -ESTALE;
		table->nr_events = now.stamp.nr_events;
	}
	if (ret) {
		free(table);
		return ret;
	}

	table->nr_rows = request.nr_rows;
	table->epoch = request.epoch;
	table->lost_records = request.lost_records;
	*result = table;
	return 0;
}

void perfctr_table_free(struct perfctr_table *table)
{
	free(table);
}
