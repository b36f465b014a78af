/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The channel of --control, over which another program starts and stops the counting. */
#ifndef STAT_CONTROL_H
#define STAT_CONTROL_H

#include <stdbool.h>

struct control {
	int fd, ack_fd; /* -1 if there is none; fd also once its writers have left */
	char text[4096], *next;
};

/* Takes the argument of --control, or NULL. Exits if it is wrong. */
void control_open(struct control *control, const char *argument);

/* Reads the commands that have arrived. Call it when control->fd is readable. */
void control_receive(struct control *control);

/* The next of those commands, trimmed, or NULL. */
const char *control_next(struct control *control);

void control_acknowledge(const struct control *control);

#endif
