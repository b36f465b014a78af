// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfctr import: turns the vendors' lists of events and metrics into the library's tables. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "cores.h"
#include "lists.h"
#include "rows.h"
#include "store.h"

#define NR_FAMILIES 32
#define MAX_FILES 16

/* The models of one CPU type that have the same lists. */
struct variant {
	const char *cpu_type;
	const struct map_row *files[MAX_FILES];
	unsigned int nr_files;
	uint16_t steppings[NR_MODELS];
};

struct import {
	struct mapfile map;
	struct variant *variants;
	unsigned int nr_variants;
	struct store store;
	FILE *summary;
};

static void print_usage(void)
{
	puts("Usage: perfctr import DIR\n"
	     "Reads the vendors' names for events, and their metrics. It needs no module.\n\n"
	     "DIR is a checkout of Intel's perfmon repository, or Linux's source, or the folder\n"
	     "tools/perf/pmu-events/arch/x86 of that. The tables go to $PERFCTR_DATA if it is set,\n"
	     "else to ~/.local/share/perfctr, or for root to " PERFCTR_SYSTEM_DATA ".");
}

static bool has_same_files(const struct variant *one, const struct variant *other)
{
	if (one->cpu_type != other->cpu_type || one->nr_files != other->nr_files)
		return false;
	for (unsigned int i = 0; i < one->nr_files; i++)
		if (strcmp(one->files[i]->name, other->files[i]->name))
			return false;
	return true;
}

/* Linux's patterns give some models of Zen 1 and 3 the next Zen's list, which the name prevents. */
static const struct map_row *prefer_named_list(const struct mapfile *map, const char *cpu_type,
					       const struct map_row *matched)
{
	for (const struct map_row *row = map->rows; row < map->rows + map->nr_rows; row++)
		if (!strncmp(row->name, "amd", 3) && !strcmp(row->name + 3, cpu_type))
			return row;
	return strncmp(matched->name, "amdzen", strlen("amdzen")) ? matched : NULL;
}

/* In Linux's mapfile the first row that matches decides. Intel's has a row for each file. */
static void find_files(const struct mapfile *map, const struct cpuid *cpu, struct variant *variant)
{
	for (const struct map_row *row = map->rows; row < map->rows + map->nr_rows; row++) {
		if (!map_row_matches(row, cpu))
			continue;
		if (variant->nr_files == MAX_FILES)
			die("%s/mapfile.csv is damaged: it has more than %d rows for %s",
			    map->folder, MAX_FILES, row->pattern);
		if (map->is_linux)
			row = prefer_named_list(map, variant->cpu_type, row);
		if (row && list_is_present(map, row))
			variant->files[variant->nr_files++] = row;
		if (map->is_linux)
			return;
	}
}

static void add_cpu(struct import *import, const struct cpuid *cpu, uint16_t steppings)
{
	struct variant found = { .cpu_type = perfctr_cpu_type_of(cpu->vendor, cpu->family,
								 cpu->model, cpu->stepping) };
	unsigned int i = 0;

	if (found.cpu_type)
		find_files(&import->map, cpu, &found);
	if (!found.nr_files)
		return;
	while (i < import->nr_variants && !has_same_files(&import->variants[i], &found))
		i++;
	if (i == import->nr_variants) {
		import->variants = must(reallocarray(import->variants, i + 1, sizeof(found)));
		import->variants[import->nr_variants++] = found;
	}
	import->variants[i].steppings[cpu->model] |= steppings;
}

static void add_model(struct import *import, struct cpuid cpu)
{
	if (!perfctr_cpu_type_of(cpu.vendor, cpu.family, cpu.model, 0))
		return;
	if (!mapfile_needs_stepping(&import->map, &cpu)) {
		add_cpu(import, &cpu, UINT16_MAX);
		return;
	}
	for (cpu.stepping = 0; cpu.stepping < NR_STEPPINGS; cpu.stepping++)
		add_cpu(import, &cpu, 1U << cpu.stepping);
}

/* The mapfile has patterns, so each CPU that has a type is tried on it, the lowest model first. */
static void find_variants(struct import *import)
{
	static const char *const vendors[] = { "GenuineIntel", "AuthenticAMD", "HygonGenuine" };

	for (size_t i = 0; i < ARRAY_SIZE(vendors); i++)
		for (unsigned int family = 0; family < NR_FAMILIES; family++)
			for (unsigned int model = 0; model < NR_MODELS; model++)
				add_model(import, (struct cpuid){ vendors[i], family, model, 0 });
}

static void write_list(FILE *table, const struct variant *variant, struct rows *rows)
{
	char *source = format_text("%s %s", rows->origin->path, rows->origin->version);
	const char *separator = "list\t";

	for (unsigned int model = 0; model < NR_MODELS; model++) {
		if (!variant->steppings[model])
			continue;
		fprintf(table, "%s%x:%x", separator, model, variant->steppings[model]);
		separator = " ";
	}
	write_field(table, source);
	putc('\n', table);
	if (ferror(rows->stream) || fclose(rows->stream))
		die("out of memory");
	fwrite(rows->text, rows->size, 1, table);
	free(rows->text);
	free(source);
}

static void import_variant(struct import *import, const struct variant *variant)
{
	static const char *const kind_names[NR_KINDS] = { "events", "metrics" };
	const char *cpu_type = variant->cpu_type;
	struct cpu_rows all = {};

	for (unsigned int i = 0; i < variant->nr_files; i++)
		list_read(variant->files[i], cpu_type, &all);

	for (unsigned int core = 0; core < PERFCTR_MAX_CORE_TYPES; core++) {
		struct rows *rows = all.of[core];
		const struct map_row *origin = rows[EVENTS].origin ?: rows[METRICS].origin;

		for (enum kind kind = EVENTS; kind < NR_KINDS; kind++)
			if (rows[kind].nr)
				write_list(store_table(&import->store, cpu_type, core,
						       kind_names[kind]),
					   variant, &rows[kind]);
		if (origin)
			fprintf(import->summary, "%-20s%-14s%6u%9u  %s\n", cpu_type,
				core_pmu_name(is_hybrid(cpu_type), core), rows[EVENTS].nr,
				rows[METRICS].nr, origin->name);
	}
}

static void import_folder(const char *source)
{
	struct import import = {};
	char folder[PATH_MAX], *summary;
	size_t size;

	if (perfctr_data_folder(folder, sizeof(folder)) < 0)
		die_errno("cannot use $PERFCTR_DATA");
	mapfile_read(&import.map, source);
	find_variants(&import);

	import.summary = must(open_memstream(&summary, &size));
	for (unsigned int type = 0; perfctr_cpu_type_name(type); type++)
		for (unsigned int i = 0; i < import.nr_variants; i++)
			if (import.variants[i].cpu_type == perfctr_cpu_type_name(type))
				import_variant(&import, &import.variants[i]);
	fclose(import.summary);
	if (!import.store.tables)
		die("%s/mapfile.csv names no list that is there and is for a CPU type of "
		    "'perfctr list --types'",
		    import.map.folder);
	store_save(&import.store, folder);

	printf("%-20s%-14s%6s%9s  %s\n%s\nThe tables are in %s.\n", "CPU type", "PMU", "events",
	       "metrics", "from", (char *)must(summary), folder);
	free(summary);
	free(import.variants);
	mapfile_free(&import.map);
}

int cmd_import(int argc, char **argv)
{
	static const struct option options[] = {
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	int option = getopt_long(argc, argv, "h", options, NULL);

	if (option == 'h') {
		print_usage();
		return 0;
	}
	if (option == -1 && argc - optind != 1)
		warnx("import takes one folder");
	if (option != -1 || argc - optind != 1)
		bad_usage(argv[0]);
	import_folder(argv[optind]);
	return 0;
}
