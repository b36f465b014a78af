// SPDX-License-Identifier: LGPL-2.1-or-later
/* Lists of CPUs, such as "0,2-5". */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "internal.h"

#define MAX_CPUS 8192 /* the most that x86 Linux can be built for */
#define SPACES " \t\r\n"

/* Moves past a number and the spaces around it. Gives -1 if there is none. */
static long take_number(const char **text)
{
	const char *digits = *text + strspn(*text, SPACES);
	char *end;
	long number;

	if (*digits < '0' || *digits > '9')
		return -1;
	number = strtol(digits, &end, 10);
	*text = end + strspn(end, SPACES);
	return number;
}

/* Sets the listed CPUs' bits. Returns the highest CPU, or a negative errno. */
static int fill_mask(const char *list, cpu_set_t *mask, struct perfctr_error *error)
{
	const char *text = list;
	int highest = -1;

	while (*(text += strspn(text, "," SPACES))) {
		long first = take_number(&text), last = first;

		if (first >= 0 && *text == '-') {
			text++;
			last = take_number(&text);
		}
		if (first < 0 || last < first)
			return pfc_fail(error, EINVAL,
					"'%.80s' is not a list of CPUs such as 0,2-5", list);
		if (last >= MAX_CPUS)
			return pfc_fail(error, EINVAL, "there is no CPU %ld: lscpu lists them",
					last);
		for (long cpu = first; cpu <= last; cpu++)
			CPU_SET_S(cpu, CPU_ALLOC_SIZE(MAX_CPUS), mask);
		if (last > highest)
			highest = last;
	}
	if (highest < 0)
		return pfc_fail(error, EINVAL, "the list of CPUs is empty: give one such as 0,2-5");
	return highest;
}

int pfc_parse_cpus(const char *list, cpu_set_t **mask, size_t *size, struct perfctr_error *error)
{
	cpu_set_t *cpus = calloc(1, CPU_ALLOC_SIZE(MAX_CPUS));
	int highest;

	if (!cpus)
		return pfc_fail(error, ENOMEM, "no memory for the list of CPUs");
	highest = fill_mask(list, cpus, error);
	if (highest < 0) {
		free(cpus);
		return highest;
	}
	*mask = cpus;
	*size = CPU_ALLOC_SIZE(highest + 1);
	return 0;
}
