/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An installed perf knows the vendor's names for this machine, and can stand in for an import. */
#ifndef ASK_PERF_H
#define ASK_PERF_H

#include "tool.h"

/* For perfctr_set_name_source(). The first call runs perf. */
perfctr_name_source ask_perf;

/* The same for an event outside the core: gives its kind of PMU and its terms. */
bool ask_perf_for_uncore(const char *name, const char **pmu, const char **terms);

#endif
