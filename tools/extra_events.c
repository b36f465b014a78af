// SPDX-License-Identifier: LGPL-2.1-or-later
/* The names of the events that `perfctr stat` adds to the library's. */
#include <stddef.h>
#include <strings.h>

#include "extra_events.h"

const struct extra_event extra_events[] = {
	{ "duration_time", EXTRA_DURATION, "Nanoseconds elapsed" },
	{ "user_time", EXTRA_USER_TIME, "Nanoseconds that the target ran in user mode" },
	{ "system_time", EXTRA_SYSTEM_TIME, "Nanoseconds that the target ran in the kernel" },
	{ "cgroup-switches", EXTRA_CGROUP_SWITCHES, "Context switches to another cgroup" },
	{ "alignment-faults", EXTRA_NEVER, "Always 0 on x86" },
	{ "emulation-faults", EXTRA_NEVER, "Always 0 on x86" },
	{ "dummy", EXTRA_NEVER, "A placeholder, which counts nothing" },
	{ "bpf-output", EXTRA_NEVER, "A channel for BPF programs, which counts nothing" },
	{ "has_pmem", EXTRA_CONSTANT, "1 if the machine has persistent memory" },
	{ "num_cores", EXTRA_CONSTANT, "The number of cores" },
	{ "num_cpus", EXTRA_CONSTANT, "The number of CPUs" },
	{ "num_cpus_online", EXTRA_CONSTANT, "The number of online CPUs" },
	{ "num_dies", EXTRA_CONSTANT, "The number of dies" },
	{ "num_packages", EXTRA_CONSTANT, "The number of sockets" },
	{ "smt_on", EXTRA_CONSTANT, "1 if the cores run more than one thread" },
	{ "system_tsc_freq", EXTRA_CONSTANT, "Time-stamp counter ticks a second" },
	{},
};

const struct extra_event *find_extra_event(const char *name)
{
	for (const struct extra_event *event = extra_events; event->name; event++)
		if (!strcasecmp(event->name, name))
			return event;
	return NULL;
}
