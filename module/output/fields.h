/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The fields of a sample. To add one, write its function and give it a row in the table.
 * This is a header so that the compiler turns the table into straight code; only sample.c uses it.
 */
#ifndef PERFCTR_OUTPUT_FIELDS_H
#define PERFCTR_OUTPUT_FIELDS_H

#include "output/chain.h"
#include "output/overflow.h"
#include "output/record.h"
#include "output/ring.h"

/* What a sample's fields are written from. */
struct occasion {
	struct local_cpu *cpu;
	const struct unit *unit;
	unsigned int event;
	const struct pmu_sample *sample;
	u64 ip, address, period;
	bool kernel;	/* `ip` is in the kernel */
	bool monotonic; /* the set has the default clock */
	u64 **stack_at; /* gets the place where the stack is to be inserted, if there is one */
	struct pt_regs *user_regs; /* if a field needs them, and the task has any */
};

/* perf's encoding for "nothing is known". */
#define NO_DATA_SOURCE                                                                             \
	(PERF_MEM_S(OP, NA) | PERF_MEM_S(LVL, NA) | PERF_MEM_S(SNOOP, NA) | PERF_MEM_S(LOCK, NA) | \
	 PERF_MEM_S(TLB, NA))

static inline u64 *put_id(u64 *end, const struct occasion *at)
{
	*end = at->event + 1;
	return end + 1;
}

static inline u64 *put_ip(u64 *end, const struct occasion *at)
{
	*end = at->ip;
	return end + 1;
}

static inline u64 *put_tid(u64 *end, const struct occasion *at)
{
	*end = record_ids(at->unit);
	return end + 1;
}

static inline u64 *put_time(u64 *end, const struct occasion *at)
{
	const struct pmu_sample *sample = at->sample;

	if (at->monotonic)
		*end = sample->precise ? sample->time : ktime_get_mono_fast_ns();
	else
		*end = record_other_time(at->unit->set->clock) -
		       (sample->precise ? ktime_get_mono_fast_ns() - sample->time : 0);
	return end + 1;
}

static inline u64 *put_address(u64 *end, const struct occasion *at)
{
	*end = at->address;
	return end + 1;
}

static inline u64 *put_processor(u64 *end, const struct occasion *at)
{
	*end = smp_processor_id();
	return end + 1;
}

static inline u64 *put_period(u64 *end, const struct occasion *at)
{
	*end = at->period;
	return end + 1;
}

static inline u64 *put_values(u64 *end, const struct occasion *at)
{
	return record_add_values(at->cpu, at->unit, end);
}

static inline u64 *put_chain(u64 *end, const struct occasion *at)
{
	return chain_add(at->unit->set, end, at->sample->regs, at->ip, at->kernel);
}

static inline u64 *put_user_regs(u64 *end, const struct occasion *at)
{
	if (at->user_regs)
		return pmu_put_user_regs(end, at->user_regs);
	*end = PERF_SAMPLE_REGS_ABI_NONE;
	return end + 1;
}

/* The stack's room and the bytes copied. The ring gets the stack itself between the two. */
static inline u64 *put_user_stack(u64 *end, const struct occasion *at)
{
	*end++ = at->user_regs ? at->unit->set->stack_size : 0;
	if (at->user_regs)
		*at->stack_at = end++;
	return end;
}

static inline u64 *put_weight(u64 *end, const struct occasion *at)
{
	*end = at->sample->latency;
	return end + 1;
}

static inline u64 *put_data_source(u64 *end, const struct occasion *at)
{
	*end = at->sample->data_source ?: NO_DATA_SOURCE;
	return end + 1;
}

static inline u64 *put_cgroup(u64 *end, const struct occasion *at)
{
	*end = cgroup_id(task_cgroup_v2(current));
	return end + 1;
}

struct field {
	u64 bit;
	unsigned int words; /* at most */
	bool plain; /* it has a fixed size, and needs nothing but the interrupted registers */
	u64 *(*put)(u64 *end, const struct occasion *at);
};

/* In the order of a record. */
static const struct field fields[] = {
	{ PERFCTR_SAMPLE_IDENTIFIER, 1, true, put_id },
	{ PERFCTR_SAMPLE_IP, 1, true, put_ip },
	{ PERFCTR_SAMPLE_TID, 1, true, put_tid },
	{ PERFCTR_SAMPLE_TIME, 1, true, put_time },
	{ PERFCTR_SAMPLE_ADDR, 1, false, put_address },
	{ PERFCTR_SAMPLE_ID, 1, true, put_id },
	{ PERFCTR_SAMPLE_CPU, 1, true, put_processor },
	{ PERFCTR_SAMPLE_PERIOD, 1, true, put_period },
	{ PERFCTR_SAMPLE_READ, 3 + 2 * PERFCTR_MAX_EVENTS, false, put_values },
	{ PERFCTR_SAMPLE_CALLCHAIN, 3 + PERFCTR_MAX_STACK, false, put_chain },
	{ PERFCTR_SAMPLE_REGS_USER, 1 + PERFCTR_NR_USER_REGS, false, put_user_regs },
	{ PERFCTR_SAMPLE_STACK_USER, 2, false, put_user_stack },
	{ PERFCTR_SAMPLE_WEIGHT, 1, false, put_weight },
	{ PERFCTR_SAMPLE_DATA_SRC, 1, false, put_data_source },
	{ PERFCTR_SAMPLE_CGROUP, 1, false, put_cgroup },
};

static __always_inline u64 *put_row(u64 *end, u64 type, bool plain, const struct occasion *at,
				    unsigned int row)
{
	if (row >= ARRAY_SIZE(fields) || (plain && !fields[row].plain) || !(type & fields[row].bit))
		return end;
	return fields[row].put(end, at);
}

static __always_inline u64 *put_four_rows(u64 *end, u64 type, bool plain, const struct occasion *at,
					  unsigned int first)
{
	end = put_row(end, type, plain, at, first);
	end = put_row(end, type, plain, at, first + 1);
	end = put_row(end, type, plain, at, first + 2);
	return put_row(end, type, plain, at, first + 3);
}

/*
 * Appends the fields in `type`; with `plain`, all of those are plain. The rows are named by
 * constants, since a loop would be unrolled too late for their functions to be inlined.
 */
static __always_inline u64 *put_fields(u64 *end, u64 type, bool plain, const struct occasion *at)
{
	BUILD_BUG_ON(ARRAY_SIZE(fields) > 16);
	end = put_four_rows(end, type, plain, at, 0);
	end = put_four_rows(end, type, plain, at, 4);
	end = put_four_rows(end, type, plain, at, 8);
	return put_four_rows(end, type, plain, at, 12);
}

#endif
