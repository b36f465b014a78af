// SPDX-License-Identifier: GPL-2.0
/*
 * Taking samples. Every period of a sampling event ends up as delivered, lost or throttled, and
 * periods follow each other without a gap, however late an interrupt comes.
 */
#include <linux/math64.h>

#include "record.h"
#include "ring.h"
#include "sample.h"
#include "signals.h"
#include "timer.h"

#define FIRST_STEERED_PERIOD 1024
#define MAX_STEERED_PERIOD S32_MAX
#define MAX_GROWTH 16

/* One word each, and they need nothing but the interrupted registers. */
#define PLAIN_FIELDS                                                          \
	(PERFCTR_SAMPLE_IDENTIFIER | PERFCTR_SAMPLE_IP | PERFCTR_SAMPLE_TID | \
	 PERFCTR_SAMPLE_TIME | PERFCTR_SAMPLE_ID | PERFCTR_SAMPLE_CPU | PERFCTR_SAMPLE_PERIOD)

/* perf's encoding for "nothing is known". */
#define NO_DATA_SOURCE                                                                             \
	(PERF_MEM_S(OP, NA) | PERF_MEM_S(LVL, NA) | PERF_MEM_S(SNOOP, NA) | PERF_MEM_S(LOCK, NA) | \
	 PERF_MEM_S(TLB, NA))

static bool is_clock(const struct set *set, unsigned int event)
{
	return set->sources[SOURCE_CLOCK] & BIT_ULL(event);
}

u64 sample_first_period(const struct set *set, unsigned int index)
{
	const struct event *event = &set->event[index];
	u64 period = READ_ONCE(event->period);

	if (!(event->flags & PERFCTR_EVENT_FREQUENCY))
		return period;
	if (is_clock(set, index))
		return max_t(u64, NSEC_PER_SEC / period, PERFCTR_MIN_CLOCK_PERIOD);
	return set->hardware & BIT_ULL(index) ?
		       max_t(u64, FIRST_STEERED_PERIOD, event->min_period) :
		       1;
}

unsigned int sample_plain_size(const struct set *set, unsigned int event)
{
	if (!set->sample_type || set->sample_type & ~PLAIN_FIELDS ||
	    set->event[event].flags & (PERFCTR_EVENT_FREQUENCY | PERFCTR_EVENT_SIGNAL))
		return 0;
	return (1 + hweight64(set->sample_type)) * sizeof(u64);
}

/* Moves the period halfway to the one that would have given the wanted frequency. */
static noinline void steer_period(struct unit *unit, unsigned int index, u64 events)
{
	const struct event *event = &unit->set->event[index];
	struct pmu_count *count = &unit->hw.count[index];
	struct tally *tally = &unit->tally[index];
	u64 now = unit_time(unit, ktime_get_mono_fast_ns());
	u64 wanted = NSEC_PER_SEC / READ_ONCE(event->period);
	u64 took = max_t(s64, now - tally->last_sample, wanted / MAX_GROWTH + 1);
	u64 ideal = div64_u64(min_t(u64, events, MAX_STEERED_PERIOD) * wanted, took);

	tally->last_sample = now;
	count->period = clamp_t(u64, (count->period + ideal + 1) / 2, event->min_period,
				MAX_STEERED_PERIOD);
}

/* Skips all but the last of the periods that have ended by `total`, and returns how many. */
static __always_inline u64 skip_overdue(struct pmu_count *count, u64 total)
{
	u64 skipped;

	if (likely((s64)(total - count->next) < (s64)count->period))
		return 0;
	skipped = div64_u64(total - count->next, count->period);
	count->next += skipped * count->period;
	return skipped;
}

void sample_write_off(struct unit *unit)
{
	unsigned int event;

	for_each_bit(event, unit->set->sampling) {
		struct pmu_count *count = &unit->hw.count[event];

		if (unit_stored(unit, event) < count->next)
			continue;
		unit->tally[event].throttled += skip_overdue(count, unit_stored(unit, event)) + 1;
		count->next += count->period;
		pmu_forget(&unit->hw);
	}
}

static noinline void note_throttle(struct unit *unit, unsigned int event, bool throttling)
{
	u64 *record = record_begin();

	unit->tally[event].throttling = throttling;
	if (!unit->set->sample_type)
		return;
	record[1] = ktime_get_mono_fast_ns();
	record[2] = event + 1;
	record[3] = event + 1; /* the stream id */
	record_finish(unit, record, record + 4,
		      throttling ? PERF_RECORD_THROTTLE : PERF_RECORD_UNTHROTTLE, 0, event);
}

static noinline void end_throttling(struct unit *unit, unsigned int event, u64 total)
{
	struct tally *tally = &unit->tally[event];

	tally->throttled += skip_overdue(&unit->hw.count[event], total);
	tally->last_sample = unit_time(unit,
				       ktime_get_mono_fast_ns()); /* steers to longer periods */
	note_throttle(unit, event, false);
}

/* The user-mode registers of `current`, or NULL. */
static struct pt_regs *chain_user_regs(struct pt_regs *regs)
{
	if (regs && user_mode(regs))
		return regs;
	if (!current->mm || current->flags & PF_KTHREAD)
		return NULL;

	/* On the way into the kernel they aren't all saved yet. */
	regs = task_pt_regs(current);
	return user_mode(regs) && regs->ip && regs->ip < TASK_SIZE_MAX ? regs : NULL;
}

static noinline u64 *chain_add(u64 *end, const struct pmu_sample *sample, u64 ip, bool kernel)
{
	u64 *first = end + 1, *at = first, *limit = first + PERFCTR_MAX_STACK;
	struct pt_regs *regs = sample->regs;

	if (kernel) {
		*at++ = PERF_CONTEXT_KERNEL;
		*at++ = ip;
		limit++;
		if (regs && !user_mode(regs))
			at += pmu_kernel_frames(regs, at, limit - at);
	}

	/* A PEBS record that waited in the buffer has nothing to do with today's stack. */
	regs = regs ? chain_user_regs(regs) : NULL;
	if (at < limit && (regs || !kernel)) {
		*at++ = PERF_CONTEXT_USER;
		*at++ = kernel ? regs->ip : ip;
		limit++;
		if (regs)
			at += pmu_user_frames(regs, at, limit - at);
	}
	*end = at - first;
	return at;
}

/* Skid carries a user-mode overflow into the kernel: show the place where the kernel was entered. */
static noinline u64 user_ip(void)
{
	struct pt_regs *regs = chain_user_regs(NULL);

	return regs ? regs->ip : 0;
}

/* The fields up to the period. The time of a sample that isn't precise is now. */
static __always_inline u64 *add_first_fields(u64 *end, u64 type, const struct unit *unit,
					     unsigned int event, const struct pmu_sample *sample,
					     u64 ip, u64 address, u64 period)
{
	if (type & PERFCTR_SAMPLE_IDENTIFIER)
		*end++ = event + 1;
	if (type & PERFCTR_SAMPLE_IP)
		*end++ = ip;
	if (type & PERFCTR_SAMPLE_TID)
		*end++ = record_ids(unit);
	if (type & PERFCTR_SAMPLE_TIME)
		*end++ = sample->precise ? sample->time : ktime_get_mono_fast_ns();
	if (type & PERFCTR_SAMPLE_ADDR)
		*end++ = address;
	if (type & PERFCTR_SAMPLE_ID)
		*end++ = event + 1;
	if (type & PERFCTR_SAMPLE_CPU)
		*end++ = smp_processor_id();
	if (type & PERFCTR_SAMPLE_PERIOD)
		*end++ = period;
	return end;
}

static __always_inline bool write_sample(struct local_cpu *cpu, struct unit *unit,
					 unsigned int event, const struct pmu_sample *sample,
					 u64 address, u64 period)
{
	const struct set *set = unit->set;
	bool shows_kernel = set->event[event].flags & PERFCTR_EVENT_KERNEL;
	u64 ip = sample->precise ? sample->ip : sample->regs->ip, type = set->sample_type;
	bool kernel = sample->precise ? (s64)ip < 0 : !user_mode(sample->regs);
	u16 misc = sample->precise && sample->exact_ip ? PERF_RECORD_MISC_EXACT_IP : 0;
	u64 *record = record_begin(), *end;

	if (unlikely(kernel && !shows_kernel)) {
		ip = user_ip();
		kernel = false;
		misc = 0;
	}
	if (!shows_kernel && address >= TASK_SIZE_MAX)
		address = 0;
	end = add_first_fields(record + 1, type, unit, event, sample, ip, address, period);
	if (type & PERFCTR_SAMPLE_READ)
		end = record_add_values(cpu, unit, end);
	if (type & PERFCTR_SAMPLE_CALLCHAIN)
		end = chain_add(end, sample, ip, kernel);
	if (type & PERFCTR_SAMPLE_WEIGHT)
		*end++ = sample->precise ? sample->latency : 0;
	if (type & PERFCTR_SAMPLE_DATA_SRC)
		*end++ = sample->precise && sample->data_source ? sample->data_source :
								  NO_DATA_SOURCE;
	misc |= kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
	return record_write(unit, record, end, PERF_RECORD_SAMPLE, misc, event);
}

/* Ends the period that is due at `total`. With no `sample`, it passes unseen. */
static __always_inline void end_period(struct local_cpu *cpu, struct unit *unit, unsigned int event,
				       u64 total, const struct pmu_sample *sample, u64 address)
{
	struct pmu_count *count = &unit->hw.count[event];
	struct tally *tally = &unit->tally[event];
	struct set *set = unit->set;
	u32 flags = set->event[event].flags;
	bool steered = unlikely(flags & PERFCTR_EVENT_FREQUENCY) && !is_clock(set, event);
	u64 period = count->period, skipped = skip_overdue(count, total);

	/* A frequency promises no particular period, so a late sample stands for all that it took. */
	if (unlikely(skipped) && steered)
		period += skipped * period;
	else if (unlikely(skipped))
		tally->throttled += skipped;

	if (likely(sample)) {
		if (likely(!set->sample_type ||
			   write_sample(cpu, unit, event, sample, address, period)))
			tally->samples++;
		else
			tally->lost++;
		if (unlikely(flags & PERFCTR_EVENT_SIGNAL))
			signal_overflow(set, event);
	}
	if (steered)
		steer_period(unit, event, period);
	count->next += count->period;
}

/* PEBS has begun the next period at this record, not where the last one was due. */
static __always_inline void follow_pebs(struct pmu_count *count, u64 total)
{
	bool throttles = count->base - total == pmu_max_precise_period();

	/* A record from before the end of a throttle has reloaded the throttle's endless period. */
	count->next = throttles ? total + count->period : count->base;
}

void sample_overflow(struct pmu_context *context, unsigned int event, u64 total,
		     const struct pmu_sample *sample)
{
	struct unit *unit = container_of(context, struct unit, hw);
	struct local_cpu *cpu = this_local_cpu();

	/* The periods that pass from here on are counted when the next sample is taken. */
	if (unlikely(!budget_take(cpu, sample->regs))) {
		if (!unit->tally[event].throttling)
			note_throttle(unit, event, true);
		return;
	}
	if (unlikely(unit->tally[event].throttling))
		end_throttling(unit, event, total);
	end_period(cpu, unit, event, total, sample, sample->precise ? sample->address : 0);

	if (sample->precise)
		follow_pebs(&context->count[event], total);
}

static noinline void take_general_sample(struct pmu_context *context, unsigned int event, u64 total,
					 struct pt_regs *regs)
{
	sample_overflow(context, event, total, &(struct pmu_sample){ .regs = regs });
}

/* Most samples are plain, on time and within the budget, and go straight into the ring. */
void sample_interrupt(struct pmu_context *context, unsigned int event, u64 total,
		      struct pt_regs *regs)
{
	struct unit *unit = container_of(context, struct unit, hw);
	struct pmu_count *count = &context->count[event];
	struct tally *tally = &unit->tally[event];
	const struct set *set = unit->set;
	unsigned int size = set->event[event].plain_size;
	struct ring *ring = size ? ring_here(set) : NULL;
	u64 *record = ring ? ring_room(ring, size) : NULL;

	if (unlikely(!record || tally->throttling || total - count->next >= count->period ||
		     !(user_mode(regs) || set->event[event].flags & PERFCTR_EVENT_KERNEL) ||
		     !budget_take_ample(this_local_cpu()))) {
		take_general_sample(context, event, total, regs);
		return;
	}
	tally->samples++;
	count->next += count->period;
	record[0] = record_header(PERF_RECORD_SAMPLE,
				  user_mode(regs) ? PERF_RECORD_MISC_USER : PERF_RECORD_MISC_KERNEL,
				  size);
	add_first_fields(record + 1, set->sample_type & PLAIN_FIELDS, unit, event,
			 &(struct pmu_sample){}, regs->ip, 0, count->period);
	ring_commit(ring, size);
}

void sample_software(struct local_cpu *cpu, struct unit *unit, unsigned int event, u64 total,
		     struct pt_regs *regs, unsigned long address)
{
	u32 mode = user_mode(regs) ? PERFCTR_EVENT_USER : PERFCTR_EVENT_KERNEL;
	struct pmu_sample sample = { .regs = regs };
	bool wanted = unit->set->event[event].flags & mode;

	if (total < unit->hw.count[event].next)
		return;
	if (wanted && !cpu->software_budget) {
		unit->tally[event].throttled++;
		wanted = false;
	}
	cpu->software_budget -= wanted;
	end_period(cpu, unit, event, total, wanted ? &sample : NULL, address);
}
