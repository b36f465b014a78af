/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How `list` and `info` write core types, their tables and their counters. */
#ifndef CORES_H
#define CORES_H

#include "tool.h"

#define COUNTERS_TEXT_SIZE 128

/*
 * The type of this name, or with NULL this machine's. For that the module's answer comes before
 * CPUID's: it knows if a hypervisor hides the PMU. Exits if the name is unknown.
 */
const char *choose_cpu_type(const char *cpu_type);

bool is_hybrid(const char *cpu_type);

/* What an event's text calls this core type: "cpu", or on a hybrid "cpu_core" and the like. */
const char *core_pmu_name(bool hybrid, unsigned int core);

/* Prints the core type's table and those that it includes: "haswell > sandybridge > intel". */
void print_table_chain(const char *cpu_type, unsigned int core);

/* A mask as ranges, such as "0-3,5". */
char *format_counters(uint32_t mask, char text[COUNTERS_TEXT_SIZE]);

#endif
