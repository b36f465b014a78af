// SPDX-License-Identifier: GPL-2.0
/*
 * Taking samples. Every period of a sampling event ends up as delivered, lost or throttled, and
 * periods follow each other without a gap, however late an interrupt comes.
 */
#include <linux/math64.h>

#include "output/budget.h"
#include "output/fields.h"
#include "output/page.h"
#include "output/ring.h"
#include "output/sample.h"
#include "output/signals.h"

#define FIRST_STEERED_PERIOD 1024
#define MAX_STEERED_PERIOD S32_MAX
#define MAX_GROWTH 16
#define NEED_USER_REGS (PERFCTR_SAMPLE_REGS_USER | PERFCTR_SAMPLE_STACK_USER)
#define RARE_FIELDS (NEED_USER_REGS | PERFCTR_SAMPLE_CGROUP)

/* The most words in a sample, or 0 if `type` has a bit that is no field, or no plain one. */
static unsigned int sample_words(u64 type, bool plain)
{
	unsigned int words = 1;

	for (const struct field *field = fields; type && field < fields + ARRAY_SIZE(fields);
	     field++) {
		if (type & field->bit && (field->plain || !plain)) {
			words += field->words;
			type &= ~field->bit;
		}
	}
	return type || WARN_ON_ONCE(words > MAX_RECORD_WORDS) ? 0 : words;
}

bool sample_type_is_known(u64 type)
{
	return sample_words(type, false);
}

unsigned int sample_most_bytes(const struct set *set)
{
	return sample_words(set->sample_type, false) * sizeof(u64) + set->stack_size;
}

unsigned int sample_stack_size(u64 type, unsigned int wanted)
{
	unsigned int room = U16_MAX / sizeof(u64) - sample_words(type, false);

	if (!(type & PERFCTR_SAMPLE_STACK_USER))
		return 0;
	return min_t(unsigned int, wanted ?: PERFCTR_DEFAULT_STACK_SIZE, room * sizeof(u64));
}

bool sample_is_rare(const struct set *set)
{
	return !set->sample_type || set->sample_type & RARE_FIELDS || set->clock || set->cgroups;
}

unsigned int sample_plain_size(const struct set *set, unsigned int event)
{
	if (set->has_rare_samples ||
	    set->event[event].flags & (PERFCTR_EVENT_FREQUENCY | PERFCTR_EVENT_SIGNAL))
		return 0;
	return sample_words(set->sample_type, true) * sizeof(u64);
}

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
		return max_t(u64, NSEC_PER_SEC / (u32)period, PERFCTR_MIN_CLOCK_PERIOD);
	return (set->hardware | set->tagged) & BIT_ULL(index) ?
		       max_t(u64, FIRST_STEERED_PERIOD, event->min_period) :
		       1;
}

/* Moves the period halfway to the one that would have given the wanted frequency. */
static noinline void steer_period(struct unit *unit, unsigned int index, u64 events)
{
	const struct event *event = &unit->set->event[index];
	struct pmu_count *count = &unit->hw.count[index];
	struct tally *tally = &unit->tally[index];
	u64 now = unit_time(unit, unit_clock());
	u64 wanted = NSEC_PER_SEC / (u32)READ_ONCE(event->period);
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

	unit->throttling ^= BIT_ULL(event);
	if (!unit->set->sample_type)
		return;
	record[1] = record_time(unit->set);
	record[2] = event + 1;
	record[3] = event + 1; /* the stream id */
	record_finish(unit, record, record + 4,
		      throttling ? PERF_RECORD_THROTTLE : PERF_RECORD_UNTHROTTLE, 0, event);
}

static noinline void end_throttling(struct unit *unit, unsigned int event, u64 total)
{
	struct tally *tally = &unit->tally[event];

	tally->throttled += skip_overdue(&unit->hw.count[event], total);

	/* Leaving the pause out of the time steers a frequency to longer periods. */
	tally->last_sample = unit_time(unit, unit_clock());
	note_throttle(unit, event, false);
}

/* Skid carries a user-mode overflow into the kernel: show the place where the kernel was entered. */
static noinline u64 user_ip(void)
{
	struct pt_regs *regs = chain_user_regs(NULL);

	return regs ? regs->ip : 0;
}

static bool write_with_stack(const struct occasion *at, u64 *record, const u64 *end, u16 misc)
{
	struct ring_insert stack = {
		.at = (*at->stack_at - record) * sizeof(*record),
		.room = at->unit->set->stack_size,
		.address = pmu_user_stack_pointer(at->user_regs),
	};

	return record_write_with_stack(at->unit, record, end, misc, at->event, &stack);
}

/* `rare` is a constant, so that the usual samples have code with no test for the rare things. */
static __always_inline bool write_sample(struct local_cpu *cpu, struct unit *unit,
					 unsigned int event, const struct pmu_sample *sample,
					 u64 address, u64 period, bool rare)
{
	const struct set *set = unit->set;
	bool shows_kernel = set->event[event].flags & PERFCTR_EVENT_KERNEL;
	u64 *record = record_begin(), *stack_at = NULL, *end;
	struct occasion at = { cpu,
			       unit,
			       event,
			       sample,
			       .address = address,
			       .period = period,
			       .stack_at = &stack_at,
			       .monotonic = !rare || !set->clock };
	u16 misc = sample->exact_ip ? PERF_RECORD_MISC_EXACT_IP : 0;

	at.ip = sample->precise ? sample->ip : sample->regs->ip;
	at.kernel = sample->precise ? pmu_is_kernel_address(at.ip) : !user_mode(sample->regs);
	if (unlikely(at.kernel && !shows_kernel)) {
		at.ip = user_ip();
		at.kernel = false;
		misc = 0;
	}
	if (!shows_kernel && address >= TASK_SIZE_MAX)
		at.address = 0;
	if (rare && set->sample_type & NEED_USER_REGS)
		at.user_regs = chain_saved_user_regs(sample->regs);
	end = put_fields(record + 1, set->sample_type & ~(rare ? 0 : RARE_FIELDS), false, &at);
	misc |= at.kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
	if (rare && stack_at)
		return write_with_stack(&at, record, end, misc);
	return record_write(unit, record, end, PERF_RECORD_SAMPLE, misc, event);
}

static __always_inline void tally_sample(struct unit *unit, unsigned int event, bool written)
{
	if (likely(written))
		unit->tally[event].samples++;
	else
		unit->tally[event].lost++;
	if (unlikely(unit->set->event[event].flags & PERFCTR_EVENT_SIGNAL))
		signal_overflow(unit->set, event);
}

/* This suits any set. */
static noinline void deliver_rare_sample(struct local_cpu *cpu, struct unit *unit,
					 unsigned int event, const struct pmu_sample *sample,
					 u64 address, u64 period)
{
	if (!unit->ignores_task)
		tally_sample(unit, event,
			     !unit->set->sample_type ||
				     write_sample(cpu, unit, event, sample, address, period, true));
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

	if (likely(sample && !set->has_rare_samples))
		tally_sample(unit, event,
			     write_sample(cpu, unit, event, sample, address, period, false));
	else if (sample)
		deliver_rare_sample(cpu, unit, event, sample, address, period);
	if (steered)
		steer_period(unit, event, period);
	count->next += count->period;
}

bool sample_overflow(struct pmu_context *context, unsigned int event, u64 total,
		     const struct pmu_sample *sample)
{
	struct unit *unit = container_of(context, struct unit, hw);
	struct local_cpu *cpu = this_local_cpu();

	/* The periods that pass from here on are counted when the next sample is taken. */
	if (unlikely(!budget_take(cpu, sample->regs))) {
		if (!(unit->throttling & BIT_ULL(event)))
			note_throttle(unit, event, true);
		return false;
	}
	if (unlikely(unit->throttling & BIT_ULL(event)))
		end_throttling(unit, event, total);
	end_period(cpu, unit, event, total, sample, sample->address);
	return true;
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

	if (unlikely(!record || unit->throttling || total - count->next >= count->period ||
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
	put_fields(record + 1, set->sample_type, true,
		   &(struct occasion){ .unit = unit,
				       .event = event,
				       .sample = &(struct pmu_sample){},
				       .ip = regs->ip,
				       .monotonic = true,
				       .period = count->period });
	ring_commit(ring, size);
}

/* The event's total moves with its samples, and its next sample stays as far away as it was. */
static void add_tagged(struct unit *unit, unsigned int event, u64 amount)
{
	unit->hw.count[event].base += amount;
	unit->hw.count[event].next += amount;
}

void sample_tagged(struct unit *unit, u64 events, u64 period, const struct pmu_sample *sample)
{
	unsigned int event, first = __ffs64(unit->set->tagged);
	struct local_cpu *cpu = this_local_cpu();
	bool allowed = budget_take(cpu, sample->regs);

	if (allowed == !!(unit->throttling & BIT_ULL(first)))
		note_throttle(unit, first, !allowed);
	for_each_bit(event, events) {
		add_tagged(unit, event, period);
		if (!allowed)
			unit->tally[event].throttled +=
				max_t(u64, div64_u64(period, unit->hw.count[first].period), 1);
		else
			deliver_rare_sample(cpu, unit, event, sample, sample->address, period);
	}
	if (unit->set->event[first].flags & PERFCTR_EVENT_FREQUENCY)
		steer_period(unit, first, period);
}

/* Nobody knows how much of it was in which mode, or was loads or stores. */
void sample_tags_throttled(struct unit *unit, u64 passed)
{
	const u32 both_modes = PERFCTR_EVENT_USER | PERFCTR_EVENT_KERNEL;
	u64 period = unit->hw.count[__ffs64(unit->set->tagged)].period;
	u64 periods = div64_u64(passed, period);
	unsigned int index;

	for_each_bit(index, unit->set->tagged) {
		const struct event *event = &unit->set->event[index];

		if ((event->flags & both_modes) != both_modes || event->tag > PMU_TAG_OPS) {
			unit_mark_partial(unit, BIT_ULL(index));
			continue;
		}
		add_tagged(unit, index, periods * period);
		unit->tally[index].throttled += periods;
	}
}

void sample_reloaded(struct pmu_context *context, unsigned int event)
{
	page_update_base(container_of(context, struct unit, hw), event);
}

void sample_software(struct local_cpu *cpu, struct unit *unit, unsigned int event, u64 total,
		     struct pt_regs *regs, unsigned long address)
{
	u32 mode = user_mode(regs) ? PERFCTR_EVENT_USER : PERFCTR_EVENT_KERNEL;
	struct pmu_sample sample = { .regs = regs };
	bool wanted = unit->set->event[event].flags & mode ||
		      unit->set->sources[SOURCE_SWITCHES] & BIT_ULL(event);

	lockdep_assert_irqs_disabled();
	if (total < unit->hw.count[event].next)
		return;
	if (wanted && cpu->software_budget <= 0) {
		unit->tally[event].throttled++;
		wanted = false;
	}
	if (wanted)
		cpu->software_budget -= 1 + unit->set->stack_size / PERFCTR_DEFAULT_STACK_SIZE;
	end_period(cpu, unit, event, total, wanted ? &sample : NULL, address);
}
