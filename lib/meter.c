// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Meters, which measure small blocks of code. A bracket is a pair of serialised reads. Each repeat
 * has one around nothing and one around the block, and the block's cost is their difference.
 */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "internal.h"

#define FIRST_ROOM 256

/* perfctr_begin() opens this many: one to warm up, the empty one, and the block's. */
#define BRACKETS_PER_REPEAT 3

enum bracket_kind {
	EMPTY,
	BLOCK,
	NR_KINDS
};

struct bracket {
	struct perfctr_snapshot before, after;
	int entered, left; /* what the two reads returned */
};

struct perfctr_meter {
	struct perfctr *set;
	struct bracket brackets[NR_KINDS];
	unsigned int opened;	    /* brackets of this repeat so far */
	int counted_at_begin;	    /* what counts_caller() said before this repeat */
	struct perfctr_stamp stamp; /* with the marks of every repeat since the last summary */
	unsigned int repeats;
	size_t room;	  /* in values */
	uint64_t *values; /* by repeat, then by kind of bracket, then by event */
	uint64_t least_empty[PERFCTR_MAX_EVENTS];
};

/* The meter whose bracket is open. Passing it to perfctr_meter_leave() would add to the block. */
static __thread struct perfctr_meter *open_meter __attribute__((tls_model("initial-exec")));

#ifdef __SSE2__
static const bool has_lfence = true;
#else
static bool has_lfence;

static __attribute__((constructor)) void look_for_lfence(void)
{
	has_lfence = pfc_cpu_has_lfence();
}
#endif

static inline int read_serialized(struct perfctr *set, struct perfctr_snapshot *snapshot)
{
	int ret;

	pfc_serialize(has_lfence);
	ret = perfctr_read(set, snapshot);
	pfc_serialize(has_lfence);
	return ret;
}

int perfctr_read_serialized(struct perfctr *set, struct perfctr_snapshot *snapshot)
{
	return read_serialized(set, snapshot);
}

struct perfctr_meter *perfctr_meter_new(struct perfctr *set)
{
	int ret = perfctr_start(set);
	struct perfctr_meter *meter;

	if (ret) {
		errno = -ret;
		return NULL;
	}
	meter = calloc(1, sizeof(*meter));
	if (meter)
		meter->set = set;
	return meter;
}

void perfctr_meter_free(struct perfctr_meter *meter)
{
	if (!meter)
		return;
	if (open_meter == meter)
		open_meter = NULL;
	free(meter->values);
	free(meter);
}

/* Whether the caller owns the set, and its values move between two reads that need no kernel. */
static bool own_values_move(struct perfctr *set)
{
	struct perfctr_snapshot first, second;

	if (!pfc_caller_owns(set) || set->state->mode == PERFCTR_MODE_IOCTL)
		return false;
	if (perfctr_read(set, &first) || perfctr_read(set, &second))
		return false;
	return first.stamp.epoch == second.stamp.epoch &&
	       memcmp(first.value, second.value, first.stamp.nr_events * sizeof(*first.value));
}

/*
 * Answers as PERFCTR_COUNTS_CALLER does: 1, 0, or -ENODATA for a stopped set. A system call between
 * repeats would cool the caches and predictors that the block uses, so it is avoided where possible.
 */
static int counts_caller(struct perfctr *set)
{
	return own_values_move(set) ? 1 : pfc_ioctl(set->fd, PERFCTR_COUNTS_CALLER, NULL);
}

void perfctr_meter_enter(struct perfctr_meter *meter)
{
	struct bracket *bracket = &meter->brackets[BLOCK];

	/* Only before the warm-up bracket, so that the two that are measured start alike. */
	if (!meter->opened)
		meter->counted_at_begin = counts_caller(meter->set);
	meter->opened = (meter->opened + 1) % BRACKETS_PER_REPEAT;

	/* Whichever bracket came before the block's is the empty one. */
	meter->brackets[EMPTY] = *bracket;
	bracket->left = -EINVAL;
	open_meter = meter;
	bracket->entered = read_serialized(meter->set, &bracket->before);
}

void perfctr_meter_leave(void)
{
	struct perfctr_meter *meter = open_meter;

	if (!meter)
		return;
	meter->brackets[BLOCK].left = read_serialized(meter->set, &meter->brackets[BLOCK].after);
	open_meter = NULL;
}

/* A bracket gives its cost only once, so that an end without a begin is an error. */
static int take_bracket_cost(struct bracket *bracket, struct perfctr_snapshot *cost)
{
	int ret = bracket->entered ?: bracket->left;

	bracket->left = -EINVAL;
	if (!ret && !bracket->after.stamp.nr_events)
		ret = -EINVAL;
	return ret ?: perfctr_diff(&bracket->before, &bracket->after, cost);
}

static int make_room_for_repeat(struct perfctr_meter *meter, size_t nr_events)
{
	size_t needed = (meter->repeats + 1UL) * NR_KINDS * nr_events;
	size_t room = meter->room * 2 ?: FIRST_ROOM;
	uint64_t *values;

	if (meter->repeats == INT_MAX)
		return -EOVERFLOW;
	if (needed <= meter->room)
		return 0;
	values = reallocarray(meter->values, room, sizeof(*values));
	if (!values)
		return -ENOMEM;
	meter->values = values;
	meter->room = room;
	return 0;
}

static uint64_t *repeat_values(const struct perfctr_meter *meter, size_t repeat, int kind)
{
	return meter->values + (repeat * NR_KINDS + kind) * meter->stamp.nr_events;
}

/*
 * Fails unless the set was started, and could see the block, both before and after it. A set that
 * was aimed at other tasks or CPUs measures those instead, and the cost is then marked partial.
 */
static int check_coverage(const struct perfctr_meter *meter, struct perfctr_stamp *stamp)
{
	int before = meter->counted_at_begin;
	int after = before < 0 ? before : counts_caller(meter->set);

	if (after < 0)
		return after;
	if (before && after)
		return 0;
	if (meter->set->options.target == PERFCTR_TARGET_SELF)
		return -ESRCH;
	stamp->marks |= PERFCTR_MARK_PARTIAL;
	return 0;
}

int perfctr_meter_record(struct perfctr_meter *meter, struct perfctr_snapshot *cost)
{
	struct perfctr_snapshot empty, block;
	unsigned int nr;
	int ret;

	meter->opened = 0;
	ret = take_bracket_cost(&meter->brackets[BLOCK], &block);
	if (!ret)
		ret = take_bracket_cost(&meter->brackets[EMPTY], &empty);
	if (ret)
		return ret;
	if (empty.stamp.epoch != block.stamp.epoch ||
	    (meter->repeats && meter->stamp.epoch != block.stamp.epoch))
		return -ESTALE;
	nr = block.stamp.nr_events;
	ret = check_coverage(meter, &block.stamp) ?: make_room_for_repeat(meter, nr);
	if (ret)
		return ret;

	if (!meter->repeats) {
		meter->stamp = block.stamp;
		memset(meter->least_empty, 0xff, sizeof(meter->least_empty));
	}
	meter->stamp.marks |= block.stamp.marks | empty.stamp.marks;
	memcpy(repeat_values(meter, meter->repeats, EMPTY), empty.value, nr * sizeof(uint64_t));
	memcpy(repeat_values(meter, meter->repeats, BLOCK), block.value, nr * sizeof(uint64_t));
	meter->repeats++;

	for (unsigned int i = 0; i < nr; i++) {
		if (empty.value[i] < meter->least_empty[i])
			meter->least_empty[i] = empty.value[i];
		if (cost)
			cost->value[i] = pfc_subtract_or_zero(block.value[i],
							      meter->least_empty[i]);
	}
	/* The cheapest empty bracket may be an earlier repeat's, so their marks apply as well. */
	if (cost)
		cost->stamp = meter->stamp;
	return 0;
}

static int compare_values(const void *a, const void *b)
{
	uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;

	return (x > y) - (x < y);
}

static void sort_column(const struct perfctr_meter *meter, int kind, unsigned int event,
			uint64_t *column)
{
	for (unsigned int i = 0; i < meter->repeats; i++)
		column[i] = repeat_values(meter, i, kind)[event];
	qsort(column, meter->repeats, sizeof(*column), compare_values);
}

int perfctr_meter_summary(struct perfctr_meter *meter, struct perfctr_snapshot *minimum,
			  struct perfctr_snapshot *median)
{
	size_t repeats = meter->repeats, middle = (repeats - 1) / 2;
	uint64_t *empty, *block;

	if (!repeats)
		return -ENODATA;
	empty = reallocarray(NULL, repeats * NR_KINDS, sizeof(*empty));
	if (!empty)
		return -ENOMEM;
	block = empty + repeats;

	/* The empty brackets vary too: subtract minimum from minimum, and median from median. */
	for (unsigned int i = 0; i < meter->stamp.nr_events; i++) {
		uint64_t least, typical;

		sort_column(meter, EMPTY, i, empty);
		sort_column(meter, BLOCK, i, block);
		least = pfc_subtract_or_zero(block[0], empty[0]);
		typical = pfc_subtract_or_zero(block[middle], empty[middle]);
		if (minimum)
			minimum->value[i] = least < typical ? least : typical;
		if (median)
			median->value[i] = typical;
	}
	if (minimum)
		minimum->stamp = meter->stamp;
	if (median)
		median->stamp = meter->stamp;
	free(empty);
	meter->repeats = 0;
	return repeats;
}
