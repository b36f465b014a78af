// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reads commands from a FIFO or a descriptor, and acknowledges them as perf does. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "control.h"
#include "tool.h"

/* With both ends open, the FIFO waits for no other process and never reaches its end. */
static int open_fifo(const char *path, __attribute__((unused)) int wrong_mode)
{
	struct stat file;
	int fd;

	if (!stat(path, &file) && !S_ISFIFO(file.st_mode))
		die("--control: %s is not a FIFO; make one with mkfifo", path);
	fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		die_errno("--control: cannot open %s", path);
	return fd;
}

static int take_descriptor(const char *text, int wrong_mode)
{
	int fd = parse_number("--control fd:", text, 0, INT_MAX), flags = fcntl(fd, F_GETFL);

	if (flags < 0 || flags & O_PATH || (flags & O_ACCMODE) == wrong_mode)
		die("--control: descriptor %d is not open for %s", fd,
		    wrong_mode == O_WRONLY ? "reading" : "writing");
	return fd;
}

void control_open(struct control *control, const char *argument)
{
	int (*take)(const char *text, int wrong_mode);
	char *copy, *rest, *kind;

	*control = (struct control){ .fd = -1, .ack_fd = -1 };
	if (!argument)
		return;
	rest = copy = must(strdup(argument));
	kind = strsep(&rest, ":");
	take = !strcmp(kind, "fifo") ? open_fifo : !strcmp(kind, "fd") ? take_descriptor : NULL;
	if (!take || !rest || !*rest || *rest == ',')
		die("--control takes fifo:COMMANDS[,ACKS] or fd:N[,N], not '%s'", argument);
	control->fd = take(strsep(&rest, ","), O_WRONLY);
	if (rest && *rest)
		control->ack_fd = take(rest, O_RDONLY);
	free(copy);
}

/* A command ends at a line break, at a NUL, or with the write that brought it. */
void control_receive(struct control *control)
{
	ssize_t length = read(control->fd, control->text, sizeof(control->text) - 1);

	if (!length || (length < 0 && errno != EAGAIN && errno != EINTR))
		control->fd = -1;
	for (ssize_t i = 0; i < length; i++)
		if (!control->text[i])
			control->text[i] = '\n';
	control->text[length > 0 ? length : 0] = '\0';
	control->next = control->text;
}

const char *control_next(struct control *control)
{
	char *command, *end;

	control->next += strspn(control->next, SPACES);
	command = strtok_r(control->next, "\n", &control->next);
	if (!command)
		return NULL;
	for (end = command + strlen(command); strchr(SPACES, end[-1]);)
		*--end = '\0';
	return command;
}

/* perf sends the final NUL too, and programs read five bytes. A full pipe must not stall perfctr. */
void control_acknowledge(const struct control *control)
{
	static const char ack[] = "ack\n";
	struct pollfd room = { control->ack_fd, POLLOUT, 0 };

	if (control->ack_fd < 0)
		return;
	if (poll(&room, 1, 0) < 1)
		warnx("--control: nobody reads the acknowledgements, so one is dropped");
	else if (write(control->ack_fd, ack, sizeof(ack)) < 0)
		warn("--control: cannot acknowledge");
}
