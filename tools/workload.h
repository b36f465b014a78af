/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The command that is measured, and the signals that are meant for it. */
#ifndef WORKLOAD_H
#define WORKLOAD_H

#include "tool.h"

struct workload {
	char **command;
	pid_t pid;  /* 0 before the fork, and again once the child is reaped */
	int gate;   /* the socket on which the child waits before its exec; -1 after its release */
	int status; /* from wait */
	uint64_t user_ns, system_ns;
	bool got_kept_signal; /* see workload_keep_signal(); the caller clears it */
};

/* From the first call on, SIGCHLD and the signals that we pass on arrive at this descriptor. */
int workload_signal_fd(void);

/*
 * Reads that descriptor, passes the signals on to the command, and reaps it if it has ended.
 * Returns true if one of the signals asks perfctr to end.
 */
bool workload_handle_signals(struct workload *workload);

/* From now on this signal, SIGUSR1 or SIGUSR2, is not passed on but sets got_kept_signal. */
void workload_keep_signal(int number);

/* Returns a signal that asks perfctr to end and has not been handled yet, or 0. */
int workload_pending_signal(void);

/*
 * Forks a child that waits for workload_release(), and returns 0 or a negative errno. If perfctr
 * exits first, the child exits without running the command.
 */
int workload_prepare(struct workload *workload, char **command);

/* Returns 0 after the exec. Else it says why, and returns EXIT_NOT_FOUND or EXIT_CANNOT_RUN. */
int workload_release(struct workload *workload);

/* Ends and reaps a child that was never released. */
void workload_cancel(struct workload *workload);

/* Runs a shell's command to its end, and returns the status from wait. Signals are passed on. */
int workload_run_script(const char *script, bool *interrupted);

/* Lets perfctr open as many files as it may. A command still gets the limit that perfctr got. */
void workload_raise_file_limit(void);

/* Takes a status from wait. Returns its exit code, or kills perfctr with the signal that it names. */
int workload_pass_status(int status);

#endif
