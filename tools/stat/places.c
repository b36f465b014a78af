// SPDX-License-Identifier: LGPL-2.1-or-later
/* The core, cluster, cache, die, socket or node that a CPU belongs to, with perf's labels. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "stat.h"

#define CPU_FOLDER "devices/system/cpu/cpu%d"

/* A place's id holds these three numbers, so that ids sort as perf's lines do. */
#define PLACE(socket, die, part) (((socket)&0x7f) << 24 | ((die)&0xff) << 16 | ((part)&0xffff))
#define SOCKET_OF(place) ((place) >> 24)
#define DIE_OF(place) ((place) >> 16 & 0xff)
#define PART_OF(place) ((place)&0xffff)

static unsigned int found_cache_level;

static int topology_id(int cpu, const char *name)
{
	return sysfs_number(CPU_FOLDER "/topology/%s", cpu, name);
}

static int find_node(int cpu)
{
	struct word_list links = sysfs_names(CPU_FOLDER, cpu);
	int node = 0;

	for (unsigned int i = 0; i < links.nr; i++)
		if (sscanf(links.word[i], "node%d", &node) == 1)
			break;
	word_list_free(&links);
	return node;
}

/* A cache with no id is known by its first CPU. Level 0 stands for the last. */
static int find_cache(int cpu, unsigned int wanted)
{
	int chosen = -1;
	long level, id;

	for (int i = 0; (level = sysfs_number(CPU_FOLDER "/cache/index%d/level", cpu, i)) > 0;
	     i++) {
		if (!wanted || (level == (long)wanted && chosen < 0)) {
			chosen = i;
			found_cache_level = level;
		}
	}
	if (chosen < 0)
		die("--per-cache: sysfs shows no such cache for CPU %d", cpu);
	id = sysfs_number(CPU_FOLDER "/cache/index%d/id", cpu, chosen);
	return id >= 0 ? id :
			 sysfs_number(CPU_FOLDER "/cache/index%d/shared_cpu_list", cpu, chosen);
}

static int find_place(int cpu, enum grouping grouping, unsigned int cache_level)
{
	int socket = topology_id(cpu, "physical_package_id"), die;

	if (socket < 0)
		return SUM_ROW;
	die = topology_id(cpu, "die_id");
	die = MAX(die, 0);
	switch (grouping) {
	case BY_NODE:
		return find_node(cpu);
	case BY_SOCKET:
		return PLACE(socket, 0, 0);
	case BY_DIE:
		return PLACE(socket, die, 0);
	case BY_CLUSTER:
		return PLACE(socket, die, topology_id(cpu, "cluster_id"));
	case BY_CACHE:
		return PLACE(socket, die, find_cache(cpu, cache_level));
	default:
		return PLACE(socket, die, topology_id(cpu, "core_id"));
	}
}

/* sysfs forgets where an offline CPU is, so each answer is kept. */
static struct {
	bool known;
	int place;
} places[MAX_CPUS];

static int places_end; /* above the highest CPU that is known */

int place_of_cpu(int cpu, const struct stat_options *options)
{
	if (!places[cpu].known)
		places[cpu].place = find_place(cpu, options->grouping, options->cache_level);
	places[cpu].known = true;
	places_end = MAX(places_end, cpu + 1);
	return places[cpu].place;
}

void places_prepare(const struct stat_options *options)
{
	struct cpu_mask online;

	cpu_mask_online(&online, options->target.cpus);
	for_each_cpu(cpu, &online)
		place_of_cpu(cpu, options);
}

bool cpu_is_in_place(int cpu, int place)
{
	return places[cpu].known && places[cpu].place == place;
}

unsigned int cpus_in_place(int place)
{
	unsigned int count = 0;

	for (int cpu = 0; cpu < places_end; cpu++)
		count += cpu_is_in_place(cpu, place);
	return count;
}

char *place_label(int place, enum grouping grouping)
{
	int socket = SOCKET_OF(place), die = DIE_OF(place), part = PART_OF(place);

	if (place == SUM_ROW)
		return must(strdup("offline"));
	switch (grouping) {
	case BY_NODE:
		return format_text("N%d", place);
	case BY_SOCKET:
		return format_text("S%d", socket);
	case BY_DIE:
		return format_text("S%d-D%d", socket, die);
	case BY_CLUSTER:
		return format_text("S%d-D%d-CLS%d", socket, die, part);
	case BY_CACHE:
		return format_text("S%d-D%d-L%u-ID%d", socket, die, found_cache_level, part);
	default:
		return format_text("S%d-D%d-C%d", socket, die, part);
	}
}

const char *grouping_name(enum grouping grouping)
{
	static const char *const names[] = {
		[BY_NOTHING] = "",	[BY_CPU] = "cpu",
		[BY_THREAD] = "thread", [BY_CORE_TYPE] = "core-type",
		[BY_CORE] = "core",	[BY_CLUSTER] = "cluster",
		[BY_CACHE] = "cache",	[BY_DIE] = "die",
		[BY_SOCKET] = "socket", [BY_NODE] = "node",
	};

	return names[grouping];
}
