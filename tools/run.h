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

struct run {
	const struct target *target;
	struct perfctr **sets; /* one for each id after -p or -t, else one */
	unsigned int nr_sets;
	struct pollfd *polled;	  /* the sets, the signals, then run_watch()'s descriptor */
	struct workload workload; /* zero without a command */
	uint64_t start_ns, end_ns;
	bool interrupted; /* by Ctrl-C or the like */
};

enum run_event {
	RUN_DONE, /* the command or the target has ended; the sets are stopped */
	RUN_DATA, /* a ring is at its watermark */
	RUN_DEADLINE,
};

/*
 * Opens stopped sets and forks the command, which waits. It adds the target, and the flags for
 * inheritance and exec, to `options`. Returns 0, or a negative errno with nothing left open.
 */
int run_open(struct run *run, const struct target *target, const char *events,
	     const struct perfctr_options *options, struct perfctr_error *error);

/* Makes run_wait() also return RUN_DATA while `fd` is readable. */
void run_watch(struct run *run, int fd);

/* Returns 0, or the status to exit with after it has said why the command can't run. */
int run_start(struct run *run);

/* `deadline` is a time from now_ns(), or 0 for none. */
enum run_event run_wait(struct run *run, uint64_t deadline);

/* Closes the sets. The workload's status, the times and `interrupted` stay valid. */
void run_close(struct run *run);

#endif
