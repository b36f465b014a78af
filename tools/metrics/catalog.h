/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The metrics that a CPU type has: imported ones, and those built in. */
#ifndef METRICS_CATALOG_H
#define METRICS_CATALOG_H

#include "tool.h"

/* In place of a core type: the metric counts on all of them together. */
#define EVERY_CORE PERFCTR_MAX_CORE_TYPES

struct catalog {
	const char *cpu_type;
	bool hybrid, has_imports;
	struct perfctr_metric *metrics;
	unsigned int nr;
};

/* Exits if a table is damaged. */
void catalog_load(struct catalog *catalog, const char *cpu_type);
void catalog_free(struct catalog *catalog);

/* The metric that a formula for this core type means by `name`, or NULL. */
const struct perfctr_metric *catalog_find(const struct catalog *catalog, const char *name,
					  unsigned int core);

/* Both ignore letter case. A name may have or lack "tma_", in which the vendors' lists differ. */
bool metric_is_named(const struct perfctr_metric *metric, const char *name);
bool metric_is_in_group(const struct perfctr_metric *metric, const char *group);

#endif
