// SPDX-License-Identifier: GPL-2.0
/* From units' totals to the values and marks that a caller sees. */
#include <linux/math64.h>
#include <linux/slab.h>

#include "api/read.h"
#include "api/user.h"
#include "core/handle.h"
#include "count/members.h"

/* count * enabled / running, in steps, since the quotient alone may not fit. */
static u64 scale_count(u64 count, u64 enabled, u64 running)
{
	u64 rest, times = div64_u64_rem(enabled, running, &rest), scaled;

	if (check_mul_overflow(count, times, &scaled) ||
	    check_add_overflow(scaled, mul_u64_u64_div_u64(count, rest, running), &scaled))
		return U64_MAX;
	return scaled;
}

struct result {
	u64 value;
	u32 marks;
};

static noinline struct result mark_and_scale(const struct set *set, unsigned int event,
					     const struct total *total)
{
	bool took_turns = set->multiplexed && total->running < total->enabled;
	struct result result = { total->count };

	if (total->partial || READ_ONCE(set->incomplete))
		result.marks |= PERFCTR_MARK_PARTIAL;
	if (!total->counted && (took_turns || total->partial)) {
		result.marks |= PERFCTR_MARK_NOT_COUNTED;
	} else if (took_turns) {
		result.marks |= PERFCTR_MARK_ESTIMATED;
		if (total->running)
			result.value = scale_count(total->count, total->enabled, total->running);
	}
	if (set->precise & BIT_ULL(event))
		result.marks |= PERFCTR_MARK_ESTIMATED;
	return result;
}

/* Whether a count that isn't partial needs no mark. */
static bool is_exact(const struct set *set)
{
	return !READ_ONCE(set->incomplete) && !set->multiplexed && !set->precise;
}

static __always_inline struct result result_of(const struct set *set, bool exact,
					       unsigned int event, const struct total *total)
{
	if (likely(exact && !total->partial))
		return (struct result){ total->count };
	return mark_and_scale(set, event, total);
}

struct reader {
	const struct set *set;
	struct perfctr_rows *rows; /* NULL for a snapshot */
	unsigned int nr_rows;
	struct perfctr_row sum_row;
	struct total sum[];
};

static struct reader *reader_alloc(const struct set *set, struct perfctr_rows *rows)
{
	struct reader *reader = kzalloc(struct_size(reader, sum, set->nr_events), GFP_KERNEL);

	if (reader) {
		reader->set = set;
		reader->rows = rows;
		reader->sum_row = (struct perfctr_row){ -1, -1, PERFCTR_ROW_GONE };
	}
	return reader;
}

/* Writes the fields of the first release. One that is added must be tested against `size`. */
static __always_inline int write_value(u64 address, u32 size, struct result result,
				       const struct total *total)
{
	struct perfctr_value __user *to = u64_to_user_ptr(address);

	if (!user_write_access_begin(to, PERFCTR_VALUE_SIZE_V1))
		return -EFAULT;
	unsafe_put_user(result.value, &to->value, fault);
	unsafe_put_user(total->count, &to->count, fault);
	unsafe_put_user(total->enabled, &to->time_enabled, fault);
	unsafe_put_user(total->running, &to->time_running, fault);
	unsafe_put_user(total->samples, &to->samples, fault);
	unsafe_put_user(total->lost, &to->lost, fault);
	unsafe_put_user(total->throttled, &to->throttled, fault);
	unsafe_put_user((u64)result.marks, (u64 __user *)&to->marks, fault); /* and `reserved` */
	user_write_access_end();
	return user_clear_rest(address, size, PERFCTR_VALUE_SIZE_V1);
fault:
	user_write_access_end();
	return -EFAULT;
}

static noinline int write_share(const struct set *set, u64 address, u32 size, unsigned int event,
				struct total total, int core_type)
{
	struct result result;

	for (int type = 0; type < PERFCTR_MAX_CORE_TYPES; type++) {
		if (type != PERFCTR_CORE_MAIN)
			total.count -= total.by_core[type];
	}
	if (core_type != PERFCTR_CORE_MAIN)
		total.count = total.by_core[core_type];
	result = mark_and_scale(set, event, &total);
	if (set->plans && set->plans->absent[core_type] & BIT_ULL(event))
		result.marks |= PERFCTR_MARK_NOT_COUNTED;
	return write_value(address, size, result, &(struct total){ .count = total.count });
}

/* With `core_type` at 0 or above, the row holds that type's share. */
static __always_inline int write_row(struct reader *reader, const struct perfctr_row *row,
				     const struct total *total, int core_type)
{
	const struct perfctr_rows *rows = reader->rows;
	const struct set *set = reader->set;
	u64 index = reader->nr_rows++, address;
	bool exact = is_exact(set);
	u32 size = rows->value_size;
	int err;

	if (index >= rows->nr_rows)
		return 0;
	err = user_write_struct(rows->rows + index * rows->row_size, rows->row_size, row,
				sizeof(*row));
	address = rows->values + index * set->nr_events * size;
	for (unsigned int event = 0; event < set->nr_events && !err; event++, total++) {
		if (core_type >= 0)
			err = write_share(set, address, size, event, *total, core_type);
		else
			err = write_value(address, size, result_of(set, exact, event, total),
					  total);
		address += size;
	}
	return err;
}

/* The fields that the set has no use for are left alone. */
static void totals_add(const struct set *set, struct total *__restrict sum,
		       const struct total *totals)
{
	unsigned int event;

	for (event = 0; event < set->nr_events; event++) {
		sum[event].count += totals[event].count;
		sum[event].enabled += totals[event].enabled;
		sum[event].running += totals[event].running;
		sum[event].partial |= totals[event].partial;
		sum[event].counted |= totals[event].counted;
	}
	for_each_bit(event, set->sampling) {
		sum[event].samples += totals[event].samples;
		sum[event].lost += totals[event].lost;
		sum[event].throttled += totals[event].throttled;
	}
	for (event = 0; pmu_has_several_core_types() && event < set->nr_events; event++) {
		for (unsigned int type = 0; type < PERFCTR_MAX_CORE_TYPES; type++)
			sum[event].by_core[type] += totals[event].by_core[type];
	}
}

static int take_reading(void *context, const struct reading *reading)
{
	struct reader *reader = context;

	if (reader->rows && reader->rows->split == PERFCTR_SPLIT_TARGETS && reading->row.id >= 0)
		return write_row(reader, &reading->row, reading->totals, -1);
	totals_add(reader->set, reader->sum, reading->totals);
	reader->sum_row.flags &= reading->row.flags;
	reader->sum_row.time = max(reader->sum_row.time, reading->row.time);
	return 0;
}

static int gather_readings(struct set *set, struct reader *reader)
{
	int err;

	lockdep_assert_held(&set->handle->lock);
	if (reader->rows && reader->rows->split == PERFCTR_SPLIT_TARGETS &&
	    set->target->gather_targets)
		return set->target->gather_targets(set, take_reading, reader);
	raw_spin_lock_irq(&set->lock);
	err = set->target->gather(set, members_begin_walk(set), take_reading, reader);
	members_end_walk(set);
	return err;
}

int read_snapshot(struct set *set, struct perfctr_stamp *stamp, u64 *values)
{
	struct reader *reader = reader_alloc(set, NULL);
	int err;

	if (!reader)
		return -ENOMEM;
	err = gather_readings(set, reader);
	*stamp = (struct perfctr_stamp){ set->epoch, set->nr_events };
	for (unsigned int event = 0; event < set->nr_events; event++) {
		struct result result = mark_and_scale(set, event, &reader->sum[event]);

		values[event] = result.value;
		stamp->marks |= result.marks;
	}
	kfree(reader);
	return err;
}

static int write_sums(struct reader *reader)
{
	struct perfctr_row *row = &reader->sum_row;
	int err = 0;

	switch (reader->rows->split) {
	case PERFCTR_SPLIT_CORE_TYPES:
		for_each_bit(row->id, pmu_core_types())
			err = err ?: write_row(reader, row, reader->sum, row->id);
		return err;
	case PERFCTR_SPLIT_TARGETS:
		if (!set_inherits(reader->set))
			return 0;
		fallthrough;
	default:
		return write_row(reader, row, reader->sum, -1);
	}
}

int read_rows(struct set *set, struct perfctr_rows *rows)
{
	struct reader *reader;
	int err;

	if (rows->split > PERFCTR_SPLIT_CORE_TYPES)
		return -EINVAL;
	err = user_check_size(rows->row_size, PERFCTR_ROW_SIZE_V1) ?:
		      user_check_size(rows->value_size, PERFCTR_VALUE_SIZE_V1);
	if (err)
		return err;
	reader = reader_alloc(set, rows);
	if (!reader)
		return -ENOMEM;
	err = gather_readings(set, reader) ?: write_sums(reader);
	if (!err && reader->nr_rows > rows->nr_rows)
		err = -ENOSPC;
	rows->nr_rows = reader->nr_rows;
	rows->epoch = set->epoch;
	rows->lost_records = atomic64_read(&set->lost_records);
	kfree(reader);
	return err;
}
