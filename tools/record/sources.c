// SPDX-License-Identifier: LGPL-2.1-or-later
/* The sets and rings that a recording's records come from. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "arguments.h"
#include "recording.h"
#include "rings.h"

static uint64_t choose_frequency(const struct recording *recording)
{
	const struct record_request *request = recording->request;
	uint64_t highest = recording->info.max_sample_rate;

	if (!request->frequency)
		return MIN(DEFAULT_FREQUENCY, highest);
	if (request->frequency == MAX_FREQUENCY)
		return highest;
	if (request->frequency <= highest || request->strict_frequency)
		return request->frequency;
	notice(request,
	       "sampling at %" PRIu64 " Hz, the module's max_sample_rate, instead of %" PRIu64,
	       highest, request->frequency);
	return highest;
}

/* Returns false if only the user can get round the refusal. */
static bool adapt_wish(const struct record_request *request, struct wish *wish,
		       const struct perfctr_refusal *refusal)
{
	if (!request->fall_back || wish->events != request->events)
		return false;
	wish->events = request->fall_back(request, refusal);
	return wish->events;
}

static void open_sets(struct recording *recording, struct wish *wish)
{
	const struct record_request *request = recording->request;
	struct plan *plan = &recording->plan;
	struct perfctr_error error;

	while (run_open_parts(&recording->run, &request->target, plan->parts, plan->nr_parts,
			      &error)) {
		if (!adapt_wish(request, wish, &error.refusal))
			die("%s", error.message);
		plan_make(plan, request, wish);
	}
	if (!recording->run.nr_sets)
		die("the user '%s' has no process left to sample", request->user);
}

static void open_sets_and_rings(struct recording *recording)
{
	const struct record_request *request = recording->request;
	struct wish wish = { request->events, choose_frequency(recording) };
	struct perfctr_error error;
	unsigned int pages, least;

	plan_make(&recording->plan, request, &wish);
	least = rings_least_pages(&recording->plan);
	pages = request->pages ?:
			rings_default_pages(&request->target, &recording->plan, &recording->info);
	/*
	 * Only the module knows how much memory the user has locked elsewhere. A ring can't shrink, so
	 * if the last set finds no room, all of them start again with smaller rings.
	 */
	for (;; pages /= 2) {
		open_sets(recording, &wish);
		recording->readers = rings_open(&recording->run, pages, &error);
		if (recording->readers)
			return;
		if (error.code != EPERM || request->pages || pages <= least)
			break;
		run_close(&recording->run);
	}
	if (error.code == EPERM && request->pages <= least && request->target.nr_ids > 1)
		die("even the smallest rings for %u tasks need more locked memory than RLIMIT_MEMLOCK leaves: name fewer tasks, or raise the limit with 'ulimit -l'",
		    request->target.nr_ids);
	die("%s", error.message);
}

/* For the records of tasks and mappings, a set that covers every CPU, and that never counts. */
static void open_task_set(struct recording *recording)
{
	const struct perfctr_options options = {
		.size = sizeof(options),
		.target = PERFCTR_TARGET_CPUS,
		.records = recording->plan.task_records,
		.sample_type = BASE_SAMPLE_FIELDS,
		.clock = clock_in_abi(recording->request->clock),
	};
	struct perfctr_error error;

	recording->task_set = perfctr_open("task-clock:u", &options, &error);
	if (recording->task_set)
		recording->task_reader = perfctr_reader_open(recording->task_set,
							     recording->request->pages, &error);
	if (!recording->task_reader)
		die("%s", error.message);
	run_watch_at(&recording->run, WATCH_TASK_SET, perfctr_fd(recording->task_set));
}

static void open_news(struct recording *recording)
{
	const struct record_request *request = recording->request;
	const struct news_wanted wanted = {
		.code = recording->kernel && !request->no_bpf,
		.cgroups = request->all_cgroups,
		.namespaces = request->namespaces,
		.clock = request->clock,
	};

	if (!wanted.code && !wanted.cgroups && !wanted.namespaces)
		return;
	recording->news = kernel_news_open(&wanted);
	if (recording->news)
		run_watch_at(&recording->run, WATCH_NEWS, kernel_news_fd(recording->news));
	else if (wanted.namespaces)
		die_errno(
			"--namespaces needs CAP_PERFMON and perf's dummy event, which won't open");
	else if (wanted.code)
		notice(request,
		       "new BPF programs will have no names, since perf's dummy event won't open: %s",
		       strerror(errno));
}

/*
 * At the end of a round, perf sorts and processes all records that are older than the round before.
 * A PEBS sample can wait in its batch for any length of time, so a precise recording is one round.
 */
static void note_events(struct recording *recording)
{
	const struct record_request *request = recording->request;

	plan_complete(&recording->plan, &recording->run);
	recording->has_rounds = !request->overwrite && !request->tail_synthesize;
	for (unsigned int i = 0; i < recording->plan.nr_events; i++) {
		const struct perfctr_event *event = &recording->plan.events[i].event;

		recording->has_rounds &= !event_is_precise(event);
		recording->samples_kernel |= event->period && event->flags & PERFCTR_EVENT_KERNEL;
	}
}

void sources_open(struct recording *recording)
{
	const struct record_request *request = recording->request;

	open_sets_and_rings(recording);
	workload_raise_file_limit();
	note_events(recording);
	if (recording->plan.needs_task_set)
		open_task_set(recording);
	if (recording->samples_kernel)
		recording->kernel = kernel_code_new(request->clock);
	if (recording->samples_kernel && !recording->kernel)
		notice(request,
		       "/proc/kallsyms hides the kernel's addresses, so the file can't name kernel functions: that takes CAP_SYSLOG, and kernel.kptr_restrict below 2");
	open_news(recording);
	recording->muted = request->target.starts_disabled ? ALL_EVENTS : 0;

	/* What happened before there were rings is read from /proc, or is no part of the run. */
	recording->lost_before_rings = lost_records_of_sets(&recording->run, recording->task_set);
}

void sources_close(struct recording *recording)
{
	summary_add_sets(&recording->summary, &recording->run, recording->task_set);
	recording->summary.lost_records -= recording->lost_before_rings;
	kernel_news_close(recording->news);
	perfctr_reader_close(recording->task_reader);
	perfctr_close(recording->task_set);
	rings_close(recording->readers);
	run_close(&recording->run);
}

/* A set starts and stops as a whole, so while it runs, the route drops a disabled event's samples. */
void sources_mute(struct recording *recording, uint64_t muted)
{
	uint64_t events = ALL_EVENTS >> (PERFCTR_MAX_EVENTS - recording->plan.nr_events);

	if ((muted & events) == events)
		muted = ALL_EVENTS;
	if (muted == recording->muted)
		return;
	run_enable(&recording->run, false);
	route_drain(recording);
	recording->muted = muted;
	if (muted != ALL_EVENTS)
		run_enable(&recording->run, true);
}
