// SPDX-License-Identifier: LGPL-2.1-or-later
/* The records that give each cgroup's id its name. */
#include <sys/param.h>

#include "cgroup_names.h"
#include "cgroups.h"

struct wanted_ids {
	const struct record_sink *sink;
	uint64_t above, up_to;
};

static void send_if_wanted(const struct cgroup_entry *entry, void *context)
{
	const struct wanted_ids *wanted = context;
	const struct {
		struct perf_event_header header;
		uint64_t id;
	} fields = { .header.type = PERF_RECORD_CGROUP, .id = cgroup_id(entry->path) };

	if (fields.id > wanted->above && fields.id <= wanted->up_to)
		send_named_record(wanted->sink, &fields, sizeof(fields), entry->name, 0);
}

/* A walk may miss a cgroup that is made meanwhile, but none that is older than a known one. */
void describe_cgroups_up_to(const struct record_sink *sink, uint64_t *named, uint64_t id)
{
	if (id <= *named)
		return;
	cgroup_walk(CGROUP_ANY_DEPTH, send_if_wanted, &(struct wanted_ids){ sink, *named, id });
	*named = id;
}

static void note_highest(const struct cgroup_entry *entry, void *context)
{
	uint64_t *highest = context, id = cgroup_id(entry->path);

	*highest = MAX(*highest, id);
}

void describe_all_cgroups(const struct record_sink *sink, uint64_t *named)
{
	uint64_t highest = 0;

	cgroup_walk(CGROUP_ANY_DEPTH, note_highest, &highest);
	*named = 0;
	describe_cgroups_up_to(sink, named, highest);
}
