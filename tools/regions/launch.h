/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs a command with its regions switched on. */
#ifndef REGIONS_LAUNCH_H
#define REGIONS_LAUNCH_H

#include "derived.h"
#include "options.h"

#define RUN_ID_SIZE 16

struct launch {
	const char *folder;
	char run[RUN_ID_SIZE]; /* starts its files' names; empty if they are for a later report */
	bool is_rank;	       /* perfctr itself is one of several ranks */
	bool outlived;	       /* the command ended before some of its descendants */
	int status;	       /* from wait */
};

/* Returns 0 after the command has ended, or else perfctr's exit status. */
int launch_command(struct launch *launch, const struct regions_options *options,
		   struct derived *derived);

/* Removes the folder if it was a temporary one. An exit does so too. */
void launch_clean_up(void);

#endif
