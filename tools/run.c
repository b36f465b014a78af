// SPDX-License-Identifier: LGPL-2.1-or-later
/* One measurement, from opening the sets to the end of the target. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

static int fork_command(struct run *run, struct perfctr_error *error)
{
	int ret = workload_prepare(&run->workload, run->target->command);

	if (!ret)
		return 0;
	*error = (struct perfctr_error){ .code = -ret, .refusal.event = -1 };
	snprintf(error->message, sizeof(error->message), "cannot start a process for '%.200s': %s",
		 run->target->command[0], strerror(-ret));
	return ret;
}

/* With -i the command can't inherit a set, so the set is attached to it before its exec. */
static int attach_to_command(struct run *run, const char *events, struct perfctr_options *options,
			     struct perfctr_error *error)
{
	int ret = fork_command(run, error);

	if (ret)
		return ret;
	options->target = PERFCTR_TARGET_THREAD;
	options->pid = run->workload.pid;
	ret = open_sets(run, events, options, error);
	if (ret && error->refusal.reason == PERFCTR_TARGET_DENIED)
		snprintf(error->message, sizeof(error->message), "%s; %s",
			 "-i attaches to the command, and the kernel's ptrace policy forbids that",
			 "leave out -i, or run as root");
	return ret;
}

int run_open(struct run *run, const struct target *target, const char *events,
	     const struct perfctr_options *options, struct perfctr_error *error)
{
	struct perfctr_options request = *options;
	int ret;

	*run = (struct run){ .target = target };
	request.target = target->kind;
	request.cpus = target->cpus;
	if (target->kind != PERFCTR_TARGET_CPUS && !target->no_inherit)
		request.flags |= PERFCTR_SET_INHERIT;

	/*
	 * To count a command, perfctr opens a set on its own thread, and the command inherits it.
	 * That is cheaper than attaching. A task starts to count at its exec, so perfctr never does.
	 */
	if (target->kind == PERFCTR_TARGET_SELF)
		request.flags |= PERFCTR_SET_START_ON_EXEC;

	if (target->kind == PERFCTR_TARGET_SELF && target->no_inherit) {
		ret = attach_to_command(run, events, &request, error);
	} else {
		ret = open_sets(run, events, &request, error);
		if (!ret && target->command)
			ret = fork_command(run, error);
	}
	if (ret)
		run_close(run);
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

struct perfctr_table *run_read_table(const struct run *run, unsigned int set,
				     enum perfctr_split split)
{
	struct perfctr_table *table;
	int ret = perfctr_read_table(run->sets[set], split, &table);

	if (ret)
		die("cannot read the counters: %s", strerror(-ret));
	return table;
}

int run_start(struct run *run)
{
	run->start_ns = now_ns();
	if (run->target->kind != PERFCTR_TARGET_SELF)
		for_all_sets(run, perfctr_start, "start");
	return run->target->command ? workload_release(&run->workload) : 0;
}

/* With a command, signals are passed on to it, and the run lasts until the command ends. */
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

/* Sleeps until something happens, and returns whether there is data to read. */
static bool poll_once(struct run *run, uint64_t deadline)
{
	uint64_t now = now_ns(), left = deadline > now ? deadline - now : 0;
	struct timespec timeout = { left / NSEC_PER_SEC, left % NSEC_PER_SEC };
	bool data = false;

	if (ppoll(run->polled, run->nr_sets + 2, deadline ? &timeout : NULL, NULL) < 0) {
		if (errno != EINTR)
			die_errno("cannot wait for the target");
		return false;
	}
	if (run->polled[run->nr_sets].revents)
		run->interrupted |= workload_handle_signals(&run->workload);
	for (unsigned int i = 0; i < run->nr_sets; i++) {
		data |= run->polled[i].revents & POLLIN;
		if (run->polled[i].revents & ~POLLIN) {
			run->polled[i].fd = -1;
			run->target_exited |= run->target->nr_ids;
		}
	}
	return data || run->polled[run->nr_sets + 1].revents;
}

/* Whether any task that inherited the set from perfctr is still alive. */
static bool has_live_descendants(const struct run *run)
{
	struct perfctr_table *table;
	bool alive = false;

	if (run->target->kind != PERFCTR_TARGET_SELF || run->target->no_inherit)
		return false;
	table = run_read_table(run, 0, PERFCTR_SPLIT_TARGETS);
	for (unsigned int i = 0; i < table->nr_rows; i++)
		alive |= !(table->rows[i].flags & PERFCTR_ROW_GONE) &&
			 table->rows[i].pid != getpid();
	perfctr_table_free(table);
	return alive;
}

/*
 * The look before the stop finds a task that exits just after it. The look after the stop finds one
 * that the first missed, because it was born during that look to a parent that then exited.
 */
static void stop_counting(struct run *run)
{
	run->end_ns = now_ns();
	run->outlived = has_live_descendants(run);
	for_all_sets(run, perfctr_stop, "stop");
	run->outlived = run->outlived || has_live_descendants(run);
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
	stop_counting(run);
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
