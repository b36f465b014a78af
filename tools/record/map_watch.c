// SPDX-License-Identifier: LGPL-2.1-or-later
/* Wakes the recorder as soon as the target maps code. */
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "map_watch.h"

struct map_watch {
	int epoll;
	unsigned int nr;
	struct watched {
		struct perfctr *set;
		struct perfctr_reader *reader;
	} watched[];
};

static bool open_watch_set(struct map_watch *watch, const struct target *target,
			   enum perfctr_target kind, pid_t pid)
{
	const struct perfctr_options options = {
		.size = sizeof(options),
		.target = kind,
		.pid = pid,
		.flags = kind == PERFCTR_TARGET_CPUS || target->no_inherit ? 0 :
									     PERFCTR_SET_INHERIT,
		.records = PERFCTR_RECORD_CODE_MAPS,
		.watermark = 1,
	};
	struct perfctr *set = perfctr_open("task-clock:u", &options, NULL);

	if (set)
		watch->watched[watch->nr++].set = set;
	return set;
}

struct map_watch *map_watch_new(const struct target *target)
{
	struct map_watch *watch =
		must(calloc(1, sizeof(*watch) + (target->nr_ids ?: 1) * sizeof(watch->watched[0])));

	watch->epoll = epoll_create1(EPOLL_CLOEXEC);
	if (target->kind == PERFCTR_TARGET_SELF && !target->no_inherit)
		open_watch_set(watch, target, PERFCTR_TARGET_SELF, 0);
	return watch;
}

void map_watch_start(struct map_watch *watch, struct run *run)
{
	const struct target *target = run->target;

	if (target->kind == PERFCTR_TARGET_SELF && target->no_inherit)
		open_watch_set(watch, target, PERFCTR_TARGET_THREAD, run->workload.pid);
	if (target->kind == PERFCTR_TARGET_CPUS)
		open_watch_set(watch, target, PERFCTR_TARGET_CPUS, 0);
	for (unsigned int i = 0; i < target->nr_ids; i++)
		open_watch_set(watch, target, target->kind, target->ids[i]);

	for (struct watched *each = watch->watched; each < watch->watched + watch->nr; each++) {
		/* Edge-triggered, since a set whose tasks have exited stays ready for ever. */
		struct epoll_event event = { EPOLLIN | EPOLLET, { .ptr = each } };

		each->reader = perfctr_reader_open(each->set, 1, NULL);
		if (each->reader)
			epoll_ctl(watch->epoll, EPOLL_CTL_ADD, perfctr_fd(each->set), &event);
	}
	run_watch(run, watch->epoll);
}

bool map_watch_clear(struct map_watch *watch)
{
	const struct perf_event_header *record;
	struct epoll_event events[16];
	int nr = epoll_wait(watch->epoll, events, ARRAY_SIZE(events), 0);

	/* The records are thrown away: the sampling sets have the same ones. */
	for (int i = 0; i < nr; i++) {
		const struct watched *watched = events[i].data.ptr;

		while (perfctr_reader_next(watched->reader, &record))
			continue;
	}
	return nr > 0;
}

void map_watch_free(struct map_watch *watch)
{
	for (unsigned int i = 0; i < watch->nr; i++) {
		perfctr_reader_close(watch->watched[i].reader);
		perfctr_close(watch->watched[i].set);
	}
	close(watch->epoll);
	free(watch);
}
