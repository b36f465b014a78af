/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The feature sections that come from sysfs. Each is left empty if the machine has no such thing. */
#ifndef TOPOLOGY_H
#define TOPOLOGY_H

#include <stdio.h>

/* `nr_cpus` is what FEATURE_NRCPUS gives as available. */
void put_cpu_topology(FILE *out, unsigned int nr_cpus);
void put_numa_topology(FILE *out);
void put_memory_topology(FILE *out);
void put_caches(FILE *out);
void put_pmu_mappings(FILE *out);
void put_hybrid_topology(FILE *out);

#endif
