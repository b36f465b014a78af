// SPDX-License-Identifier: LGPL-2.1-or-later
/* One measurement, from opening the sets to the end of the target. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "run.h"

static int open_sets(struct run *run, const char *events, struct perfctr_options *options,
		     struct perfctr_error *error)
{
	const struct target *target = run->target;
	unsigned int nr = target->nr_ids ?: 1;

	run->sets = must(calloc(nr, sizeof(*run->sets)));
	run->polled = must(calloc(nr + 2, sizeof(*run->polled)));
	for (unsigned int i = 0; i < nr; i++) {
		if (target->nr_ids)
			options->pid = target->ids[i];
		run->sets[i] = perfctr_open(events, options, error);
		if (!run->sets[i])
			return -error->code;
		run->polled[i] = (struct pollfd){ perfctr_fd(run->sets[i]), POLLIN, 0 };
		run->nr_sets++;
	}
	run->polled[nr] = (struct pollfd){ workload_signal_fd(), POLLIN, 0 };
	run->polled[nr + 1].fd = -1;
	return 0;
}

void run_watch(struct run *run, int fd)
{
	run->polled[run->nr_sets + 1] = (struct pollfd){ fd, POLLIN, 0 };
}

int run_open(struct run *run, const struct target *target, const char *events,
	     const struct perfctr_options *options, struct perfctr_error *error)
{
	struct perfctr_options aimed = *options;
	int ret;

	*run = (struct run){ .target = target };
	aimed.target = target->kind;
	aimed.cpus = target->cpus;
	if (target->kind != PERFCTR_TARGET_CPUS && !target->no_inherit)
		aimed.flags |= PERFCTR_SET_INHERIT;

	/*
	 * The command inherits a set on our own thread, which never execs and so never counts.
	 * That needs no attach, which only a command that must not pass the set on pays for.
	 */
	if (target->kind == PERFCTR_TARGET_SELF) {
		aimed.flags |= PERFCTR_SET_START_ON_EXEC;
		if (target->no_inherit) {
			workload_prepare(&run->workload, target->command);
			aimed.target = PERFCTR_TARGET_THREAD;
			aimed.pid = run->workload.pid;
		}
	}

	ret = open_sets(run, events, &aimed, error);
	if (ret)
		run_close(run);
	else if (target->command && !run->workload.pid)
		workload_prepare(&run->workload, target->command);
	return ret;
}

static void for_all_sets(struct run *run, int (*action)(struct perfctr *set), const char *verb)
{
	for (unsigned int i = 0; i < run->nr_sets; i++) {
		int ret = action(run->sets[i]);

		if (ret)
			die("cannot %s the counters: %s", verb, strerror(-ret));
	}
}

int run_start(struct run *run)
{
	run->start_ns = now_ns();
	if (run->target->kind != PERFCTR_TARGET_SELF)
		for_all_sets(run, perfctr_start, "start");
	return run->target->command ? workload_release(&run->workload) : 0;
}

/* With a command, a signal is the command's to act on, and we end when it does. */
static bool has_ended(const struct run *run)
{
	if (run->target->command)
		return !run->workload.pid;
	if (run->interrupted)
		return true;
	for (unsigned int i = 0; i < run->nr_sets; i++)
		if (run->polled[i].fd >= 0)
			return false;
	return true;
}

/* Sleeps until something happens, and returns whether a ring wants draining. */
static bool poll_once(struct run *run, uint64_t deadline)
{
	uint64_t now = now_ns(), left = deadline > now ? deadline - now : 0;
	struct timespec timeout = { left / NSEC_PER_SEC, left % NSEC_PER_SEC };
	bool data = false;

	if (ppoll(run->polled, run->nr_sets + 2, deadline ? &timeout : NULL, NULL) < 0) {
		if (errno != EINTR)
			die_errno("poll");
		return false;
	}
	if (run->polled[run->nr_sets].revents)
		run->interrupted |= workload_handle_signals(&run->workload);
	for (unsigned int i = 0; i < run->nr_sets; i++) {
		data |= run->polled[i].revents & POLLIN;
		if (run->polled[i].revents & ~POLLIN)
			run->polled[i].fd = -1;
	}
	return data || run->polled[run->nr_sets + 1].revents;
}

enum run_event run_wait(struct run *run, uint64_t deadline)
{
	for (;;) {
		bool data = poll_once(run, deadline);

		if (has_ended(run))
			break;
		if (data)
			return RUN_DATA;
		if (deadline && now_ns() >= deadline)
			return RUN_DEADLINE;
	}
	run->end_ns = now_ns();
	for_all_sets(run, perfctr_stop, "stop");
	return RUN_DONE;
}

void run_close(struct run *run)
{
	workload_cancel(&run->workload);
	while (run->nr_sets)
		perfctr_close(run->sets[--run->nr_sets]);
	free(run->sets);
	free(run->polled);
	run->sets = NULL;
	run->polled = NULL;
}
