/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tables of perf's flags, from which `stat` and `record` make those of getopt_long(). */
#ifndef FLAGS_H
#define FLAGS_H

#include <getopt.h>

#include "tool.h"

/* The numbers from here on are taken for the switches and the refused flags. */
#define FLAGS_FIRST_NUMBER 0x300

/* Sets or clears the bool at offset `field`. A name may be NULL, and a letter 0. */
struct flag_switch {
	const char *on, *off;
	size_t field;
	char on_letter, off_letter;
};

struct refused_flag {
	const char *name;
	char letter;
	const char *reason;
};

struct flags {
	const struct option *plain; /* those that the caller handles */
	size_t nr_plain;
	const struct flag_switch *switches;
	size_t nr_switches;
	const struct refused_flag *refused;
	size_t nr_refused;
};

#define FLAGS_OF(plain, switches, refused)                                         \
	{                                                                          \
		plain, ARRAY_SIZE(plain), switches, ARRAY_SIZE(switches), refused, \
			ARRAY_SIZE(refused)                                        \
	}

/* The table for getopt_long(), with `more` added. The caller may free it. */
struct option *flags_long_options(const struct flags *flags, const struct option *more,
				  size_t nr_more);

/*
 * Takes one of getopt's results if it is a switch, whose bool is in `settings`, and exits if it is
 * a refused flag. Returns false for any other.
 */
bool flags_take(const struct flags *flags, int option, void *settings);

/* Exits, saying why the refused flag of this name is not supported. */
_Noreturn void flags_refuse(const struct flags *flags, const char *name);

#endif
