// SPDX-License-Identifier: LGPL-2.1-or-later
/* One recording, from the command line's request to the exit status. */
#include <inttypes.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>

#include "cgroups.h"
#include "recording.h"

/* The most that is missing from the file if we are killed. */
#define FLUSH_INTERVAL NSEC_PER_SEC

/* Finds the mistakes that need no module to be seen. */
static void check_events(struct recording *recording)
{
	const struct record_request *request = recording->request;
	struct plan *plan = &recording->plan;
	struct perfctr_error error;

	plan_make(plan, request, &(struct wish){ request->events, DEFAULT_FREQUENCY });
	for (unsigned int i = 0; i < plan->nr_parts; i++) {
		struct perfctr_events *events = perfctr_parse(plan->parts[i].events, NULL, 0,
							      &error);

		if (!events)
			die("%s", error.message);
		perfctr_events_free(events);
	}
}

static void open_output(struct recording *recording)
{
	const struct record_request *request = recording->request;
	const struct switch_output *when = &request->switch_output;
	const struct binaries_options options = {
		.clock = request->clock,
		.await_samples = request->target.kind == PERFCTR_TARGET_CPUS && !request->cache_all,
		.ids_in_mappings = !request->no_ids_in_mappings,
	};

	recording->current.destination = destination_open(request->path);
	if (request->timestamp_name && recording->current.destination->is_shared)
		die("--switch-output and --timestamp-filename rename the file, and %s is none that can be renamed",
		    recording->current.destination->name);
	if (when->enabled && !when->size && !when->interval_ns)
		workload_keep_signal(SIGUSR2);
	if (!request->no_build_ids)
		recording->binaries = binaries_new(request->no_cache ? NULL : cache_open(),
						   &options);
}

static void explain_sampling(const struct recording *recording)
{
	for (unsigned int i = 0; i < recording->plan.nr_events; i++) {
		const struct planned_event *event = &recording->plan.events[i];
		uint64_t period = event->event.period;

		if (!period)
			warnx("%s takes no samples", event->name);
		else
			warnx("%s samples with a %s of %" PRIu64, event->name,
			      event->event.flags & PERFCTR_EVENT_FREQUENCY ? "frequency" : "period",
			      period);
	}
	warnx("%u set%s, in %s mode", recording->run.nr_sets,
	      recording->run.nr_sets == 1 ? "" : "s",
	      perfctr_is_shared(recording->run.sets[0]) > 0 ? "shared" : "direct");
}

/* The command has been forked by now, and so keeps its own priority. */
static void raise_priority(int priority)
{
	const struct sched_param parameters = { .sched_priority = priority };

	if (priority && sched_setscheduler(0, SCHED_FIFO, &parameters))
		die_errno("-r needs CAP_SYS_NICE or RLIMIT_RTPRIO to set the priority %d",
			  priority);
}

/* When the disk is full, a command is still left to finish its work. */
static void flush_file(struct recording *recording)
{
	if (perf_file_flush(recording->current.file) && !recording->summary.write_failed)
		return;
	sources_mute(recording, ALL_EVENTS);
	recording->summary.write_failed = true;
	recording->must_end |= !recording->request->target.command;
}

static void check_size(struct recording *recording)
{
	const struct record_request *request = recording->request;

	if (!request->max_size || perf_file_size(recording->current.file) < request->max_size)
		return;
	notice(request, "the file has reached --max-size, so the recording ends");
	recording->must_end = true;
}

static void record_until_done(struct recording *recording)
{
	uint64_t next_flush = now_ns() + FLUSH_INTERVAL, deadline = now_ns();
	struct binaries *binaries = recording->binaries;
	struct run *run = &recording->run;

	while (!recording->must_end && run_wait(run, deadline) != RUN_DONE) {
		steering_follow(recording);
		route_drain(recording);
		check_size(recording);
		files_switch_if_due(recording);
		if (now_ns() >= next_flush) {
			next_flush = now_ns() + FLUSH_INTERVAL;
			if (binaries)
				binaries_cache_sampled(binaries);
			flush_file(recording);
		} else if (recording->request->no_buffering) {
			flush_file(recording);
		}
		deadline = MIN(next_flush, steering_deadline(recording));
		deadline = MIN(deadline, recording->switch_ns ?: deadline);
		if (binaries && binaries_copy_piece(binaries))
			deadline = now_ns();
	}
	if (recording->must_end)
		run_stop(run);
	route_drain(recording);
	files_complete(recording);
}

/* Everything that the sets were needed for must be in the file by now. */
static void close_sources(struct recording *recording)
{
	sources_close(recording);
	route_close(recording);
	if (recording->binaries)
		recording->summary.binaries = binaries_finish(recording->binaries,
							      recording->kernel);
}

static int run_recording(struct recording *recording)
{
	const struct record_request *request = recording->request;
	const struct destination *last;
	int status = files_begin(recording) ? run_start(&recording->run) : EXIT_PERFCTR;

	if (status) {
		close_sources(recording);
		return status;
	}
	destination_publish(recording->current.destination);
	record_until_done(recording);
	/* As in perf, a recording that ends by itself ends its command too. */
	if (recording->must_end)
		run_finish_command(&recording->run, SIGTERM);
	close_sources(recording);
	files_close(recording);

	last = recording->current.destination;
	if (!request->quiet)
		summary_print(&recording->summary, request->viewer,
			      last->is_stream ? NULL : last->name);
	if (recording->summary.write_failed)
		return EXIT_PERFCTR;
	return workload_pass_status(recording->run.workload.status);
}

int make_recording(const struct record_request *request)
{
	static struct recording recording;
	struct perfctr_error error;
	int status;

	recording.request = request;
	if (request->dry_run) {
		check_events(&recording);
		return 0;
	}
	recording.info.size = sizeof(recording.info);
	if (perfctr_get_info(&recording.info, &error))
		die("%s", error.message);
	if (request->all_cgroups && !cgroup_mount())
		die("--all-cgroups takes the names from cgroup v2, which is not mounted");
	control_open(&recording.control, request->control);

	open_output(&recording);
	sources_open(&recording);
	route_open(&recording);
	raise_priority(request->priority);
	if (request->verbose)
		explain_sampling(&recording);
	status = run_recording(&recording);

	binaries_free(recording.binaries);
	kernel_code_free(recording.kernel);
	return status;
}
