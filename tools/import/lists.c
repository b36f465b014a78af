// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reads the files that a row of mapfile.csv names. */
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cores.h"
#include "lists.h"
#include "rows.h"

#define NOT_A_CORE (-1)

struct reading {
	const struct map_row *row;
	const char *cpu_type;
	struct cpu_rows *rows;
	unsigned int nr_entries; /* of any unit */
};

/* Linux's lists name the PMU in "Unit", except for the core of a CPU that isn't hybrid. */
static int find_core(const struct reading *reading, const struct entry *entry)
{
	const char *unit = entry_text(entry, "Unit");

	if (!*unit || !strcasecmp(unit, "cpu") || !strcasecmp(unit, "default_core"))
		return reading->row->core;
	for (int core = PERFCTR_CORE_MAIN; core <= PERFCTR_CORE_LOW_POWER; core++)
		if (is_hybrid(reading->cpu_type) && !strcasecmp(unit, core_pmu_name(true, core)))
			return core;
	return NOT_A_CORE;
}

static void read_entry(struct reading *reading, struct entry *entry, enum kind kind)
{
	int core = find_core(reading, entry);
	struct rows *rows;

	reading->nr_entries++;
	if (core == NOT_A_CORE || !perfctr_event_table(reading->cpu_type, core, 0))
		return;
	rows = &reading->rows->of[core][kind];
	if (!rows->stream)
		rows->stream = must(open_memstream(&rows->text, &rows->size));
	rows->origin = reading->row;
	rows->nr++;
	if (kind == EVENTS)
		write_event(rows->stream, entry);
	else if (reading->row->content == LINUX_FOLDER)
		write_linux_metric(rows->stream, entry);
	else
		write_intel_metric(rows->stream, entry);
}

static void read_array(struct reading *reading, const char *path, struct json_object *array)
{
	static const char *const name_keys[NR_KINDS] = { "EventName", "MetricName" };

	if (!json_object_is_type(array, json_type_array))
		die("%s is damaged: it holds no list of events or metrics", path);
	for (size_t i = 0; i < json_object_array_length(array); i++) {
		struct entry entry = { path, "", json_object_array_get_idx(array, i) };
		bool has_name = false;

		if (!json_object_is_type(entry.object, json_type_object))
			die("%s is damaged: its entry %zu is no event or metric", path, i + 1);
		for (enum kind kind = EVENTS; kind < NR_KINDS; kind++) {
			if (!json_object_object_get(entry.object, name_keys[kind]))
				continue;
			entry.name = entry_text(&entry, name_keys[kind]);
			read_entry(reading, &entry, kind);
			has_name = true;
		}
		/* Other entries, such as those that count a unit's counters, have neither field. */
		if (!has_name &&
		    (*entry_text(&entry, "EventCode") || *entry_text(&entry, "MetricExpr")))
			die("%s is damaged: its entry %zu has no name", path, i + 1);
	}
}

static void read_file(struct reading *reading, const char *path)
{
	struct json_object *root = read_json(path);
	const char *key = reading->row->content == INTEL_METRICS ? "Metrics" : "Events";

	/* Intel's newer files have a header beside the list. Linux describes its groups in a map. */
	if (!strstr(basename(path), "metricgroups"))
		read_array(reading, path, json_object_object_get(root, key) ?: root);
	json_object_put(root);
}

static int is_json(const struct dirent *file)
{
	return !fnmatch("*.json", file->d_name, FNM_PERIOD);
}

static void read_folder(struct reading *reading, const char *folder)
{
	struct dirent **files;
	int nr = scandir(folder, &files, is_json, alphasort);

	if (nr < 0)
		die_errno("cannot read %s", folder);
	for (int i = 0; i < nr; i++) {
		char *path = format_text("%s/%s", folder, files[i]->d_name);

		read_file(reading, path);
		free(path);
		free(files[i]);
	}
	free(files);
}

bool list_is_present(const struct mapfile *map, const struct map_row *row)
{
	char *folder = format_text("%s/%.*s", map->folder, (int)strcspn(row->name, "/"), row->name);
	bool present = !access(folder, F_OK) || errno != ENOENT;

	free(folder);
	return present;
}

void list_read(const struct map_row *row, const char *cpu_type, struct cpu_rows *rows)
{
	struct reading reading = { .row = row, .cpu_type = cpu_type, .rows = rows };

	if (row->content == LINUX_FOLDER)
		read_folder(&reading, row->path);
	else
		read_file(&reading, row->path);
	if (!reading.nr_entries)
		die("%s is damaged: it holds no event or metric", row->path);
}
