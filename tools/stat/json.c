// SPDX-License-Identifier: LGPL-2.1-or-later
/* The results of `perfctr stat -j`: an object per line, with the keys and types of perf stat. */
#include <math.h>

#include <json.h>

#include "stat.h"

#define NUMBER_SIZE 64

static void add_member(struct json_object *object, const char *key, struct json_object *value)
{
	if (json_object_object_add(object, key, must(value)))
		die("out of memory");
}

static void add_string(struct json_object *object, const char *key, const char *text)
{
	add_member(object, key, json_object_new_string(text));
}

static void add_decimal(struct json_object *object, const char *key, double value, int decimals)
{
	char text[NUMBER_SIZE];

	snprintf(text, sizeof(text), "%.*f", decimals, value);
	add_member(object, key, json_object_new_double_s(value, text));
}

/* Starts an object with the keys that say when and where. */
static struct json_object *begin_object(const struct report *report, const struct line *line)
{
	struct json_object *object = must(json_object_new_object());
	char cpu[NUMBER_SIZE];

	if (report->options->interval_ns)
		add_decimal(object, "interval", (double)report->time_ns / NSEC_PER_SEC, 9);
	snprintf(cpu, sizeof(cpu), "%d", line->id);
	if (line->label)
		add_string(object, grouping_name(line->grouping),
			   line->grouping == BY_CPU ? cpu : line->label);
	if (line->shows_cpus)
		add_member(object, "aggregate-number", json_object_new_int(line->cpus));
	return object;
}

static void end_object(const struct report *report, const struct line *line,
		       struct json_object *object)
{
	const int style = JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;

	if (*line->marks)
		add_string(object, "marks", line->marks);
	if (line->metric_estimated)
		add_string(object, "metric-marks", "estimated");
	fprintf(report->out, "%s\n", json_object_to_json_string_ext(object, style));
	json_object_put(object);
}

static void add_cgroup(struct json_object *object, const struct line *line)
{
	if (line->cgroup)
		add_string(object, "cgroup", line->cgroup);
}

static void add_event(struct json_object *object, bool spread, const struct line *line)
{
	char value[NUMBER_SIZE];

	snprintf(value, sizeof(value), "%Lf", line->value);
	add_string(object, "counter-value", line->missing ?: value);
	add_string(object, "unit", line->unit);
	add_string(object, "event", line->event);
	add_cgroup(object, line);
	if (spread)
		add_decimal(object, "variance", line->spread_percent, 2);
	add_member(object, "event-runtime", json_object_new_int64(line->running_ns));
	add_decimal(object, "pcnt-running", line->running_percent, 2);
}

void json_print_line(const struct report *report, const struct line *line)
{
	struct json_object *object = begin_object(report, line);

	if (line->event)
		add_event(object, report->options->repeats != 1, line);
	else
		add_cgroup(object, line);
	if (isnan(line->metric.value))
		json_object_object_add(object, "metric-value", NULL);
	else
		add_decimal(object, "metric-value", line->metric.value, 6);
	add_string(object, "metric-unit", line->metric.unit ?: "");
	end_object(report, line, object);
}

/* Here perf writes each value as a string. */
void json_print_metrics(const struct report *report, const struct metric_line *line,
			__attribute__((unused)) bool heading)
{
	struct json_object *object = begin_object(report, &line->row);
	bool any = false;

	add_cgroup(object, &line->row);
	for (unsigned int i = 0; i < line->nr; i++) {
		const struct metric *metric = &line->columns[i].metric;
		char text[NUMBER_SIZE];

		snprintf(text, sizeof(text), "%.*f", metric->decimals, metric->value);
		if (metric->unit)
			add_string(object, line->columns[i].title, text);
		any |= !!metric->unit;
	}
	if (!any)
		add_string(object, "metric-value", "none");
	end_object(report, &line->row, object);
}
