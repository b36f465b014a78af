/* SPDX-License-Identifier: GPL-2.0 */
/* Building records in perf's layouts. All of it runs with interrupts off, or in an NMI. */
#ifndef PERFCTR_OUTPUT_RECORD_H
#define PERFCTR_OUTPUT_RECORD_H

#include <linux/perf_event.h>

#include "core/unit.h"

struct ring_insert;

/* The longest record is one with a path, its fields and its trailer. */
#define MAX_RECORD_WORDS (32 + PATH_MAX / sizeof(u64))

/* Where a CPU builds a record. An NMI has its own room, since it may land on another record. */
struct scratch {
	u64 nmi[MAX_RECORD_WORDS];
	u64 other[MAX_RECORD_WORDS];
};

extern struct scratch __percpu *record_scratch;

/*
 * A record starts with one word for its header, which record_write() fills in. in_nmi() can't
 * choose the room: it also holds in a kprobe that is a breakpoint, and a real NMI may land on that.
 */
static __always_inline u64 *record_begin(void)
{
	struct scratch *scratch = this_cpu_ptr(record_scratch);

	return pmu_in_handler() ? scratch->nmi : scratch->other;
}

static __always_inline u64 record_pair(u32 first, u32 second)
{
	return first | (u64)second << 32;
}

static __always_inline u64 record_header(u32 type, u16 misc, unsigned int size)
{
	return record_pair(type, misc | size << 16);
}

u64 record_other_time(enum perfctr_clock clock);

/* Now, by the clock of the set's records. */
static __always_inline u64 record_time(const struct set *set)
{
	return likely(!set->clock) ? ktime_get_mono_fast_ns() : record_other_time(set->clock);
}

static __always_inline u64 record_ids_of(const struct set *set, struct task_struct *task)
{
	if (unlikely(!pid_alive(task)))
		return U64_MAX; /* -1 twice, as from perf: 0 would be the idle task */
	return record_pair(task_tgid_nr_ns(task, set->pid_ns), task_pid_nr_ns(task, set->pid_ns));
}

/* The pid and tid of `current`. That is another task for a CPU's unit, and during a switch. */
static __always_inline u64 record_ids(const struct unit *unit)
{
	if (likely(unit->task == current))
		return record_pair(unit->pid, unit->tid);
	return record_ids_of(unit->set, current);
}

/* These append at `end` and return the new end. */
u64 *record_add_values(struct local_cpu *cpu, const struct unit *unit, u64 *end);
u64 *record_add_string(u64 *end, const char *string, size_t length);
u64 *record_add_trailer(const struct set *set, u64 *end, u64 ids, u64 time, unsigned int event);

/* False if the record is lost; the ring will say so when it has room again. */
bool record_write(const struct unit *unit, u64 *record, const u64 *end, u32 type, u16 misc,
		  unsigned int event);

/* The same for a sample that holds a piece of the user's stack. */
bool record_write_with_stack(const struct unit *unit, u64 *record, const u64 *end, u16 misc,
			     unsigned int event, const struct ring_insert *stack);

/* Adds a trailer for `current` and this moment to a record that is no sample, and writes it. */
void record_finish(const struct unit *unit, u64 *record, u64 *end, u32 type, u16 misc,
		   unsigned int event);

/* Writes a complete record for a task that isn't `current`. The caller may write to the ring. */
void record_write_late(struct set *set, u64 *record, const u64 *end, u32 type, u16 misc);

int records_init(void);
void records_exit(void);

#endif
