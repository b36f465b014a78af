// SPDX-License-Identifier: LGPL-2.1-or-later
/* What every subcommand uses. */
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tool.h"

/* Flags of perf's that getopt would take for an abbreviation of one of ours. */
static const struct {
	const char *ours, *perfs;
} lookalikes[] = {
	{ "per-core-type", "per-core" },
};

/* `word` is a long option as typed, and `option` is getopt's match. NULL if that match is safe. */
static const char *perf_flag_meant(const char *word, const struct option *option)
{
	const char *name = word + strlen("--");

	for (size_t i = 0; i < ARRAY_SIZE(lookalikes); i++)
		if (!strcmp(option->name, lookalikes[i].ours) &&
		    !strncmp(name, lookalikes[i].perfs, strcspn(name, "=")))
			return lookalikes[i].perfs;
	return NULL;
}

int next_option(int argc, char **argv, const char *letters, const struct option *options,
		int *index)
{
	int found = -1, option = getopt_long(argc, argv, letters, options, &found);
	const char *word, *meant;

	if (found < 0)
		return option;
	if (index)
		*index = found;

	word = argv[optarg == argv[optind - 1] ? optind - 2 : optind - 1];
	meant = perf_flag_meant(word, &options[found]);
	if (!meant)
		return option;
	fprintf(stderr, "%s: option '%s' is not supported: perf's --%s is not our --%s\n", argv[0],
		word, meant, options[found].name);
	return '?';
}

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

char *format_text(const char *format, ...)
{
	va_list args;
	char *text;
	int length;

	va_start(args, format);
	length = vasprintf(&text, format, args);
	va_end(args);
	return must(length < 0 ? NULL : text);
}

void list_append(char **list, const char *item)
{
	char *longer = format_text("%s%s%s", *list ?: "", *list ? "," : "", item);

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
