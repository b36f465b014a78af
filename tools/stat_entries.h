/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* For `perfctr list`: this machine's events that `perfctr stat` counts without the library. */
#ifndef STAT_ENTRIES_H
#define STAT_ENTRIES_H

#include "tool.h"

/* The types of their entries, beside those of enum perfctr_event_type. */
#define TYPE_EXTRA_SOFTWARE ((enum perfctr_event_type)120)
#define TYPE_TOOL ((enum perfctr_event_type)121)
#define TYPE_OTHER_PMU ((enum perfctr_event_type)122)

/* Visits them as perfctr_list() does. `unit` chooses a PMU, "software" or "tool"; NULL is all. */
void list_stat_entries(const char *unit,
		       int (*visit)(const struct perfctr_entry *entry, void *context),
		       void *context);

#endif
