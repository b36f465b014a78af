/* SPDX-License-Identifier: GPL-2.0 */
/* Comparing what was read with the model. Each function fails the walk unless they agree. */
#ifndef ORACLE_COMPARE_H
#define ORACLE_COMPARE_H

#include <sys/resource.h>

#include "model.h"

/* One value as it was read. */
struct reading {
	const char *how;
	struct set *set;
	unsigned int event;
	int row; /* its id, or -1 */
	uint64_t count;
	uint32_t marks;
};

/* What PERFCTR_READ_ROWS was given, and gave. */
struct table {
	struct perfctr_rows request;
	struct perfctr_row row[MOST_UNITS];
	struct perfctr_value value[];
};

static inline const struct event *event_of(const struct reading *reading)
{
	return reading->set->request.event[reading->event];
}

void compare_snapshot(const char *how, struct set *set, const struct perfctr_snapshot *snapshot);
void compare_table(struct set *set, const struct table *table);
void compare_usage(struct actor *actor, const struct rusage *usage);

/* At the end: most comparisons must have been strict ones. Returns a line that sums them up. */
char *compare_strictness(void);

/* From compare_values.c, for compare_rows.c */

void reject_reading(const struct reading *reading, const char *why) __attribute__((noreturn));
bool has_missed_turns(const struct reading *reading);

/* Returns the count in occurrences. */
uint64_t compare_value(const struct reading *reading, const struct expected *expected);
void compare_total(const struct reading *reading);
void compare_time(const struct reading *reading, const struct expected *expected);
void compare_epoch(const char *how, struct set *set, uint32_t epoch);

#endif
