// SPDX-License-Identifier: LGPL-2.1-or-later
/* The last line of a recording, which says what the file holds and what it lacks. */
#include <inttypes.h>

#include "summary.h"

static void add_set(struct summary *summary, struct perfctr *set)
{
	struct perfctr_table *table;
	int ret = perfctr_read_table(set, PERFCTR_SPLIT_NONE, &table);

	if (ret)
		die("cannot read the totals: %s", strerror(-ret));
	for (unsigned int event = 0; event < table->nr_events; event++) {
		summary->lost += table->values[event].lost;
		summary->throttled += table->values[event].throttled;
		summary->missed_work |= table->values[event].marks & PERFCTR_MARK_PARTIAL;
	}
	summary->lost_records += table->lost_records;
	perfctr_table_free(table);
}

void summary_add_sets(struct summary *summary, const struct run *run, struct perfctr *task_set)
{
	summary->left_running = run->outlived;
	for (unsigned int i = 0; i < run->nr_sets; i++)
		add_set(summary, run->sets[i]);
	if (task_set)
		add_set(summary, task_set);
}

uint64_t lost_records_of_sets(const struct run *run, struct perfctr *task_set)
{
	struct summary summary = { 0 };

	summary_add_sets(&summary, run, task_set);
	return summary.lost_records;
}

static void print_shell_word(FILE *out, const char *word)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./,:@%";

	if (!word[strspn(word, plain)]) {
		fputs(word, out);
		return;
	}
	fputc('\'', out);
	for (; *word; word++)
		if (*word == '\'')
			fputs("'\\''", out);
		else
			fputc(*word, out);
	fputc('\'', out);
}

static const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

/* Lines before the last one give each mark's cause and remedy. */
static void explain_marks(const struct summary *summary)
{
	if (summary->missed_work)
		warnx("some of the target's work was not sampled: it ran a set-user-ID or unreadable program, had more tasks than the module's max_tasks, ran on a CPU that can't count an event, or lost its counter to perf");
	if (summary->left_running)
		warnx("sampling ended with the command: to follow its children to their end, have it wait for them");
	if (summary->lost_records)
		warnx("records of tasks and mappings found no room, so names may be missing or wrong: try a larger -m");
	if (summary->binaries.unreadable)
		warnx("some programs or libraries were unreadable, or gone too soon: perf shows them as \"(deleted)\"");
	if (summary->binaries.uncached)
		warnx("some programs or libraries need a copy in perf's build-id cache, and got none: see that ~/.debug is writable and has room");
}

static void print_marks(FILE *out, const struct summary *summary)
{
	unsigned int nameless = summary->binaries.unreadable + summary->binaries.uncached;

	if (summary->missed_work)
		fputs("; partial: tasks or CPUs were missed", out);
	if (summary->left_running)
		fputs("; partial: a child outlived the command", out);
	if (summary->write_failed)
		fputs("; partial: the file could not be written in full", out);
	if (summary->lost_records)
		fprintf(out, "; partial: %" PRIu64 " record%s of tasks and mappings lost",
			summary->lost_records, plural(summary->lost_records));
	if (summary->lost_kernel_records)
		fprintf(out,
			"; partial: %" PRIu64
			" record%s of kernel code, cgroups and namespaces lost",
			summary->lost_kernel_records, plural(summary->lost_kernel_records));
	if (nameless)
		fprintf(out, "; %u file%s without symbols", nameless, plural(nameless));
}

void summary_print(const struct summary *summary, const char *viewer, const char *path)
{
	explain_marks(summary);
	fprintf(stderr, "perfctr: %" PRIu64 " sample%s, %" PRIu64 " lost, %" PRIu64 " throttled",
		summary->samples, plural(summary->samples), summary->lost, summary->throttled);
	if (summary->overwritten)
		fprintf(stderr, ", %" PRIu64 " overwritten", summary->overwritten);
	print_marks(stderr, summary);
	if (path) {
		fprintf(stderr, "; view with: %s -i ", viewer);
		print_shell_word(stderr, path);
	}
	fputc('\n', stderr);
}
