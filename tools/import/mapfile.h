/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* mapfile.csv, which says which lists are for which CPUs. Intel's and Linux's differ a little. */
#ifndef IMPORT_MAPFILE_H
#define IMPORT_MAPFILE_H

#include <regex.h>

#include "tool.h"

#define NR_MODELS 256
#define NR_STEPPINGS 16

struct cpuid {
	const char *vendor;
	unsigned int family, model, stepping;
};

enum content {
	LINUX_FOLDER, /* files of events and of metrics, for every core type */
	INTEL_EVENTS,
	INTEL_METRICS,
};

struct map_row {
	char *pattern; /* for a text such as GenuineIntel-6-55-4, in which the stepping is optional */
	regex_t regex;
	char *version, *name, *path;
	enum content content;
	enum perfctr_core_type core; /* of an Intel file */
};

struct mapfile {
	char *folder;
	bool is_linux;
	struct map_row *rows; /* those for the cores' events and metrics */
	unsigned int nr_rows;
};

/* Finds the file in `folder`, or where a Linux source tree there has it. Exits on any fault. */
void mapfile_read(struct mapfile *map, const char *folder);
void mapfile_free(struct mapfile *map);

bool map_row_matches(const struct map_row *row, const struct cpuid *cpu);

/* Whether some row tells the steppings of this model apart. */
bool mapfile_needs_stepping(const struct mapfile *map, const struct cpuid *cpu);

#endif
