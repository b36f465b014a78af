/* SPDX-License-Identifier: GPL-2.0 */
/* Running `perfctr stat`, and reading its CSV and perf's. */
#ifndef STAT_HELPERS_H
#define STAT_HELPERS_H

#include "harness.h"
#include "loops.h"

#define STAT_ARGV(...) ARGV(tool_path(), "stat", "-x,", __VA_ARGS__)
#define STAT_CSV(...) (assert_status(run_command(STAT_ARGV(__VA_ARGS__), NULL), 0).err)

/* The columns of a line, counted from the event's name. */
enum stat_column {
	STAT_LABEL = -3,
	STAT_VALUE = -2,
	STAT_RUNTIME = 1,
	STAT_PERCENT,
	STAT_METRIC
};

/* From the first line with the event; pass the result of strstr() to start at a later one. */
char *stat_field(const char *csv, const char *event, int column);

/* Fails the test if there is a mark in place of the value. */
uint64_t stat_value(const char *csv, const char *event);

/* The value on the first line that starts with `label`, as with -A. */
uint64_t stat_value_at(const char *csv, const char *label, const char *event);

/* The sum over every line with the event. */
uint64_t stat_sum(const char *csv, const char *event);

/* A list of `count` events that all count instructions, named i0, i1 and so on. */
char *stat_many_events(int first, int count);

unsigned int stat_occurrences(const char *text, const char *part);

/* Makes a FIFO at temp_path(name), and opens it for reading and writing. */
int stat_open_fifo(const char *name);

/* Starts a command, and returns once it has started its counters and waits. */
struct command stat_start(const char *const argv[]);

/* The same, but returns once the command sleeps in this system call. */
struct command stat_start_until(const char *const argv[], int system_call);

#endif
