// SPDX-License-Identifier: LGPL-2.1-or-later
/* mapfile.csv, which says which lists are for which CPUs. Intel's and Linux's differ a little. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "input.h"
#include "mapfile.h"

#define MAX_ROWS 4096
#define MAX_PATTERN 200

enum column {
	PATTERN,
	VERSION,
	FILENAME,
	EVENT_TYPE,
	CORE_TYPE,
	NATIVE_MODEL,
	CORE_ROLE,
	NR_COLUMNS
};

static char *find_folder(const char *given)
{
	static const char *const places[] = {
		"", "/tools/perf/pmu-events/arch/x86", "/pmu-events/arch/x86", "/arch/x86", "/x86",
	};
	struct stat file;

	if (stat(given, &file))
		die_errno("cannot read %s", given);
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		char *path = format_text("%s%s/mapfile.csv", given, places[i]), *folder = NULL;

		if (!stat(path, &file)) {
			*strrchr(path, '/') = '\0';
			folder = realpath(path, NULL);
		}
		free(path);
		if (folder)
			return folder;
	}
	die("found no mapfile.csv in %s: name a checkout of Intel's perfmon repository, or the "
	    "folder tools/perf/pmu-events/arch/x86 of Linux's source",
	    given);
}

/* A spreadsheet may have put quotes around a field. */
static char *trim_field(char *field)
{
	size_t length;

	field += strspn(field, SPACES "\"");
	for (length = strlen(field); length && strchr(SPACES "\"", field[length - 1]);)
		length--;
	field[length] = '\0';
	return field;
}

/* Returns the number of fields. Those that the line lacks are empty. */
static unsigned int split_line(char *line, const char *field[NR_COLUMNS])
{
	unsigned int nr = 0;

	for (unsigned int i = 0; i < NR_COLUMNS; i++) {
		nr += !!line;
		field[i] = line ? trim_field(strsep(&line, ",")) : "";
	}
	return nr;
}

/* Returns false for a list that isn't the cores' events or metrics. */
static bool classify_row(struct map_row *row, const char *const *field)
{
	const char *type = field[EVENT_TYPE], *role = field[CORE_ROLE];

	if (!strcasestr(field[FILENAME], ".json"))
		row->content = LINUX_FOLDER;
	else if (!strcasecmp(type, "metrics"))
		row->content = INTEL_METRICS;
	else
		row->content = INTEL_EVENTS;

	if (!strcasecmp(role, "Atom"))
		row->core = PERFCTR_CORE_EFFICIENT;
	else if (!strcasecmp(role, "LowPower_Atom"))
		row->core = PERFCTR_CORE_LOW_POWER;
	else if (strcasecmp(role, "Core") && (*role || !strcasecmp(type, "hybridcore")))
		return false;
	return row->content == INTEL_METRICS || !strcasecmp(type, "core") ||
	       !strcasecmp(type, "hybridcore");
}

/* Returns NULL, or what is wrong with the row. */
static const char *add_row(struct mapfile *map, const char *const *field)
{
	const char *name = field[FILENAME] + strspn(field[FILENAME], "/");
	struct map_row *row = &map->rows[map->nr_rows];
	char *whole;
	int err;

	if (!*field[PATTERN] || !*name || !*field[EVENT_TYPE])
		return "a field is empty";
	if (map->nr_rows == MAX_ROWS)
		return "the file has too many rows";
	*row = (struct map_row){};
	if (!classify_row(row, field))
		return row->content == LINUX_FOLDER && strcasecmp(field[EVENT_TYPE], "uncore") ?
			       "the last field is neither core nor uncore" :
			       NULL;

	/* Counted repeats and back references can make matching take for ever, and no list has one. */
	if (strlen(field[PATTERN]) > MAX_PATTERN || strpbrk(field[PATTERN], "{\\"))
		return "the first field is no pattern for a CPU";
	whole = format_text("^(%s)$", field[PATTERN]);
	err = regcomp(&row->regex, whole, REG_EXTENDED | REG_ICASE | REG_NOSUB);
	free(whole);
	if (err)
		return "the first field is no pattern for a CPU";

	row->pattern = must(strdup(field[PATTERN]));
	row->version = must(strdup(field[VERSION]));
	row->name = must(strdup(name));
	row->path = format_text("%s/%s", map->folder, name);
	map->is_linux |= row->content == LINUX_FOLDER;
	map->nr_rows++;
	return NULL;
}

void mapfile_read(struct mapfile *map, const char *folder)
{
	unsigned int number = 0, nr_columns = EVENT_TYPE + 1;
	char *path, *text, *rest;

	*map = (struct mapfile){ .folder = find_folder(folder),
				 .rows = must(calloc(MAX_ROWS, sizeof(*map->rows))) };
	path = format_text("%s/mapfile.csv", map->folder);
	text = read_text(path);
	for (rest = text; rest;) {
		const char *field[NR_COLUMNS], *problem;
		unsigned int nr = split_line(strsep(&rest, "\n"), field);

		number++;
		if (*field[PATTERN] == '#' || (!*field[PATTERN] && !*field[FILENAME]))
			continue;
		if (!strcasecmp(field[PATTERN], "Family-model") && nr >= nr_columns) {
			nr_columns = nr;
			continue;
		}
		problem = nr < nr_columns ? "it has too few fields" : add_row(map, field);
		if (problem)
			die("%s is damaged at line %u: %s", path, number, problem);
	}
	if (!map->nr_rows)
		die("%s names no list of events", path);
	free(text);
	free(path);
}

void mapfile_free(struct mapfile *map)
{
	for (struct map_row *row = map->rows; row < map->rows + map->nr_rows; row++) {
		regfree(&row->regex);
		free(row->pattern);
		free(row->version);
		free(row->name);
		free(row->path);
	}
	free(map->rows);
	free(map->folder);
}

static bool matches(const struct map_row *row, const struct cpuid *cpu, bool with_stepping)
{
	char text[64];

	/* Most rows are for another vendor, and this is much quicker than the pattern. */
	if (strncasecmp(row->pattern, cpu->vendor, strcspn(row->pattern, "-([.")))
		return false;
	snprintf(text, sizeof(text), "%s-%u-%X-%X", cpu->vendor, cpu->family, cpu->model,
		 cpu->stepping);
	if (!with_stepping)
		*strrchr(text, '-') = '\0';
	return !regexec(&row->regex, text, 0, NULL, 0);
}

/* Whether the pattern has a third '-', apart from those in ranges such as [0-9]. */
static bool has_stepping(const char *pattern)
{
	int dashes = 0, depth = 0;

	for (; *pattern; pattern++) {
		depth += (*pattern == '[') - (*pattern == ']');
		dashes += *pattern == '-' && !depth;
	}
	return dashes > 2;
}

bool map_row_matches(const struct map_row *row, const struct cpuid *cpu)
{
	return matches(row, cpu, has_stepping(row->pattern));
}

bool mapfile_needs_stepping(const struct mapfile *map, const struct cpuid *cpu)
{
	struct cpuid other = *cpu;

	for (const struct map_row *row = map->rows; row < map->rows + map->nr_rows; row++) {
		if (!has_stepping(row->pattern))
			continue;
		for (other.stepping = 0; other.stepping < NR_STEPPINGS; other.stepping++)
			if (matches(row, &other, true))
				return true;
	}
	return false;
}
