/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The environment variables that the library and `perfctr regions` both read. */
#ifndef REGIONS_ENVIRONMENT_H
#define REGIONS_ENVIRONMENT_H

#include <limits.h>
#include <stdlib.h>

#define REGIONS_DIR_VARIABLE "PERFCTR_REGIONS_DIR"
#define REGIONS_EVENTS_VARIABLE "PERFCTR_REGIONS_EVENTS"

/* Set by a `perfctr regions` that will report on the files whose names start with it. */
#define REGIONS_RUN_VARIABLE "PERFCTR_REGIONS_RUN"

#define REGIONS_DEFAULT_DIR "perfctr-regions"
#define REGIONS_DEFAULT_EVENTS "instructions,cycles,task-clock"

/* NULL if the variable is empty, and in a set-user-ID program, which must not write where told. */
static inline const char *regions_variable(const char *name)
{
	const char *value = secure_getenv(name);

	return value && *value ? value : NULL;
}

/* -1 unless the variable holds a number from 0 up. */
static inline int regions_number(const char *name)
{
	const char *text = name ? regions_variable(name) : NULL;
	char *end;
	long number;

	if (!text)
		return -1;
	number = strtol(text, &end, 10);
	return *end || number < 0 || number >= INT_MAX ? -1 : number;
}

/* Each is -1 if no launcher has said. */
struct regions_rank {
	int rank, nr_ranks;
};

/* An mpirun inside a Slurm job passes Slurm's variables on, so its own come first. */
static inline struct regions_rank regions_find_rank(void)
{
	static const char *const variables[][2] = {
		{ "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE" },
		{ "PMI_RANK", "PMI_SIZE" },
		{ "SLURM_PROCID", "SLURM_STEP_NUM_TASKS" },
		{ "PMIX_RANK", NULL },
	};

	for (size_t i = 0; i < sizeof(variables) / sizeof(*variables); i++) {
		int rank = regions_number(variables[i][0]);

		if (rank >= 0)
			return (struct regions_rank){ rank, regions_number(variables[i][1]) };
	}
	return (struct regions_rank){ -1, -1 };
}

#endif
