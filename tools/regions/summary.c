// SPDX-License-Identifier: LGPL-2.1-or-later
/* The regions of many files, merged by name. One file is in memory at a time. */
#include <dirent.h>
#include <inttypes.h>
#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "summary.h"

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct region *)a)->name, ((const struct region *)b)->name);
}

static struct region *new_region(const struct summary *summary, const char *name)
{
	size_t nr_events = summary->nr_events, nr = nr_events + summary->derived.selection.nr;
	struct region *region = must(calloc(1, sizeof(*region)));

	region->name = must(strdup(name));
	region->marks = must(calloc(nr_events, sizeof(uint32_t)));
	region->share.marks = must(calloc(nr_events, sizeof(uint32_t)));
	for (int scope = 0; scope < NR_SCOPES; scope++) {
		region->spreads[scope] = must(calloc(nr, sizeof(struct spread)));
		region->share.counts[scope] = must(calloc(nr_events, sizeof(long double)));
	}
	return region;
}

static struct region *find_region(struct summary *summary, const char *name)
{
	struct region key = { .name = (char *)name }, *region;
	struct region **found = tfind(&key, &summary->by_name, compare_names);
	size_t nr = summary->nr_regions;

	if (found)
		return *found;
	region = new_region(summary, name);
	must(tsearch(region, &summary->by_name, compare_names));

	/* The array doubles at each power of two. */
	if (!(nr & (nr - 1)))
		summary->regions =
			must(reallocarray(summary->regions, nr * 2 ?: 1, sizeof(region)));
	summary->regions[summary->nr_regions++] = region;
	return region;
}

static void add_to_spread(struct spread *spread, long double value)
{
	if (isnan(value))
		return;
	if (!spread->nr || value < spread->least)
		spread->least = value;
	if (!spread->nr || value > spread->most)
		spread->most = value;
	spread->sum += value;
	spread->nr++;
}

/* An event that had no counter for some of the time, but has counted something, is partial. */
static void settle_marks(const struct summary *summary, struct region *region)
{
	struct share *share = &region->share;

	for (unsigned int i = 0; i < summary->nr_events; i++) {
		if (share->marks[i] & PERFCTR_MARK_NOT_COUNTED)
			share->marks[i] |= PERFCTR_MARK_PARTIAL;
		if (share->counts[INCLUSIVE][i])
			share->marks[i] &= ~PERFCTR_MARK_NOT_COUNTED;
		region->marks[i] |= share->marks[i] & ~PERFCTR_MARK_NOT_COUNTED;
	}
}

static void finish_share(const struct summary *summary, struct region *region)
{
	const struct derived *derived = &summary->derived;
	unsigned int nr_events = summary->nr_events;
	struct share *share = &region->share;

	settle_marks(summary, region);
	add_to_spread(&region->calls, share->calls);
	for (int scope = 0; scope < NR_SCOPES; scope++) {
		long double *counts = share->counts[scope];
		struct spread *spreads = region->spreads[scope];

		for (unsigned int i = 0; i < nr_events; i++)
			if (!(share->marks[i] & PERFCTR_MARK_NOT_COUNTED))
				add_to_spread(&spreads[i], counts[i]);
		for (unsigned int i = 0; i < derived->selection.nr; i++)
			add_to_spread(&spreads[nr_events + i],
				      derived_value(derived, i, counts, share->marks));
		memset(counts, 0, nr_events * sizeof(*counts));
	}
	memset(share->marks, 0, nr_events * sizeof(*share->marks));
	share->calls = 0;
}

static void finish_shares(struct summary *summary)
{
	for (struct region *region = summary->unfinished; region; region = region->next_unfinished)
		finish_share(summary, region);
	summary->unfinished = NULL;
}

static void note_misuse(struct misuse *misuse, uint64_t nr, const struct process_file *file,
			const struct regions_region *record)
{
	misuse->nr += nr;
	if (nr && !misuse->first) {
		char *process = process_label(file->header);

		misuse->first = format_text("thread %d of %s", file->threads[record->thread]->tid,
					    process);
		free(process);
	}
}

/* A running thread may have gone on since its total was read, and then `inner` is the newer. */
static uint64_t inclusive_count(const struct regions_region *record,
				const struct regions_thread *thread, unsigned int event)
{
	const struct regions_value *value = &record->value[event];
	int64_t pending = value->offset + thread->total[event] - value->inner;

	return value->exclusive + value->inner + (record->covered && pending > 0 ? pending : 0);
}

static void add_record(struct summary *summary, const struct process_file *file,
		       const struct regions_region *record)
{
	struct region *region = find_region(summary, region_name(file, record));
	uint64_t left_open = record->open + record->cut_short;
	struct share *share = &region->share;

	note_misuse(&region->left_open, left_open, file, record);
	note_misuse(&region->stray_ends, record->stray_ends, file, record);
	if (!record->calls)
		return;
	if (!share->calls) {
		region->next_unfinished = summary->unfinished;
		summary->unfinished = region;
	}
	/* The sum must not come round to 0, which means that the region isn't in that list. */
	if (__builtin_add_overflow(share->calls, record->calls, &share->calls))
		share->calls = UINT64_MAX;
	for (unsigned int i = 0; i < summary->nr_events; i++) {
		share->counts[INCLUSIVE][i] += inclusive_count(record,
							       file->threads[record->thread], i);
		share->counts[EXCLUSIVE][i] += record->value[i].exclusive;
		share->marks[i] |= record->value[i].marks | (left_open ? PERFCTR_MARK_PARTIAL : 0);
	}
}

static void adopt_events(struct summary *summary, const struct process_file *file)
{
	summary->first_path = must(strdup(file->path));
	summary->nr_events = file->nr_events;
	for (unsigned int i = 0; i < file->nr_events; i++) {
		summary->event_names[i] = must(strdup(event_name(file->events[i])));
		summary->events[i] = file->events[i]->event;
	}
	derived_find_inputs(&summary->derived, file);
}

/* One name may have other codes on another type of CPU. On the same type it must not. */
static bool has_same_events(const struct summary *summary, const struct process_file *file)
{
	bool same_cpu = !strcmp(file->header->cpu_type, summary->derived.cpu_type);

	if (file->nr_events != summary->nr_events)
		return false;
	for (unsigned int i = 0; i < file->nr_events; i++) {
		const struct regions_event *it = file->events[i];

		if (strcmp(event_name(it), summary->event_names[i]) ||
		    (same_cpu &&
		     memcmp(it->event.code, summary->events[i].code, sizeof(it->event.code))))
			return false;
	}
	return true;
}

static void add_regions(struct summary *summary, const struct process_file *file)
{
	if (!summary->nr_events)
		adopt_events(summary, file);
	if (!has_same_events(summary, file)) {
		problems_add(&summary->problems, BAD_FILE, NULL,
			     "%s is left out: it has other events than %s", file->path,
			     summary->first_path);
		return;
	}
	derived_check_machine(&summary->derived, file->header);
	for (unsigned int i = 0; i < file->nr_regions; i++) {
		add_record(summary, file, file->regions[i]);
		if (!summary->per_process)
			finish_shares(summary);
	}
	finish_shares(summary);
	summary->nr_threads += file->nr_threads;
	summary->nr_processes++;
}

static int compare_texts(const void *a, const void *b)
{
	return strcmp(a, b);
}

/* A file may be named twice, as by itself and by its folder. */
static bool is_new_file(struct summary *summary, const char *path)
{
	struct stat status;
	char *id;

	if (stat(path, &status))
		return true;
	id = format_text("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
	if (*(char **)must(tsearch(id, &summary->files, compare_texts)) == id)
		return true;
	free(id);
	return false;
}

void summary_add_file(struct summary *summary, const char *path)
{
	struct process_file file;

	if (!is_new_file(summary, path))
		return;
	process_file_read(&file, path);
	problems_check_file(&summary->problems, &file);
	if (file.nr_regions)
		add_regions(summary, &file);
	process_file_free(&file);
}

static int has_our_suffix(const struct dirent *entry)
{
	const char *dot = strrchr(entry->d_name, '.');

	return dot && !strcmp(dot, REGIONS_SUFFIX);
}

unsigned int summary_add_folder(struct summary *summary, const char *folder, const char *prefix)
{
	struct dirent **entries;
	int nr = scandir(folder, &entries, has_our_suffix, versionsort);
	unsigned int added = 0;

	if (nr < 0)
		die_errno("cannot read the folder %s", folder);
	for (int i = 0; i < nr; i++) {
		if (!strncmp(entries[i]->d_name, prefix, strlen(prefix))) {
			char *path = format_text("%s/%s", folder, entries[i]->d_name);

			summary_add_file(summary, path);
			free(path);
			added++;
		}
		free(entries[i]);
	}
	free(entries);
	return added;
}

static int compare_costs(const void *a, const void *b)
{
	const struct region *x = *(struct region *const *)a, *y = *(struct region *const *)b;
	const struct spread *left = x->spreads[INCLUSIVE], *right = y->spreads[INCLUSIVE];

	return (left->sum < right->sum) - (left->sum > right->sum) ?: strcmp(x->name, y->name);
}

static void report_misuse(struct summary *summary, const struct region *region,
			  enum problem_kind kind, const struct misuse *misuse, const char *what)
{
	if (misuse->nr == 1)
		problems_add(&summary->problems, kind, region->name, "%s once, in %s", what,
			     misuse->first);
	else if (misuse->nr)
		problems_add(&summary->problems, kind, region->name,
			     "%s %" PRIu64 " times, first in %s", what, misuse->nr, misuse->first);
}

void summary_finish(struct summary *summary, bool whole_job)
{
	problems_check_ranks(&summary->problems, whole_job);
	if (summary->nr_regions)
		qsort(summary->regions, summary->nr_regions, sizeof(*summary->regions),
		      compare_costs);
	for (size_t i = 0; i < summary->nr_regions; i++) {
		const struct region *region = summary->regions[i];

		report_misuse(summary, region, LEFT_OPEN, &region->left_open, "was left open");
		report_misuse(summary, region, STRAY_END, &region->stray_ends,
			      "was ended with no begin");
	}
	if (!summary->nr_regions && !problems_are_ours(&summary->problems))
		problems_add(
			&summary->problems, NO_REGIONS, NULL,
			"no region was counted: a program must call perfctr_region_begin(), keep the environment, and not be set-user-ID");
}
