/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The accounts of the machine and of its cgroups, which come and go. */
#ifndef EXPORT_LEDGER_H
#define EXPORT_LEDGER_H

#include "account.h"
#include "options.h"

struct ledger {
	const struct export_options *options;
	struct perfctr *set; /* NULL until it counts */
	bool shared;
	struct account *machine;
	struct account **cgroups; /* in order of name; there is room for options->max_cgroups */
	unsigned int nr_cgroups;
	unsigned int left_out; /* the cgroups that the last search found, and couldn't count */
	bool said_left_out;
};

/* Takes a stopped set, and starts it with the cgroups that exist. */
void ledger_start(struct ledger *ledger, struct perfctr *set, const struct export_options *options);

/* Adds an interval to each account, and looks for new cgroups. Returns 0 or a negative errno. */
int ledger_update(struct ledger *ledger);

/* For after each write of the file: forgets the gone cgroups that have been shown long enough. */
void ledger_note_write(struct ledger *ledger);

#endif
