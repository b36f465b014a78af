// SPDX-License-Identifier: LGPL-2.1-or-later
/* The rings of all of a run's sets, which share one limit on locked memory. */
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "rings.h"

#define MAX_SHARE_OF_RAM 32    /* default rings take at most 1/32 of the machine's memory */
#define ROOM_BESIDE_STACK 4096 /* more than a sample's other fields take */

unsigned int rings_least_pages(const struct plan *plan)
{
	unsigned int pages = 1;

	for (unsigned int i = 0; i < plan->nr_parts; i++)
		while (pages * getpagesize() <
		       plan->parts[i].options.stack_size + ROOM_BESIDE_STACK)
			pages *= 2;
	return pages;
}

unsigned int rings_default_pages(const struct target *target, const struct plan *plan,
				 const struct perfctr_info *info)
{
	uint64_t room = sysconf(_SC_PHYS_PAGES) / MAX_SHARE_OF_RAM;
	uint64_t nr_rings = (uint64_t)(target->nr_ids ?: 1) * plan->nr_parts;
	unsigned int pages = rings_usual_pages(plan);
	uint64_t allowance = 0;
	struct rlimit limit;

	if (nr_rings < 2)
		return 0;
	/* A thread that passes its set on to no other has one ring. Any other has one for each CPU. */
	if (target->kind != PERFCTR_TARGET_THREAD || !target->no_inherit)
		nr_rings *= info->cpus_available;
	if (plan->sample_types & PERFCTR_SAMPLE_STACK_USER)
		allowance = PERFCTR_STACK_RING_ALLOWANCE * info->cpus_online;
	/* Half of the limit stays free for the user's next recording. Root is not bound by it. */
	if (geteuid() && !getrlimit(RLIMIT_MEMLOCK, &limit))
		room = MIN(room, limit.rlim_cur / getpagesize() / 2 + allowance);
	while (pages > rings_least_pages(plan) && (pages + 1) * nr_rings > room)
		pages /= 2;
	return pages;
}

struct perfctr_reader **rings_open(const struct run *run, unsigned int pages,
				   struct perfctr_error *error)
{
	struct perfctr_reader **readers = must(calloc(run->nr_sets + 1, sizeof(*readers)));

	for (unsigned int i = 0; i < run->nr_sets; i++) {
		readers[i] = perfctr_reader_open(run->sets[i], pages, error);
		if (!readers[i]) {
			rings_close(readers);
			return NULL;
		}
	}
	return readers;
}

void rings_close(struct perfctr_reader **readers)
{
	for (unsigned int i = 0; readers[i]; i++)
		perfctr_reader_close(readers[i]);
	free(readers);
}
