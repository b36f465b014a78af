// SPDX-License-Identifier: LGPL-2.1-or-later
/* How `list` and `info` write core types, their tables and their counters. */
#include <stdio.h>

#include "cores.h"

bool is_hybrid(const char *cpu_type)
{
	return perfctr_event_table(cpu_type, PERFCTR_CORE_EFFICIENT, 0);
}

const char *core_pmu_name(bool hybrid, unsigned int core)
{
	static const char *const names[PERFCTR_MAX_CORE_TYPES] = {
		[PERFCTR_CORE_MAIN] = "cpu_core",
		[PERFCTR_CORE_EFFICIENT] = "cpu_atom",
		[PERFCTR_CORE_LOW_POWER] = "cpu_lowpower",
	};

	return hybrid && names[core] ? names[core] : "cpu";
}

void print_table_chain(const char *cpu_type, unsigned int core)
{
	const char *table;

	for (unsigned int depth = 0; (table = perfctr_event_table(cpu_type, core, depth)); depth++)
		printf("%s%s", depth ? " > " : "", table);
}

char *format_counters(uint32_t mask, char text[COUNTERS_TEXT_SIZE])
{
	char *end = text;

	*end = '\0';
	for (uint64_t rest = mask; rest;) {
		int first = __builtin_ctzll(rest), count = __builtin_ctzll(~(rest >> first));

		end += sprintf(end, "%s%d", end == text ? "" : ",", first);
		if (count > 1)
			end += sprintf(end, "-%d", first + count - 1);
		rest &= ~0ULL << (first + count);
	}
	return text;
}

const char *choose_cpu_type(const char *cpu_type)
{
	struct perfctr_info info = { .size = sizeof(info) };
	struct perfctr_error error;
	const char *found = NULL;

	if (!cpu_type && !perfctr_get_info(&info, NULL))
		found = perfctr_find_cpu_type(info.cpu_type, NULL);
	if (!found)
		found = perfctr_find_cpu_type(cpu_type, &error);
	if (!found)
		die("%s", error.message);
	return found;
}
