// SPDX-License-Identifier: GPL-2.0
/* Running commands. Their streams are files in memory, so no amount of output can block them. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness.h"

static int memory_file(const char *text)
{
	int fd = memfd_create("stream", MFD_CLOEXEC);

	if (fd < 0 || pwrite(fd, text, strlen(text), 0) < 0)
		ck_abort_msg("memfd: %s", strerror(errno));
	return fd;
}

static char *take_text(int fd)
{
	char *text = read_file(format("/proc/self/fd/%d", fd));

	close(fd);
	return text;
}

struct command start_command(const char *const argv[], const char *input)
{
	struct command command = { .out_fd = memory_file(""), .err_fd = memory_file("") };
	int in_fd = memory_file(input ?: "");

	command.pid = fork();
	if (command.pid < 0)
		ck_abort_msg("fork: %s", strerror(errno));
	if (!command.pid) {
		dup2(in_fd, STDIN_FILENO);
		dup2(command.out_fd, STDOUT_FILENO);
		dup2(command.err_fd, STDERR_FILENO);
		syscall(SYS_close_range, STDERR_FILENO + 1, ~0U, 0);
		execvp(argv[0], (char *const *)argv);
		perror(argv[0]);
		_exit(127);
	}
	close(in_fd);
	return command;
}

int wait_status(pid_t child)
{
	int status;

	while (waitpid(child, &status, 0) < 0) {
		if (errno != EINTR)
			ck_abort_msg("waitpid: %s", strerror(errno));
	}
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void finish_command(struct command *command)
{
	command->status = wait_status(command->pid);
	command->out = take_text(command->out_fd);
	command->err = take_text(command->err_fd);
}

struct command run_command(const char *const argv[], const char *input)
{
	struct command command = start_command(argv, input);

	finish_command(&command);
	return command;
}

struct command assert_status_at(const char *file, int line, struct command command, int status)
{
	if (command.status != status)
		_ck_assert_failed(file, line, "", "status %d, not %d\nout: %.1500s\nerr: %.1500s",
				  command.status, status, command.out, command.err);
	return command;
}
