/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The PMUs that sysfs describes, such as power, msr and the memory controllers, and their events. */
#ifndef PMUS_H
#define PMUS_H

#include "sysfs.h"

#define PMU_FOLDER "bus/event_source/devices"
#define NR_CONFIGS 3

/* What perf_event_open() needs to count an event on one PMU, and how to show the count. */
struct pmu_event {
	char *pmu;
	uint32_t type;
	uint64_t config[NR_CONFIGS];
	char *cpus;   /* the CPUs that read a machine-wide PMU; NULL if it can follow a task */
	char *unit;   /* or NULL */
	double scale; /* from a count to that unit */
};

/* Whether this is the name of a core's PMU, whose events are the module's to count. */
bool is_core_pmu(const char *name);

/*
 * The PMUs, other than the cores', that a name stands for. As in perf it may be a glob, and may
 * leave out "uncore_" and the number at the end.
 */
struct word_list pmus_matching(const char *name);

/* The names of a PMU's events. */
struct word_list pmu_event_names(const char *pmu);

/* The terms that a name stands for, in any letter case, for the caller to free. NULL if none. */
char *pmu_event_terms(const char *pmu, const char *name);

/*
 * Encodes a list of terms, of which one may be an event's name. Returns 0, or else -ENOENT for an
 * unknown word or -EINVAL, with a text in *problem that the caller frees.
 */
int pmu_encode(struct pmu_event *event, const char *pmu, const char *terms, char **problem);
void pmu_event_free(struct pmu_event *event);

/* Whether some x86 machines have this, so that it is no misspelling where this one doesn't. */
bool pmu_exists_elsewhere(const char *pmu, const char *terms);

#endif
