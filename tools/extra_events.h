/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* perf's tool and software events that the module doesn't count, and `perfctr stat` adds. */
#ifndef EXTRA_EVENTS_H
#define EXTRA_EVENTS_H

enum extra_kind {
	EXTRA_DURATION,
	EXTRA_USER_TIME,
	EXTRA_SYSTEM_TIME,
	EXTRA_CONSTANT,	       /* a fact about the machine, as in a metric's formula */
	EXTRA_NEVER,	       /* Linux never raises it on x86 */
	EXTRA_CGROUP_SWITCHES, /* perf_event counts it */
};

struct extra_event {
	const char *name;
	enum extra_kind kind;
	const char *description;
};

/* The last has no name. */
extern const struct extra_event extra_events[];

/* Takes any letter case. NULL if there is no such event. */
const struct extra_event *find_extra_event(const char *name);

#endif
