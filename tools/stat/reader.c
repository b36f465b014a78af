// SPDX-License-Identifier: LGPL-2.1-or-later
/* What the readers of each kind of event share. */
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

#include "reader.h"

bool is_like(const char *text, const char *glob)
{
	const char *list = strstr(glob, "@("), *end;
	char plain[64];

	if (!list)
		return !fnmatch(glob, text, 0);
	end = strchr(list, ')');
	for (const char *at = list + 2; at < end; at += strcspn(at, "|)") + 1) {
		snprintf(plain, sizeof(plain), "%.*s%.*s%s", (int)(list - glob), glob,
			 (int)strcspn(at, "|)"), at, end + 1);
		if (!fnmatch(plain, text, 0))
			return true;
	}
	return false;
}

struct stat_event *append_event(struct plan *plan, const struct stat_event *event)
{
	plan->events = must(reallocarray(plan->events, plan->nr_events + 1, sizeof(*event)));
	plan->events[plan->nr_events] = *event;
	return &plan->events[plan->nr_events++];
}

void add_unsupported(const struct reader *reader, const struct stat_event *event, const char *cause)
{
	char *message = format_text("cannot count '%s': %s", event->name, cause);

	if (reader->options->strict)
		die("%s", message);
	plan_leave_out(append_event(reader->plan, event), NOT_SUPPORTED, message);
	free(message);
}

void take_own_name(struct stat_event *event, struct event_text *text)
{
	char *name = event_text_take_term(text, "name");

	if (name && !*name)
		die("the name in '%s' is empty", text->typed);
	if (name)
		event->name = name;
}
