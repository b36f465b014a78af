/* SPDX-License-Identifier: GPL-2.0 */
/* Making a recording with the command, and reading it with an unmodified perf. */
#ifndef RECORDING_H
#define RECORDING_H

#include "raw.h"

struct recording {
	struct command command;
	const char *path;
	const char *last_line;
	uint64_t samples, lost, throttled; /* from the last line */
};

#define HOTSPOTS workload_path("hotspots")
#define RECORDING_PATH temp_path("perf.data")

/* Each must succeed. */
#define RECORD(...) recorded(RUN_OK(tool_path(), "record", "-o", RECORDING_PATH, __VA_ARGS__))
#define RECORD_MEM(...) \
	recorded(RUN_OK(tool_path(), "mem", "record", "-o", RECORDING_PATH, __VA_ARGS__))

#define START_RECORD(...) \
	start_command(ARGV(tool_path(), "record", "-o", RECORDING_PATH, __VA_ARGS__), NULL)

/* Runs a script in the test's folder, which is also HOME. It must succeed. */
#define SHELL(script, ...) assert_status(TRY_SHELL(script, ##__VA_ARGS__), 0)
#define TRY_SHELL(script, ...) \
	run_command(ARGV("bash", "-c", in_test_folder(script), "bash", ##__VA_ARGS__), NULL)
const char *in_test_folder(const char *script);

/* Takes a finished command that wrote to RECORDING_PATH. */
struct recording recorded(struct command command);

/* perf's output for RECORDING_PATH. It must succeed and have no complaint. */
#define PERF(...) perf_output(ARGV("perf", __VA_ARGS__, "-i", RECORDING_PATH))
#define REPORT(keys) PERF("report", "--stdio", "--no-children", "-g", "none", "--sort", keys)
#define SCRIPT(fields) PERF("script", "-F", fields)
char *perf_output(const char *const argv[]);
size_t samples_in_file(void);

/* The sum of the percentages that start those lines of a report that match the expression. */
double share(const char *report, const char *pattern);
size_t count_lines(const char *text, const char *pattern);

#define assert_share(report, pattern, least, most) \
	assert_share_at(__FILE__, __LINE__, report, pattern, least, most)
void assert_share_at(const char *file, int line, const char *report, const char *pattern,
		     double least, double most);

/* Waits until a command from start_command() has printed `hotspots`' "ready". */
void await_ready(const struct command *command);

/* Waits until the recording has begun and has grown to this many bytes. */
void await_recording(off_t size);

#endif
