/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Turns the text of one event into events of the plan. events.c prepares a struct stat_event with
 * what all kinds share, and offers it to the reader of each kind.
 */
#ifndef STAT_READER_H
#define STAT_READER_H

#include "event_text.h"
#include "stat.h"

struct reader {
	struct plan *plan;
	const struct stat_options *options;
	enum origin origin;
};

/* reader.c */

/* The glob may hold one list of alternatives, as in "@(a|b)". */
bool is_like(const char *text, const char *glob);

struct stat_event *append_event(struct plan *plan, const struct stat_event *event);

/* Adds an event that this machine lacks, or with --strict exits. */
void add_unsupported(const struct reader *reader, const struct stat_event *event,
		     const char *cause);

/* Takes the term name=, if there is one, for the name to show. */
void take_own_name(struct stat_event *event, struct event_text *text);

/* read_pmu.c. Those that return bool give false if the event is of another kind. */

/* PMU/TERMS/. */
bool add_pmu_event(const struct reader *reader, struct stat_event *event, struct event_text *text);

/* The name of a PMU's event without the PMU, or a vendor's name that an installed perf knows. */
bool add_bare_pmu_event(const struct reader *reader, struct stat_event *event,
			const struct event_text *text);

/* An event whose pmu_events are filled in. */
void add_perf_event(const struct reader *reader, struct stat_event *event,
		    const struct event_text *text);

/* read_core.c */

/* Returns 0, or the parser's errno with its message. `changed` says that terms were taken out. */
int add_core_event(const struct reader *reader, struct stat_event *event, struct event_text *text,
		   bool changed, struct perfctr_error *error);

/* A name that the kernel gives to an event of the core, such as slots or tx-start. */
bool add_core_alias(const struct reader *reader, struct stat_event *event, struct event_text *text);

#endif
