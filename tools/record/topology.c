// SPDX-License-Identifier: LGPL-2.1-or-later
/* The feature sections that come from sysfs. */
#include <inttypes.h>
#include <sys/param.h>

#include "encode.h"
#include "pmus.h"
#include "text.h"
#include "topology.h"

#define CPU_FOLDER "devices/system/cpu/cpu%d/"
#define CACHE_FOLDER CPU_FOLDER "cache/index%u/"
#define NODE_FOLDER "devices/system/node"

/* Entries that are written after their number, which is known only at the end. */
struct entries {
	struct blob blob;
	FILE *out;
	unsigned int nr;
};

static void entries_open(struct entries *entries)
{
	entries->out = blob_open(&entries->blob);
	entries->nr = 0;
}

static void entries_move(struct entries *entries, FILE *out)
{
	blob_close(entries->out);
	fwrite(entries->blob.bytes, 1, entries->blob.size, out);
	free(entries->blob.bytes);
}

/* Takes over a text from sysfs_text(). */
static void put_text(FILE *out, char *text)
{
	put_string(out, text ?: "");
	free(text);
}

/* Each list of CPUs is written once, for the first CPU in it. */
static bool starts_with_cpu(const char *list, int cpu)
{
	return list && *list && atoi(list) == cpu;
}

static void put_cpu_lists(FILE *out, int nr_cpus, const char *file)
{
	struct entries lists;

	entries_open(&lists);
	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		char *list = sysfs_text(CPU_FOLDER "topology/%s", cpu, file);

		if (starts_with_cpu(list, cpu)) {
			put_string(lists.out, list);
			lists.nr++;
		}
		free(list);
	}
	put_u32(out, lists.nr);
	entries_move(&lists, out);
}

/* As in perf, an offline CPU has the id -1. */
void put_cpu_topology(FILE *out, unsigned int nr_cpus)
{
	put_cpu_lists(out, nr_cpus, "package_cpus_list");
	put_cpu_lists(out, nr_cpus, "core_cpus_list");
	for (int cpu = 0; cpu < (int)nr_cpus; cpu++) {
		put_u32(out, sysfs_number(CPU_FOLDER "topology/core_id", cpu));
		put_u32(out, sysfs_number(CPU_FOLDER "topology/physical_package_id", cpu));
	}
	put_cpu_lists(out, nr_cpus, "die_cpus_list");
	for (int cpu = 0; cpu < (int)nr_cpus; cpu++)
		put_u32(out, sysfs_number(CPU_FOLDER "topology/die_id", cpu));
}

/* Nodes are listed as CPUs are. Returns their number. */
static unsigned int find_nodes(struct cpu_mask *nodes)
{
	char *online = sysfs_text(NODE_FOLDER "/online");
	unsigned int nr = 0;

	if (cpu_mask_parse(nodes, online ?: ""))
		for_each_cpu(node, nodes)
			nr++;
	free(online);
	return nr;
}

/* The total and the free memory, in KiB. They are the first two lines. */
static void put_node_memory(FILE *out, int node)
{
	char *path = format_text("%s/" NODE_FOLDER "/node%d/meminfo",
				 secure_getenv("SYSFS_PATH") ?: "/sys", node);
	FILE *in = fopen(path, "re");
	uint64_t total = 0, unused = 0;

	if (in && fscanf(in, " Node %*d MemTotal: %" SCNu64 " kB Node %*d MemFree: %" SCNu64,
			 &total, &unused) != 2)
		total = 0;
	put_u64(out, total);
	put_u64(out, unused);
	if (in)
		fclose(in);
	free(path);
}

void put_numa_topology(FILE *out)
{
	struct cpu_mask nodes;
	unsigned int nr = find_nodes(&nodes);

	if (!nr)
		return;
	put_u32(out, nr);
	for_each_cpu(node, &nodes) {
		put_u32(out, node);
		put_node_memory(out, node);
		put_text(out, sysfs_text(NODE_FOLDER "/node%d/cpulist", node));
	}
}

/* A bitmap of the blocks of physical memory that the node has. */
static void put_node_blocks(FILE *out, int node)
{
	struct word_list names = sysfs_names(NODE_FOLDER "/node%d", node);
	unsigned int block, nr_bits = 1;
	uint64_t *bitmap;

	for (unsigned int i = 0; i < names.nr; i++)
		if (sscanf(names.word[i], "memory%u", &block) == 1)
			nr_bits = MAX(nr_bits, block + 1);
	bitmap = must(calloc(howmany(nr_bits, 64), sizeof(*bitmap)));
	for (unsigned int i = 0; i < names.nr; i++)
		if (sscanf(names.word[i], "memory%u", &block) == 1)
			bitmap[block / 64] |= 1ULL << block % 64;
	put_u64(out, node);
	put_u64(out, nr_bits); /* the node's size */
	put_u64(out, nr_bits); /* the bitmap's */
	fwrite(bitmap, sizeof(*bitmap), howmany(nr_bits, 64), out);
	free(bitmap);
	word_list_free(&names);
}

void put_memory_topology(FILE *out)
{
	char *block_size = sysfs_text("devices/system/memory/block_size_bytes");
	struct cpu_mask nodes;
	unsigned int nr = find_nodes(&nodes);

	if (block_size && nr) {
		put_u64(out, 1); /* the layout's version */
		put_u64(out, strtoull(block_size, NULL, 16));
		put_u64(out, nr);
		for_each_cpu(node, &nodes)
			put_node_blocks(out, node);
	}
	free(block_size);
}

/* Returns false if the CPU has no cache of this index. */
static bool add_cache(struct entries *caches, int cpu, unsigned int index)
{
	static const char *const numbers[] = { "level", "coherency_line_size", "number_of_sets",
					       "ways_of_associativity" };
	char *sharers = sysfs_text(CACHE_FOLDER "shared_cpu_list", cpu, index);
	bool exists = sharers;

	if (starts_with_cpu(sharers, cpu)) {
		for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
			put_u32(caches->out,
				sysfs_number(CACHE_FOLDER "%s", cpu, index, numbers[i]));
		put_text(caches->out, sysfs_text(CACHE_FOLDER "type", cpu, index));
		put_text(caches->out, sysfs_text(CACHE_FOLDER "size", cpu, index));
		put_string(caches->out, sharers);
		caches->nr++;
	}
	free(sharers);
	return exists;
}

void put_caches(FILE *out)
{
	struct entries caches;
	struct cpu_mask cpus;
	bool more = true;

	cpu_mask_online(&cpus, NULL);
	entries_open(&caches);
	for (unsigned int index = 0; more; index++) {
		more = false;
		for_each_cpu(cpu, &cpus)
			more |= add_cache(&caches, cpu, index);
	}
	if (caches.nr) {
		put_u32(out, 1); /* the layout's version */
		put_u32(out, caches.nr);
	}
	entries_move(&caches, out);
}

void put_pmu_mappings(FILE *out)
{
	struct word_list pmus = sysfs_names(PMU_FOLDER);

	if (pmus.nr)
		put_u32(out, pmus.nr);
	for (unsigned int i = 0; i < pmus.nr; i++) {
		put_u32(out, sysfs_number(PMU_FOLDER "/%s/type", pmus.word[i]));
		put_string(out, pmus.word[i]);
	}
	word_list_free(&pmus);
}

void put_hybrid_topology(FILE *out)
{
	struct word_list pmus = sysfs_names(PMU_FOLDER);
	struct entries cores;

	entries_open(&cores);
	for (unsigned int i = 0; i < pmus.nr; i++) {
		char *cpus = sysfs_text(PMU_FOLDER "/%s/cpus", pmus.word[i]);

		if (cpus && starts_with(pmus.word[i], "cpu_")) {
			put_string(cores.out, pmus.word[i]);
			put_string(cores.out, cpus);
			cores.nr++;
		}
		free(cpus);
	}
	if (cores.nr)
		put_u32(out, cores.nr);
	entries_move(&cores, out);
	word_list_free(&pmus);
}
