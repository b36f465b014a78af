/* SPDX-License-Identifier: GPL-2.0 OR LGPL-2.1-or-later */
/*
 * What the library needs besides events.h, to read the tables of any CPU without the module. To list
 * a table, take its typical PMU or the real one's figures. events_resolve() then gives each event's
 * encoding and counters, and event_table_vendor_name() its name.
 */
#ifndef PERFCTR_CATALOG_H
#define PERFCTR_CATALOG_H

#include "events.h"
#include "netburst.h"

/* Both return NULL for what doesn't exist. Names are in lower case, and matched exactly. */
const struct cpu_type *cpu_type_at(unsigned int index);
const struct cpu_type *cpu_type_named(const char *name);

/* The table whose entries this one includes and overrides, or NULL. */
const struct event_table *event_table_parent(const struct event_table *table);

/* The PMU that the table's models usually have, with SMT off. The generic table's has no slots. */
void event_table_typical_pmu(const struct event_table *table, struct core_pmu *pmu);

/*
 * The vendor's name for a generic, cache, memory or top-down event, or NULL if the model lacks it.
 * Unit masks and offcore bits follow the event's name, each after a dot. An encoding that the vendor
 * has no name for is given in libpfm4's notation, with the unit mask as a number.
 */
const char *event_table_vendor_name(const struct event_table *table, __u32 type, __u64 config);

/* The bits that a raw select word may have. */
__u64 events_select_mask(const struct core_pmu *pmu);

/*
 * How top-down level 1 follows from the PERFCTR_TOPDOWN_* events. Where a formula has cycles,
 * slots = width * cycles. If the model lacks an event that its formula names, the event counts as 0;
 * but a missing SLOTS_ISSUED counts as SLOTS_RETIRED.
 */
enum topdown_formula {
	/*
	 * retiring = SLOTS_RETIRED / slots
	 * front end = fetch_scale * FETCH_BUBBLES / slots
	 * speculation = (SLOTS_ISSUED - SLOTS_RETIRED + recovery_scale * RECOVERY_BUBBLES) / slots
	 * back end = the rest
	 *
	 * Only AnyThread could tell which slots went to an SMT sibling, and it is never allowed. So
	 * this holds while the sibling is idle; a busy one's slots show up as back end.
	 */
	TOPDOWN_BUBBLES,
	/*
	 * SLOTS_RETIRED, FETCH_BUBBLES, BAD_SPECULATION and BACKEND_BOUND, each over the sum of the
	 * four. They count the thread's own slots, so this holds with SMT too.
	 */
	TOPDOWN_SHARES,
	/* The same, with SLOTS_ISSUED - SLOTS_RETIRED in place of BAD_SPECULATION. */
	TOPDOWN_DISPATCH,
};

struct topdown_model {
	enum topdown_formula formula;
	__u8 width; /* slots per cycle; this and the scales are for TOPDOWN_BUBBLES */
	__u8 fetch_scale;
	__u8 recovery_scale;
};

/* NULL if the model's general counters don't offer level 1. */
const struct topdown_model *event_table_topdown(const struct event_table *table);

#endif
