// SPDX-License-Identifier: LGPL-2.1-or-later
/* What every subcommand uses. */
#include <errno.h>
#include <inttypes.h>
#include <regex.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tool.h"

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

bool matches_regex(const char *text, const char *expression)
{
	char *whole = format_text("^(%s)$", expression);
	regex_t regex;
	bool matches;

	if (regcomp(&regex, whole, REG_EXTENDED | REG_ICASE | REG_NOSUB))
		die("cannot compile the expression %s", whole);
	matches = !regexec(&regex, text, 0, NULL, 0);
	regfree(&regex);
	free(whole);
	return matches;
}

char *trimmed_copy(const char *text, size_t length)
{
	for (; length && strchr(SPACES, *text); length--)
		text++;
	while (length && strchr(SPACES, text[length - 1]))
		length--;
	return must(strndup(text, length));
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
	       refusal->reason == PERFCTR_DEAD_PMU || refusal->reason == PERFCTR_FAULTY_PMU ||
	       refusal->reason == PERFCTR_TSC_IN_USE;
}

uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}
