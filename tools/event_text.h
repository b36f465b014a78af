/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Takes perf's lists of events apart, since `perfctr stat` counts more kinds of event than the
 * library does and follows more modifiers. The library still parses each event of the core.
 */
#ifndef STAT_EVENT_TEXT_H
#define STAT_EVENT_TEXT_H

#include "tool.h"

#define MODE_LETTERS "ukhUK"
#define LIBRARY_LETTERS MODE_LETTERS "pP"
#define ALL_LETTERS LIBRARY_LETTERS "GHISDWebRX"

/* NAME, NAME:LETTERS or HEAD/TERMS/LETTERS. */
struct event_text {
	char *typed;
	char *head;
	char *terms;	     /* NULL if there are no slashes */
	char *letters;	     /* its own modifiers; empty if there are none */
	char *group_letters; /* the same, of its group */
	bool grouped;	     /* with the event before it */
};

/* Calls `take` for each event of the list, and returns their number. Exits on wrong syntax. */
unsigned int event_list_walk(const char *list, void (*take)(struct event_text *text, void *context),
			     void *context);

/* Removes a term. Returns its value, or "1" if it has none, for the caller to free; or NULL. */
char *event_text_take_term(struct event_text *text, const char *key);

/* Whether the event or its group has one of these modifiers. */
bool event_text_has(const struct event_text *text, const char *letters);

/* The event as the library takes it, with those of its modifiers that are in `kept`. */
char *event_text_join(const struct event_text *text, const char *kept);

#endif
