/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What list.c, the command line of `perfctr list`, asks of list_events.c. */
#ifndef LIST_H
#define LIST_H

#include <json.h>

#include "pattern.h"

struct list_options {
	const char *cpu_type; /* NULL is this machine */
	const char *unit;     /* the only PMU to show, or NULL */
	bool no_descriptions;
};

/*
 * Shows the events that match `pattern`, or with NULL all. A search shows the metrics that match
 * too. It adds to the object `root`, or prints text if that is NULL.
 */
void list_events(const struct list_options *options, const struct pattern *pattern,
		 struct json_object *root);

#endif
