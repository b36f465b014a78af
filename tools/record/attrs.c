// SPDX-License-Identifier: LGPL-2.1-or-later
/* Describes the events as perf would have opened them. */
#include "attrs.h"

static void set_code(struct perf_event_attr *attr, const struct planned_event *planned)
{
	const struct perfctr_event *event = &planned->event;
	const struct perfctr_code *code =
		&event->code[event->cores ? __builtin_ctz(event->cores) : 0];
	bool perf_has_type = event->type < PERF_TYPE_MAX;

	/* A type that perf lacks is written as raw event 0. perf shows the event's name. */
	attr->type = perf_has_type ? event->type : PERF_TYPE_RAW;
	attr->config = planned->is_dummy ? PERF_COUNT_SW_DUMMY : perf_has_type ? code->config : 0;
	attr->config1 = code->extra;
	attr->sample_period = event->period;
	attr->freq = !!(event->flags & PERFCTR_EVENT_FREQUENCY);
	attr->exclude_user = !(event->flags & PERFCTR_EVENT_USER);
	attr->exclude_kernel = !(event->flags & PERFCTR_EVENT_KERNEL);
	attr->exclude_hv = 1;
	attr->precise_ip = event_is_precise(event) ? 2 : 0;
}

static void set_sample_fields(struct perf_event_attr *attr, const struct plan *plan,
			      const struct planned_event *event)
{
	const struct perfctr_options *options = &plan->parts[event->part].options;

	attr->sample_type = options->sample_type & ~(event->reads_group ? 0 : PERF_SAMPLE_READ);
	attr->exclude_callchain_user = !!(options->flags & PERFCTR_SET_NO_USER_FRAMES);
	attr->exclude_callchain_kernel = !!(options->flags & PERFCTR_SET_NO_KERNEL_FRAMES);
	attr->sample_regs_user = options->sample_type & PERF_SAMPLE_REGS_USER ? plan->user_regs : 0;
	attr->sample_stack_user = options->stack_size;
	attr->inherit_stat = !!(options->records & PERFCTR_RECORD_READS);

	/* perf wants one format for all events. */
	if (plan->sample_types & PERF_SAMPLE_READ)
		attr->read_format = PERFCTR_READ_FORMAT;
	else if (attr->inherit_stat)
		attr->read_format = PERFCTR_READ_FORMAT & ~PERF_FORMAT_GROUP;
}

/* The records that are no samples carry the first event's id, so that event declares them. */
static void set_other_records(struct perf_event_attr *attr,
			      const struct perf_description *description)
{
	const struct record_request *request = description->request;

	attr->comm = 1;
	attr->comm_exec = 1;
	attr->task = 1;
	attr->mmap = 1;
	attr->mmap2 = 1;
	attr->mmap_data = !!(description->plan->task_records & PERFCTR_RECORD_DATA_MAPS);
	attr->context_switch = request->switches;
	attr->namespaces = request->namespaces;
	attr->cgroup = request->all_cgroups;
}

void put_attr(FILE *out, const struct perf_description *description, unsigned int index,
	      size_t size)
{
	const struct planned_event *event = &description->plan->events[index];
	struct perf_event_attr attr = {
		.size = size,
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = description->request->clock,
	};

	set_code(&attr, event);
	set_sample_fields(&attr, description->plan, event);
	if (!index)
		set_other_records(&attr, description);
	fwrite(&attr, ATTR_SIZE, 1, out);
	put_zeros(out, size - ATTR_SIZE);
}

void put_event_names(FILE *out, const struct perf_description *description)
{
	const struct plan *plan = description->plan;

	put_u32(out, plan->nr_events);
	put_u32(out, ATTR_SIZE);
	for (unsigned int i = 0; i < plan->nr_events; i++) {
		put_attr(out, description, i, ATTR_SIZE);
		put_u32(out, 1);
		put_string(out, plan->events[i].name);
		put_u64(out, i + 1);
	}
}

void put_groups(FILE *out, const struct perf_description *description)
{
	const struct plan *plan = description->plan;
	unsigned int nr = 0;

	for (unsigned int i = 0; i < plan->nr_events; i++)
		nr += plan->events[i].nr_members > 1;
	if (nr)
		put_u32(out, nr);
	for (unsigned int i = 0; i < plan->nr_events; i++) {
		if (plan->events[i].nr_members < 2)
			continue;
		put_string(out, "{anon_group}");
		put_u32(out, i);
		put_u32(out, plan->events[i].nr_members);
	}
}
