/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * One measurement: the sets on a target, and the command, if any, that runs meanwhile.
 *
 *	run_open(); run_start(); while (run_wait() != RUN_DONE) ...; read the sets; run_close();
 *	return workload_pass_status(run.workload.status);
 */
#ifndef RUN_H
#define RUN_H

#include <poll.h>

#include "target.h"
#include "workload.h"

#define RUN_WATCHES 3

/* Events that have a set of their own on each of the run's targets. */
struct run_part {
	const char *events; /* with NULL there is no set */
	struct perfctr_options options;
	const char *cgroup; /* for CPUs: the folder of a cgroup to keep to, or NULL */
};

struct run {
	const struct target *target;
	struct perfctr **sets; /* for each part: one for each id after -p or -t, else one */
	unsigned int *part_of; /* each set */
	unsigned int nr_sets;
	unsigned int nr_pinned_sets; /* of those, from the first on: see run_open_pinned() */
	bool pinned_refused;	     /* it was one of them that failed to open */
	struct pollfd *polled;	     /* the sets, the signals, then the watched descriptors */
	struct workload workload;    /* zero without a command */
	uint64_t start_ns, end_ns;
	bool interrupted;   /* a signal such as Ctrl-C asked perfctr to end */
	bool target_exited; /* one of the targets of -p or -t has no task left */
	bool outlived;	    /* the counted command has ended before some of its descendants */
};

enum run_event {
	RUN_DONE, /* the command or the target has ended; the sets are stopped */
	RUN_DATA, /* a ring is at its watermark, or workload.got_kept_signal is set */
	RUN_DEADLINE,
};

/*
 * Opens the sets, stopped, and forks the command, which waits for run_start(). `options` needs no
 * target and no flags for inheritance or exec. Returns 0, or a negative errno with nothing left open.
 */
int run_open(struct run *run, const struct target *target, const char *events,
	     const struct perfctr_options *options, struct perfctr_error *error);

/*
 * The same, but first opens sets for the list `pinned`, which never take turns. Either list may be
 * NULL. With no set at all, the run still has its command and its times.
 */
int run_open_pinned(struct run *run, const struct target *target, const char *pinned,
		    const char *events, const struct perfctr_options *options,
		    struct perfctr_error *error);

/* The same for any number of lists, each with its own options. */
int run_open_parts(struct run *run, const struct target *target, const struct run_part *parts,
		   unsigned int nr_parts, struct perfctr_error *error);

/* Makes run_wait() also return RUN_DATA while `fd` is readable. */
void run_watch(struct run *run, int fd);

/* For several descriptors. `watch` is below RUN_WATCHES, and run_watch() uses 0. */
void run_watch_at(struct run *run, unsigned int watch, int fd);
bool run_is_readable(const struct run *run, unsigned int watch); /* at the last run_wait() */

/* Starts counting. If the command can't run, it says why and returns the status to exit with. */
int run_start(struct run *run);

/* Starts or stops counting in mid-run. A command's sets need target->attaches for that. */
void run_enable(struct run *run, bool enable);

/* `deadline` is a time from now_ns(), or 0 for none. */
enum run_event run_wait(struct run *run, uint64_t deadline);

/* Ends the counting before run_wait() has returned RUN_DONE. */
void run_stop(struct run *run);

/* Then waits for the command, after sending it `signal` unless that is 0. To die of it is success. */
void run_finish_command(struct run *run, int signal);

/* Reads one of the sets, and exits if that fails. The caller frees the table. */
struct perfctr_table *run_read_table(const struct run *run, unsigned int set,
				     enum perfctr_split split);

/* Closes the sets. The workload's status, the times and the flags stay valid. */
void run_close(struct run *run);

#endif
