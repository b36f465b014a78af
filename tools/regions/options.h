/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The command line of `perfctr regions` and `perfctr regions report`. */
#ifndef REGIONS_OPTIONS_H
#define REGIONS_OPTIONS_H

#include "tool.h"

struct regions_options {
	bool report;
	char **operands; /* the command, or a report's folders and files */
	char *events, *metrics;
	const char *folder, *output;
	const char *separator; /* for CSV, else NULL */
	bool json, per_process;
};

/* Returns false after --help. Exits on wrong usage. */
bool regions_parse_options(struct regions_options *options, int argc, char **argv);

#endif
