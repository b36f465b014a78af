/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* CPU types and their tables, by name or by this machine's CPUID. */
#ifndef PERFCTR_NAMES_CPU_TYPE_H
#define PERFCTR_NAMES_CPU_TYPE_H

#include "catalog.h"
#include "perfctr.h"

#define for_each_core(core, mask)                                          \
	for (unsigned int core = 0; core < PERFCTR_MAX_CORE_TYPES; core++) \
		if ((mask) >> core & 1)

/* The type of this name, or this machine's for NULL. An unknown name gives NULL and an error. */
const struct cpu_type *pfc_cpu_type(const char *name, struct perfctr_error *error);

/* This machine's model, 0 to 255, and its stepping, 0 to 15. */
void pfc_cpu_model(unsigned int *model, unsigned int *stepping);

/* A bit for each core type that the CPU has, so 1 unless it is a hybrid. */
__u32 pfc_cpu_cores(const struct cpu_type *type);

/* perf's name for the PMU of a hybrid's core type, such as "cpu_atom". */
const char *pfc_core_pmu_name(enum perfctr_core_type core);

/*
 * Replaces the code of a generic, cache, memory or top-down event with its raw code. Returns false
 * if the table lacks the event.
 */
bool pfc_table_encode(const struct event_table *table, __u32 type, struct perfctr_code *code);

#endif
