// SPDX-License-Identifier: GPL-2.0
#include <linux/nospec.h>
#include <linux/signal.h>

#include "api/request.h"
#include "core/globals.h"
#include "output/sample.h"
#include "target/cgroups.h"
#include "target/cpus.h"
#include "target/tasks.h"

#define BOTH_WAYS (PERFCTR_SET_DIRECT | PERFCTR_SET_SHARED)
#define SET_FLAGS                                                                                \
	(PERFCTR_SET_INHERIT | PERFCTR_SET_START_ON_EXEC | PERFCTR_SET_MULTIPLEX |               \
	 PERFCTR_SET_TIMES | PERFCTR_SET_IF_TRACEABLE | BOTH_WAYS | PERFCTR_SET_NO_USER_FRAMES | \
	 PERFCTR_SET_NO_KERNEL_FRAMES)
#define RECORDS                                                                       \
	(PERFCTR_RECORD_TASKS | PERFCTR_RECORD_CODE_MAPS | PERFCTR_RECORD_DATA_MAPS | \
	 PERFCTR_RECORD_READS | PERFCTR_RECORD_WAKE_AT_CODE | PERFCTR_RECORD_SWITCHES)
#define BOTH_MODES (PERFCTR_EVENT_USER | PERFCTR_EVENT_KERNEL)
#define NEED_A_PERIOD (PERFCTR_EVENT_FREQUENCY | PERFCTR_EVENT_SIGNAL)
#define EVENT_FLAGS (BOTH_MODES | NEED_A_PERIOD | PERFCTR_EVENT_GROUPED | PERFCTR_EVENT_PRECISE)

static const struct target_ops *const targets[] = {
	[PERFCTR_TARGET_SELF] = &self_target,	    [PERFCTR_TARGET_THREAD] = &thread_target,
	[PERFCTR_TARGET_PROCESS] = &process_target, [PERFCTR_TARGET_CPUS] = &cpus_target,
	[PERFCTR_TARGET_CGROUPS] = &cgroups_target,
};

int request_errno(enum perfctr_reason reason)
{
	static const u8 errors[] = {
		[PERFCTR_BAD_REQUEST] = EINVAL,
		[PERFCTR_BAD_EVENT] = EINVAL,
		[PERFCTR_TOO_MANY_EVENTS] = E2BIG,
		[PERFCTR_RESERVED_BITS] = EINVAL,
		[PERFCTR_UNSUPPORTED_EVENT] = EOPNOTSUPP,
		[PERFCTR_NO_PMU] = ENODEV,
		[PERFCTR_UNSUPPORTED_PMU] = ENODEV,
		[PERFCTR_DEAD_PMU] = ENODEV,
		[PERFCTR_FAULTY_PMU] = EIO,
		[PERFCTR_PMU_BUSY] = EBUSY,
		[PERFCTR_NO_COUNTER] = ENOSPC,
		[PERFCTR_EXTRA_CONFLICT] = ENOSPC,
		[PERFCTR_SMT_UNSAFE] = EOPNOTSUPP,
		[PERFCTR_KERNEL_DENIED] = EACCES,
		[PERFCTR_TARGET_DENIED] = EACCES,
		[PERFCTR_LOCKED_DOWN] = EPERM,
		[PERFCTR_NO_TASK] = ESRCH,
		[PERFCTR_BAD_CPU] = EINVAL,
		[PERFCTR_TOO_MANY_SETS] = EMFILE,
		[PERFCTR_TOO_MANY_TASKS] = E2BIG,
		[PERFCTR_BAD_PERIOD] = ERANGE,
		[PERFCTR_CANNOT_SAMPLE] = EOPNOTSUPP,
		[PERFCTR_CANNOT_FILTER] = EOPNOTSUPP,
		[PERFCTR_NO_PEBS] = EOPNOTSUPP,
		[PERFCTR_PEBS_FORMAT] = EOPNOTSUPP,
		[PERFCTR_NOT_PRECISE] = EOPNOTSUPP,
		[PERFCTR_SET_IN_USE] = EBUSY,
		[PERFCTR_CPU_STARVED] = EBUSY,
		[PERFCTR_NO_HOOK] = EOPNOTSUPP,
		[PERFCTR_MIXED_MULTIPLEX] = EINVAL,
		[PERFCTR_LEASE_FORBIDDEN] = EBUSY,
		[PERFCTR_MODE_TAKEN] = EBUSY,
		[PERFCTR_PERF_REFUSED] = EOPNOTSUPP,
		[PERFCTR_NO_IBS] = EOPNOTSUPP,
		[PERFCTR_NO_PERF_DRIVER] = EOPNOTSUPP,
		[PERFCTR_TSC_IN_USE] = ENODEV,
	};

	return -errors[reason];
}

static bool target_is_sound(const struct perfctr_config *config)
{
	const struct target_ops *target;

	if (config->target >= ARRAY_SIZE(targets))
		return false;
	target = targets[array_index_nospec(config->target, ARRAY_SIZE(targets))];
	if (config->signal && (!target->is_one_thread || config->flags & PERFCTR_SET_INHERIT))
		return false;
	return target->accepts(config);
}

static bool samples_are_sound(const struct perfctr_config *config)
{
	return sample_type_is_known(config->sample_type) && config->stack_size % sizeof(u64) == 0 &&
	       config->stack_size <= PERFCTR_MAX_STACK_SIZE &&
	       config->max_frames <= PERFCTR_MAX_STACK &&
	       config->clock <= (KERNEL_HAS_FAST_TAI ? PERFCTR_CLOCK_TAI : PERFCTR_CLOCK_BOOTTIME);
}

enum perfctr_reason request_check(const struct perfctr_config *config)
{
	if (config->nr_events > PERFCTR_MAX_EVENTS)
		return PERFCTR_TOO_MANY_EVENTS;
	if (!config->nr_events || config->event_size < PERFCTR_EVENT_SIZE_V1 ||
	    config->flags & ~SET_FLAGS || (config->flags & BOTH_WAYS) == BOTH_WAYS ||
	    config->records & ~RECORDS || !samples_are_sound(config) || config->reserved ||
	    !valid_signal(config->signal) || !target_is_sound(config))
		return PERFCTR_BAD_REQUEST;
	return PERFCTR_OK;
}

static bool is_well_formed(const struct perfctr_event *event, unsigned int index)
{
	if (event->flags & ~EVENT_FLAGS || !(event->flags & BOTH_MODES) ||
	    (event->barred && event->type != PERFCTR_TYPE_RAW) ||
	    event->cores >> PERFCTR_MAX_CORE_TYPES ||
	    (!index && event->flags & PERFCTR_EVENT_GROUPED))
		return false;
	for (unsigned int type = 0; type < PERFCTR_MAX_CORE_TYPES; type++) {
		const struct perfctr_code *code = &event->code[type];

		if (!((event->cores ?: 1) & BIT(type)) && (code->config || code->extra))
			return false;
	}
	return true;
}

static enum perfctr_reason describe_software(struct set *set, const struct perfctr_event *event,
					     unsigned int index)
{
	enum source source;
	u64 least = 0; /* period; stays 0 for an event that can't sample */

	if (event->cores || event->code[0].extra)
		return PERFCTR_BAD_EVENT;
	switch (event->code[0].config) {
	case PERFCTR_CPU_CLOCK:
	case PERFCTR_TASK_CLOCK:
		source = SOURCE_CLOCK;
		least = PERFCTR_MIN_CLOCK_PERIOD;
		set->timed = true;
		break;
	case PERFCTR_TSC:
		if (!pmu_has_ticks())
			return PERFCTR_UNSUPPORTED_EVENT;
		if ((event->flags & BOTH_MODES) != BOTH_MODES)
			return PERFCTR_CANNOT_FILTER;
		source = SOURCE_TSC;
		break;
	case PERFCTR_CONTEXT_SWITCHES:
		source = SOURCE_SWITCHES;
		least = 1;
		set->reports_switches |= !!event->period;
		break;
	case PERFCTR_CPU_MIGRATIONS:
		source = SOURCE_MIGRATIONS;
		break;
	case PERFCTR_PAGE_FAULTS:
		source = SOURCE_FAULTS;
		least = 1;
		break;
	case PERFCTR_MINOR_FAULTS:
		source = SOURCE_MINOR;
		break;
	case PERFCTR_MAJOR_FAULTS:
		source = SOURCE_MAJOR;
		break;
	default:
		return PERFCTR_BAD_EVENT;
	}
	if (event->period && !least)
		return PERFCTR_CANNOT_SAMPLE;
	if (event->period && event->flags & PERFCTR_EVENT_PRECISE)
		return PERFCTR_NOT_PRECISE;

	if (source < SOURCE_FAULTS || event->flags & PERFCTR_EVENT_KERNEL) {
		set->sources[source] |= BIT_ULL(index);
		set->event[index].source[0] = source;
	}
	if (source >= SOURCE_FAULTS && event->flags & PERFCTR_EVENT_USER) {
		set->sources[source + 1] |= BIT_ULL(index);
		set->event[index].source[1] = source + 1;
	}
	set->event[index].min_period = least;
	set->has_software = true;
	return PERFCTR_OK;
}

/* IBS tags one op at a time, so a set's tagged events must agree on when. */
static bool tags_agree(const struct event *one, const struct event *other)
{
	return one->period == other->period &&
	       !((one->flags ^ other->flags) & PERFCTR_EVENT_FREQUENCY) &&
	       (one->tag == PMU_TAG_CYCLES) == (other->tag == PMU_TAG_CYCLES);
}

static enum perfctr_reason describe_tagged(struct set *set, const struct perfctr_event *event,
					   unsigned int index)
{
	struct event *ours = &set->event[index];
	enum perfctr_reason reason = pmu_choose_tag(event, &ours->tag, &ours->least_latency);

	if (reason)
		return reason;
	if (set->tagged && !tags_agree(ours, &set->event[__ffs64(set->tagged)]))
		return PERFCTR_NO_COUNTER;
	ours->min_period = PMU_LEAST_TAG_PERIOD;
	set->tagged |= BIT_ULL(index);
	set->has_software = true;
	return PERFCTR_OK;
}

static enum perfctr_reason describe_hardware(struct set *set, const struct perfctr_event *event,
					     unsigned int index)
{
	if (event->type == PERFCTR_TYPE_MEMORY ||
	    (event->period && event->flags & PERFCTR_EVENT_PRECISE)) {
		set->precise |= BIT_ULL(index);
		if (pmu_tags_for_precision())
			return describe_tagged(set, event, index);
	}
	set->hardware |= BIT_ULL(index);
	set->polled = pmu_is_polled();
	set->timed |= set->polled;
	return PERFCTR_OK;
}

static enum perfctr_reason describe_event(struct set *set, const struct perfctr_event *event,
					  unsigned int index)
{
	if (!is_well_formed(event, index))
		return PERFCTR_BAD_EVENT;
	if (event->flags & PERFCTR_EVENT_SIGNAL && !set->signal)
		return PERFCTR_BAD_REQUEST;
	set->event[index].flags = event->flags;
	set->event[index].period = event->period;

	/* An event that needs a period and has none is refused later, with the least period. */
	if (event->period || event->flags & NEED_A_PERIOD || event->type == PERFCTR_TYPE_MEMORY)
		set->sampling |= BIT_ULL(index);
	if (event->flags & PERFCTR_EVENT_FREQUENCY)
		set->timed = true;

	switch (event->type) {
	case PERFCTR_TYPE_SOFTWARE:
		return describe_software(set, event, index);
	case PERFCTR_TYPE_GENERIC:
	case PERFCTR_TYPE_CACHE:
	case PERFCTR_TYPE_RAW:
	case PERFCTR_TYPE_MEMORY:
	case PERFCTR_TYPE_TOPDOWN:
		return describe_hardware(set, event, index);
	default:
		return PERFCTR_BAD_EVENT;
	}
}

enum perfctr_reason request_describe(struct set *set, const struct perfctr_config *config,
				     const struct perfctr_event *events,
				     struct perfctr_refusal *refusal)
{
	set->target = targets[config->target];
	set->flags = config->flags | set->target->flags;
	set->timed = set->flags & (PERFCTR_SET_TIMES | PERFCTR_SET_MULTIPLEX);
	set->starts_on_exec = set->flags & PERFCTR_SET_START_ON_EXEC;
	set->records = config->records;
	set->sample_type = config->sample_type;
	set->stack_size = sample_stack_size(config->sample_type, config->stack_size);
	set->max_frames = config->max_frames ?: PERFCTR_MAX_STACK;
	set->clock = config->clock;
	set->reports_switches = config->records & PERFCTR_RECORD_SWITCHES;
	set->has_software = set->reports_switches;
	set->watermark = config->watermark;
	set->signal = config->signal;

	for (unsigned int index = 0; index < set->nr_events; index++) {
		enum perfctr_reason reason = describe_event(set, &events[index], index);

		if (reason) {
			refusal->event = index;
			return reason;
		}
	}
	return PERFCTR_OK;
}

bool request_check_period(const struct set *set, unsigned int index, u64 period, s32 *bound)
{
	const struct event *event = &set->event[index];

	if (event->flags & PERFCTR_EVENT_FREQUENCY) {
		*bound = READ_ONCE(max_sample_rate);
		return period && period <= *bound;
	}
	*bound = event->min_period;
	return period && period >= event->min_period &&
	       period <= (set->precise & BIT_ULL(index) ? pmu_max_precise_period() :
							  PERFCTR_MAX_PERIOD);
}

enum perfctr_reason request_check_plans(struct set *set, struct perfctr_refusal *refusal)
{
	unsigned int index;

	set->has_rare_samples = sample_is_rare(set);
	for_each_bit(index, set->sampling) {
		struct event *event = &set->event[index];

		refusal->event = index;
		event->plain_size = sample_plain_size(set, index);
		if (set->hardware & BIT_ULL(index)) {
			if (set->multiplexed)
				return PERFCTR_MIXED_MULTIPLEX;
			event->min_period = set->plans->min_period[index];
		}
		if (request_check_period(set, index, event->period, &refusal->detail))
			continue;
		if (set->precise & BIT_ULL(index))
			refusal->period_bits = fls64(pmu_max_precise_period());
		return PERFCTR_BAD_PERIOD;
	}
	*refusal = (struct perfctr_refusal){ .event = -1 };
	return PERFCTR_OK;
}
