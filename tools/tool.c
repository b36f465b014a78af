// SPDX-License-Identifier: LGPL-2.1-or-later
/* What every subcommand uses. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tool.h"

#define SPACES " \t\r\n"

void bad_usage(const char *command)
{
	fprintf(stderr, "See '%s --help'.\n", command);
	exit(EXIT_PERFCTR);
}

void *must(void *allocated)
{
	if (!allocated)
		die("out of memory");
	return allocated;
}

uint64_t parse_number(const char *option, const char *text, uint64_t min, uint64_t max)
{
	uint64_t number;
	char *end;

	errno = 0;
	number = strtoull(text, &end, strcasestr(text, "0x") ? 16 : 10);
	if (errno || end == text || end[strspn(end, SPACES)] || strchr(text, '-') || number < min ||
	    number > max)
		die("%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", option,
		    min, max, text);
	return number;
}

void list_append(char **list, const char *item)
{
	char *longer;

	if (asprintf(&longer, "%s%s%s", *list ?: "", *list ? "," : "", item) < 0)
		die("out of memory");
	free(*list);
	*list = longer;
}

bool lacks_a_pmu(const struct perfctr_refusal *refusal)
{
	return refusal->reason == PERFCTR_NO_PMU || refusal->reason == PERFCTR_UNSUPPORTED_PMU ||
	       refusal->reason == PERFCTR_DEAD_PMU || refusal->reason == PERFCTR_FAULTY_PMU;
}

uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}
