// SPDX-License-Identifier: LGPL-2.1-or-later
/* The metrics that a CPU type has: imported ones, and those built in. */
#include <stdlib.h>
#include <string.h>

#include "catalog.h"
#include "cores.h"

#define TMA_PREFIX "tma_"

/* clang-format off */
#define BUILT_IN(name, group, formula, scale, description) \
	{ name, group, formula, scale, description, "built in", EVERY_CORE }
#define MISS_RATE(name, misses, all, description) \
	BUILT_IN(name "_miss_rate", "MissRates", misses " / " all, "100%", "The share of " description)
#define MPKI(name, misses, description) \
	BUILT_IN(name "_mpki", "MPKI", "1000 * " misses " / instructions", "", \
		 description " per thousand instructions")
/* clang-format on */

static const struct perfctr_metric built_in[] = {
	BUILT_IN("IPC", "Basic", "instructions / cycles", "", "Instructions per cycle"),
	BUILT_IN("CPI", "Basic", "cycles / instructions", "", "Cycles per instruction"),
	MISS_RATE("branch", "branch\\-misses", "branches", "branches that were mispredicted"),
	MISS_RATE("cache", "cache\\-misses", "cache\\-references", "cache references that missed"),
	MISS_RATE("l1d", "L1\\-dcache\\-load\\-misses", "L1\\-dcache\\-loads",
		  "loads that missed the L1 data cache"),
	MISS_RATE("l1i", "L1\\-icache\\-load\\-misses", "L1\\-icache\\-loads",
		  "fetches that missed the L1 instruction cache"),
	MISS_RATE("llc", "LLC\\-load\\-misses", "LLC\\-loads",
		  "loads from the last-level cache that missed it"),
	MISS_RATE("dtlb", "dTLB\\-load\\-misses", "dTLB\\-loads",
		  "dTLB-loads that needed a page walk"),
	MISS_RATE("itlb", "iTLB\\-load\\-misses", "iTLB\\-loads",
		  "iTLB-loads that needed a page walk"),
	MPKI("branch", "branch\\-misses", "Mispredicted branches"),
	MPKI("cache", "cache\\-misses", "Cache misses"),
	MPKI("l1d", "L1\\-dcache\\-load\\-misses", "Loads that missed the L1 data cache"),
	MPKI("l1i", "L1\\-icache\\-load\\-misses", "Misses of the L1 instruction cache"),
	MPKI("llc", "LLC\\-load\\-misses", "Loads that missed the last-level cache"),
	MPKI("dtlb", "dTLB\\-load\\-misses", "Page walks for data"),
	MPKI("itlb", "iTLB\\-load\\-misses", "Page walks for instructions"),
};

static int add_metric(const struct perfctr_metric *metric, void *context)
{
	struct catalog *catalog = context;

	catalog->metrics = must(reallocarray(catalog->metrics, catalog->nr + 1, sizeof(*metric)));
	catalog->metrics[catalog->nr++] = *metric;
	return 0;
}

/* An imported metric takes the place of a built-in one of its name, but joins that one's group. */
void catalog_load(struct catalog *catalog, const char *cpu_type)
{
	struct perfctr_error error;

	*catalog = (struct catalog){ .cpu_type = cpu_type, .hybrid = is_hybrid(cpu_type) };
	if (perfctr_list_metrics(cpu_type, add_metric, catalog, &error))
		die("%s", error.message);
	catalog->has_imports = catalog->nr;
	for (size_t i = 0; i < ARRAY_SIZE(built_in); i++)
		if (!catalog_find(catalog, built_in[i].name, PERFCTR_CORE_MAIN))
			add_metric(&built_in[i], catalog);
}

void catalog_free(struct catalog *catalog)
{
	free(catalog->metrics);
}

const struct perfctr_metric *catalog_find(const struct catalog *catalog, const char *name,
					  unsigned int core)
{
	for (unsigned int i = 0; i < catalog->nr; i++) {
		const struct perfctr_metric *metric = &catalog->metrics[i];

		if ((metric->core == core || metric->core == EVERY_CORE) &&
		    !strcasecmp(metric->name, name))
			return metric;
	}
	return NULL;
}

static const char *without_prefix(const char *name)
{
	return strncasecmp(name, TMA_PREFIX, strlen(TMA_PREFIX)) ? name : name + strlen(TMA_PREFIX);
}

bool metric_is_named(const struct perfctr_metric *metric, const char *name)
{
	return !strcasecmp(without_prefix(metric->name), without_prefix(name));
}

static bool list_has(const char *groups, const char *group)
{
	while (*groups) {
		size_t length = strcspn(groups, ";");

		if (length == strlen(group) && !strncasecmp(groups, group, length))
			return true;
		groups += length + !!groups[length];
	}
	return false;
}

bool metric_is_in_group(const struct perfctr_metric *metric, const char *group)
{
	for (size_t i = 0; i < ARRAY_SIZE(built_in); i++)
		if (!strcasecmp(metric->name, built_in[i].name) &&
		    list_has(built_in[i].groups, group))
			return true;
	return list_has(metric->groups, group);
}
