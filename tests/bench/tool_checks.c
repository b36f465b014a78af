// SPDX-License-Identifier: GPL-2.0
/* The checks that a tool counted or sampled the worker, from its table or its perf.data. */
#include <ctype.h>
#include <linux/perf_event.h>
#include <string.h>

#include "bench.h"

/* Far fewer than a task's work gives at 4,000 Hz, even on a fast machine. */
#define MIN_SAMPLES 5

void show_output(FILE *output)
{
	rewind(output);
	for (int c; (c = getc(output)) != EOF;)
		putc(c, stderr);
}

static uint64_t leading_count(const char *line)
{
	uint64_t count = 0;

	for (line += strspn(line, " "); isdigit(*line) || *line == ','; line++) {
		if (*line != ',')
			count = count * 10 + *line - '0';
	}
	return count;
}

/* On a hybrid CPU perf has a line for each core type. */
void require_in_table(FILE *table, const char *event, uint64_t least)
{
	uint64_t total = 0;
	char line[512];

	rewind(table);
	while (fgets(line, sizeof(line), table)) {
		line[strcspn(line, "#")] = '\0';
		if (strstr(line, event))
			total += leading_count(line);
	}
	if (total >= least)
		return;
	show_output(table);
	errx(2, "the table has %lu %s, and the worker caused at least %lu", total, event, least);
}

struct file_header {
	uint64_t magic, size, attr_size;
	struct {
		uint64_t offset, size;
	} attrs, data;
};

static void read_at(FILE *file, uint64_t offset, void *to, size_t size)
{
	require(!fseek(file, offset, SEEK_SET) && fread(to, size, 1, file) == 1,
		"perf.data is cut short");
}

void require_samples_of_two_threads(const char *tool, const char *path)
{
	unsigned int of_main = 0, of_sibling = 0, task_offset;
	struct perf_event_header record;
	FILE *file = fopen(path, "r");
	struct perf_event_attr attr;
	struct file_header header;

	require(file, "%s wrote no file", tool);
	read_at(file, 0, &header, sizeof(header));
	read_at(file, header.attrs.offset, &attr, PERF_ATTR_SIZE_VER0);
	require(attr.type != PERF_TYPE_SOFTWARE, "%s sampled by a timer, not by the PMU", tool);
	require(attr.sample_type & PERF_SAMPLE_TID, "%s's samples name no task", tool);
	task_offset = sizeof(record) + (attr.sample_type & PERF_SAMPLE_IDENTIFIER ? 8 : 0) +
		      (attr.sample_type & PERF_SAMPLE_IP ? 8 : 0);

	for (uint64_t at = 0; at < header.data.size; at += record.size) {
		struct {
			uint32_t pid, tid;
		} task;

		read_at(file, header.data.offset + at, &record, sizeof(record));
		require(record.size, "%s wrote an empty record", tool);
		if (record.type != PERF_RECORD_SAMPLE)
			continue;
		read_at(file, header.data.offset + at + task_offset, &task, sizeof(task));
		of_main += task.tid == task.pid;
		of_sibling += task.tid != task.pid;
	}
	fclose(file);
	require(of_main >= MIN_SAMPLES && of_sibling >= MIN_SAMPLES,
		"%s took %u samples of one thread and %u of the other", tool, of_main, of_sibling);
}
