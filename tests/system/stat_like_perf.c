// SPDX-License-Identifier: GPL-2.0
/* The CSV and JSON of `perfctr stat`, and its counts of other PMUs, beside perf's in the same boot. */
#include <json.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "stat_helpers.h"

#define RUN_SHELL(program, arguments) \
	(RUN_OK("sh", "-c", format("\"$0\" stat %s", arguments), program).err)

/* Each number becomes one 0, which leaves the columns and their kinds. */
static char *csv_shape(const char *line)
{
	char *shape = format("%s", line), *out = shape;

	while (*line) {
		size_t number = strspn(line, " 0123456789.");

		*out++ = number ? '0' : *line;
		line += number ?: 1;
	}
	*out = '\0';
	return shape;
}

static char *json_shape(const char *line)
{
	struct json_object *object = json_tokener_parse(line);
	char *shape = "";

	ck_assert_msg(object, "not JSON: %s", line);
	json_object_object_foreach(object, key, value)
		shape = format("%s%s:%s ", shape, key,
			       json_type_to_name(json_object_get_type(value)));
	return shape;
}

static char *first_line(const char *program, const char *options)
{
	char *script = format("\"$0\" stat -e cpu-clock %s sleep 0.05", options);
	char *text = RUN_OK("sh", "-c", script, program).err;

	return strsep(&text, "\n");
}

static const char *const layouts[] = { "", "-r 2", "-a -A", "-I 20 -a -A",
				       "--per-thread -p $PPID" };

TEST_LOOP(csv_columns_and_json_keys_are_those_of_perf, "", ARRAY_SIZE(layouts))
{
	char *csv = format("-x, %s", layouts[_i]), *json = format("-j %s", layouts[_i]);
	char *ours, *perfs;

	need_root();
	need_program("perf");
	ours = first_line(tool_path(), csv);
	perfs = first_line("perf", csv);
	/* For a thread that sleeps throughout, perf has no value where we have a true 0. */
	if (strstr(perfs, "<not counted>"))
		ck_assert_uint_eq(stat_occurrences(ours, ","), stat_occurrences(perfs, ","));
	else
		ck_assert_str_eq(csv_shape(ours), csv_shape(perfs));
	ck_assert_str_eq(json_shape(first_line(tool_path(), json)),
			 json_shape(first_line("perf", json)));
}

/* Every line's shape, in one text. A time that perf pads with spaces counts as a number. */
static char *all_shapes(const char *program, const char *arguments, bool json)
{
	char *text = RUN_SHELL(program, format("%s %s", json ? "-j" : "-x,", arguments));
	char *shapes = "", *line;

	while ((line = strsep(&text, "\n"))) {
		line += strspn(line, " ");
		if (*line)
			shapes = format("%s%s\n", shapes,
					*line == '{' ? json_shape(line) : csv_shape(line));
	}
	return shapes;
}

static void assert_shapes_alike(const char *arguments)
{
	need_root();
	need_program("perf");
	for (int json = 0; json < 2; json++)
		ck_assert_str_eq(all_shapes(tool_path(), arguments, json),
				 all_shapes("perf", arguments, json));
}

TEST(the_lines_of_each_core_are_those_of_perf, "slow")
{
	assert_shapes_alike("-a --per-core -e cs,faults true");
}

static const char *const command_lines[] = {
	"-a --per-socket -e cs,faults true",
	"-a --per-die -e cs,faults true",
	"-a --per-node -e cs,faults true",
	"-a --per-socket -I 100 --interval-count 2 -e cs",
	"-a -I 100 --interval-count 1 --summary -e cs",
	"-a -I 100 --interval-count 1 --summary --no-csv-summary -e cs",
	"-a --timeout 100 -e cs,duration_time",
	"-a -A -e cs,duration_time,alignment-faults true",
	"-a -D 10 -e cs sleep 0.5",
	"--all-user -e faults,dummy true",
	"--no-scale --log-fd 2 -e faults:D,cgroup-switches true",
	"-e L1-icache-prefetch-misses,faults true 2>&1 | grep -v '^#' >&2",
	"-e msr/tsc/ true",
	"-a -A -e msr/tsc/ true",
};

TEST_LOOP(the_lines_of_other_flags_and_events_are_those_of_perf, "slow", ARRAY_SIZE(command_lines))
{
	if (strstr(command_lines[_i], "msr/") && access("/sys/bus/event_source/devices/msr", F_OK))
		skip("needs perf's msr PMU");
	assert_shapes_alike(command_lines[_i]);
}

TEST(a_raw_word_with_control_bits_counts_as_in_perf, "slow")
{
	char *arguments = format("-x, -e r5100c0:u,r4200c0:u %s", workload_path("loop"));
	char *ours;

	need_pmu();
	ours = RUN_SHELL(tool_path(), arguments);
	assert_count(stat_value(ours, "r5100c0:u"), LOOP_INSTRUCTIONS);
	assert_count(stat_value(ours, "r4200c0:u"), LOOP_INSTRUCTIONS);
	need_root();
	need_program("perf");
	assert_count(stat_value(RUN_SHELL("perf", arguments), "r4200c0:u"), LOOP_INSTRUCTIONS);
}

/* The module's tsc is the same register, read at nearly the same moments. */
TEST(another_pmus_event_shares_the_table_with_the_cores, "")
{
	char *csv;

	need_root();
	need_pmu();
	if (access("/sys/bus/event_source/devices/msr", F_OK))
		skip("needs perf's msr PMU");
	csv = STAT_CSV("-e", "{instructions:u,msr/tsc/,branches:u},tsc",
		       workload_path("loop_long"));
	assert_count(stat_value(csv, "instructions:u"), LOOP_LONG_INSTRUCTIONS);
	assert_between(stat_value(csv, "msr/tsc/"), stat_value(csv, "tsc") * 0.7,
		       stat_value(csv, "tsc") * 1.3);
}
