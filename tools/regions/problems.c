// SPDX-License-Identifier: LGPL-2.1-or-later
/* What a report says beside its numbers. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "problems.h"

#define MAX_RANGES 20

const char *problem_keyword(enum problem_kind kind)
{
	static const char *const keywords[NR_PROBLEM_KINDS] = {
		[BAD_FILE] = "bad-file",
		[FAILED_THREAD] = "failed-thread",
		[MISSING_RANKS] = "missing-ranks",
		[SEVERAL_RUNS] = "several-runs",
		[NO_EXIT] = "no-exit",
		[STILL_RUNNING] = "still-running",
		[DROPPED_CALLS] = "dropped-calls",
		[LEFT_OPEN] = "left-open",
		[STRAY_END] = "stray-end",
		[NO_REGIONS] = "no-regions",
	};

	return keywords[kind];
}

void problems_add(struct problems *problems, enum problem_kind kind, const char *region,
		  const char *format, ...)
{
	struct problem *problem = must(calloc(1, sizeof(*problem)));
	va_list args;

	va_start(args, format);
	if (vasprintf(&problem->text, format, args) < 0)
		die("out of memory");
	va_end(args);
	problem->region = region;
	*(problems->last[kind] ? &problems->last[kind]->next : &problems->first[kind]) = problem;
	problems->last[kind] = problem;
}

static void note_several_runs(struct problems *problems)
{
	if (!problems->first[SEVERAL_RUNS])
		problems_add(
			problems, SEVERAL_RUNS, NULL,
			"the files are from several runs, which are added up; to see one, name its files");
}

static void note_origin(struct problems *problems, const struct regions_header *header)
{
	size_t nr = problems->nr_launched;

	problems->run = problems->run ?: must(strdup(header->run));
	if (strcmp(problems->run, header->run))
		note_several_runs(problems);
	if (header->rank < 0 || header->flags & REGIONS_FORKED)
		return;

	/* The array doubles at each power of two. */
	if (!(nr & (nr - 1)))
		problems->launched = must(
			reallocarray(problems->launched, nr * 2 ?: 1, sizeof(struct launched)));
	problems->launched[problems->nr_launched++] =
		(struct launched){ header->rank, must(strdup(header->program)) };
	if (header->nr_ranks > problems->nr_ranks)
		problems->nr_ranks = header->nr_ranks;
}

static void check_process(struct problems *problems, const struct process_file *file)
{
	const struct regions_header *header = file->header;
	bool exited = header->flags & REGIONS_EXITED;
	char *process = process_label(header);

	if (header->failed_threads)
		problems_add(problems, FAILED_THREAD, NULL, "in %s, %u %s not count to the end: %s",
			     process, header->failed_threads,
			     header->failed_threads == 1 ? "thread did" : "threads did",
			     header->failure);
	if (!exited && file->in_use)
		problems_add(problems, STILL_RUNNING, NULL,
			     "%s, or a child that it forked, is still running", process);
	else if (!exited)
		problems_add(
			problems, NO_EXIT, NULL,
			"%s was killed, or ended by _exit or exec; its counts until then are included",
			process);
	if (header->dropped_calls)
		problems_add(
			problems, DROPPED_CALLS, NULL,
			"%s made %u calls from within others, as in a signal handler; they were ignored",
			process, header->dropped_calls);
	free(process);
}

void problems_check_file(struct problems *problems, const struct process_file *file)
{
	if (file->damage)
		problems_add(problems, BAD_FILE, NULL, "%s is left out%s: %s", file->path,
			     file->nr_regions ? " in part" : "", file->damage);
	if (!file->header)
		return;
	check_process(problems, file);
	note_origin(problems, file->header);
}

static int compare_launched(const void *a, const void *b)
{
	const struct launched *x = a, *y = b;

	return x->rank - y->rank ?: strcmp(x->program, y->program);
}

/* The ranks with no file, such as "2,5-7", or NULL. The launched processes must be in order. */
static char *list_missing_ranks(const struct problems *problems)
{
	int next = 0, ranges = 0;
	char *list = NULL;

	for (size_t i = 0; i <= problems->nr_launched && next < problems->nr_ranks; i++) {
		int end = problems->nr_ranks;
		char range[32];

		if (i < problems->nr_launched && problems->launched[i].rank < end)
			end = problems->launched[i].rank;
		if (next < end && ranges++ <= MAX_RANGES) {
			if (next == end - 1)
				snprintf(range, sizeof(range), "%d", next);
			else
				snprintf(range, sizeof(range), "%d-%d", next, end - 1);
			list_append(&list, ranges > MAX_RANGES ? "..." : range);
		}
		next = end + (end < problems->nr_ranks);
	}
	return list;
}

void problems_check_ranks(struct problems *problems, bool whole_job)
{
	char *missing;

	if (!problems->nr_launched)
		return;
	qsort(problems->launched, problems->nr_launched, sizeof(struct launched), compare_launched);
	for (size_t i = 1; i < problems->nr_launched; i++)
		if (!compare_launched(&problems->launched[i - 1], &problems->launched[i]))
			note_several_runs(problems);

	missing = whole_job ? list_missing_ranks(problems) : NULL;
	if (missing)
		problems_add(
			problems, MISSING_RANKS, NULL,
			"of %d ranks, these have no file: %s; every host needs the environment and the folder",
			problems->nr_ranks, missing);
	free(missing);
}

bool problems_are_ours(const struct problems *problems)
{
	return problems->first[BAD_FILE] || problems->first[FAILED_THREAD];
}

bool problems_leave_gaps(const struct problems *problems)
{
	return problems_are_ours(problems) || problems->first[MISSING_RANKS] ||
	       problems->first[STILL_RUNNING] || problems->first[DROPPED_CALLS];
}
