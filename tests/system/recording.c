// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "recording.h"

struct recording recorded(struct command command)
{
	struct recording recording = { .command = command, .path = RECORDING_PATH };
	const char *line = command.err, *next;

	while ((next = strchr(line, '\n')) && next[1])
		line = next + 1;
	ck_assert_msg(sscanf(line,
			     "perfctr: %" SCNu64 " %*s %" SCNu64 " lost, %" SCNu64 " throttled",
			     &recording.samples, &recording.lost, &recording.throttled) == 3,
		      "no summary at the end of: %.1000s", command.err);
	recording.last_line = line;
	return recording;
}

/* A script finds the command as $perfctr, and the workloads in $w. */
const char *in_test_folder(const char *script)
{
	setenv("HOME", temp_path(""), 1);
	setenv("perfctr", tool_path(), 1);
	setenv("w", workload_path(""), 1);
	return format("cd || exit\n%s", script);
}

char *perf_output(const char *const argv[])
{
	struct command perf;

	need_program("perf");
	perf = assert_status(run_command(argv, NULL), 0);
	ck_assert_msg(!perf.err[0], "perf %s says: %.1000s", argv[1], perf.err);
	return perf.out;
}

static size_t scan(const char *text, const char *pattern, double *sum)
{
	char *rest = strdup(text), *line;
	regex_t expression;
	size_t nr = 0;

	ck_assert_int_eq(regcomp(&expression, pattern, REG_EXTENDED | REG_NOSUB), 0);
	*sum = 0;
	while ((line = strtok_r(rest, "\n", &rest))) {
		if (regexec(&expression, line, 0, NULL, 0))
			continue;
		*sum += strtod(line, NULL);
		nr++;
	}
	regfree(&expression);
	return nr;
}

double share(const char *report, const char *pattern)
{
	double sum;

	scan(report, pattern, &sum);
	return sum;
}

size_t count_lines(const char *text, const char *pattern)
{
	double sum;

	return scan(text, pattern, &sum);
}

size_t samples_in_file(void)
{
	return count_lines(SCRIPT("tid"), "[0-9]");
}

void assert_share_at(const char *file, int line, const char *report, const char *pattern,
		     double least, double most)
{
	double actual = share(report, pattern);

	ck_assert_msg(actual >= least && actual <= most,
		      "%s:%d: '%s' has %.2f%%, not %g to %g, in:\n%.2500s", file, line, pattern,
		      actual, least, most, report);
}

/* The test's own time limit ends these waits. */
void await_ready(const struct command *command)
{
	const char *out = format("/proc/self/fd/%d", command->out_fd);

	while (!strstr(read_file(out), "ready\n"))
		usleep(20000);
}

void await_recording(off_t size)
{
	const char *path = RECORDING_PATH;
	struct stat status;

	while (stat(path, &status) || status.st_size < size)
		usleep(20000);
}
