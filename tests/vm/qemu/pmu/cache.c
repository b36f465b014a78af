// SPDX-License-Identifier: GPL-2.0
/*
 * Three caches and a TLB per CPU, which give precise samples a latency and a source. They go by
 * virtual address, do not prefetch, and see only the modes that PEBS or IBS is sampling.
 */
#include "qemu/osdep.h"
#include "qemu/units.h"
#include "cpu.h"
#include "pmu.h"

enum {
	WAYS = 8,
	LINE = 64,
	TLB_ENTRIES = 512,
	TLB_PAGE = 4096
};

static const struct {
	size_t size;
	unsigned int latency;
} levels[] = {
	[PMU_L1] = { 32 * KiB, 5 },
	[PMU_L2] = { 256 * KiB, 14 },
	[PMU_L3] = { 2 * MiB, 42 },
	[PMU_RAM] = { 0, 200 },
};

struct pmu_cache {
	uint64_t *lines[PMU_RAM];
	uint64_t pages[TLB_ENTRIES];
};

struct pmu_cache *pmu_cache_new(void)
{
	struct pmu_cache *cache = g_new0(struct pmu_cache, 1);

	for (int level = PMU_L1; level < PMU_RAM; level++)
		cache->lines[level] = g_new0(uint64_t, levels[level].size / LINE);
	return cache;
}

/* Returns whether @tag was there. Each set is kept in order of use, the latest first. */
static bool touch(uint64_t *tags, size_t entries, uint64_t tag)
{
	uint64_t *set = &tags[tag % (entries / WAYS) * WAYS];
	int way = 0;
	bool hit;

	while (way < WAYS - 1 && set[way] != tag)
		way++;
	hit = set[way] == tag;
	memmove(set + 1, set, way * sizeof(*set));
	set[0] = tag;
	return hit;
}

struct pmu_access pmu_cache_access(struct pmu_cache *cache, uint64_t address)
{
	enum pmu_level level = PMU_L1;

	while (level < PMU_RAM &&
	       !touch(cache->lines[level], levels[level].size / LINE, address / LINE))
		level++;
	return (struct pmu_access){
		.address = address,
		.level = level,
		.latency = levels[level].latency,
		.tlb_miss = !touch(cache->pages, TLB_ENTRIES, address / TLB_PAGE),
	};
}
