// SPDX-License-Identifier: LGPL-2.1-or-later
/* The facts about this machine that formulas name with a '#'. */
#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "constants.h"
#include "tool.h"

#define CPU_FOLDER "/sys/devices/system/cpu/"
#define TSC_SPAN_US 20000
#define TSC_TRIES 16

/* The number that a file starts with, or -1. */
static int read_number(const char *path)
{
	FILE *file = fopen(path, "re");
	int number;

	if (!file)
		return -1;
	if (fscanf(file, "%d", &number) != 1)
		number = -1;
	fclose(file);
	return number;
}

/* Each core, die or package is counted at the first CPU of its list. */
static double count_parts(const char *list)
{
	char *pattern = format_text(CPU_FOLDER "cpu[0-9]*/topology/%s", list);
	unsigned int count = 0;
	glob_t paths;

	if (!glob(pattern, 0, NULL, &paths)) {
		for (char **path = paths.gl_pathv; *path; path++)
			count += read_number(*path) == atoi(*path + strlen(CPU_FOLDER "cpu"));
		globfree(&paths);
	}
	free(pattern);
	return count ? count : NAN;
}

static double smt_on(void)
{
	return read_number(CPU_FOLDER "smt/active") > 0;
}

/* With SMT, counts for a whole core would need AnyThread, which the module never allows. */
static double core_wide(void)
{
	return !smt_on();
}

static double threads_per_core(void)
{
	return 1 + smt_on();
}

static double num_cpus(void)
{
	return sysconf(_SC_NPROCESSORS_CONF);
}

static double num_cpus_online(void)
{
	return sysconf(_SC_NPROCESSORS_ONLN);
}

static double num_cores(void)
{
	return count_parts("core_cpus_list");
}

static double num_dies(void)
{
	return count_parts("die_cpus_list");
}

static double num_packages(void)
{
	return count_parts("package_cpus_list");
}

static double has_pmem(void)
{
	return !access("/sys/firmware/acpi/tables/NFIT", F_OK);
}

/* Reads both clocks at one moment: of several tries, the one that was disturbed least. */
static void read_clocks(uint64_t *tsc, uint64_t *ns)
{
	uint64_t least = UINT64_MAX;

	for (int i = 0; i < TSC_TRIES; i++) {
		uint64_t before = __builtin_ia32_rdtsc(), now = now_ns();
		uint64_t span = __builtin_ia32_rdtsc() - before;

		if (span < least) {
			least = span;
			*tsc = before + span / 2;
			*ns = now;
		}
	}
}

/* It is measured, since only some CPUs report it, and the kernel doesn't. */
static double tsc_frequency(void)
{
	uint64_t tsc[2] = {}, ns[2] = {};

	read_clocks(&tsc[0], &ns[0]);
	usleep(TSC_SPAN_US);
	read_clocks(&tsc[1], &ns[1]);
	return (double)(tsc[1] - tsc[0]) * NSEC_PER_SEC / (ns[1] - ns[0]);
}

double machine_constant(const char *name)
{
	static struct constant {
		const char *name;
		double (*find)(void);
		double value;
		bool known;
	} constants[] = {
		{ "#smt_on", .find = smt_on },
		{ "#core_wide", .find = core_wide },
		{ "#threads_per_core", .find = threads_per_core },
		{ "#num_cpus", .find = num_cpus },
		{ "#num_cpus_online", .find = num_cpus_online },
		{ "#num_cores", .find = num_cores },
		{ "#num_dies", .find = num_dies },
		{ "#num_packages", .find = num_packages },
		{ "#has_pmem", .find = has_pmem },
		{ "#system_tsc_freq", .find = tsc_frequency },
	};

	for (struct constant *it = constants; it < constants + ARRAY_SIZE(constants); it++) {
		if (strcasecmp(name, it->name))
			continue;
		if (!it->known)
			it->value = it->find();
		it->known = true;
		return it->value;
	}
	return NAN;
}
