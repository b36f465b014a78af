// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdio.h>

#include "table_walk.h"

static unsigned int nr_complaints;

struct core_pmu typical_pmu(const char *cpu_type, enum perfctr_core_type core)
{
	const struct cpu_type *type = cpu_type_named(cpu_type);
	struct core_pmu pmu;

	ck_assert_msg(type && type->tables[core], "%s has no core type %d", cpu_type, core);
	event_table_typical_pmu(type->tables[core], &pmu);
	return pmu;
}

static unsigned int add(const struct core_pmu *pmu, __u32 type, __u64 config,
			struct table_event *event)
{
	struct perfctr_code code = { .config = config };

	if (type == PERFCTR_TYPE_MEMORY && config == PERFCTR_MEM_LOADS)
		code.extra = TEST_LATENCY;
	event->type = type;
	event->config = config;
	event->name = event_table_vendor_name(pmu->table, type, config);
	event->reason = events_resolve(pmu, type, &code, false, &event->hw);
	return event->name != NULL;
}

unsigned int table_events(const struct core_pmu *pmu, struct table_event *events)
{
	unsigned int nr = 0;

	for (int i = 0; i <= PERFCTR_REF_CYCLES; i++)
		nr += add(pmu, PERFCTR_TYPE_GENERIC, i, &events[nr]);
	for (int i = 0; i <= PERFCTR_CACHE_NODE; i++)
		for (int op = 0; op <= PERFCTR_CACHE_PREFETCH; op++)
			for (int miss = 0; miss <= PERFCTR_CACHE_MISS; miss++)
				nr += add(pmu, PERFCTR_TYPE_CACHE, PERFCTR_CACHE_EVENT(i, op, miss),
					  &events[nr]);
	for (int i = 0; i <= PERFCTR_MEM_STORES; i++)
		nr += add(pmu, PERFCTR_TYPE_MEMORY, i, &events[nr]);
	for (int i = 0; i <= PERFCTR_TOPDOWN_BACKEND_BOUND; i++)
		nr += add(pmu, PERFCTR_TYPE_TOPDOWN, i, &events[nr]);
	return nr;
}

void complain(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vfprintf(stderr, fmt, args);
	va_end(args);
	fputc('\n', stderr);
	nr_complaints++;
}

void assert_no_complaints(void)
{
	ck_assert_msg(!nr_complaints, "%u faults, listed above", nr_complaints);
}
