/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The command line of `perfctr export`. */
#ifndef EXPORT_OPTIONS_H
#define EXPORT_OPTIONS_H

#include "tool.h"

struct export_options {
	const char *file;
	char *events;  /* NULL for the default */
	uint32_t mode; /* PERFCTR_SET_SHARED or PERFCTR_SET_DIRECT */
	uint64_t interval_ns, keep_ns;
	unsigned int depth; /* 0 counts the machine alone */
	unsigned int max_cgroups;
};

/* Exits after --help or a mistake. */
void export_parse_options(struct export_options *options, int argc, char **argv);

#endif
