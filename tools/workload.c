// SPDX-License-Identifier: LGPL-2.1-or-later
/* Runs a command with the arguments, streams, signals and exit status that it would have alone. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workload.h"

/* The settings that perfctr was started with. The command gets them back before its exec. */
static sigset_t original_mask;
static sighandler_t original_sigchld;
static struct rlimit original_file_limit; /* zero unless perfctr has raised it */

/* The signals that ask perfctr to end. Empty until workload_signal_fd() has blocked them. */
static sigset_t ending_signals;

static unsigned int kept_signal;

void workload_keep_signal(int number)
{
	kept_signal = number;
}

int workload_signal_fd(void)
{
	static int fd = -1;
	struct sigaction hangup;
	sigset_t signals;

	if (fd >= 0)
		return fd;

	sigaddset(&ending_signals, SIGINT);
	sigaddset(&ending_signals, SIGQUIT);
	sigaddset(&ending_signals, SIGTERM);
	/* A blocked signal is queued even if it is ignored, which would defeat nohup. */
	sigaction(SIGHUP, NULL, &hangup);
	if (hangup.sa_handler != SIG_IGN)
		sigaddset(&ending_signals, SIGHUP);
	/* Ignoring SIGCHLD would throw the exit status away. */
	original_sigchld = signal(SIGCHLD, SIG_DFL);

	signals = ending_signals;
	sigaddset(&signals, SIGCHLD);
	sigaddset(&signals, SIGUSR1);
	sigaddset(&signals, SIGUSR2);
	sigprocmask(SIG_BLOCK, &signals, &original_mask);
	fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
	if (fd < 0)
		die_errno("cannot wait for signals");
	return fd;
}

int workload_pending_signal(void)
{
	sigset_t pending;

	sigpending(&pending);
	for (int number = 1; number < SIGRTMIN; number++)
		if (sigismember(&ending_signals, number) > 0 && sigismember(&pending, number) > 0)
			return number;
	return 0;
}

static uint64_t to_ns(struct timeval time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_usec * 1000;
}

static void reap_child(struct workload *workload, int flags)
{
	struct rusage usage;

	if (!workload->pid || wait4(workload->pid, &workload->status, flags, &usage) <= 0)
		return;
	workload->pid = 0;
	workload->user_ns = to_ns(usage.ru_utime);
	workload->system_ns = to_ns(usage.ru_stime);
}

/*
 * A terminal sends Ctrl-C and Ctrl-\ to the whole foreground group, so passing them on would deliver
 * them twice. It sends a hangup to the session's leader alone.
 */
static bool child_got_it_too(const struct signalfd_siginfo *info, pid_t child)
{
	return info->ssi_code == SI_KERNEL && info->ssi_signo != SIGHUP &&
	       getpgid(child) == getpgrp();
}

bool workload_handle_signals(struct workload *workload)
{
	struct signalfd_siginfo info;
	bool end = false;

	while (read(workload_signal_fd(), &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGCHLD) {
			reap_child(workload, WNOHANG);
			continue;
		}
		if (info.ssi_signo == kept_signal) {
			workload->got_kept_signal = true;
			continue;
		}
		if (workload->pid && !child_got_it_too(&info, workload->pid))
			kill(workload->pid, info.ssi_signo);
		end |= sigismember(&ending_signals, info.ssi_signo);
	}
	return end;
}

static _Noreturn void exec_when_released(char **command, int gate)
{
	int error;
	char go;

	if (read(gate, &go, 1) == 1) {
		signal(SIGCHLD, original_sigchld);
		sigprocmask(SIG_SETMASK, &original_mask, NULL);
		if (original_file_limit.rlim_max)
			setrlimit(RLIMIT_NOFILE, &original_file_limit);
		execvp(command[0], command);
		error = errno;
		send(gate, &error, sizeof(error), MSG_NOSIGNAL);
	}
	_exit(EXIT_PERFCTR);
}

int workload_prepare(struct workload *workload, char **command)
{
	int ends[2], error;
	pid_t pid;

	workload_signal_fd();
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return -errno;
	pid = fork();
	error = errno;
	if (!pid) {
		close(ends[0]);
		exec_when_released(command, ends[1]);
	}
	close(ends[1]);
	if (pid < 0) {
		close(ends[0]);
		return -error;
	}
	*workload = (struct workload){ .command = command, .pid = pid, .gate = ends[0] };
	return 0;
}

/* Whether there is a file where execvp() looks for this name. */
static bool program_exists(const char *name)
{
	char *path, *rest, *directory;
	bool found = false;

	if (strchr(name, '/'))
		return !access(name, F_OK);
	path = must(strdup(getenv("PATH") ?: "/bin:/usr/bin"));
	for (rest = path; *name && !found && (directory = strsep(&rest, ":"));) {
		char *file = format_text("%s/%s", *directory ? directory : ".", name);

		found = !access(file, F_OK);
		free(file);
	}
	free(path);
	return found;
}

/* Exec gives ENOENT for a missing interpreter too, and EACCES for a directory. */
static const char *explain_failed_exec(const char *name, int error)
{
	struct stat file;
	bool is_there = !stat(name, &file);

	if (error == EACCES && is_there && S_ISDIR(file.st_mode) && strchr(name, '/'))
		return strerror(EISDIR);
	if (error != ENOENT)
		return strerror(error);
	if (program_exists(name))
		return "the file exists, but its interpreter (the #! line, or the ELF loader) doesn't";
	if (is_there && S_ISREG(file.st_mode))
		return "command not found; to run the file in this directory, put ./ before its name";
	return "command not found";
}

int workload_release(struct workload *workload)
{
	const char *name = workload->command[0];
	int error = 0;

	/* The child answers with an errno if its exec fails. A successful exec closes its socket. */
	send(workload->gate, "", 1, MSG_NOSIGNAL);
	if (read(workload->gate, &error, sizeof(error)) == sizeof(error)) {
		workload_cancel(workload);
		warnx("cannot run '%s': %s", name, explain_failed_exec(name, error));
		return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
	}
	close(workload->gate);
	workload->gate = -1;
	return 0;
}

void workload_cancel(struct workload *workload)
{
	if (!workload->pid || workload->gate < 0)
		return;
	close(workload->gate);
	workload->gate = -1;
	reap_child(workload, 0);
}

int workload_run_script(const char *script, bool *interrupted)
{
	char **command = (char *[]){ "/bin/sh", "-c", (char *)script, NULL };
	struct pollfd signals = { workload_signal_fd(), POLLIN, 0 };
	struct workload shell = {};
	int ret = workload_prepare(&shell, command);

	if (ret) {
		warnx("cannot start a shell: %s", strerror(-ret));
		return W_EXITCODE(EXIT_PERFCTR, 0);
	}
	ret = workload_release(&shell);
	while (shell.pid) {
		poll(&signals, 1, -1);
		*interrupted |= workload_handle_signals(&shell);
	}
	return ret ? W_EXITCODE(ret, 0) : shell.status;
}

void workload_raise_file_limit(void)
{
	if (original_file_limit.rlim_max || getrlimit(RLIMIT_NOFILE, &original_file_limit))
		return;
	setrlimit(RLIMIT_NOFILE,
		  &(struct rlimit){ original_file_limit.rlim_max, original_file_limit.rlim_max });
}

int workload_pass_status(int status)
{
	sigset_t fatal;

	if (!WIFSIGNALED(status))
		return WEXITSTATUS(status);

	/* The command may have dumped core, and a dump of perfctr would replace that file. */
	prctl(PR_SET_DUMPABLE, 0);
	fflush(NULL);
	signal(WTERMSIG(status), SIG_DFL);
	sigemptyset(&fatal);
	sigaddset(&fatal, WTERMSIG(status));
	sigprocmask(SIG_UNBLOCK, &fatal, NULL);
	raise(WTERMSIG(status));
	return 128 + WTERMSIG(status);
}
