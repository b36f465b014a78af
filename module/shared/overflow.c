// SPDX-License-Identifier: GPL-2.0
/* Samples in shared mode. They take the same way through output/ as direct ones. */
#include "core/local_cpu.h"
#include "output/overflow.h"
#include "shared/overflow.h"

/* perf frees a task's events at a privileged exec, so no pointer to one is ever kept. */
void shared_find_events(struct shared_set *shared, const struct unit *unit,
			struct perf_event **found)
{
	const struct shared_cpu *here = this_cpu_ptr(shared->cpus);
	unsigned int nr = shared->set->nr_events;
	const struct shared_event *first = &shared->event[unit->core_type * nr];
	struct perf_event_context *context = unit->cpu < 0 ? current_perf_context() : NULL;
	struct perf_event *event;

	for (unsigned int index = 0; index < nr; index++)
		found[index] = READ_ONCE(here->reading[index].cpu_event);
	if (!context)
		return;
	list_for_each_entry_rcu(event, &context->event_list, event_entry, true) {
		const struct shared_event *ours = event->overflow_handler_context;

		/* A thread that was created during the attach may have two; keep to one. */
		if (ours >= first && ours < first + nr &&
		    (!perf_event_counts_here(found[ours->index]) ||
		     event->id == here->reading[ours->index].id))
			found[ours->index] = event;
	}
}

/* For a sample that holds every event's value. A read of a PEBS event would come back here. */
static noinline void refresh_counts(struct shared_set *shared, struct unit *unit)
{
	struct perf_event *found[PERFCTR_MAX_EVENTS] __uninitialized;
	const struct shared_cpu *here = this_cpu_ptr(shared->cpus);
	unsigned int index;

	shared_find_events(shared, unit, found);
	for_each_bit(index, shared->set->hardware) {
		struct perf_event *event = found[index];

		if (!perf_event_counts_here(event) || event->id != here->reading[index].id)
			continue;
		if (!(shared->set->precise & BIT_ULL(index)))
			perf_event_update_here(event);
		unit->hw.count[index].base = here->reading[index].offset +
					     local64_read(&event->count);
	}
}

static void describe_precise(struct pmu_sample *sample, const struct shared_event *ours,
			     const struct perf_sample_data *data)
{
	sample->precise = true;
	sample->exact_ip = sample->regs->flags & PERF_EFLAGS_EXACT;
	sample->ip = sample->regs->ip;
	sample->time = ktime_get_mono_fast_ns();

	/* perf has put the record's ip beside the interrupt's stack, which can't be unwound. */
	sample->regs = in_nmi() ? pmu_nmi_regs() : NULL;
	if (!ours->has_memory_data)
		return;
	sample->address = data->addr;
	sample->data_source = data->data_src.val;
	memcpy(&sample->latency, &data->weight, sizeof(sample->latency));
}

/* Each call is one period, of whatever length perf has chosen. */
static void take_perfs_sample(struct unit *unit, unsigned int index, u64 period,
			      const struct pmu_sample *sample)
{
	struct pmu_count *count = &unit->hw.count[index];

	count->period = max_t(u64, period, 1);
	count->next = 1;
	if (!sample_overflow(&unit->hw, index, count->next, sample))
		unit->tally[index].throttled++;
	count->next = S64_MAX;
}

/* Our throttle lets the counter run on, so it takes the place of perf's, which would stop it. */
static void take_own_sample(struct unit *unit, unsigned int index, struct perf_event *event,
			    u64 total, const struct pmu_sample *sample)
{
	if (total >= unit->hw.count[index].next &&
	    !sample_overflow(&unit->hw, index, total, sample))
		event->hw.sample_period = THROTTLED_PERIOD;
	if (!perf_event_is_throttled(event))
		event->hw.interrupts = 0;
}

void shared_overflow(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs)
{
	const struct shared_event *ours = event->overflow_handler_context;
	const struct shared_cpu *here = this_cpu_ptr(ours->shared->cpus);
	const struct shared_reading *reading = &here->reading[ours->index];
	struct unit *unit = READ_ONCE(here->live);
	struct pmu_sample sample = { .regs = regs };
	u64 total = reading->offset + local64_read(&event->count);
	bool was_in_handler;

	if (!unit || event->id != reading->id) {
		/* Nobody wants these interrupts, and the next resume aims the event again. */
		if (!perf_keeps_period(ours->shared->set, ours->index))
			event->hw.sample_period = THROTTLED_PERIOD;
		return;
	}
	if (perf_event_is_throttled(event))
		unit->hw.lost = true;

	was_in_handler = pmu_note_handler(in_nmi());
	if (unit->set->sample_type & PERFCTR_SAMPLE_READ)
		refresh_counts(ours->shared, unit);
	if (unit->set->precise & BIT_ULL(ours->index))
		describe_precise(&sample, ours, data);
	if (perf_keeps_period(unit->set, ours->index))
		take_perfs_sample(unit, ours->index, data->period, &sample);
	else
		take_own_sample(unit, ours->index, event, total, &sample);
	pmu_note_handler(was_in_handler);
}
