// SPDX-License-Identifier: GPL-2.0
/*
 * A CPU has one IBS, so all sets use one perf event on each CPU, the tagger. perf never schedules it.
 * We put it on the CPU while a unit with tagged events is live, so at other times IBS is free for
 * perf's users. A unit that finds IBS taken, by one of them or by another unit, is marked partial.
 *
 * IBS has no filter. Whatever the set has no right to see is dropped here.
 */
#include <linux/cpu.h>

#include "core/local_cpu.h"
#include "core/lock.h"
#include "output/overflow.h"
#include "output/sample.h"
#include "shared/ibs.h"
#include "shared/overflow.h"

/* Touched by its CPU with interrupts off. */
struct tagger {
	struct perf_event
		*event;	   /* or NULL; changes under cpus_read_lock(), while no unit has it */
	struct unit *live; /* or NULL; perf's NMI handler reads it */
	struct irq_work restart;
	u64 last; /* the event's count at the last tag, or when `live` came */
};

static DEFINE_PER_CPU(struct tagger, taggers);
static unsigned int users; /* changes under sets_lock and cpus_read_lock() */
static enum cpuhp_state hotplug_state;

static struct pmu_count *shared_period(struct unit *unit)
{
	return &unit->hw.count[__ffs64(unit->set->tagged)];
}

static u64 period_to_load(struct unit *unit)
{
	return pmu_is_throttled(this_local_cpu()->pmu) ? PMU_IDLE_TAG_PERIOD :
							 shared_period(unit)->period;
}

static bool is_sample_of(const struct event *event, const struct pmu_sample *sample)
{
	union perf_mem_data_src source = { .val = sample->data_source };
	bool kernel = pmu_is_kernel_address(sample->ip);

	if (!(event->flags & (kernel ? PERFCTR_EVENT_KERNEL : PERFCTR_EVENT_USER)))
		return false;

	/* Microcode touches kernel memory for some user instructions, and its latency would tell of it. */
	if (!(event->flags & PERFCTR_EVENT_KERNEL) && sample->address >= TASK_SIZE_MAX)
		return false;
	switch (event->tag) {
	case PMU_TAG_LOADS:
		return sample->exact_ip && source.mem_op & PERF_MEM_OP_LOAD &&
		       sample->latency >= event->least_latency;
	case PMU_TAG_STORES:
		return sample->exact_ip && source.mem_op & PERF_MEM_OP_STORE;
	default:
		return true;
	}
}

static struct pmu_sample describe_tag(const struct perf_sample_data *data,
				      const struct pt_regs *regs)
{
	struct pmu_sample sample = {
		.regs = pmu_nmi_regs(), /* `regs` have the op's ip beside the interrupt's stack */
		.precise = true,
		.exact_ip = regs->flags & PERF_EFLAGS_EXACT,
		.ip = regs->ip,
		.time = ktime_get_mono_fast_ns(),
	};

	/* With no ip of its own, the op may be the kernel's although the interrupt came in user mode. */
	if (!sample.exact_ip)
		return sample;
	if (perf_sample_has(data, PERF_SAMPLE_ADDR))
		sample.address = data->addr;
	if (perf_sample_has(data, PERF_SAMPLE_DATA_SRC))
		sample.data_source = data->data_src.val;
	if (perf_sample_has(data, PERF_SAMPLE_WEIGHT))
		memcpy(&sample.latency, &data->weight, sizeof(sample.latency));
	return sample;
}

/* In the midst of a resume or a halt, the unit's other values can't be read. */
static bool is_between_states(const struct unit *unit)
{
	return !unit->live ||
	       (unit->hw.plan && !pmu_is_counting(this_local_cpu()->pmu, unit->hw.plan));
}

/* perf has already chosen the next period, so a new one holds from the tag after that. */
static void op_tagged(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs)
{
	struct tagger *tagger = this_cpu_ptr(&taggers);
	struct unit *unit = READ_ONCE(tagger->live);
	struct pmu_sample sample;
	unsigned int index;
	bool was_in_handler;
	u64 events = 0;

	if (!unit)
		return;
	sample = describe_tag(data, regs);
	for_each_bit(index, is_between_states(unit) ? 0 : unit->set->tagged) {
		if (is_sample_of(&unit->set->event[index], &sample))
			events |= BIT_ULL(index);
	}
	was_in_handler = pmu_note_handler(true);
	sample_tagged(unit, events, data->period, &sample);
	pmu_note_handler(was_in_handler);
	tagger->last = local64_read(&event->count);
	event->hw.sample_period = period_to_load(unit);

	/* Our throttle takes the place of perf's, which nobody would end, and which may leave no sign. */
	if (!perf_event_is_throttled(event))
		event->hw.interrupts = 0;
	irq_work_queue(&tagger->restart);
}

static void restart_tagger(struct irq_work *work)
{
	struct tagger *tagger = container_of(work, struct tagger, restart);
	struct perf_event *event = tagger->event;

	if (!tagger->live || !(perf_event_is_throttled(event) || pmu_tagger_is_stalled()))
		return;
	event->pmu->stop(event, PERF_EF_UPDATE);
	event->hw.interrupts = 0;
	event->pmu->start(event, PERF_EF_RELOAD);
}

static u64 kernel_mode_events(const struct set *set)
{
	unsigned int index;
	u64 events = 0;

	for_each_bit(index, set->tagged) {
		if (set->event[index].flags & PERFCTR_EVENT_KERNEL)
			events |= BIT_ULL(index);
	}
	return events;
}

static void tags_resume(struct local_cpu *cpu, struct unit *unit)
{
	struct tagger *tagger = this_cpu_ptr(&taggers);
	const struct pmu_count *count = shared_period(unit);
	struct perf_event *event = tagger->event;
	u64 period = period_to_load(unit);

	if (cpu->asleep) {
		unit_mark_partial(unit, kernel_mode_events(unit->set));
		return;
	}
	if (tagger->live || !event || event->pmu->add(event, 0)) {
		unit_mark_partial(unit, unit->set->tagged);
		return;
	}
	pmu_aim_tagger(event, unit->set->event[__ffs64(unit->set->tagged)].tag);
	event->hw.interrupts = 0;
	event->hw.sample_period = period;
	event->hw.last_period = period;
	local64_set(&event->hw.period_left,
		    period != count->period ?
			    period :
			    clamp_t(s64, count->next - count->base, PMU_LEAST_TAG_PERIOD, period));
	tagger->last = local64_read(&event->count);
	unit->counted |= unit->set->tagged;
	barrier(); /* with perf's NMI handler */
	WRITE_ONCE(tagger->live, unit);
	event->pmu->start(event, PERF_EF_RELOAD);
}

static void tags_halt(struct unit *unit)
{
	struct tagger *tagger = this_cpu_ptr(&taggers);
	struct pmu_count *count = shared_period(unit);
	struct perf_event *event = tagger->event;
	s64 left;

	if (tagger->live != unit)
		return;
	WRITE_ONCE(tagger->live, NULL);
	barrier(); /* with perf's NMI handler */
	event->pmu->del(event, 0);
	left = local64_read(&event->hw.period_left);
	if (event->hw.last_period == PMU_IDLE_TAG_PERIOD) {
		sample_tags_throttled(unit, local64_read(&event->count) - tagger->last);
		left = count->period;
	}
	count->next = count->base + max_t(s64, left, 1);
}

/* What passes during a throttle is only known once the tagger is off the CPU. */
static void tags_sync(struct local_cpu *cpu, struct unit *unit)
{
	if (this_cpu_read(taggers.live) != unit || !pmu_is_throttled(cpu->pmu))
		return;
	tags_halt(unit);
	tags_resume(cpu, unit);
}

static const struct tag_ops tag_operations = {
	.resume = tags_resume,
	.halt = tags_halt,
	.sync = tags_sync,
};

static int create_tagger(unsigned int cpu)
{
	struct perf_event *event = pmu_create_tagger(cpu, op_tagged);

	per_cpu(taggers, cpu).restart = IRQ_WORK_INIT_HARD(restart_tagger);
	if (!IS_ERR(event))
		WRITE_ONCE(per_cpu(taggers, cpu).event, event);
	return PTR_ERR_OR_ZERO(event);
}

static int release_tagger(unsigned int cpu)
{
	struct perf_event *event = xchg(&per_cpu(taggers, cpu).event, NULL);

	if (!event)
		return 0;
	irq_work_sync(&per_cpu(taggers, cpu).restart);
	perf_event_release_kernel(event);
	return 0;
}

static void release_taggers(void)
{
	unsigned int cpu;

	for_each_online_cpu(cpu)
		release_tagger(cpu);
}

static int create_taggers(void)
{
	unsigned int cpu;
	int err = 0;

	for_each_online_cpu(cpu)
		err = err ?: create_tagger(cpu);
	if (err)
		release_taggers();
	return err;
}

int ibs_get(struct set *set, struct perfctr_refusal *refusal)
{
	int err;

	assert_sets_locked();
	if (!set->tagged || set->tag_ops)
		return 0;
	cpus_read_lock();
	err = users ? 0 : create_taggers();
	users += !err;
	cpus_read_unlock();
	if (!err)
		set->tag_ops = &tag_operations;
	else if (err != -ENOMEM)
		*refusal = (struct perfctr_refusal){ PERFCTR_PERF_REFUSED, __ffs64(set->tagged),
						     -err };
	return err;
}

void ibs_put(struct set *set)
{
	assert_sets_locked();
	if (!set->tag_ops)
		return;
	set->tag_ops = NULL;
	cpus_read_lock();
	if (!--users)
		release_taggers();
	cpus_read_unlock();
}

/* If perf refuses the tagger now, whatever runs on the CPU is marked. */
static int cpu_came_online(unsigned int cpu)
{
	if (users)
		create_tagger(cpu);
	return 0;
}

int ibs_init(void)
{
	int state = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "perfctr/ibs:online",
					      cpu_came_online, release_tagger);

	hotplug_state = state;
	return min(state, 0);
}

void ibs_exit(void)
{
	cpuhp_remove_state_nocalls(hotplug_state);
}
