// SPDX-License-Identifier: GPL-2.0
/* Running `perfctr stat`, and reading its CSV and perf's. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "stat_helpers.h"

#define MAX_COLUMNS 12

char *stat_field(const char *csv, const char *event, int column)
{
	char *lines = format("%s", csv), *line;

	while ((line = strsep(&lines, "\n"))) {
		char *fields[MAX_COLUMNS];
		int count = 0;

		while (line && count < MAX_COLUMNS)
			fields[count++] = strsep(&line, ",");
		for (int i = 0; i < count; i++)
			if (!strcmp(fields[i], event) && i + column >= 0 && i + column < count)
				return fields[i + column];
	}
	ck_abort_msg("no column %d for %s in:\n%.1500s", column, event, csv);
}

uint64_t stat_value(const char *csv, const char *event)
{
	char *field = stat_field(csv, event, STAT_VALUE), *end;
	uint64_t value = strtoull(field, &end, 10);

	ck_assert_msg(end > field, "%s is %s", event, field);
	return value;
}

uint64_t stat_value_at(const char *csv, const char *label, const char *event)
{
	char *start = format("%s,", label);

	assert_contains(csv, start);
	return stat_value(strstr(csv, start), event);
}

int stat_open_fifo(const char *name)
{
	int fd;

	ck_assert_int_eq(mkfifo(temp_path(name), 0600), 0);
	fd = open(temp_path(name), O_RDWR | O_CLOEXEC);
	ck_assert_int_ge(fd, 0);
	return fd;
}

uint64_t stat_sum(const char *csv, const char *event)
{
	char *lines = format("%s", csv), *line;
	uint64_t sum = 0;

	while ((line = strsep(&lines, "\n")))
		if (strstr(line, format(",%s,", event)))
			sum += stat_value(line, event);
	return sum;
}

char *stat_many_events(int first, int count)
{
	char *list = "";

	for (int i = first; i < first + count; i++)
		list = format("%scpu/event=0xc0,name=i%d/u,", list, i);
	return list;
}

unsigned int stat_occurrences(const char *text, const char *part)
{
	unsigned int count = 0;

	for (; (text = strstr(text, part)); text++)
		count++;
	return count;
}

struct command stat_start_until(const char *const argv[], int system_call)
{
	struct command command = start_command(argv, NULL);
	siginfo_t ended = {};

	while (atoi(read_file(format("/proc/%d/syscall", command.pid))) != system_call) {
		waitid(P_PID, command.pid, &ended, WEXITED | WNOHANG | WNOWAIT);
		if (ended.si_pid) {
			finish_command(&command);
			ck_abort_msg("it ended with status %d: %s", command.status, command.err);
		}
		usleep(20000);
	}
	return command;
}

struct command stat_start(const char *const argv[])
{
	return stat_start_until(argv, SYS_ppoll);
}
