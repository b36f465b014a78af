// SPDX-License-Identifier: LGPL-2.1-or-later
/* The text of an imported table, which perfctr-import(1) describes. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "table_text.h"

#define MAX_LISTS 256

enum {
	LIST_MODELS = 1,
	LIST_SOURCE,
	LIST_FIELDS
};

enum {
	EVENT_NAME = 1,
	EVENT_SELECT,
	EVENT_MSR,
	EVENT_EXTRA,
	EVENT_COUNTERS,
	EVENT_COUNTERS_WITHOUT_SMT,
	EVENT_PRECISE_COUNTERS,
	EVENT_DESCRIPTION,
	EVENT_FIELDS
};

enum {
	METRIC_NAME = 1,
	METRIC_GROUPS,
	METRIC_SCALE,
	METRIC_FORMULA,
	METRIC_DESCRIPTION,
	METRIC_FIELDS
};

struct line {
	char *field[EVENT_FIELDS];
	unsigned int nr;
};

const char *pfc_table_kind_name(enum table_kind kind)
{
	return kind == TABLE_EVENTS ? "events" : "metrics";
}

/* Takes a line off the front of `rest`. One with too many fields is given none. */
static struct line take_line(char **rest)
{
	char *text = *rest, *end = strchrnul(text, '\n');
	struct line line = {};

	*rest = end + !!*end;
	end -= end > text && end[-1] == '\r';
	*end = '\0';
	while (text && line.nr < EVENT_FIELDS)
		line.field[line.nr++] = strsep(&text, "\t");
	if (text)
		line.nr = 0;
	return line;
}

static bool line_is(const struct line *line, const char *word, unsigned int nr_fields)
{
	return line->nr == nr_fields && !strcmp(line->field[0], word);
}

static bool read_hex(const char *text, __u64 most, __u64 *number)
{
	return text && pfc_span_to_number(span_of(text), 16, number) && *number <= most;
}

static bool read_hex32(const char *text, __u32 *number)
{
	__u64 wide = 0;
	bool valid = read_hex(text, UINT32_MAX, &wide);

	*number = wide;
	return valid;
}

/* The models are MODEL:STEPPINGS, with spaces between them. */
static bool read_list(struct list *list, const struct line *line)
{
	char *models = line->field[LIST_MODELS];

	list->source = line->field[LIST_SOURCE];
	while (models) {
		char *pair = strsep(&models, " ");
		__u64 model, steppings;

		if (!read_hex(strsep(&pair, ":"), UINT8_MAX, &model) ||
		    !read_hex(pair, UINT16_MAX, &steppings))
			return false;
		list->steppings[model] |= steppings;
	}
	return true;
}

static bool read_event(struct listed_event *event, const struct line *line)
{
	char *const *field = line->field;

	*event = (struct listed_event){
		.name = span_of(field[EVENT_NAME]),
		.description = field[EVENT_DESCRIPTION],
		.fixed = !strcmp(field[EVENT_COUNTERS], "fixed"),
	};
	return event->name.length && event->name.length <= MAX_EVENT_TEXT &&
	       read_hex(field[EVENT_SELECT], UINT64_MAX, &event->code.config) &&
	       read_hex32(field[EVENT_MSR], &event->msr) &&
	       read_hex(field[EVENT_EXTRA], UINT64_MAX, &event->code.extra) &&
	       (event->fixed || read_hex32(field[EVENT_COUNTERS], &event->counters)) &&
	       read_hex32(field[EVENT_COUNTERS_WITHOUT_SMT], &event->counters_without_smt) &&
	       read_hex32(field[EVENT_PRECISE_COUNTERS], &event->precise_counters);
}

static bool read_metric(struct listed_metric *metric, const struct line *line)
{
	*metric = (struct listed_metric){
		.name = line->field[METRIC_NAME],
		.groups = line->field[METRIC_GROUPS],
		.scale = line->field[METRIC_SCALE],
		.formula = line->field[METRIC_FORMULA],
		.description = line->field[METRIC_DESCRIPTION],
	};
	return *metric->name && *metric->formula;
}

static int add_list(struct table *table, const struct line *line)
{
	struct list *lists;

	if (table->nr_lists == MAX_LISTS)
		return -EBADMSG;
	lists = reallocarray(table->lists, table->nr_lists + 1, sizeof(*lists));
	if (!lists)
		return -ENOMEM;
	table->lists = lists;
	lists[table->nr_lists] = (struct list){ .first = table->nr_rows };
	return read_list(&lists[table->nr_lists++], line) ? 0 : -EBADMSG;
}

static int add_row(struct table *table, enum table_kind kind, const struct line *line)
{
	size_t size = kind == TABLE_EVENTS ? sizeof(*table->events) : sizeof(*table->metrics);
	unsigned int index = table->nr_rows;
	bool valid;

	if (!table->nr_lists)
		return -EBADMSG;
	/* The array doubles whenever its length is a power of two. */
	if (!(index & (index - 1))) {
		void *rows = reallocarray(table->rows, 2 * index ?: 1, size);

		if (!rows)
			return -ENOMEM;
		table->rows = rows;
	}
	if (kind == TABLE_EVENTS)
		valid = line_is(line, "event", EVENT_FIELDS) &&
			read_event(&table->events[index], line);
	else
		valid = line_is(line, "metric", METRIC_FIELDS) &&
			read_metric(&table->metrics[index], line);
	table->nr_rows++;
	table->lists[table->nr_lists - 1].nr++;
	return valid ? 0 : -EBADMSG;
}

static int check_heading(const struct line *line, enum table_kind kind)
{
	__u64 version;

	if (!line_is(line, "perfctr", 3) || strcmp(line->field[1], pfc_table_kind_name(kind)) ||
	    !pfc_span_to_number(span_of(line->field[2]), 10, &version))
		return -EBADMSG;
	return version == PERFCTR_TABLE_VERSION ? 0 : -EPROTO;
}

int pfc_table_parse(struct table *table, enum table_kind kind, char *text, size_t size,
		    unsigned int *number)
{
	const char *end = text + size;
	struct line line = take_line(&text);
	int err = check_heading(&line, kind);
	bool ended = false;

	*table = (struct table){};
	*number = 1;
	while (!err && *text) {
		++*number;
		line = take_line(&text);
		if (line_is(&line, "", 1))
			continue;
		if (ended)
			err = -EBADMSG;
		else if (line_is(&line, "end", 1))
			ended = true;
		else if (line_is(&line, "list", LIST_FIELDS))
			err = add_list(table, &line);
		else
			err = add_row(table, kind, &line);
	}
	/* A file that was cut short lacks its last line, and a NUL ends the text too early. */
	if (!err && (!ended || text != end))
		err = -EBADMSG;
	if (err)
		pfc_table_free(table);
	return err;
}

void pfc_table_free(struct table *table)
{
	free(table->lists);
	free(table->rows);
	*table = (struct table){};
}
