// SPDX-License-Identifier: LGPL-2.1-or-later
/* One measurement, from opening the sets to the end of the target. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "run.h"

/* A run's parts, and the options that its target gives to all of them. */
struct lists {
	const struct run_part *parts;
	unsigned int nr_parts;
	struct perfctr_options common;
};

static struct perfctr *open_set(const struct run_part *part, const struct perfctr_options *common,
				struct perfctr_error *error)
{
	struct perfctr_options options = part->options;
	struct perfctr *set;

	options.target = part->cgroup ? PERFCTR_TARGET_CGROUPS : common->target;
	options.pid = common->pid;
	options.cpus = common->cpus;
	options.flags |= common->flags;
	set = perfctr_open(part->events, &options, error);
	if (set && part->cgroup && perfctr_add_cgroup(set, part->cgroup, error) < 0) {
		perfctr_close(set);
		return NULL;
	}
	return set;
}

static int open_part(struct run *run, struct lists lists, unsigned int part,
		     struct perfctr_error *error)
{
	const struct target *target = run->target;

	for (unsigned int i = 0; lists.parts[part].events && i < (target->nr_ids ?: 1); i++) {
		struct perfctr *set;

		if (target->nr_ids)
			lists.common.pid = target->ids[i];
		set = open_set(&lists.parts[part], &lists.common, error);
		/* Among all processes, some are kernel threads and some have exited. */
		if (!set && target->everyone && error->refusal.reason == PERFCTR_NO_TASK)
			continue;
		if (!set)
			return -error->code;
		run->polled[run->nr_sets] = (struct pollfd){ perfctr_fd(set), POLLIN, 0 };
		run->part_of[run->nr_sets] = part;
		run->sets[run->nr_sets++] = set;
	}
	return 0;
}

static int open_sets(struct run *run, struct lists lists, struct perfctr_error *error)
{
	unsigned int most = lists.nr_parts * (run->target->nr_ids ?: 1);
	int ret;

	if (run->target->nr_ids > 1)
		workload_raise_file_limit();
	run->sets = must(calloc(most, sizeof(*run->sets)));
	run->part_of = must(calloc(most, sizeof(*run->part_of)));
	run->polled = must(calloc(most + 1 + RUN_WATCHES, sizeof(*run->polled)));
	ret = open_part(run, lists, 0, error);
	run->pinned_refused = ret;
	run->nr_pinned_sets = run->nr_sets;
	for (unsigned int part = 1; part < lists.nr_parts && !ret; part++)
		ret = open_part(run, lists, part, error);
	if (ret)
		return ret;
	run->polled[run->nr_sets] = (struct pollfd){ workload_signal_fd(), POLLIN, 0 };
	for (unsigned int watch = 0; watch < RUN_WATCHES; watch++)
		run_watch_at(run, watch, -1);
	return 0;
}

void run_watch_at(struct run *run, unsigned int watch, int fd)
{
	run->polled[run->nr_sets + 1 + watch] = (struct pollfd){ fd, POLLIN, 0 };
}

void run_watch(struct run *run, int fd)
{
	run_watch_at(run, 0, fd);
}

bool run_is_readable(const struct run *run, unsigned int watch)
{
	return run->polled[run->nr_sets + 1 + watch].revents;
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

/*
 * With -i the command can't inherit a set, and a set that is started by hand would count perfctr
 * too. In those cases the set is attached to the command before its exec.
 */
static int attach_to_command(struct run *run, struct lists lists, struct perfctr_error *error)
{
	const char *flag = run->target->no_inherit	? "-i" :
			   run->target->starts_disabled ? "-D" :
							  "--control";
	int ret = fork_command(run, error);

	if (ret)
		return ret;
	lists.common.target = PERFCTR_TARGET_THREAD;
	lists.common.pid = run->workload.pid;
	ret = open_sets(run, lists, error);
	if (ret && error->refusal.reason == PERFCTR_TARGET_DENIED)
		snprintf(
			error->message, sizeof(error->message),
			"%s attaches to the command, and the kernel's ptrace policy forbids that; leave out %s, or run as root",
			flag, flag);
	return ret;
}

int run_open(struct run *run, const struct target *target, const char *events,
	     const struct perfctr_options *options, struct perfctr_error *error)
{
	return run_open_pinned(run, target, NULL, events, options, error);
}

int run_open_pinned(struct run *run, const struct target *target, const char *pinned,
		    const char *events, const struct perfctr_options *options,
		    struct perfctr_error *error)
{
	struct run_part parts[] = { { pinned, *options, NULL }, { events, *options, NULL } };

	parts[0].options.flags &= ~PERFCTR_SET_MULTIPLEX;
	return run_open_parts(run, target, parts, ARRAY_SIZE(parts), error);
}

int run_open_parts(struct run *run, const struct target *target, const struct run_part *parts,
		   unsigned int nr_parts, struct perfctr_error *error)
{
	struct lists lists = {
		parts,
		nr_parts,
		{ .target = target->kind, .cpus = target->cpus, .flags = target->mode },
	};
	int ret;

	*run = (struct run){ .target = target };
	if (target->kind != PERFCTR_TARGET_CPUS && !target->no_inherit)
		lists.common.flags |= PERFCTR_SET_INHERIT;

	/*
	 * To count a command, perfctr opens a set on its own thread, and the command inherits it.
	 * That is cheaper than attaching. A task starts to count at its exec, so perfctr never does.
	 */
	if (target_starts_on_exec(target))
		lists.common.flags |= PERFCTR_SET_START_ON_EXEC;

	if (target->kind == PERFCTR_TARGET_SELF && (target->no_inherit || target->attaches)) {
		ret = attach_to_command(run, lists, error);
	} else {
		ret = open_sets(run, lists, error);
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

void run_enable(struct run *run, bool enable)
{
	for_all_sets(run, enable ? perfctr_start : perfctr_stop, enable ? "start" : "stop");
}

int run_start(struct run *run)
{
	run->start_ns = now_ns();
	if (run->target->kind != PERFCTR_TARGET_SELF && !run->target->starts_disabled)
		run_enable(run, true);
	return run->target->command ? workload_release(&run->workload) : 0;
}

/* With a command, signals are passed on to it, and the run lasts until the command ends. */
static bool has_ended(const struct run *run)
{
	if (run->target->command)
		return !run->workload.pid;
	if (run->interrupted || !run->nr_sets)
		return run->interrupted;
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

	if (ppoll(run->polled, run->nr_sets + 1 + RUN_WATCHES, deadline ? &timeout : NULL, NULL) <
	    0) {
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
			run->target_exited |= run->target->nr_ids && !run->target->everyone;
		}
	}
	for (unsigned int watch = 0; watch < RUN_WATCHES; watch++)
		data |= run_is_readable(run, watch);
	return data || run->workload.got_kept_signal;
}

/* Whether any task that inherited the set from perfctr is still alive. */
static bool has_live_descendants(const struct run *run)
{
	struct perfctr_table *table;
	bool alive = false;

	if (run->target->kind != PERFCTR_TARGET_SELF || run->target->no_inherit || !run->nr_sets)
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
	run_enable(run, false);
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

void run_stop(struct run *run)
{
	run->end_ns = now_ns();
	run_enable(run, false);
}

void run_finish_command(struct run *run, int signal)
{
	struct pollfd signals = { workload_signal_fd(), POLLIN, 0 };
	struct workload *command = &run->workload;

	if (command->pid && signal)
		kill(command->pid, signal);
	while (command->pid) {
		poll(&signals, 1, -1);
		run->interrupted |= workload_handle_signals(command);
	}
	if (!run->interrupted && WIFSIGNALED(command->status) &&
	    WTERMSIG(command->status) == signal)
		command->status = 0;
}

void run_close(struct run *run)
{
	workload_cancel(&run->workload);
	while (run->nr_sets)
		perfctr_close(run->sets[--run->nr_sets]);
	free(run->sets);
	free(run->part_of);
	free(run->polled);
	run->sets = NULL;
	run->part_of = NULL;
	run->polled = NULL;
}
